MODEL_FILES = {
    "pipeline": "results/{study}/models/{model}/model.joblib",
    "record": "results/{study}/models/{model}/fit.json",
    "scores": "results/{study}/models/{model}/scores.npz",
}
SHARD = "results/{study}/shards/{model}/{scatteritem}.joblib"


scattergather:
    folds=1,


for family, listing in FAMILIES.items():
    if family == "blend":
        continue

    rule:
        """Search one model, refit its best candidate, and trace its curves."""
        name:
            f"fit_{family}"
        input:
            rules.split.output,
            ticket=ticket("fit-{model}"),
            shards=shards,
        output:
            **MODEL_FILES,
        log:
            "results/{study}/logs/fit-{model}.log",
        wildcard_constraints:
            model=models_of(family),
        priority: 10 * listing.tier
        conda:
            ENVIRONMENT
        threads: threads_for(listing)
        resources:
            mem_mb=memory(listing.slow),
            runtime=minutes(listing.slow),
        script:
            "../scripts/fit.py"


rule search_folds:
    """One share of a slow model's folds."""
    input:
        rules.split.output,
        ticket=ticket("fit-{model}"),
    output:
        temp(SHARD),
    log:
        "results/{study}/logs/search-{model}-{scatteritem}.log",
    priority: 50
    conda:
        ENVIRONMENT
    threads: most_cores
    resources:
        mem_mb=memory(),
        runtime=minutes(slow=True),
    script:
        "../scripts/search.py"


rule fit_blend:
    """Weigh the other models on their out-of-fold predictions."""
    input:
        rules.split.output,
        member_files,
        ticket=ticket("fit-{model}"),
    output:
        **MODEL_FILES,
    log:
        "results/{study}/logs/fit-{model}.log",
    wildcard_constraints:
        model=models_of("blend"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(slow=True),
        runtime=minutes(),
    script:
        "../scripts/blend.py"
