"""One line of the audit."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    """Something noticed in the data or done to it, as a sentence for the user.

    `question` marks what only the user can settle: it stands beside the score.
    """

    kind: str
    column: str
    rows: int
    message: str
    question: bool = False
