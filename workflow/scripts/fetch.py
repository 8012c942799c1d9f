from pathlib import Path

from foldwise.data.sources import fetch
from foldwise.jobs.context import logged
from foldwise.jobs.fingerprints import fingerprints
from foldwise.study.errors import concerning
from foldwise.study.location import needs_network

with logged(snakemake) as plan:
    destination = Path(snakemake.output[0])
    for name in [name for name, one in plan.studies.items() if one.data_file == destination]:
        with plan.checking(name) as places:
            if not destination.exists():
                with concerning("data"):
                    fetch(places.study.data, places.mirror, destination)
            if needs_network(places.study.data, places.mirror):
                from foldwise.jobs.check import check

                check(places, stale=set(fingerprints(places.study)))
