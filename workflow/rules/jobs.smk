# From a step and a job's wildcards to its files, its requests and its run.

from foldwise.running import overview, resources
from foldwise.running.patterns import is_literal
from foldwise.sources.location import fetched_path

SHARD = "results/{study}/shards/{item}/{scatteritem}.joblib"
OVERVIEW = [f"results/{name}" for name in overview.FILES]
CORES = host.cores_to_share


def files_of(jobs):
    return [f"results/{job.workspace.name}/{path}" for job in jobs for path in job.outputs]


def all_results(wildcards):
    """Naming every file makes Snakemake restore any that was deleted."""
    jobs = (job for study in plan.studies for job in plan.jobs(study).values())
    return files_of(jobs) + OVERVIEW * (len(plan.studies) > 1)


def reports(wildcards):
    return files_of(plan.jobs(study)["report"] for study in plan.studies)


def outputs_of(step):
    """One that has a caption goes into Snakemake's own report too."""
    for path in step.outputs:
        caption, path = f"captions/{Path(path).stem}.rst", f"results/{{study}}/{path}"
        if path.endswith((".png", ".html")) and (HOME / caption).exists():
            path = report(path, caption=f"../{caption}", category="{study}")
        yield path


def inputs_of(script):
    def needed(wildcards):
        job = plan.job(script, wildcards)
        earlier = (plan.jobs(wildcards.study)[name] for name in job.needs)
        return files_of(earlier) or data_file(job.workspace)

    return needed


def data_file(workspace):
    """The ticket tells whether the user's file has changed, so its date is ignored."""
    if fetched := fetched_path(workspace.study.data):
        return str(fetched)
    if not is_literal(path := str(workspace.data_file)):
        return []
    # In a module, another rule may rewrite the file after the tickets are issued.
    return local(path if host.as_module else ancient(path))


def shards_of(step):
    """The pieces of a slow search, if `--set-scatter folds=N` asks for them."""
    pieces = gather.folds(SHARD, study="{study}", item="{item}")
    return pieces if step.demand.slow and len(pieces) > 1 else []


# Snakemake calls these three when a job is ready, so after any download.
def threads_of(script):
    return lambda wildcards: resources.threads_for(plan.job(script, wildcards), CORES)


def memory_of(script):
    return lambda wildcards, attempt: resources.memory_mb(plan.job(script, wildcards), attempt)


def minutes_of(script):
    return lambda wildcards, attempt: resources.minutes(plan.job(script, wildcards), attempt)


def fail(message):
    raise WorkflowError(message) from None


def run_job(script, wildcards, threads, log, shards=(), **arguments):
    arguments |= {"shard_files": list(shards)} if shards else {}
    with exiting_on_faults(fail):
        plan.run(plan.job(script, wildcards), threads, log[0], **arguments)


def run_fetch(output, log):
    with exiting_on_faults(fail):
        plan.fetch(output[0], log[0])


def run_overview(log):
    with exiting_on_faults(fail):
        plan.write_overview(log[0])
