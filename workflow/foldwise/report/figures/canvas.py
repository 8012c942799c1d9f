"""The one style of all figures, and their layout. Margins are in inches and set by hand.

A figure is one or two tiles wide. A tile fills a phone, where no text is then under 11 pixels.
"""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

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
from PIL.PngImagePlugin import PngInfo

from foldwise.report.wording import shortened
from foldwise.store.files import replacing
from foldwise.wording import number

Look = dict[str, Any]
"""How a line or a marker is drawn."""

TILE, DPI, FONT_SIZE, SMALLEST = 3.7, 170, 8.5, 8
ROW, LEGEND_LINE, LABEL_ROOM = 0.25, 0.19, 1.45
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
    "legend.fontsize": SMALLEST,
    "legend.columnspacing": 1.2,
    "legend.labelspacing": 0.4,
    "legend.handletextpad": 0.5,
    **{f"{axis}tick.color": RULE for axis in "xy"},
    **{f"{axis}tick.labelcolor": MUTED for axis in "xy"},
    **{f"{axis}tick.labelsize": SMALLEST for axis in "xy"},
}


@contextmanager
def house_style() -> Iterator[None]:
    installed = {font.name for font in font_manager.fontManager.ttflist}
    fonts = ["DejaVu Sans", *(name for name in WIDER_SCRIPTS if name in installed)]
    with style.context(["default", STYLE | {"font.family": fonts}]):
        yield


class Sheet(Figure):
    """Rows of tiles under a `key`. `tiles` has each one's name, for a reader who cannot see it."""

    def __init__(self, height: float, tiles: int = 1, key: dict[str, Look] | None = None) -> None:
        self.columns, self.tiles, self.tile_height = min(tiles, 2), [""] * tiles, height
        self.rows, key = -(-tiles // self.columns), key or {}
        wide = [inches(label, SMALLEST) + 0.45 for label in key]
        across = next((at for at in (4, 3, 2) if sum(sorted(wide)[-at:]) < TILE - 0.1), 1)
        self.key_height = LEGEND_LINE * -(-len(key) // across) + 0.1 * bool(key)
        super().__init__((TILE * self.columns, self.rows * height + self.key_height), DPI)
        if key:
            grey: Look = {"color": MUTED}
            handles = [Line2D([], [], **grey | look) for look in key.values()]
            self.legend(handles, list(key), loc="upper left", ncols=across, borderaxespad=0.3)

    def place(self, tile: int, left: float, right: float, top: float) -> "Panel":
        """A panel in a tile, with these margins and room below for its axis."""
        width, height = TILE - left - right, self.tile_height - 0.5 - top
        row, column = divmod(tile, self.columns)
        corner = column * TILE + left, (self.rows - 1 - row) * self.tile_height + 0.5
        box = np.array([*corner, width, height]) / np.tile(self.get_size_inches(), 2)
        axes = self.add_axes(tuple(box))
        for axis, length in ((axes.xaxis, width * 2.2), (axes.yaxis, height * 3.4)):
            axis.set_major_locator(MaxNLocator(int(np.clip(length, 3, 10)), steps=[1, 2, 5, 10]))
            axis.set_major_formatter(BriefTicks())
        axes.xaxis.set_label_coords(0.5, -0.27 / height)
        axes.yaxis.set_label_coords(-0.5 / width, 0.5)
        axes.yaxis.get_offset_text().set_horizontalalignment("right")  # clear of the title
        return Panel(axes, width, height, left, tile)


def save(figure: Sheet, path: Path) -> None:
    """The file says where the page may cut it."""
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    image = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
    # A palette makes the page a third of the size. Its lightest colour must be the page's white.
    image = image.quantize(method=Image.Quantize.FASTOCTREE)
    palette = np.reshape(image.getpalette() or [], (-1, 3))
    palette[palette.min(axis=1) > 250] = 255
    image.putpalette(palette.astype(np.uint8).tobytes())
    layout, notes = {"key": round(figure.key_height * DPI), "tiles": figure.tiles}, PngInfo()
    notes.add_text("Layout", json.dumps(layout))
    with replacing(path) as scratch:
        image.save(scratch, "png", compress_level=3, dpi=(DPI, DPI), pnginfo=notes)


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
    left: float
    tile: int

    def label(self, x: str = "", y: str = "", title: str = "") -> None:
        """A long label of the x axis may reach under the row labels."""
        tiles, right = cast(Sheet, self.axes.figure).tiles, TILE - self.left - self.width
        tiles[self.tile] = tiles[self.tile] or title or x
        self.axes.set_xlabel(x := fit(x, TILE - 0.2))
        if (beyond := (inches(x) - self.width) / 2 - right + 0.08) > 0:
            self.axes.xaxis.set_label_coords(0.5 - beyond / self.width, -0.27 / self.height)
        self.axes.set_ylabel(fit(y, self.height + 0.4))
        room = self.width - inches(self.axes.get_title("right"))
        self.axes.set_title(fit(title, room / BOLD))


def grid(
    count: int, height: float = 0, key: dict[str, Look] | None = None
) -> tuple[Sheet, list[Panel]]:
    figure = Sheet((height or (2.2 if count == 1 else 1.35)) + 0.8, count, key)
    return figure, [figure.place(tile, 0.7, 0.2, 0.3) for tile in range(count)]


def rows_of(
    labels: Sequence[str],
    rights: Sequence[float] = (0.25,),
    key: dict[str, Look] | None = None,
    spacing: float = ROW,
    room: float = LABEL_ROOM,
) -> tuple[Sheet, list[Panel]]:
    """A tile for each right margin, with a row for each label, at heights 0, 1, 2 from the top."""
    labels = ["\n".join(fit(line, room, SMALLEST) for line in one.split("\n", 1)) for one in labels]
    left = max(inches(line, SMALLEST) for one in labels for line in one.split("\n")) + 0.22
    figure = Sheet(spacing * (len(labels) + 0.2) + 0.6, len(rights), key)
    panels = [figure.place(tile, left, right, 0.1) for tile, right in enumerate(rights)]
    for panel in panels:
        as_rows(panel.axes, len(labels))
        look: Look = {"transform": panel.axes.get_yaxis_transform(), "size": SMALLEST}
        for at, label in enumerate(labels):
            panel.axes.text(-0.1 / panel.width, at, label, ha="right", va="center", **look)
    return figure, panels


def as_rows(axes: Axes, count: int) -> None:
    axes.set(ylim=(count - 0.4, -0.6), yticks=[])
    axes.spines["left"].set_visible(False)
    axes.hlines(range(count), 0, 1, SHADE, lw=0.8, zorder=0, transform=axes.get_yaxis_transform())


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
        axes.set_title(note, loc="right", size=SMALLEST, weight="normal")
