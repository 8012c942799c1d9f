"""Turn Snakemake's account of each job into progress. Its log file keeps all of it."""

import logging

from snakemake_interface_logger_plugins.common import LogEvent

from foldwise.running.progress import Progress

NEWS = ("Nothing to be done", "Will exit", "Terminating", "Trying to restart")


class QuietConsole(logging.Filter):
    """It waits for a run to start, so that `--summary`, `--unlock` and the like keep their say."""

    def __init__(self, progress: Progress, studies: int) -> None:
        super().__init__()
        self._progress, self._studies = progress, studies
        self._started = self._failed = False

    def attach(self, logger: logging.Logger) -> None:
        for handler in logger.handlers:
            if isinstance(handler, logging.StreamHandler) and not hasattr(handler, "baseFilename"):
                handler.addFilter(self)

    def filter(self, record: logging.LogRecord) -> bool:
        facts = record.__dict__
        match facts.get("event"):
            case LogEvent.WORKFLOW_STARTED:
                self._started = True
            case LogEvent.RUN_INFO if "stats" in facts:
                idle = sum(facts["stats"].get(rule, 0) for rule in ("all", "default"))
                self._progress.begin(facts["stats"]["total"] - idle, self._studies)
            case LogEvent.JOB_INFO if facts["output"]:
                study, item = (facts["wildcards"].get(name, "") for name in ("study", "item"))
                self._progress.start(facts["jobid"], study or "all", facts["rule_name"], item)
            case LogEvent.JOB_FINISHED:
                self._progress.end(facts["job_id"])
            case LogEvent.JOB_ERROR:
                self._progress.end(facts["jobid"], done=False)
        self._failed |= record.levelno >= logging.ERROR
        wanted = (*NEWS, "Complete log") if self._failed else NEWS
        routine = record.levelno < logging.WARNING and not str(record.msg).startswith(wanted)
        if routine and self._started:
            return False
        self._progress.clear()
        return True
