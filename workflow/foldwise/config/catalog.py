"""The model families, simplest first. Each has a file or a folder in `foldwise.families`."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Listing:
    """What the workflow must know about a family without importing it.

    `tier` orders families by how hard their models are to explain; at 0 it is a floor, which uses
    no feature. A `slow` family starts first, gets most of the cores and may be spread over jobs.
    A `default` one runs with no `models`. One that is `in_time` needs `split.time`.
    A `serial` one takes steps so small that threads would only wait for one another.
    """

    tier: int
    slow: bool = False
    default: bool = True
    in_time: bool = False
    serial: bool = False


FAMILIES = {
    "mean": Listing(tier=0),
    "last": Listing(tier=0, in_time=True),
    "season": Listing(tier=0, in_time=True),
    "ols": Listing(tier=1),
    "ridge": Listing(tier=1),
    "lasso": Listing(tier=1),
    "elastic_net": Listing(tier=1),
    "tree": Listing(tier=2),
    "forest": Listing(tier=3, slow=True),
    "kernel": Listing(tier=3, slow=True),
    "network": Listing(tier=4, slow=True, serial=True),
    "boosting": Listing(tier=4, slow=True),
    "custom": Listing(tier=4, slow=True, default=False),
    "blend": Listing(tier=5),
}


def module_of(family: str) -> str:
    """The module that names the family's class `FAMILY`."""
    in_folder = Path(__file__).parents[1].joinpath("families", family, "family.py").exists()
    return f"foldwise.families.{family}{'.family' if in_folder else ''}"
