"""Load and check the config, and give the rules what they look up in it."""

import os
import re
import sys
from pathlib import Path

# Ahead of any installed copy, here and in the scripts.
HOME = Path(workflow.current_basedir.get_path_or_uri(secret_free=True)).parent
sys.path.insert(0, str(HOME))
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(HOME), os.getenv("PYTHONPATH")]))

from foldwise.jobs import resources as requests
from foldwise.jobs.announce import announcement
from foldwise.jobs.plan import TICKETS, Plan
from foldwise.study.catalog import FAMILIES
from foldwise.study.config import names_a_study
from foldwise.study.location import fetched_path
from foldwise.study.outputs import table_files

# Snakemake would merge the user's config into the default one, so load that only in its place.
if not names_a_study(config) and not workflow.overwrite_configfiles:
    DEFAULT = Path("config", "config.yaml")

    configfile: DEFAULT if DEFAULT.exists() else HOME.parent / DEFAULT


plan = Plan.of(
    config,
    origin=Path(workflow.configfiles[-1]).name if workflow.configfiles else "",
    root=Path(workflow.modifier.path_modifier.replace_prefix(".")),
)
if workflow.is_main_process:
    plan.prepare()
ENVIRONMENT = HOME.parent / "environment.yml"
STUDIES = {name: places.study for name, places in plan.studies.items()}


def one_of(names):
    return "|".join(map(re.escape, names)) or "(?!)"


wildcard_constraints:
    study=one_of(STUDIES),


def ticket(job):
    return f"{TICKETS}/studies/{{study}}/{job}"


def memory(slow=False):
    def request(wildcards, input, attempt):
        return requests.memory_mb(data_size(wildcards), attempt, slow)

    return request


def minutes(slow=False):
    def request(wildcards, input, attempt):
        return requests.minutes(data_size(wildcards), attempt, slow)

    return request


def data_size(wildcards):
    places = plan.studies[wildcards.study]
    new_rows = places.files_to_predict.get(wildcards.get("stem"))
    return max(requests.data_megabytes(places), requests.megabytes(new_rows))


def most_cores(wildcards):
    """A quarter of the cores stays free for short jobs, which are mostly start-up."""
    cores = workflow.resource_settings.cores or 8
    return cores - cores // 4


def half_the_cores(wildcards):
    return max((workflow.resource_settings.cores or 2) // 2, 1)


def threads_for(listing):
    """A quick family gains from threads only on a large table."""

    def threads(wildcards, input):
        large = listing.tier and data_size(wildcards) > requests.LARGE_MB
        return most_cores(wildcards) if listing.slow or large else 1

    return threads


def all_results(wildcards):
    """Naming every file makes Snakemake restore any that was deleted."""
    files = []
    for name, study in STUDIES.items():
        wanted = [rules.split, rules.audit, rules.cross_validate]
        wanted += [rules.explain, rules.figures, rules.report]
        files += expand([path for one in wanted for path in one.output], study=name)
        files += expand(MODEL_FILES.values(), study=name, model=study.models)
        files += expand(rules.predict.output, study=name, stem=plan.studies[name].files_to_predict)
    return files


def fetched_files():
    return {path for study in STUDIES.values() if (path := fetched_path(study.data))}


def data_file(wildcards):
    """The user's file is `ancient`: its ticket tells whether its content changed."""
    places = plan.studies[wildcards.study]
    return fetched_path(places.study.data) or ancient(places.data_file.absolute())


def models_of(family):
    """A pattern for <study>/models/<model>, since one name may be another family elsewhere."""
    models = [(name, model) for name, study in STUDIES.items() for model in study.models.items()]
    pairs = [(study, name) for study, (name, model) in models if model.family == family]
    options = [f"(?<=/{re.escape(study)}/models/){re.escape(name)}" for study, name in pairs]
    return "|".join(options) or "(?!)"


def shards(wildcards):
    """The pieces of a slow search, if `--set-scatter folds=N` asks for them."""
    if not FAMILIES[STUDIES[wildcards.study].models[wildcards.model].family].slow:
        return []
    pieces = gather.folds(SHARD, study=wildcards.study, model=wildcards.model)
    return pieces if len(pieces) > 1 else []


def member_files(wildcards):
    members = STUDIES[wildcards.study].blend_members
    return expand(MODEL_FILES.values(), study=wildcards.study, model=members)


def model_files(wildcards):
    models = STUDIES[wildcards.study].models
    return expand(MODEL_FILES.values(), study=wildcards.study, model=models)


def announce():
    for places in plan.studies.values():
        if text := announcement(places):
            print(text)
