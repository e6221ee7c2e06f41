"""Wordings for a reviewer to choose from. A word space's are unchecked, so no patient sees them."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple

from medlens.explaining.meaning import LEAST_DIFFICULTY, UNKNOWN, Level, Source
from medlens.papers.lay_words.ranker import Ranker
from medlens.papers.lay_words.rules import SHOWN, TUNED, Candidate, Constants, Frequency, Rules
from medlens.text.folders import StrPath
from medlens.text.results import Explanation, Term
from medlens.text.shapes import to_dict
from medlens.text.tokens import is_word, normalize, tokenize, words_of

if TYPE_CHECKING:
    from medlens.papers.lay_words.space import Space

SPACE = "space"  # the source of a candidate that no glossary gave


class Shortlist(NamedTuple):
    """A term or word of a note, and up to ten candidates for it."""

    start: int
    end: int
    text: str
    difficult: bool
    candidates: tuple[Candidate, ...]

    def to_dict(self) -> dict[str, Any]:
        return to_dict(self)


def ordered(candidates: Iterable[Candidate], ranker: Ranker | None = None) -> list[Candidate]:
    """The glossary's before the space's. Only a ranker changes the glossary's own order."""
    scored = [
        each._replace(score=ranker.score(each) if ranker else round(sum(each.rules), 2))
        for each in candidates
    ]
    return sorted(
        scored,
        key=lambda each: (each.place is None, not ranker and each.place, -each.score, each.text),
    )


def forms_of(names: Iterable[str]) -> frozenset[str]:
    """Each word of each name, as a space would hold it."""
    return frozenset(word + end for name in names for word in words_of(name) for end in ("", "'s"))


@dataclass(frozen=True)
class Suggester:
    space: "Space | None" = None
    ranker: Ranker | None = None
    names: frozenset[str] = frozenset()  # as `forms_of` gives them
    constants: Constants = TUNED

    @classmethod
    def load(
        cls, folder: StrPath | None, ranker: StrPath | None, names: Iterable[str]
    ) -> "Suggester":
        space = None
        if folder is not None:
            from medlens.papers.lay_words.space import Space  # which imports numpy

            space = Space(folder)
        return cls(space, None if ranker is None else Ranker.load(ranker), forms_of(names))


class Page:
    """One note, made ready for many of its words to be looked up.

    `note` holds every term that the glossary knows, however easy.
    """

    def __init__(
        self,
        note: Explanation,
        suggester: Suggester,
        least_difficulty: float = LEAST_DIFFICULTY[Level.STANDARD],
    ) -> None:
        self._note, self._suggester, self._least = note, suggester, least_difficulty
        self._space = suggester.space
        words = [token for token in zip(*tokenize(note.text), strict=True) if is_word(token[0])]
        self._words = [normalize(word) for word, _, _ in words]
        self._starts = [start for _, start, _ in words]
        self._ends = [end for _, _, end in words]
        if self._space:
            self._document = self._space.vector(self._words)

    def at(self, offset: int) -> Shortlist | None:
        terms = self._note.terms
        before = bisect_right(terms, offset, key=lambda term: term.start) - 1
        if before >= 0 and offset < terms[before].end:
            return self.shortlist(terms[before])
        place = bisect_right(self._starts, offset) - 1
        if place >= 0 and offset < self._ends[place]:
            return self.shortlist(self._word(place))
        return None

    def difficult(self) -> Explanation:
        """The note with its hard terms: by the glossary, or without one by the paper's test."""
        words = map(self._word, range(len(self._words)))
        terms = self._note.terms if self._note.supported else words
        return replace(self._note, terms=tuple(filter(self._is_difficult, terms)))

    def shortlist(self, term: Term) -> Shortlist:
        best = ordered(self.scored(term), self._suggester.ranker)[:SHOWN]
        return Shortlist(*term[:3], self._is_difficult(term), tuple(best))

    def scored(self, term: Term) -> Iterator[Candidate]:
        """Every candidate with its points from each rule, before `ordered` adds them up."""
        space, written = self._space, term.text.lower()
        places = range(bisect_right(self._ends, term.start), bisect_left(self._starts, term.end))
        query = space.query(self._words, places, self._document) if space else None

        def rules(text: str, words: list[str], cosine: float | None) -> Rules:
            frequency = space.frequency(words) if space else Frequency()
            return self._suggester.constants.score(written, text, cosine, frequency)

        listed = {each.text: (each.source, term.expansion) for each in term.suggestions}
        listed |= {sense.text: (Source.GLOSSARY.value, sense.expansion) for sense in term.senses}
        for place, (text, (source, expansion)) in enumerate(listed.items()):
            words = words_of(text)
            cosine = space.similarity(query, words) if space and query is not None else None
            yield Candidate(text, source, 0, rules(text.lower(), words, cosine), place, expansion)
        if space and query is not None:
            taken = [*self._words[places.start : places.stop], *map(str.lower, listed)]
            for word, cosine in space.neighbours(query, taken).items():
                if word not in self._suggester.names:
                    yield Candidate(word, SPACE, 0, rules(word, [word], cosine))

    def _is_difficult(self, term: Term) -> bool:
        if term.difficulty < self._least:
            return False
        is_listed = bool(term.suggestions or term.senses)
        return is_listed or not self._suggester.names.issuperset(words_of(term.text))

    def _word(self, place: int) -> Term:
        word, start, end = self._words[place], self._starts[place], self._ends[place]
        hard = (
            self._space is not None
            and not self._note.supported
            and self._suggester.constants.is_difficult(word, self._space.frequency([word]))
        )
        return Term(start, end, self._note.text[start:end], UNKNOWN.difficulty * hard)
