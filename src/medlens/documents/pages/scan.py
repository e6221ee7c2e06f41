"""From a picture of a page to its words: set upright, read, and marked where doubtful."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, pairwise
from statistics import median
from typing import Any

import cv2
import numpy as np

from medlens.documents import symbols
from medlens.documents.flow import Look, Place
from medlens.documents.pages.ink import Pixels
from medlens.documents.pages.recogniser import Character, Quad, find_lines, read_line, sides
from medlens.documents.pages.scan_marks import Marks, kernel
from medlens.documents.pages.sheet import Before, Rect, Sheet, Token
from medlens.documents.pages.straightening import moved, straightening
from medlens.text.document import Notice
from medlens.text.marks import TICKED, UNREAD, UNTICKED
from medlens.text.structure import Page

# How likely another reading must be for a word to be doubtful.
_DOUBT_OF_NUMBER, _DOUBT_OF_WORD = 0.12, 0.3
_UNIT = re.compile(r"(?i)\W*[mµμnk]?c?[gl]\W*")
_MIXED_UP = re.compile(r"\d[OoeIl]+\d|\d[Ooe]+(mg|g)?$|^[OoIl][.,]\d|^[Il]\d|10\d\d?/|^meg\W?$")
_TRIED_LINES = 4  # that are read both ways up
_PAPER = 200  # the darkest grey of a blank page
_MOST_LINES = 1500
_MOST_STRAYS = 60
_STRAY = re.compile(r"[1-9HLXx½*]")


def sheet_of(pixels: Pixels, index: int) -> Sheet:
    pixels, quads, turn = _upright(np.ascontiguousarray(pixels))
    sheet = Sheet(Page(pixels.shape[1], pixels.shape[0], True, turn))
    if quads and len(quads) <= _MOST_LINES:
        _Scan(pixels, quads, index).fill(sheet)
    if not sheet.tokens and not (_is_even(pixels) and pixels.mean() > _PAPER):
        words = f"page {index + 1}, a scan or picture in which no text could be made out"
        sheet.unread.append(Notice(words, "picture", index + 1))
    return sheet


def _is_even(pixels: Pixels) -> bool:
    return bool(np.ptp(cv2.blur(pixels[::2, ::2, 1], (2, 2))) < 30)


def _upright(pixels: Pixels) -> tuple[Pixels, list[Quad], int]:
    quads = [] if _is_even(pixels) else find_lines(pixels)
    if not quads:
        return pixels, quads, 0
    lengths, heights = np.array([sides(quad) for quad in quads]).T
    is_sideways = heights[heights > 2 * lengths].sum() > lengths[lengths > 2 * heights].sum()
    longest = np.argsort(-np.maximum(lengths, heights))[:_TRIED_LINES]
    best: tuple[float, Pixels, list[Quad], int] = (-1.0, pixels, quads, 0)
    for quarters in (1, 3) if is_sideways else (0, 2):
        turned, own = pixels, quads
        for _ in range(quarters):
            own = [np.roll(it[:, ::-1] * [-1, 1] + [turned.shape[0], 0], 1, 0) for it in own]
            turned = cv2.rotate(turned, cv2.ROTATE_90_CLOCKWISE)
        own = [quad.astype(np.float32) for quad in own]
        read = [it for number in longest for it in read_line(turned, _start_of(own[number]))]
        sure = sum(it.text.isalnum() and it.doubt < 0.02 for it in read)
        best = max(best, (sure, turned, own, 90 * quarters), key=lambda each: each[0])
    return best[1:]


def _start_of(quad: Quad) -> Quad:
    length, height = sides(quad)
    return _part(quad, 0, min(10 * height / max(length, 1), 1))


def _part(quad: Quad, start: float, end: float) -> Quad:
    top, bottom = quad[1] - quad[0], quad[2] - quad[3]
    corners = [quad[0] + start * top, quad[0] + end * top]
    return np.array([*corners, quad[3] + end * bottom, quad[3] + start * bottom], np.float32)


class _Scan:
    """Words are read from the picture as it is, and laid out on a straightened copy of it."""

    def __init__(self, pixels: Pixels, quads: list[Quad], index: int) -> None:
        self._pixels, self._quads, self._index = pixels, quads, index
        self._size = median(sides(quad)[1] for quad in quads)
        grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
        # Dividing by the paper's own brightness takes out shadows.
        paper = cv2.morphologyEx(grey, cv2.MORPH_CLOSE, kernel(self._size, self._size))
        even = cv2.divide(grey, cv2.blur(paper, (9, 9)), scale=255)
        matrix = straightening((even < 170).astype(np.uint8), quads)
        corners = moved(np.concatenate(quads), matrix)
        start, end = corners.min(0) - 6 * self._size, corners.max(0) + 6 * self._size
        self._matrix = np.array([[1, 0, -start[0]], [0, 1, -start[1]], [0, 0, 1]]) @ matrix
        shape = np.minimum(end - start, 2 * max(grey.shape)).astype(int).tolist()
        flat = cv2.warpPerspective(even, self._matrix, shape, borderValue=255)
        self._ink = Marks(flat, self._size)

    def fill(self, sheet: Sheet) -> None:
        boxes = self._ink.boxes()
        for quad in self._quads:
            length, height = sides(quad)
            if height > 2.5 * length and height > 2.5 * self._size:
                sheet.turned += self._turned(quad)
            else:
                sheet.tokens += self._tokens(quad, [box for box, _ in boxes])
        _mark_wide_gaps(sheet.tokens)
        for token in sheet.tokens:
            token.look = self._ink.look_of(token) or token.look
        strays = list(self._strays(sheet.tokens))
        if any(token.text == UNREAD for token in strays):
            page = self._index + 1
            sheet.unread.append(Notice(f"marks on page {page} that are not print", "drawing", page))
        for box, ticked in boxes:
            middle, text = (box.top + box.bottom) / 2, TICKED if ticked else UNTICKED
            place = self._place(moved([box[:2], box[2:]], np.linalg.inv(self._matrix)))
            strays.append(Token(text, box.left, box.right, middle, 0.85 * self._size, place))
        sheet.tokens += [replace(token, before=Before.GAP, loose=True) for token in strays]
        sheet.rules = self._ink.rules

    def _tokens(self, quad: Quad, boxes: list[Rect]) -> Iterator[Token]:
        characters = read_line(self._pixels, quad)
        length, height = sides(quad)
        line = moved(quad, self._matrix)
        middle = float(line[:, 1].mean())
        left, right = line[[0, 3], 0].mean(), line[[1, 2], 0].mean()
        near = [box for box in boxes if abs((box.top + box.bottom) / 2 - middle) < height / 2]
        # A box is read as a letter, or as nothing.
        characters = [
            each._replace(text=" ")
            if any(it.left - 2 < left + each.at * (right - left) < it.right + 2 for it in near)
            else each
            for each in characters
        ]
        half = 0.2 * height / max(length, 1)  # of a letter's width
        before = Before.GAP
        for word in _words(characters, 5 * half):
            corners = _part(quad, max(word[0].at - half, 0), min(word[-1].at + half, 1))
            flat = moved(corners, self._matrix)
            text = symbols.plainer("".join(each.text for each in word)).replace("√", "✓")
            look = Look.DOUBTFUL if _is_doubtful(text, word) else Look.PLAIN
            start, end = self._ink.claim(flat[[0, 3], 0].mean(), flat[[1, 2], 0].mean(), middle)
            size = (
                0.85 * min(height, 1.5 * self._size) if len(characters) > 8 else 0.85 * self._size
            )
            yield Token(text, start, end, middle, size, self._place(corners), look, before=before)
            before = Before.SPACE

    def _turned(self, quad: Quad) -> list[Token]:
        ways = (read_line(self._pixels, np.roll(quad, shift, 0)) for shift in (1, -1))
        read = max(ways, key=lambda way: sum(each.doubt < 0.02 for each in way))
        text, flat = "".join(each.text for each in read).strip(), moved(quad, self._matrix)
        if len(text) < 3 or _is_doubtful(text, read):
            return []  # the edge of the paper, more likely than words
        (left, _), (right, _), middle = flat.min(0), flat.max(0), flat[:, 1].mean()
        return [Token(text, left, right, middle, self._size, self._place(quad))]

    def _place(self, corners: Any) -> Place:
        shares = np.clip(corners / self._pixels.shape[1::-1], 0, 1)
        return Place(self._index, *shares.min(0).tolist(), *shares.max(0).tolist())

    def _strays(self, tokens: list[Token]) -> Iterator[Token]:
        """A lone "1" or "H" in a table is often not found. Other ink on a line is marked unread."""
        for rect in self._ink.unclaimed()[:_MOST_STRAYS]:
            middle = (rect.top + rect.bottom) / 2
            if not any(abs(token.middle - middle) < self._size / 4 for token in tokens):
                continue
            wide, tall = self._size / 2, self._size * 0.55
            left, right = rect.left - wide, rect.right + wide
            top, bottom = middle - tall, middle + tall
            around = [(left, top), (right, top), (right, bottom), (left, bottom)]
            quad = moved(around, np.linalg.inv(self._matrix)).astype(np.float32)
            read = [each for each in read_line(self._pixels, quad) if each.text != " "]
            text = "".join(each.text for each in read)
            token = Token(UNREAD, rect.left, rect.right, middle, 0.85 * self._size, None)
            if _STRAY.fullmatch(text):
                token.text, token.place = text, self._place(quad)
                token.look = Look.DOUBTFUL if _is_doubtful(text, read) else Look.PLAIN
            yield token


def _mark_wide_gaps(tokens: list[Token]) -> None:
    """One line as it was found may run across several cells."""
    pairs = [(a, b) for a, b in pairwise(tokens) if b.before is Before.SPACE]
    space = median([b.left - a.right for a, b in pairs] or [0])
    for before, token in pairs:
        if token.left - before.right > 1.8 * space and before.text[-1] not in ".,":
            token.before = Before.GAP


def _words(characters: list[Character], widest_gap: float) -> Iterator[list[Character]]:
    """The network may write no space across the gap between two cells."""
    for is_space, run in groupby(characters, lambda each: each.text == " "):
        word: list[Character] = []
        for each in () if is_space else run:
            if word and each.at - word[-1].at > widest_gap:
                yield word
                word = []
            word.append(each)
        if word:
            yield word


def _is_doubtful(text: str, characters: list[Character]) -> bool:
    is_amount = any(map(str.isdigit, text)) or _UNIT.fullmatch(text)
    # Whether a word ends in a comma or a full stop is of no account.
    own = characters[:-1] if len(characters) > 1 and text[-1] in ".,;:" else characters
    doubt = max(each.doubt for each in own)
    return doubt > (_DOUBT_OF_NUMBER if is_amount else _DOUBT_OF_WORD) or bool(
        _MIXED_UP.search(text)
    )
