"""A vector for any token: from a table for a known word, and from its letters for any other."""

import re
import zlib
from pathlib import Path

import numpy as np

from medlens.text.edits import edits
from medlens.text.tokens import TokenCache, normalize

ZERO = 128  # vectors are bytes, centred here
# Every vector ends with the least and greatest byte. The network quantises its input by the range
# that it sees, so this fixes the scale, whatever else is in the batch.
RANGE = bytes([0, 255])
MOST_PIECES = 64

_COMMON = 20_000  # words, of a table that has the commonest first
_CORRECTED_LENGTHS = range(5, 21)
_LONG_NUMBER = re.compile(r"\d{3,}|(?<=[.,/:])\d+")


def model_form(token: str) -> str:
    """The token as the network knows it: "can't" is "cant", and 102.4 is like 101.9."""
    form = normalize(token)
    if form.isalpha():
        return form
    form = _LONG_NUMBER.sub(lambda digits: digits[0][0] + "0" * len(digits[0][1:6]), form)
    return form.replace("'", "") or form


def pieces_of(form: str, buckets: int) -> list[int]:
    """Hashed runs of a few letters, by which a misspelling resembles its word."""
    if len(form) > 20:
        form = form[:10] + form[-10:]
    word = f"<{form}>".encode(errors="replace")
    runs = [word[i : i + n] for n in (3, 4, 5) for i in range(len(word) - n + 1)]
    return [zlib.crc32(run) % buckets for run in [word[:2], word[-2:], *runs][:MOST_PIECES]]


class Vocabulary:
    def __init__(self, folder: Path) -> None:
        words = (folder / "words.txt").read_bytes().decode().split(" ")
        self.rows = {word: row for row, word in enumerate(words)}
        with np.load(folder / "vectors.npz") as arrays:
            self.words, self.pieces = arrays["words"], arrays["pieces"]
            self.word_scale = float(arrays["word_scale"])
            self.piece_scale = float(arrays["piece_scale"])
        self.width: int = self.words.shape[1] + len(RANGE)
        self.vectors = TokenCache(self._vector)
        self.knows = TokenCache(self._knows).__getitem__

    def _knows(self, token: str) -> bool:
        return model_form(token) in self.rows

    def _row(self, form: str) -> int | None:
        """A word's own row, or the commonest at edit distance 1: "sucide" is "suicide"."""
        if form in self.rows or not len(self.pieces):
            return self.rows.get(form)
        near = edits(form, first=1) if form.isalpha() and len(form) in _CORRECTED_LENGTHS else []
        row = min(map(self.rows.__getitem__, self.rows.keys() & near), default=_COMMON)
        return row if row < _COMMON else None

    def _vector(self, token: str) -> bytes:
        form = model_form(token)
        if (row := self._row(form)) is not None:
            return bytes(self.words[row].tobytes()) + RANGE
        if not len(self.pieces):
            return bytes([ZERO]) * (self.width - len(RANGE)) + RANGE
        pieces = pieces_of(form, len(self.pieces))
        total = np.add.reduce(self.pieces.take(pieces, axis=0), axis=0, dtype=np.float32)
        vector = total * (self.piece_scale / self.word_scale / len(pieces)) + (ZERO + 0.5)
        return bytes(np.minimum(np.maximum(vector, 0), 255).astype(np.uint8).tobytes()) + RANGE
