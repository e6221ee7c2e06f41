"""What a patch of a page's picture shows."""

from typing import Any

import numpy as np

from medlens.documents.pages.sheet import Rect

Pixels = Any  # an array of greys, 0 to 255

_CONTRAST = 50


def patch(pixels: Pixels, rect: Rect, scale: float = 1) -> Pixels:
    left, top, right, bottom = (max(round(edge * scale), 0) for edge in rect)
    return pixels[top:bottom, left:right].astype(np.int16)


def is_blank(area: Pixels) -> bool:
    return bool(area.size) and int(np.ptp(area)) < _CONTRAST / 2


def is_ticked(pixels: Pixels, box: Rect, scale: float = 1) -> bool | None:
    """None where no empty or marked box is drawn: a solid square is a bullet, or a key."""
    margin = box.width / 6
    around = Rect(box.left - margin, box.top - margin, box.right + margin, box.bottom + margin)
    if min((area := patch(pixels, around, scale)).shape) < 8:
        return None
    is_ink = area < np.percentile(area, 90) - _CONTRAST
    height, width = is_ink.shape
    across, down = is_ink[height // 2], is_ink[:, width // 2]
    sides = (across[: width // 3], across[-width // 3 :], down[: height // 3], down[-height // 3 :])
    if not all(side.any() for side in sides):
        return None
    rows, columns = (slice(round(0.31 * size), round(0.69 * size)) for size in (height, width))
    if is_ink[rows, columns].all() and across[round(0.2 * width) : round(0.8 * width)].all():
        return None
    return bool(is_ink[rows, columns].mean() > 0.06)
