# Load the config, check it against the data, and find the jobs that are out of date.

import os
import sys
from pathlib import Path

# This copy of the package comes ahead of any installed one, here and in the scripts.
HOME = Path(workflow.current_basedir.get_path_or_uri(secret_free=True)).absolute().parent
sys.path.insert(0, str(HOME))
os.environ.update(PYTHONPATH=os.pathsep.join(filter(None, [str(HOME), os.getenv("PYTHONPATH")])))

from foldwise.jobs.announce import announce
from foldwise.jobs.patterns import is_literal, models_of, one_of
from foldwise.jobs.plan import Plan, fetch_ticket, ticket
from foldwise.jobs.resources import CLUSTER_CORES, Requests
from foldwise.study.catalog import FAMILIES
from foldwise.study.config import names_a_study
from foldwise.study.location import fetched_path
from foldwise.study.outputs import table_files

AS_MODULE = not workflow.modifier.is_main_snakefile()
DEFAULT_CONFIG = Path("config", "config.yaml")

# The plan has checked this environment's libraries, so even --sdm conda must not swap them.
ENVIRONMENT = (
    None if workflow.deployment_settings.deployment_method else HOME.parent / "environment.yml"
)

# Snakemake would merge the user's config into the default one, so load that only in its place.
if not names_a_study(config) and not workflow.overwrite_configfiles:

    configfile: DEFAULT_CONFIG if DEFAULT_CONFIG.exists() else HOME.parent / DEFAULT_CONFIG


plan = Plan.of(
    config,
    origin=Path(workflow.configfiles[-1]).name if workflow.configfiles else "",
    root=Path(workflow.modifier.path_modifier.replace_prefix(".")),
)
if workflow.is_main_process:
    plan.prepare(AS_MODULE)
request = Requests(plan, workflow.resource_settings.cores or CLUSTER_CORES)


wildcard_constraints:
    study=one_of(plan.studies),
