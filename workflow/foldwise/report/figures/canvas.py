"""The one style of all figures, and their layout. Margins are in inches and set by hand."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import font_manager, style
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.textpath import text_to_path
from matplotlib.ticker import Formatter, MaxNLocator, ScalarFormatter
from PIL import Image

from foldwise.report.wording import number, shortened
from foldwise.store.files import replacing

Look = dict[str, Any]
"""How a line or a marker is drawn."""

WIDTH, DPI, FONT_SIZE = 7.8, 160, 8.5
ROW, LEGEND = 0.27, 0.3
BOLD = 1.18  # how much wider bold text runs
INK, MUTED, RULE, SHADE, DATA = "#1f2429", "#5c6670", "#b9c0c7", "#eef0f2", "#46627f"
WIDER_SCRIPTS = ("Noto Sans CJK JP", "Hiragino Sans", "Microsoft YaHei", "Arial Unicode MS")
STYLE: dict[str, Any] = {
    "font.size": FONT_SIZE,
    "text.parse_math": False,  # a dollar sign in a name is a dollar sign
    "text.color": INK,
    "axes.labelcolor": INK,
    "axes.edgecolor": RULE,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": FONT_SIZE,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.titley": 1.0,  # finding a place for each title would lay every axis out twice
    "axes.formatter.limits": (-3, 12),
    "axes.formatter.offset_threshold": 5,
    "lines.linewidth": 1.5,
    "lines.markersize": 4,
    "legend.frameon": False,
    "legend.columnspacing": 1.6,
    "legend.handletextpad": 0.5,
    **{f"{axis}tick.color": RULE for axis in "xy"},
    **{f"{axis}tick.labelcolor": MUTED for axis in "xy"},
    **{f"{axis}tick.labelsize": 8 for axis in "xy"},
}


@contextmanager
def house_style() -> Iterator[None]:
    installed = {font.name for font in font_manager.fontManager.ttflist}
    fonts = ["DejaVu Sans", *(name for name in WIDER_SCRIPTS if name in installed)]
    with style.context(["default", STYLE | {"font.family": fonts}]):
        yield


def save(figure: Figure, path: Path) -> None:
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    image = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
    with replacing(path) as scratch:
        image.save(scratch, "png", compress_level=3, dpi=(DPI, DPI))


def brief(value: float, largest: float = 0, digits: int = 6) -> str:
    """Short enough for a tick: 250k, 1.5M. `largest` gives an axis one suffix throughout."""
    largest = max(largest, abs(value))
    for start, size, suffix in ((1e9, 1e9, "bn"), (1e6, 1e6, "M"), (1e4, 1e3, "k")):
        if value and start <= largest < 1e12:
            return number(value / size, digits) + suffix
    return number(value, digits).replace(",", "")


class PercentTicks(Formatter):
    def __call__(self, value: float, pos: int | None = None) -> str:
        return f"{brief(100 * round(value, 12))}%"


def as_shown(axis: Axis, value: float) -> str:
    """A value that is written out beside an axis, in that axis's own form."""
    percent = isinstance(axis.get_major_formatter(), PercentTicks)
    return f"{brief(100 * value, digits=3)}%" if percent else brief(value, digits=3)


class BriefTicks(ScalarFormatter):
    def format_ticks(self, values: Any) -> list[str]:
        labels = super().format_ticks(values)
        largest = np.abs(values).max(initial=0)
        if self.get_offset() or largest < 1e4:
            return labels
        return [brief(value * (abs(value) > 1e-9 * largest), largest) for value in values]


def inches(text: str, size: float = FONT_SIZE) -> float:
    font = FontProperties(size=size)
    return float(text_to_path.get_text_width_height_descent(text, font, False)[0]) / 72


def fit(text: str, room: float, size: float = FONT_SIZE) -> str:
    """Shortened, if need be, to so many inches."""
    label = shortened(text, 120)
    while len(label) > 4 and len(label) * size / 72 > room and (wide := inches(label, size)) > room:
        label = shortened(text, max(int(len(label) * room / wide), 4))
    return label


@dataclass
class Panel:
    axes: Axes
    width: float
    height: float

    def label(self, x: str = "", y: str = "", title: str = "") -> None:
        self.axes.set_xlabel(fit(x, self.width + 0.3))
        self.axes.set_ylabel(fit(y, self.height + 0.4))
        room = self.width - inches(self.axes.get_title("right"))
        self.axes.set_title(fit(title, room / BOLD))


def sheet(height: float) -> Figure:
    return Figure((WIDTH, height), DPI)


def place(figure: Figure, left: float, bottom: float, width: float, height: float) -> Panel:
    tall = figure.get_figheight()
    axes = figure.add_axes((left / WIDTH, bottom / tall, width / WIDTH, height / tall))
    for axis, length in ((axes.xaxis, width * 2.6), (axes.yaxis, height * 3.4)):
        axis.set_major_locator(MaxNLocator(int(np.clip(length, 4, 10)), steps=[1, 2, 5, 10]))
        axis.set_major_formatter(BriefTicks())
    axes.xaxis.set_label_coords(0.5, -0.27 / height)
    axes.yaxis.set_label_coords(-0.5 / width, 0.5)
    axes.yaxis.get_offset_text().set_horizontalalignment("right")  # clear of the title
    return Panel(axes, width, height)


def grid(count: int, height: float = 0, legend: bool = False) -> tuple[Figure, list[Panel]]:
    """Panels in rows of up to three."""
    columns = 2 if count == 4 else min(count, 3)
    rows = -(-count // columns)
    height = height or {1: 2.6, 2: 1.9, 3: 1.5}[columns]
    across, down = WIDTH / columns, height + 0.8
    figure = sheet(rows * down + LEGEND * legend)
    corners = ((at % columns * across, (rows - 1 - at // columns) * down) for at in range(count))
    return figure, [place(figure, x + 0.7, y + 0.5, across - 0.85, height) for x, y in corners]


def rows_of(
    labels: Sequence[str], right: float = 0.25, top: float = 0.15, spacing: float = ROW
) -> tuple[Figure, Panel]:
    """A panel with a labelled row for each entry, at heights 0, 1, 2 from the top."""
    labels = [fit(label, 2.4) for label in labels]
    left, height = max(map(inches, labels)) + 0.25, spacing * (len(labels) + 0.2)
    figure = sheet(height + 0.5 + top)
    panel = place(figure, left, 0.5, WIDTH - left - right, height)
    as_rows(panel.axes, len(labels))
    beside = panel.axes.get_yaxis_transform()
    for at, label in enumerate(labels):
        panel.axes.text(-0.1 / panel.width, at, label, transform=beside, ha="right", va="center")
    return figure, panel


def as_rows(axes: Axes, count: int) -> None:
    axes.set(ylim=(count - 0.4, -0.6), yticks=[])
    axes.spines["left"].set_visible(False)
    axes.hlines(range(count), 0, 1, SHADE, lw=0.8, zorder=0, transform=axes.get_yaxis_transform())


def legend(figure: Figure, entries: dict[str, Look]) -> None:
    """One line above the panels, from each label's line style."""
    grey: Look = {"color": MUTED}
    handles = [Line2D([], [], **grey | look) for look in entries.values()]
    figure.legend(handles, list(entries), loc="upper center", ncols=len(entries), borderaxespad=0.3)


def dots(count: int, colour: str = DATA) -> Look:
    """The more points there are, the smaller and fainter."""
    size, alpha = np.interp(np.log10(count or 1), [1.5, 3.7], [5, 2]), 12 / (count or 1) ** 0.45
    return {"ls": "", "marker": "o", "ms": size, "mew": 0, "alpha": min(alpha, 0.8), "c": colour}


def pin_above(axes: Axes, x: Any, y: Any, colour: str) -> None:
    """Mark the values above the axis at its edge, and write out the greatest."""
    x, y, top = np.asarray(x), np.asarray(y), axes.get_ylim()[1]
    if (wild := y > top).any():
        axes.plot(x[wild], np.full(wild.sum(), top), "^", color=colour, clip_on=False)
        note = f"▲ {'up to ' * int(wild.sum() > 1)}{as_shown(axes.yaxis, y[wild].max())}"
        axes.set_title(note, loc="right", size=7.5, weight="normal")
