"""A problem's concept: by a listed wording if there is one, and else by nearness."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property

from medlens.concepts.files import NARROWER, Row, read_rows
from medlens.concepts.keys import (
    HEDGES,
    MODIFIERS,
    SIDES,
    SITES,
    WORD_LISTS,
    Reducer,
    Words,
    key_of,
    split,
)
from medlens.concepts.nearness import Nearness
from medlens.concepts.spelling import Speller
from medlens.concepts.vocabulary import lemmas
from medlens.text.findings import Concept

SYMPTOM, CONDITION, VAGUE, RARE = "symptom", "condition", "vague", "rare"
NEAR = 0.85  # the least score, chosen on recipes/concepts/held-out.txt

# A phrase with one of these is about a problem, and does not say that someone has it.
_ABOUT = frozenset(WORD_LISTS["about"].split())
_ORDINARY = frozenset(WORD_LISTS["ordinary"].split())
_TISSUES = frozenset(["bone", "joint", "muscle", "skin"])
_DIRECTIONS = {
    word: direction
    for direction, words in WORD_LISTS["directions"].items()
    for word in words.split()
}


class Problems:
    def __init__(self) -> None:
        self._reduce = Reducer(lemmas())
        self._rows: dict[str, Row] = {}
        self._narrower: set[str] = set()
        for row in read_rows("problems.tsv"):
            for key in row.keys.split(";"):
                self._rows[key.removeprefix(NARROWER)] = row
                if key.startswith(NARROWER):
                    self._narrower.add(key.removeprefix(NARROWER))

    @cached_property
    def _nearness(self) -> Nearness:
        written = (key for key, row in self._rows.items() if row.kind != RARE)
        return Nearness([frozenset(key.split()) for key in written])

    @cached_property
    def _spellers(self) -> list[Speller]:
        """Of all names; then, to break a tie ("apetite", "apatite"), of the written ones."""
        written = [key for key, row in self._rows.items() if row.kind != RARE]
        return [
            Speller(_spellings(keys), one_edit=5, two_edits=8, margin=0)
            for keys in (self._rows, written)
        ]

    def reduce(self, words: Sequence[str], *, correcting: bool = True) -> Words:
        if correcting:
            words = [each for word in words for each in self._corrected(word)]
        return self._reduce(words)

    def is_listed(self, words: Words) -> bool:
        row = self._rows.get(key_of(words))
        return row is not None and row.kind in (SYMPTOM, CONDITION)

    def _corrected(self, word: str) -> Sequence[str]:
        if word in lemmas() or not word.isalpha():
            return [word]
        for speller in self._spellers:
            if corrected := speller.correct(word):
                return [corrected]
        # "moodswings"
        halves = ((word[:at], word[at:]) for at in range(3, len(word) - 2))
        return next((two for two in halves if self._is_wording(two)), [word])

    def _is_wording(self, words: Sequence[str]) -> bool:
        return all(word in lemmas() for word in words) and key_of(self._reduce(words)) in self._rows

    def synonym_of(self, words: Words) -> Concept | None:
        """The concept, where the words say just what its name says."""
        key = key_of(words)
        return self._rows[key].concept if key in self._rows and key not in self._narrower else None

    def listed(self, words: Words) -> Row | None:
        for simpler, may_be_condition in _ever_simpler(words):
            row = self._rows.get(key_of(simpler))
            if row and (may_be_condition or row.kind in (SYMPTOM, VAGUE)):
                return row
        return None

    def link(self, words: Words, sites: Sequence[Words] = ()) -> Concept | None:
        """Pain in the "left knee" is knee pain. Of several sites, the first that fits counts."""
        row = self._row(words)
        if sites and not (words & SITES.keys()) - _TISSUES:
            # By its name too: "red lumps" are a lump, and so on the "shin" a leg lump.
            names = [words, *([self._reduce(split(row.name))] if row and row.name else [])]
            tried = (name | site for site in _ever_barer(sites) for name in names)
            sited = (found for each in tried if (found := self.listed(each)) and found.name)
            # "White discharge" is vaginal, unless it is from the eye.
            is_elsewhere = row and self._is_elsewhere(row, frozenset().union(*sites))
            row = next(sited, None if is_elsewhere else row)
        return row.concept if row else None

    def _row(self, words: Words) -> Row | None:
        row = self.listed(words)
        if not row and len(words & SITES.keys()) == 1:
            row = self._unsited(words)
        return row or self._near(words) or self._unsited(words)

    def _is_elsewhere(self, row: Row, words: Words) -> bool:
        named, said = map(_with_larger_sites, (self._reduce(split(row.name)), words))
        return bool(named and said and not named & said)

    def _near(self, words: Words) -> Row | None:
        if words & _ABOUT:
            return None
        for score, wording in self._nearness.nearest(words):
            if score < NEAR:
                break
            row = self._rows[key_of(wording)]
            if _may_stand_for(wording, words, row.kind) and not self._is_elsewhere(row, words):
                return row
        return None

    def _unsited(self, words: Words) -> Row | None:
        """A rash on the arm is a rash."""
        row = self.listed(words - SITES.keys()) if words & SITES.keys() else None
        is_anywhere = row and (row.kind == SYMPTOM or row.name in WORD_LISTS["anywhere"])
        return row if is_anywhere else None


def places(words: Words) -> Words:
    """The parts and sides of the body among some words."""
    return frozenset(word for word in words if word in SITES or word in SIDES)


def _spellings(keys: Iterable[str]) -> dict[str, str]:
    """Each form of the keys' words, with what it means."""
    meanings = {word: word for key in (*keys, *MODIFIERS) for word in key.split()}
    for meaning, variants in WORD_LISTS["synonyms"].items():
        meanings |= dict.fromkeys(variants.split("; "), meaning)
    known = lemmas().items()
    return {w: meaning for w, of in known if (meaning := meanings.get(w) or meanings.get(of))}


def _ever_simpler(words: Words) -> Iterator[tuple[Words, bool]]:
    """Each with whether it may still name a condition."""
    yield words, True
    plain = frozenset(word for word in words - MODIFIERS if not word.isdigit())
    kept = sorted(words - plain)
    # "Severe lower belly pain" is lower abdominal pain, and "stage 3 type 2 ..." keeps its 2.
    yield from ((plain | {word}, True) for word in kept)
    yield plain, True
    yield (plain := plain - HEDGES), False
    while (larger := frozenset(SITES.get(word) or word for word in plain)) != plain:
        yield (plain := larger), False


def _ever_barer(sites: Sequence[Words]) -> Iterator[Words]:
    """Each site that names a part of the body: whole, and then without its other words."""
    for site in [site for site in sites if site & SITES.keys()] or sites:
        yield site
        parts = site & SITES.keys()
        if len(parts := parts - _TISSUES or parts) == 1:
            yield (site & SIDES) | parts


def _may_stand_for(wording: Words, phrase: Words, kind: str) -> bool:
    """Whether a near wording says nothing more than the phrase, nor the opposite."""
    if kind == CONDITION and (not wording <= phrase or phrase & HEDGES or wording <= _ORDINARY):
        return False
    named = wording & SITES.keys()
    if named and not named & _with_larger_sites(phrase):
        return False
    theirs, ours = _direction(wording), _direction(phrase)
    # "Less sleep" may be "no sleep", and "more anxious" is anxious. "No sugar" is not "low sugar".
    return theirs == ours or (ours, theirs) in (("down", "not"), ("up", ""))


def _with_larger_sites(words: Words) -> set[str]:
    sites = set(words & SITES.keys())
    while larger := {SITES[site] for site in sites if SITES[site]} - sites:
        sites |= larger
    return sites


def _direction(words: Words) -> str:
    """All of them, since "cannot lose weight" is not "lose weight"."""
    return " ".join(sorted({_DIRECTIONS[word] for word in words if word in _DIRECTIONS}))


@cache
def problems() -> Problems:
    return Problems()
