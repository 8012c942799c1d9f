"""What is running and how much is done: one line that is redrawn, or plain lines in a pipe."""

import shutil
import sys
import threading
from collections.abc import Hashable
from contextlib import suppress
from time import monotonic

BAR_WIDTH = 20
FIRST_PAUSE_SECONDS = 4.0


class Progress:
    """Silent until `begin`. It writes to standard error, and may be told from any thread."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._running: dict[Hashable, tuple[str, str, str]] = {}
        self._notes: dict[tuple[str, str], str] = {}
        self._total = self._done = self._drawn = 0
        self._tenth_shown = -1
        self._start = self._due = 0.0
        self._name_studies = self._redraws = False

    def begin(self, total: int, studies: int) -> None:
        self._total, self._name_studies, self._start = total, studies > 1, monotonic()
        # A notebook is no terminal, but it redraws a line as one does.
        self._redraws = sys.stderr.isatty() or type(sys.stderr).__module__.startswith("ipykernel")

    def start(self, key: Hashable, study: str, step: str, item: str) -> None:
        with self._lock:
            self._running[key] = study, step, item
            self._show()

    def note(self, study: str, item: str, text: str) -> None:
        with self._lock:
            self._notes[study, item] = text
            self._show()

    def end(self, key: Hashable, done: bool = True) -> None:
        with self._lock:
            if ended := self._running.pop(key, None):
                self._notes.pop((ended[0], ended[2]), None)
                self._done += done
                if self._redraws:
                    self._show()

    def clear(self) -> None:
        """Make room for other output."""
        with self._lock:
            if self._drawn:
                _write(f"\r{' ' * self._drawn}\r")
                self._drawn = 0

    def _show(self) -> None:
        if not (self._total and self._running):
            return
        elapsed, tenth = monotonic() - self._start, 10 * self._done // self._total
        running = ", ".join(dict.fromkeys(self._label(*job) for job in self._running.values()))
        line = f"{self._done}/{self._total} jobs done, {elapsed:.0f} s: {running}"
        if self._redraws:
            filled = BAR_WIDTH * self._done // self._total
            line = f"[{'#' * filled:.<{BAR_WIDTH}}] {line}"[: shutil.get_terminal_size()[0] - 1]
            _write(f"\r{line:<{self._drawn}}")
            self._drawn = len(line)
        elif tenth > self._tenth_shown or elapsed >= self._due:
            # A line for each tenth, and ever fewer between them, so that no run prints many.
            _write(f"{line[:200]}\n")
            self._tenth_shown = tenth
            self._due = elapsed + max(FIRST_PAUSE_SECONDS, elapsed / 2)

    def _label(self, study: str, step: str, item: str) -> str:
        label = f"{step.partition('_')[0]} {item}" if item else step.replace("_", "-")
        note = f" ({self._notes[study, item]})" if (study, item) in self._notes else ""
        return f"{study}: {label}{note}" if self._name_studies else f"{label}{note}"


def _write(text: str) -> None:
    with suppress(OSError):  # a closed pipe is no reason to stop a study
        print(text, end="", file=sys.stderr, flush=True)
