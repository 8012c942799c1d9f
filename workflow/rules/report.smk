rule figures:
    """Draw the comparison of the models."""
    input:
        rules.cross_validate.output,
        ticket=ticket("figures"),
    output:
        [
            report(
                f"results/{{study}}/figures/{name}.png",
                caption=f"../captions/{name}.rst",
                category="{study}",
            )
            for name in ("leaderboard", "fold_scores", "learning_curves")
        ],
    log:
        "results/{study}/logs/figures.log",
    conda:
        ENVIRONMENT
    threads: request.half_the_cores
    resources:
        mem_mb=request.memory(),
        runtime=request.minutes(),
    script:
        "../scripts/figures.py"


rule report:
    """Gather the verdict, tables and figures in one page."""
    input:
        rules.audit.output,
        rules.cross_validate.output,
        rules.explain.output,
        rules.figures.output,
        ticket=ticket("report"),
    output:
        report(
            "results/{study}/report.html",
            caption="../captions/report.rst",
            category="{study}",
        ),
    log:
        "results/{study}/logs/report.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=request.memory(),
        runtime=request.minutes(),
    script:
        "../scripts/report.py"
