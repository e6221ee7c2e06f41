"""Corrects a misspelling only where one answer stands clear of all others."""

from collections import defaultdict
from collections.abc import Hashable, Mapping

from rapidfuzz import process
from rapidfuzz.distance import OSA

_OPPOSITE_PREFIXES = ("hyper", "hypo", "micro", "macro", "brady", "tachy")


class Speller:
    def __init__(
        self, meanings: Mapping[str, Hashable], *, one_edit: int, two_edits: int, margin: int
    ) -> None:
        """`one_edit` and `two_edits` are the shortest words corrected at each edit distance.
        No word of another meaning may lie within `margin` more edits than the nearest."""
        self._meanings, self._margin = meanings, margin
        self._shortest = (one_edit, two_edits)
        self._by_initial: dict[str, list[str]] = defaultdict(list)
        for word in meanings:
            self._by_initial[word[0]].append(word)

    def correct(self, word: str) -> str | None:
        most = sum(len(word) >= length for length in self._shortest)
        if not most:
            return None
        near = process.extract(
            word,
            self._by_initial.get(word[0], []),
            scorer=OSA.distance,
            score_cutoff=most + self._margin,
            limit=None,
        )
        if not near or near[0][1] > most:
            return None
        nearest, distance, _ = near[0]
        rivals = {self._meanings[other] for other, far, _ in near if far <= distance + self._margin}
        turns = any(word.startswith(p) and not nearest.startswith(p) for p in _OPPOSITE_PREFIXES)
        return nearest if len(rivals) == 1 and not turns else None
