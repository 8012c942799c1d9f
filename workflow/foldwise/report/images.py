"""A figure's file as the page shows it: in tiles, which stand side by side or one under another."""

import base64
import io
import json
from pathlib import Path
from typing import Any

from PIL import Image


def tiles_of(path: Path) -> list[dict[str, Any]]:
    """The `key`, if the figure has one and is two tiles wide, comes first."""
    with Image.open(path) as image:
        layout = json.loads(image.info["Layout"])
        if (count := len(layout["tiles"])) == 1:
            return [_tile(path.read_bytes(), image.size, "")]
        top, width = layout["key"], image.width // 2
        height = (image.height - top) / -(-count // 2)
        boxes = [("key", (0, 0, width, top))] * bool(top)
        for at, name in enumerate(layout["tiles"]):
            left, upper = at % 2 * width, top + round(at // 2 * height)
            boxes.append((name, (left, upper, left + width, upper + int(height))))
        tiles = []
        for name, box in boxes:
            (part := image.crop(box)).save(file := io.BytesIO(), "png", compress_level=2)
            tiles.append(_tile(file.getvalue(), part.size, name) | {"key": box[3] == top})
        return tiles


def _tile(png: bytes, size: tuple[int, int], name: str) -> dict[str, Any]:
    return {"data": base64.b64encode(png).decode(), "size": size, "name": name, "key": False}
