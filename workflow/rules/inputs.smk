# The files that a job needs, where they depend on the config.

MODEL_FILES = [
    "results/{study}/models/{model}/model.joblib",
    "results/{study}/models/{model}/fit.json",
    "results/{study}/models/{model}/scores.npz",
]
SHARD = "results/{study}/shards/{model}/{scatteritem}.joblib"


def study_of(wildcards):
    return plan.studies[wildcards.study].study


def all_results(wildcards):
    """Naming every file makes Snakemake restore any that was deleted."""
    steps = rules.split, rules.audit, rules.cross_validate, rules.explain, rules.figures
    once = [path for step in (*steps, rules.report) for path in step.output]
    files = []
    for name, places in plan.studies.items():
        files += expand(once, study=name)
        files += expand(MODEL_FILES, study=name, model=places.study.models)
        files += expand(rules.predict.output, study=name, stem=places.files_to_predict)
    return files


def data_file(wildcards):
    """The ticket tells whether the user's file has changed, so its date is ignored."""
    if fetched := fetched_path(study_of(wildcards).data):
        return str(fetched)
    path = str(plan.studies[wildcards.study].data_file)
    if not is_literal(path):
        return []
    # In a module, another rule may rewrite the file after the tickets are issued.
    return local(path if AS_MODULE else ancient(path))


def shards(wildcards):
    """The pieces of a slow search, if `--set-scatter folds=N` asks for them."""
    family = study_of(wildcards).models[wildcards.model].family
    pieces = gather.folds(SHARD, study=wildcards.study, model=wildcards.model)
    return pieces if FAMILIES[family].slow and len(pieces) > 1 else []


def member_files(wildcards):
    return expand(MODEL_FILES, study=wildcards.study, model=study_of(wildcards).blend_members)


def model_files(wildcards):
    return expand(MODEL_FILES, study=wildcards.study, model=study_of(wildcards).models)
