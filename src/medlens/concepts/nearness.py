"""The listed wordings nearest in meaning to a phrase, by word vectors."""

from collections.abc import Sequence

import numpy as np

from medlens.concepts.files import DATA
from medlens.concepts.keys import Words

_CANDIDATES = 40
_LEAST_COSINE = 0.5
_SUPPORT_SHARE = 0.7  # of the score; the rest is the cosine


class Nearness:
    def __init__(self, wordings: Sequence[Words]) -> None:
        with np.load(DATA / "vectors.npz") as arrays:
            vectors = arrays["vectors"].astype(np.float32)  # stored as int8
            lengths = np.linalg.norm(vectors, axis=1)
            self._directions = vectors / lengths[:, None]
            self._weights = lengths * arrays["scales"]
            words = arrays["words"].tobytes().decode().split()
            self._unknown_length = float(arrays["unknown_length"])
        self._rows = {word: row for row, word in enumerate(words)}
        self._wordings = wordings
        rows = [self._rows[word] for wording in wordings for word in sorted(wording)]
        starts = np.cumsum([0, *map(len, wordings[:-1])])
        sums = np.add.reduceat(self._directions[rows] * self._weights[rows, None], starts)
        self._index = sums / np.linalg.norm(sums, axis=1, keepdims=True)

    def nearest(self, words: Words) -> list[tuple[float, Words]]:
        """Each with a score up to 1, the best first."""
        rows = sorted(self._rows[word] for word in words if word in self._rows)
        if not rows:
            return []
        total = self._weights[rows] @ self._directions[rows]
        # An unknown word may be the one that matters, so it counts as unlike everything.
        length = np.sqrt(total @ total + (len(words) - len(rows)) * self._unknown_length**2)
        cosines = self._index @ total / length
        best = np.argpartition(-cosines, _CANDIDATES)[:_CANDIDATES]
        scored = []
        for row in sorted(best[cosines[best] >= _LEAST_COSINE]):
            support = self._support(self._wordings[row], rows)
            score = _SUPPORT_SHARE * support + (1 - _SUPPORT_SHARE) * float(cosines[row])
            scored.append((score, self._wordings[row]))
        return sorted(scored, key=lambda each: -each[0])

    def _support(self, wording: Words, rows: list[int]) -> float:
        """How well the phrase has a like word for each of the wording's, the weighty ones most."""
        own = sorted(self._rows[word] for word in wording)
        likeness = (self._directions[own] @ self._directions[rows].T).max(axis=1)
        return float(likeness @ self._weights[own] / self._weights[own].sum())
