"""TF-IDF over runs of one to three words: the highlighting paper's equation 1."""

import math
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from medlens.highlighting.vocabulary import model_form
from medlens.text.tokens import TokenCache, is_word

Array = NDArray[Any]

LONGEST = 3
UNKNOWN = 1  # the number of any word that was not kept; none is 0, so that keys never coincide

_forms = TokenCache(model_form)


def word_forms(tokens: Iterable[str]) -> list[str]:
    return [_forms[token] for token in tokens if is_word(token)]


class Found(NamedTuple):
    """Each occurrence of a known n-gram."""

    starts: Array
    sizes: Array
    columns: Array


class Ngrams:
    """An n-gram's key has the numbers of its words as digits, and `keys` are in order."""

    def __init__(self, words: Sequence[str], keys: Array, holders: Array, documents: int) -> None:
        self.rows = {word: number for number, word in enumerate(words, UNKNOWN + 1)}
        self.keys, self.holders, self.documents = keys, holders, documents
        # One more for every column beyond the known ones, as if a single document held it.
        self.idf = np.append(np.log(documents / holders), math.log(documents))

    @classmethod
    def load(cls, folder: Path) -> "Ngrams":
        words = (folder / "words.txt").read_bytes().decode().split("\n")
        with np.load(folder / "ngrams.npz") as arrays:
            return cls(words, arrays["keys"], arrays["holders"], int(arrays["documents"]))

    def save(self, folder: Path) -> None:
        (folder / "words.txt").write_bytes("\n".join(self.rows).encode())
        np.savez(
            folder / "ngrams.npz", keys=self.keys, holders=self.holders, documents=self.documents
        )

    def numbers(self, forms: Iterable[str]) -> Array:
        return np.array([self.rows.get(form, UNKNOWN) for form in forms], np.int64)

    def runs(self, numbers: Array, texts: Array) -> Iterator[tuple[Array, Array]]:
        """For each size, the starts and keys of the runs of known words within one text."""
        starts = np.flatnonzero(numbers != UNKNOWN)
        keys = numbers[starts]
        numbers, texts = np.append(numbers, UNKNOWN), np.append(texts, -1)
        for size in range(1, LONGEST + 1):
            yield starts, keys
            goes_on = (numbers[starts + size] != UNKNOWN) & (texts[starts + size] == texts[starts])
            starts = starts[goes_on]
            keys = keys[goes_on] * (len(self.rows) + UNKNOWN + 1) + numbers[starts + size]

    def find(self, numbers: Array, texts: Array) -> Found:
        """`texts` says which text each word belongs to."""
        parts = []
        for size, (starts, keys) in enumerate(self.runs(numbers, texts), 1):
            columns = np.searchsorted(self.keys, keys)
            known = self.keys.take(columns, mode="clip") == keys
            parts.append((starts[known], np.full(known.sum(), size), columns[known]))
        return Found(*map(np.concatenate, zip(*parts, strict=True)))

    def weigh(self, documents: Array, columns: Array) -> tuple[Array, Array, Array]:
        """From occurrences to a sparse matrix with rows of unit length: row, column and value."""
        width = columns.max(initial=0) + 1
        cells, counts = np.unique(documents * width + columns, return_counts=True)
        rows, columns = np.divmod(cells, width)
        values = counts * self.idf.take(columns, mode="clip")
        lengths = np.sqrt(np.bincount(rows, values**2))
        return rows, columns, values / np.maximum(lengths, 1e-12)[rows]

    def scores(self, forms: Sequence[str]) -> Array:
        """For each word of one document, the highest value of the n-grams that cover it."""
        numbers = self.numbers(forms)
        starts, sizes, columns = self.find(numbers, np.zeros_like(numbers))
        # Rare words are not stored, and they are the very ones that TF-IDF should mark.
        rare = np.flatnonzero(numbers == UNKNOWN)
        others: dict[str, int] = {}
        beyond = [others.setdefault(forms[place], len(others)) for place in rare.tolist()]
        starts, sizes = np.append(starts, rare), np.append(sizes, np.ones_like(rare))
        columns = np.append(columns, len(self.keys) + np.array(beyond, np.int64))

        _, distinct, values = self.weigh(np.zeros_like(columns), columns)
        values, scores = values[np.searchsorted(distinct, columns)], np.zeros(len(forms))
        for step in range(LONGEST):
            np.maximum.at(scores, starts[sizes > step] + step, values[sizes > step])
        return scores
