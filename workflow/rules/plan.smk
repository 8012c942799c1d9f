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
from foldwise.running.host import Host
from foldwise.running.patterns import one_of
from foldwise.running.plan import Plan

DEFAULT_CONFIG = Path("config", "config.yaml")

with exiting_on_faults():
    host = Host.of(workflow)

# Snakemake would merge the user's config into the default one, so load that only in its place.
if not names_a_study(config) and not host.has_config_file:

    configfile: DEFAULT_CONFIG if DEFAULT_CONFIG.exists() else HOME.parent / DEFAULT_CONFIG


with exiting_on_faults():
    plan = Plan(config, host)
    if host.is_main:
        plan.prepare()

if host.is_main and not host.as_module:
    gc.freeze()  # the collector then skips the imported modules, which saves 0.2 s at exit
if host.wants_progress:
    QuietConsole(plan.runner.progress, len(plan.studies)).attach(logger)


wildcard_constraints:
    study=one_of(plan.studies),
