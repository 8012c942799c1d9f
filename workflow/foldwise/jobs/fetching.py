"""Fetch a source for the studies that share it."""

from pathlib import Path

from foldwise.data.sources import fetch
from foldwise.jobs.fingerprints import fingerprints
from foldwise.jobs.plan import Plan
from foldwise.study.errors import concerning
from foldwise.study.location import needs_network


def fetch_and_check(plan: Plan, destination: Path) -> None:
    """A download could not be checked in advance, and must be before a result is replaced."""
    for name in [name for name, one in plan.studies.items() if one.data_file == destination]:
        with plan.checking(name) as places:
            if not destination.exists():
                with concerning("data"):
                    fetch(places.study.data, places.mirror, destination)
            if needs_network(places.study.data, places.mirror):
                from foldwise.jobs.check import check  # a copy from the mirror needs no pandas

                check(places, stale=set(fingerprints(places.study)))
