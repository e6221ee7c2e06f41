"""The ink of a straightened scan: ruled lines, strikes, boxes, and what no word accounts for."""

from typing import Any

import cv2
import numpy as np

from medlens.documents.flow import Look
from medlens.documents.pages import ink
from medlens.documents.pages.ink import Pixels
from medlens.documents.pages.sheet import Rect, Token

_FAINT, _DARK = 200, 150  # greys, where the paper is 255


def kernel(width: float, height: float) -> Any:
    return np.ones((max(round(height), 1) | 1, max(round(width), 1) | 1), np.uint8)


class Marks:
    """`size` is the usual height of a line of text, in pixels."""

    def __init__(self, pixels: Pixels, size: float) -> None:
        self._pixels, self._size = pixels, size
        self._faint = (pixels < _FAINT).astype(np.uint8)
        self.rules: list[Rect] = []
        letters = (pixels < _DARK).astype(np.uint8)
        for shape in ((2.2 * size, 1), (1, 1.3 * size)):
            lines = cv2.morphologyEx(self._faint, cv2.MORPH_OPEN, kernel(*shape))
            for rect, area in _blots(lines):
                if area / max(rect.width, rect.height) < size / 4:  # thin, so no smear of words
                    self.rules.append(rect)
            letters[cv2.dilate(lines, kernel(3, 3)) > 0] = 0
        self._blots = np.array([rect for rect, _ in _blots(letters)]).reshape(-1, 4)
        self._claimed = np.zeros(len(self._blots), bool)

    def claim(self, left: float, right: float, middle: float) -> tuple[float, float]:
        """The edges of the ink of a word whose place is roughly known."""
        starts, tops, ends, bottoms = self._blots.T
        is_level = (tops < middle + self._size / 5) & (bottoms > middle - self._size / 5)
        own = is_level & (starts < right - 1) & (ends > left + 1)
        reach = self._size / 4
        self._claimed |= is_level & (starts < right + reach) & (ends > left - reach)
        if not own.any():
            return left, right
        return max(starts[own].min(), left - reach), min(ends[own].max(), right + reach)

    def unclaimed(self) -> list[Rect]:
        """Blots of a letter's size that are in no word and no box."""
        rects = (Rect(*blot) for blot in self._blots[~self._claimed].tolist())
        sized = [it for it in rects if 0.35 < it.height / self._size < 1.2]
        return [it for it in sized if 0.08 < it.width / self._size < 1.2]

    def look_of(self, token: Token) -> Look:
        """Struck, under a long line. A short one may be only letters that have run together."""
        reach = 0.17 * token.size
        for rule in self.rules:
            is_through = abs((rule.top + rule.bottom) / 2 - token.middle) < reach
            is_long = rule.width > 2.2 * self._size and rule.left < token.centre < rule.right
            if is_long and is_through and self._is_strike(rule, token):
                return Look.STRUCK
        band = Rect(token.left + 1, token.middle - reach, token.right - 1, token.middle + reach)
        area = ink.patch(self._pixels, band)
        is_narrow = band.width < 0.7 * self._size and not token.text.isdigit()
        if not area.size or is_narrow or sum(map(str.isalnum, token.text)) < 2:
            return Look.PLAIN
        lightest = area.max(1)  # of each row
        is_crossed = lightest.min() < min(_DARK, np.median(lightest) - 50)
        return Look.DOUBTFUL if is_crossed else Look.PLAIN

    def _is_strike(self, rule: Rect, token: Token) -> bool:
        """The middle of a blurred word looks like a line too, but is pale, and ends with it."""
        overhang = max(token.left - rule.left, rule.right - token.right)
        is_whole = (
            rule.left < token.left + self._size / 4 < token.right < rule.right + self._size / 4
        )
        lightest = np.percentile(ink.patch(self._pixels, rule).min(0), 97)
        return bool(lightest < _DARK - 20 or (is_whole and overhang > 1.5 * self._size))

    def boxes(self) -> list[tuple[Rect, bool]]:
        """Squares with four straight sides, which no letter has; each with whether it is ticked."""
        boxes = []
        for box, _ in _blots(self._faint):
            is_sized = max(0.45 * self._size, 11) < box.width < 1.6 * self._size
            if not is_sized or not 0.87 < box.height / box.width < 1.15:
                continue
            own, edge = ink.patch(self._faint, box), max(round(box.width / 9), 2)
            sides = (
                own[:edge].any(0),
                own[-edge:].any(0),
                own[:, :edge].any(1),
                own[:, -edge:].any(1),
            )
            is_square = all(side.mean() > 0.85 for side in sides)
            if is_square and (ticked := ink.is_ticked(self._pixels, box)) is not None:
                boxes.append((box, ticked))
                self.claim(box.left, box.right, (box.top + box.bottom) / 2)
        return boxes


def _blots(mask: Pixels) -> list[tuple[Rect, int]]:
    """Each connected piece, with its area."""
    found = cv2.connectedComponentsWithStats(mask)[2][1:].tolist()
    return [(Rect(x, y, x + width, y + height), area) for x, y, width, height, area in found]
