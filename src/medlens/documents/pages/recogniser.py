"""PP-OCRv6, as RapidOCR ships it: one network finds the lines of text, and one reads each.

The second's output is decoded here, to get each character's place and its likeliest rival.
"""

import unicodedata
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import cv2
import numpy as np
from rapidocr.ch_ppocr_det.utils import DBPostProcess

from medlens.documents.pages.ink import Pixels
from medlens.highlighting.network import session_of

Quad = Any  # four corners, clockwise from the top left

_FINDING_SIDE = 1280  # pixels
_LINE_HEIGHT, _WIDEST_LINE = 48, 3200  # pixels, as the network takes a line
_SIGNS = "µμαβγ°±×÷≤≥≈→←↑↓½¼¾²³•·–—‘’“”€£□☐☑☒✓√"
_ALIKE = ("'‘’`", '"“”', "-–—", "µμ", "•·")
_DOTTED = str.maketrans("ãāõō", "ääöö")  # as blur makes them; neither language has these


class Character(NamedTuple):
    text: str
    at: float  # its centre, as a share of the line's width
    doubt: float  # the probability of the likeliest other reading at or beside it


def find_lines(pixels: Pixels) -> list[Quad]:
    height, width = pixels.shape[:2]
    scale = min(_FINDING_SIDE / max(height, width), 2)
    size = [max(round(side * scale / 32), 1) * 32 for side in (width, height)]
    small = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
    finder = DBPostProcess(0.3, 0.5, 3000, 1.6, use_dilation=True)
    quads, _ = finder(_run("det", small), (height, width))
    return [quad.astype(np.float32) for quad in quads]


def read_line(pixels: Pixels, quad: Quad) -> list[Character]:
    length, height = sides(quad)
    width = int(np.clip(_LINE_HEIGHT * length / max(height, 1), 8, _WIDEST_LINE))
    corners = np.array([[0, 0], [width, 0], [width, _LINE_HEIGHT], [0, _LINE_HEIGHT]], np.float32)
    line = cv2.warpPerspective(
        pixels,
        cv2.getPerspectiveTransform(quad, corners),
        (width + _LINE_HEIGHT // 2, _LINE_HEIGHT),
        flags=cv2.INTER_CUBIC,
        borderMode=cv2.BORDER_REPLICATE,
    )
    line[:, width:] = np.median(line[:, :width], (0, 1))  # paper, and not the next cell's ink
    columns, alphabet = _alphabet()
    odds = _run("rec", line)[0][:, columns]
    return _decoded(odds, alphabet, line.shape[1] / width)


def sides(quad: Quad) -> tuple[float, float]:
    return float(np.linalg.norm(quad[1] - quad[0])), float(np.linalg.norm(quad[3] - quad[0]))


def _decoded(odds: Any, alphabet: list[str], stretch: float) -> list[Character]:
    """Greedy CTC decoding. The first symbol is the blank, and the second the space."""
    best = odds.argmax(1)
    steps = np.flatnonzero((best != 0) & (np.diff(best, prepend=0) != 0))
    borders = [0, *((steps[1:] + steps[:-1] + 1) // 2), len(best)]
    foreign = 1 - odds.sum(1)  # what the network gave to other scripts
    characters = []
    for number, step in enumerate(steps):
        text, own = alphabet[best[step]], slice(borders[number], borders[number + 1])
        rivals = odds[own].max(0)
        rivals[[0, 1, *best[steps[max(number - 1, 0) : number + 2]]]] = 0
        rivals[_alike(text)] = 0
        absent = 0 if text == " " else 0.8 - odds[own, best[step]].max()
        doubt = max(rivals.max(), foreign[own].max() / 2, absent)
        characters.append(Character(text, (step + 0.5) / len(best) * stretch, float(doubt)))
    return characters


def _run(network: str, pixels: Pixels) -> Any:
    blue_first = pixels[None, :, :, ::-1].transpose(0, 3, 1, 2).astype(np.float32)
    session = _session(network)
    return session.run(None, {session.get_inputs()[0].name: blue_first / 127.5 - 1})[0]


@cache
def _session(network: str) -> Any:
    return session_of(
        (files("rapidocr") / "models" / f"PP-OCRv6_{network}_small.onnx").read_bytes()
    )


@cache
def _alphabet() -> tuple[list[int], list[str]]:
    """The network's outputs that are kept, which are those of the Latin script, and their signs."""
    known = ["", *_session("rec").get_modelmeta().custom_metadata_map["character"].split("\n")]
    known = [sign for number, sign in enumerate(known) if sign or not number] + [" "]
    latin = [
        number
        for number, sign in enumerate(known[:-1])
        if len(sign) == 1
        and (sign.isascii() or sign in _SIGNS or unicodedata.name(sign, "").startswith("LATIN"))
    ]
    columns = [0, len(known) - 1, *latin]
    return columns, [known[number].translate(_DOTTED) for number in columns]


@cache
def _alike(sign: str) -> list[int]:
    """The outputs that would say the same."""
    group = next((group for group in _ALIKE if sign in group), sign)
    return [number for number, each in enumerate(_alphabet()[1]) if each and each in group]
