"""Run one study's jobs side by side, for a caller whose process Snakemake must not take over."""

from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from foldwise.running.resources import threads_for
from foldwise.running.runner import Runner
from foldwise.steps.job import Job


def run_jobs(due: dict[str, Job], runner: Runner) -> None:
    """A job that fails stops those that need it. The others finish, and then it is raised."""
    jobs = (job.with_threads(threads_for(job, runner.cores)) for job in due.values())
    waiting = sorted(jobs, key=lambda job: -job.demand.priority)
    unfinished, faults = set(due), []
    running: dict[Future[None], Job] = {}
    runner.progress.begin(len(due), studies=1)
    pool = ThreadPoolExecutor(runner.cores)
    try:
        while True:
            for job in [job for job in waiting if unfinished.isdisjoint(job.needs)]:
                if job.threads + sum(one.threads for one in running.values()) <= runner.cores:
                    waiting.remove(job)
                    step = "fit" if job.script == "blend" else job.script
                    runner.progress.start(job.name, job.workspace.name, step, job.item)
                    running[pool.submit(runner.run, job)] = job
            if not running:
                break
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                job = running.pop(future)
                runner.progress.end(job.name, done=not future.exception())
                if fault := future.exception():
                    faults.append(fault)
                else:
                    unfinished.remove(job.name)
    finally:
        runner.close()  # after Ctrl-C, this ends the jobs that the threads wait for
        pool.shutdown()
    if faults:
        raise faults[0]
