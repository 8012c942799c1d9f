"""The steps between a recipe's matrix and an estimator. All of them are learned inside a fold."""

from dataclasses import dataclass
from math import comb
from typing import Any

from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from foldwise.features.encoder import Encoder, Encoding
from foldwise.features.scaling import Components, TermScaler, TreeScaler
from foldwise.features.slots import Slot

Steps = list[tuple[str, Any]]


def count_terms(columns: int, degree: int) -> int:
    return comb(columns + degree, degree) - 1


@dataclass(frozen=True)
class Preparation:
    """Candidates with equal preparations share them.

    `scale_first` standardizes before expanding, which least squares needs for its accuracy. A
    penalty would mean something else on those terms, so the other families expand raw values.
    """

    encoding: Encoding
    degree: int = 1
    components: int | None = None
    scale_first: bool = False
    for_trees: bool = False
    centre: bool = True

    def steps(self, slots: tuple[Slot, ...], seed: int) -> Steps:
        steps: Steps = [("encode", Encoder(slots, self.encoding, seed))]
        if self.components:
            steps += [("balance", StandardScaler()), ("components", Components(self.components))]
        if self.degree > 1:
            steps += (
                [("prescale", StandardScaler(with_mean=self.centre))] if self.scale_first else []
            )
            steps += [("expand", PolynomialFeatures(self.degree, include_bias=False, order="F"))]
        scaler = (
            TermScaler if self.scale_first and self.centre and self.degree > 1 else StandardScaler
        )
        return [
            *steps,
            (
                "scale",
                TreeScaler() if self.for_trees else scaler(copy=False, with_mean=self.centre),
            ),
        ]
