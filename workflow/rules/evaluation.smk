rule cross_validate:
    """Rank the models on their shared folds, and give the verdict."""
    input:
        rules.split.output,
        model_files,
        ticket=ticket("cross_validate"),
    output:
        table_files("cross_validate"),
        summary="results/{study}/summary.json",
    log:
        "results/{study}/logs/cross_validate.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=request.memory(),
        runtime=request.minutes(),
    script:
        "../scripts/cross_validate.py"


rule explain:
    """What the winner relies on, and where it is most wrong."""
    input:
        rules.cross_validate.output,
        model_files,
        ticket=ticket("explain"),
    output:
        table_files("explain"),
        report(
            "results/{study}/figures/residuals.png",
            caption="../captions/residuals.rst",
            category="{study}",
        ),
    log:
        "results/{study}/logs/explain.log",
    conda:
        ENVIRONMENT
    threads: request.half_the_cores
    resources:
        mem_mb=request.memory(trees=True),
        runtime=request.minutes(),
    script:
        "../scripts/explain.py"


rule predict:
    """The winner's predictions for one of the config's files."""
    input:
        rules.cross_validate.output.summary,
        model_files,
        ticket=ticket("predict-{stem}"),
    output:
        "results/{study}/predictions/{stem}.csv",
    log:
        "results/{study}/logs/predict-{stem}.log",
    conda:
        ENVIRONMENT
    threads: request.half_the_cores
    resources:
        mem_mb=request.memory(trees=True),
        runtime=request.minutes(),
    script:
        "../scripts/predict.py"
