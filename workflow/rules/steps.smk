# A rule for each step of foldwise/steps/listing.py, and three that only Snakemake needs.

from foldwise.running.patterns import items_of
from foldwise.running.tickets import OVERVIEW_TICKET, fetch_ticket, ticket
from foldwise.steps.listing import all_steps


scattergather:
    folds=1,


for step in all_steps():

    rule:
        """A step of each study. docs/architecture.md describes them."""
        name:
            step.name
        input:
            inputs_of(step.script),
            ticket=ticket(step.job),
            shards=shards_of(step),
        output:
            list(outputs_of(step)),
        log:
            f"results/{{study}}/logs/{step.job}.log",
        wildcard_constraints:
            item=items_of(step, plan.studies.values()),
        priority: step.demand.priority
        threads: threads_of(step.script)
        resources:
            mem_mb=memory_of(step.script),
            runtime=minutes_of(step.script),
        params:
            script=step.script,
        run:
            run_job(params.script, wildcards, threads, log, input.shards)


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
    threads: 1
    resources:
        mem_mb=1000,
        runtime=60,
    run:
        run_fetch(output, log)


rule search_folds:
    """One share of a slow model's folds."""
    input:
        inputs_of("search"),
        ticket=ticket("fit-{item}"),
    output:
        temp(SHARD),
    log:
        "results/{study}/logs/search-{item}-{scatteritem}.log",
    priority: 50
    threads: threads_of("search")
    resources:
        mem_mb=memory_of("search"),
        runtime=minutes_of("search"),
    run:
        run_job("search", wildcards, threads, log, destination=Path(output[0]))


rule overview:
    """A row for each of several studies, with a link to its report."""
    input:
        reports,
        ticket=OVERVIEW_TICKET,
    output:
        OVERVIEW,
    log:
        f"{OVERVIEW_TICKET}.log",
    localrule: True
    run:
        run_overview(log)
