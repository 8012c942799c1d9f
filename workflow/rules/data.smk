rule fetch:
    """Download, copy from the mirror or generate a source. It runs where the network is."""
    input:
        ticket=fetch_ticket("resources/{source}/{file}"),
    output:
        "resources/{source}/{file}",
    log:
        "resources/{source}/logs/{file}.log",
    wildcard_constraints:
        source=one_of(path.parent.name for path in plan.fetched_files),
        file=one_of(path.name for path in plan.fetched_files),
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1000,
        runtime=60,
    script:
        "../scripts/fetch.py"


rule split:
    """Read and type the table, hold out the test rows and assign the folds."""
    input:
        ticket=ticket("split"),
        data=data_file,
    output:
        train="results/{study}/data/train.parquet",
        test="results/{study}/data/test.parquet",
        folds="results/{study}/data/folds.parquet",
        description="results/{study}/data/split.json",
    log:
        "results/{study}/logs/split.log",
    priority: 60
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=request.memory(),
        runtime=request.minutes(),
    script:
        "../scripts/split.py"


rule audit:
    """Say what was found in the data and done to it, and draw it."""
    input:
        rules.split.output,
        ticket=ticket("audit"),
    output:
        table_files("audit"),
        report(
            "results/{study}/figures/target.png",
            caption="../captions/target.rst",
            category="{study}",
        ),
    log:
        "results/{study}/logs/audit.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=request.memory(),
        runtime=request.minutes(),
    script:
        "../scripts/audit.py"
