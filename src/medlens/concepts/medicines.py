"""A medicine's US generic name, from a brand, another country's name or a misspelling."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, cached_property

from rapidfuzz.distance import OSA

from medlens.concepts.files import read_rows
from medlens.concepts.keys import WORD_LISTS, split
from medlens.concepts.spelling import Speller
from medlens.concepts.vocabulary import lemmas
from medlens.text.findings import Concept

_FORMS = frozenset(WORD_LISTS["medicines"]["forms"].split())
_HOW_MUCH = re.compile(r"\b(?:low|high) dose\b")
_STRENGTH = re.compile(r"\d+(?:mg|mcg|ug|g|ml|iu)?")


def medicine_key(words: Sequence[str]) -> str:
    """Without spaces, so that "z-pack", "z pack" and "zpack" are one."""
    return "".join(word for word in words if word not in ("and", "with"))


class Medicines:
    def __init__(self) -> None:
        rows = read_rows("medicines.tsv")
        self._rows = {key: row for row in rows for key in row.keys.split(";")}

    @cached_property
    def _speller(self) -> Speller:
        names = {key: row.name for key, row in self._rows.items() if row.name}
        return Speller(names, one_edit=5, two_edits=9, margin=1)

    def listed(self, words: Sequence[str]) -> Concept | None:
        row = self._rows.get(medicine_key(words))
        return row.concept if row else None

    def link(self, words: Sequence[str]) -> Concept | None:
        *_, bare = barer = list(_ever_barer(words))
        for each in barer:
            if medicine_key(each) in self._rows:
                return self.listed(each)
        # A real word is no misspelling, and a second word may name another product: "Tylenol PM".
        if len(bare) != 1 or bare[0] in lemmas() or not bare[0].isalpha():
            return None
        corrected = self._speller.correct(bare[0])
        # What is spelt like a rare drug, or loosely like a brand, may well be some unlisted drug.
        if not corrected or (row := self._rows[corrected]).kind != "common":
            return None
        is_generic = corrected == medicine_key(split(row.name))
        return row.concept if is_generic or OSA.distance(corrected, bare[0]) == 1 else None


def _ever_barer(words: Sequence[str]) -> Iterator[list[str]]:
    """As written; then without forms; then without strengths, since "Tylenol 3" is no strength."""
    words = _HOW_MUCH.sub("", " ".join(words)).split()
    yield words
    while words and words[-1] in _FORMS and not _STRENGTH.fullmatch("".join(words[-2:])):
        yield (words := words[:-1])
    while words and words[0] in _FORMS:
        yield (words := words[1:])
    yield [word for word in words if word not in _FORMS and not _STRENGTH.fullmatch(word)]


@cache
def medicines() -> Medicines:
    return Medicines()
