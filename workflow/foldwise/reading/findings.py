"""One line of the audit."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

Advice = Sequence[tuple[str, dict[str, Any]]]


@dataclass(frozen=True)
class Finding:
    """Something noticed in the data or done to it, as a sentence for the user.

    `question` marks what only the user can settle: it stands beside the score. `advice` has
    the alternatives, each a condition and the config lines for it.
    """

    kind: str
    column: str
    rows: int
    message: str
    question: bool = False
    advice: Advice = ()
