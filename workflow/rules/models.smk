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
            MODEL_FILES,
        log:
            "results/{study}/logs/fit-{model}.log",
        wildcard_constraints:
            model=models_of(plan, family),
        priority: 10 * listing.tier
        conda:
            ENVIRONMENT
        threads: request.threads(listing)
        resources:
            mem_mb=request.memory(listing.slow),
            runtime=request.minutes(listing.slow),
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
    threads: request.most_cores
    resources:
        mem_mb=request.memory(),
        runtime=request.minutes(slow=True),
    script:
        "../scripts/search.py"


rule fit_blend:
    """Weigh the other models on their out-of-fold predictions."""
    input:
        rules.split.output,
        member_files,
        ticket=ticket("fit-{model}"),
    output:
        MODEL_FILES,
    log:
        "results/{study}/logs/fit-{model}.log",
    wildcard_constraints:
        model=models_of(plan, "blend"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=request.memory(trees=True),
        runtime=request.minutes(),
    script:
        "../scripts/blend.py"
