"""The perspective transform that makes a photographed page's lines level and its margins plumb."""

from typing import Any

import cv2
import numpy as np

from medlens.documents.pages.ink import Pixels
from medlens.documents.pages.recogniser import Quad, sides

_MOST_POINTS = 15_000


def straightening(is_ink: Pixels, quads: list[Quad]) -> Any:
    """By projection profiles: level lines make the sharpest histogram of the ink's heights."""
    lengths, heights = np.array([sides(quad) for quad in quads]).T
    along = lengths @ np.array([quad[1] - quad[0] for quad in quads])
    centre, size = np.concatenate(quads).mean(0), float(np.median(heights))
    cosine, sine = along / max(np.hypot(*along), 1)
    turn = np.array([[cosine, sine, 0], [-sine, cosine, 0], [0, 0, 1]])
    matrix = turn @ np.array([[1, 0, -centre[0]], [0, 1, -centre[1]], [0, 0, 1]])

    text = np.zeros_like(is_ink)
    for quad in quads:
        cv2.fillConvexPoly(text, quad.astype(np.int32), 1)
    points = np.argwhere(is_ink & text)[:, ::-1]
    points = points[:: len(points) // _MOST_POINTS + 1]
    if len(points):
        slope, fan = _sharpest(moved(points, matrix), size / 6, 1.01)
        matrix = np.array([[1, 0, 0], [-slope, 1, 0], [fan, 0, 1]]) @ matrix
    starts = moved([(quad[0] + quad[3]) / 2 for quad in quads], matrix)
    slope, fan = _sharpest(starts[:, ::-1], size / 2, 1.25)
    return np.array([[1, -slope, 0], [0, 1, 0], [0, fan, 1]]) @ matrix


def moved(points: Any, matrix: Any) -> Any:
    return cv2.perspectiveTransform(np.asarray(points, np.float64).reshape(-1, 1, 2), matrix)[:, 0]


def _sharpest(points: Any, step: float, least_gain: float) -> tuple[float, float]:
    """The slope of the lines at the centre, and how it changes from one line to the next."""
    x, y = points.T
    reach = max(np.abs(points).max(), 1)

    def sharpness(choice: tuple[float, float]) -> float:
        slope, fan = choice
        place = (y - slope * x) / (1 + fan * x) / step
        place -= place.min()
        lower = place.astype(int)
        counts = np.bincount(lower + 1, place - lower)
        counts[:-1] += np.bincount(lower, 1 - (place - lower))
        return float(counts @ counts)

    best = (0.0, 0.0)
    for spread in (1, 1 / 6):
        offsets = np.linspace(-spread, spread, 13)
        tried = [(best[0] + 0.06 * a, best[1] + 0.14 * b / reach) for a in offsets for b in offsets]
        scores = np.array([sharpness(choice) for choice in tried])
        # Of those that are as good, the mildest.
        good = [it for it, score in zip(tried, scores, strict=True) if score > scores.max() * 0.995]
        best = min(good, key=lambda choice: abs(choice[0]) + abs(choice[1]) * reach)
    return best if sharpness(best) > least_gain * sharpness((0, 0)) else (0.0, 0.0)
