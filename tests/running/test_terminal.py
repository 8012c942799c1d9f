"""The progress, and the findings under the leaderboard."""

import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tests.studies import houses, run_on

from foldwise.running import progress
from foldwise.running.announce import findings


class Terminal(io.StringIO):
    def isatty(self):
        return True


def shown(stream, jobs, seconds, patch):
    """Each job takes so many seconds, and says how far it is ten times."""
    clock = [0.0]
    patch.setattr("sys.stderr", stream)
    patch.setattr(progress, "monotonic", lambda: clock[0])
    display = progress.Progress()
    display.begin(jobs, studies=1)
    for job in range(jobs):
        display.start(job, "houses", "fit_forest", "big")
        for fold in range(10):
            clock[0] += seconds / 10
            display.note("houses", "big", f"fold {fold + 1}/10")
        display.end(job)
    display.clear()
    return stream.getvalue()


@given(st.integers(1, 300), st.floats(0.1, 8 * 3600))
def test_a_pipe_gets_few_plain_lines_however_long_the_run(jobs, seconds_in_all):
    with pytest.MonkeyPatch.context() as patch:
        text = shown(io.StringIO(), jobs, seconds_in_all / jobs, patch)
    assert text.startswith(f"0/{jobs} jobs done, 0 s: fit big\n")
    assert text.count("\n") < 36
    assert "\r" not in text


def test_a_terminal_gets_one_line_that_is_redrawn_and_then_cleared(monkeypatch):
    text = shown(Terminal(), 4, 10, monkeypatch)
    assert "\r[##########..........] 2/4 jobs done, 23 s: fit big (fold 3/10)" in text
    assert "\n" not in text
    assert not text.split("\r")[-2].strip()


def test_repeated_findings_become_one_line():
    random, frame = np.random.RandomState(5), houses()
    for at in range(9):
        frame[f"x{at}"] = np.where(
            np.arange(200) % (199 - 19 * at), random.normal(size=200), np.nan
        )
    frame["same"], frame["flat"] = "one", 2.5
    lines = findings(run_on(frame, split={"test_size": 0}).after("audit"))
    assert len(lines) == 2
    assert lines[0].endswith("Likewise 'flat'.")
    assert lines[1].startswith("Audit: 'x0' is missing in 2 training rows")
    assert lines[1].endswith("Likewise 'x1', 'x2', 'x3', 'x4', 'x5' and 3 more.")
