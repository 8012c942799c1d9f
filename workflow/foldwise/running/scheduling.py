"""Run jobs side by side, for a caller whose process Snakemake must not take over."""

from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from foldwise.running.resources import threads_for
from foldwise.running.runner import Runner
from foldwise.steps.job import Job


def run_jobs(due: list[Job], runner: Runner) -> None:
    """A job that fails stops those that need it. The others finish, and then it is raised."""
    jobs = (job.with_threads(threads_for(job, runner.cores)) for job in due)
    waiting = sorted(jobs, key=lambda job: -job.demand.priority)
    unfinished, faults = {(job.folder, job.name) for job in due}, []
    running: dict[Future[None], Job] = {}

    def is_ready(job: Job) -> bool:
        return unfinished.isdisjoint((job.folder, name) for name in job.needs)

    runner.progress.begin(len(due), studies=len({job.folder for job in due}))
    pool = ThreadPoolExecutor(runner.cores)
    try:
        while True:
            for job in list(filter(is_ready, waiting)):
                if job.threads + sum(one.threads for one in running.values()) <= runner.cores:
                    waiting.remove(job)
                    step = "fit" if job.script == "blend" else job.script
                    runner.progress.start(id(job), job.workspace.name, step, job.item)
                    running[pool.submit(runner.run, job)] = job
            if not running:
                break
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                job = running.pop(future)
                runner.progress.end(id(job), done=not future.exception())
                if fault := future.exception():
                    faults.append(fault)
                else:
                    unfinished.remove((job.folder, job.name))
    finally:
        runner.close()  # after Ctrl-C, this ends the jobs that the threads wait for
        pool.shutdown()
    if faults:
        raise faults[0]
