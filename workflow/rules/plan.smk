# Load the config, check it against the data, and find the jobs that are out of date.

import gc
import sys
from pathlib import Path

# This copy of the package comes ahead of any installed one, here and in the jobs.
HOME = Path(workflow.current_basedir.get_path_or_uri(secret_free=True)).absolute().parent
sys.path.insert(0, str(HOME))

from foldwise.config.loading import names_a_study
from foldwise.errors import exiting_on_faults
from foldwise.running.console import QuietConsole
from foldwise.running.patterns import one_of
from foldwise.running.plan import Plan

AS_MODULE = not workflow.modifier.is_main_snakefile()
DEFAULT_CONFIG = Path("config", "config.yaml")

# Snakemake would merge the user's config into the default one, so load that only in its place.
if not names_a_study(config) and not workflow.overwrite_configfiles:

    configfile: DEFAULT_CONFIG if DEFAULT_CONFIG.exists() else HOME.parent / DEFAULT_CONFIG


with exiting_on_faults():
    plan = Plan(
        config,
        origin=Path(workflow.configfiles[-1]).name if workflow.configfiles else "",
        root=Path(workflow.modifier.path_modifier.replace_prefix(".")),
        cores=workflow.resource_settings.cores,
    )
    if workflow.is_main_process:
        plan.prepare(AS_MODULE)

shown = workflow.output_settings
if workflow.is_main_process and not AS_MODULE:
    gc.freeze()  # the collector then skips the imported modules, which saves 0.2 s at exit
    if not (shown.dryrun or shown.quiet or shown.verbose or shown.printshellcmds):
        QuietConsole(plan.runner.progress, len(plan.studies)).attach(logger)


wildcard_constraints:
    study=one_of(plan.studies),
