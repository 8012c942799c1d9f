"""The top of a fitted tree, with what goes to each side of a cut in the data's own terms."""

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from foldwise.features.slots import Slot
from foldwise.search.problem import Params, Problem
from foldwise.wording import joined, number

DRAWN_LEVELS = 3
MOST_ROWS = 20_000
MOST_LABELS = 4


def top_levels(fitted: Pipeline, problem: Problem) -> list[Params]:
    """A node's children are 2n, where the feature is at most the limit, and 2n + 1."""
    tree, scaler, encoder = fitted["model"].tree_, fitted["scale"], fitted["encode"]
    names = encoder.get_feature_names_out()
    if "components" in fitted.named_steps:
        names = [f"component{at + 1}" for at in range(fitted["components"].axes_.shape[1])]
    labels = list(names)
    if "expand" in fitted.named_steps:
        factors, names = names, fitted["expand"].get_feature_names_out(names)
        labels = [" × ".join(np.repeat(factors, powers)) for powers in fitted["expand"].powers_]
    raw = problem.matrix[:: problem.rows // MOST_ROWS + 1]
    x, plain = fitted[:-1].transform(raw), len(fitted) == 3

    rows, waiting = [], [(1, 0, np.arange(len(x)))]
    for place, node, inside in waiting:
        value = float(problem.scale.back(tree.value[node, 0, 0]))
        row: Params = {"node": place, "rows": int(tree.n_node_samples[node]), "value": value}
        if tree.children_left[node] >= 0 and place < 2**DRAWN_LEVELS:
            column, threshold = tree.feature[node], tree.threshold[node]
            limit = float(scaler.inverse_transform(np.full(len(names), threshold))[column])
            goes_left = x[inside, column] <= threshold
            sides, name = (inside[goes_left], inside[~goes_left]), str(names[column])
            row |= {"feature": name, "at_most": limit, "column": labels[column]} | _by_limit(limit)
            if plain:
                at = encoder.slot_of[column]
                slot, values = problem.slots[at], [raw[side, at] for side in sides]
                row |= {"column": slot.name} | _in_words(slot, name, values, limit)
                if slot.kind == "number" and name == slot.name and problem.is_date(at):
                    row |= _by_date(slot, limit)
                for side, own in zip(("left", "right"), values, strict=True):
                    gappy = name == slot.name and np.isnan(own).any()
                    row[side] += ", or missing" * bool(gappy)
            children = tree.children_left[node], tree.children_right[node]
            waiting += zip((2 * place, 2 * place + 1), children, sides, strict=True)
        rows.append(row)
    return rows


def _by_limit(limit: float, digits: int = 5) -> Params:
    text = number(limit, digits).replace(",", "" if abs(limit) < 10_000 else ",")
    return {"left": f"up to {text}", "right": f"over {text}"}


def _by_date(slot: Slot, days: float) -> Params:
    moment = str(np.datetime64(int(days * 1440), "m")).replace("T", " ")
    moment = moment[:10] if days % 0.5 == 0 else moment
    sides = {"left": f"up to {moment}", "right": f"after {moment}"}
    return sides | {"column": slot.name.removesuffix(".days")}


def _in_words(slot: Slot, feature: str, sides: list[np.ndarray], limit: float) -> Params:
    if slot.kind == "word":
        return {"left": "words that predict less", "right": "words that predict more"}
    if slot.labels:
        return {"left": _levels(slot, sides[0]), "right": _levels(slot, sides[1])}
    if feature != slot.name:
        return {"left": "known", "right": "missing"}
    whole = not np.nansum(np.concatenate(sides) % 1)
    return _by_limit(np.floor(limit), digits=12) if whole else _by_limit(limit)


def _levels(slot: Slot, codes: np.ndarray) -> str:
    """The commonest first. Months, weekdays and hours are cut in their order."""
    seen = pd.Series(codes[codes >= 0]).value_counts().index.astype(int)
    if slot.kind == "calendar" and len(seen) > 2:
        return f"{slot.labels[seen.min()]} to {slot.labels[seen.max()]}"
    return joined((slot.labels[code] for code in seen), MOST_LABELS) or "other values"
