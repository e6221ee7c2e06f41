"""A word space that a clinical and a general corpus share, and the queries put to it."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from medlens.errors import MedlensError
from medlens.papers.lay_words import rules
from medlens.papers.lay_words.rules import Frequency
from medlens.text.folders import StrPath, read_manifest

NAME, FORMAT = "space", 1
WORDS, VECTORS, COUNTS = "words.json", "vectors.npy", "counts.npy"
CORPORA = ("clinical", "general")


class Space:
    """Unit vectors, one for each word. A corpus's vector set is the words with a count in it."""

    def __init__(self, folder: StrPath) -> None:
        manifest = read_manifest(folder, NAME, FORMAT)
        try:
            self.words: list[str] = json.loads(Path(folder, WORDS).read_bytes())
            self._rows = {word: row for row, word in enumerate(self.words)}
            self._vectors = np.asarray(np.load(Path(folder, VECTORS), mmap_mode="r"))
            # For each corpus and word: its uses, and the documents that hold it.
            uses, documents = np.load(Path(folder, COUNTS))
            if self._vectors.ndim != 2 or not len(self._vectors) == uses.shape[1] == len(
                self.words
            ):
                raise ValueError
            self._sets = [np.flatnonzero(counts) for counts in uses]
            self._rates = 1e6 * uses.T / [manifest[corpus]["words"] for corpus in CORPORA]
            self._idf = np.log((manifest["clinical"]["documents"] + 1) / (documents[0] + 1))
        except (FileNotFoundError, EOFError, ValueError, LookupError, TypeError):
            raise MedlensError(f"the space in {folder} is damaged; train it again") from None

    def frequency(self, words: Sequence[str]) -> Frequency:
        """A phrase is as rare as its rarest word."""
        rows = self._known(words)
        if not rows or len(rows) < len(words):
            return Frequency()
        return Frequency(*map(min, zip(*self._rates[rows].tolist(), strict=True)))

    def vector(self, words: Sequence[str]) -> np.ndarray:
        """Of a document or a phrase: its words' vectors, weighted by their clinical IDF."""
        rows, times = np.unique(np.array(self._known(words), int), return_counts=True)
        return _unit((times * self._idf[rows]) @ self._vectors[rows])

    def query(self, words: Sequence[str], term: range, document: np.ndarray) -> np.ndarray | None:
        """For the term at some places among a text's words; None unless each has a vector."""
        first, end = term.start, term.stop
        rows = self._known(words[first:end])
        if not rows or len(rows) < len(term):
            return None
        context = np.zeros_like(document)
        for distance in range(1, rules.CONTEXT_WORDS + 1):
            places = (first - distance, end - 1 + distance)
            near = self._known([words[place] for place in places if 0 <= place < len(words)])
            context += 2 ** (1 - distance) * self._vectors[near].sum(axis=0)
        around = rules.CONTEXT_WEIGHT * _unit(context) + rules.DOCUMENT_WEIGHT * document
        return _unit(_unit(self._vectors[rows].sum(axis=0)) + around)

    def neighbours(self, query: np.ndarray, own: Sequence[str]) -> dict[str, float]:
        """The nearest words of each corpus with their cosines, the query's `own` words aside."""
        cosines = self._vectors @ query
        cosines[self._known(own)] = -np.inf
        found = {}
        for rows in self._sets:
            count = min(rules.NEIGHBOURS, len(rows))
            for row in rows[np.argpartition(cosines[rows], -count)[-count:]]:
                if cosines[row] > -np.inf:
                    found[self.words[row]] = float(cosines[row])
        return found

    def similarity(self, query: np.ndarray, words: Sequence[str]) -> float | None:
        vector = self.vector(words)
        return float(vector @ query) if vector.any() else None

    def _known(self, words: Sequence[str]) -> list[int]:
        return [self._rows[word] for word in words if word in self._rows]


def _unit(vector: np.ndarray) -> np.ndarray:
    return np.asarray(vector / (np.linalg.norm(vector) or 1), np.float32)
