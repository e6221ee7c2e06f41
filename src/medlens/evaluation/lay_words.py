"""Lay words against gold wordings: which words are flagged, and whether a suggestion agrees."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from medlens.errors import MedlensError
from medlens.explainer import Explainer
from medlens.papers.lay_words.candidates import Page, Shortlist
from medlens.papers.lay_words.rules import SHOWN
from medlens.text.labels import Label
from medlens.text.results import Explanation, Term

WORD = re.compile(r"[^\W_]+")

_STEM = 5
_READ = 10  # words of a wording; a longer one would agree with anything
_EMPTY_WORDS = """
    about all also and any are because been being but can did does due for from had has have her his
    how into its may more not one other out over some such than that the their them then there they
    this very was were what when which who will with you your
    body cause caused causes condition conditions disease diseases drug drugs help helps kind make
    makes medication medications medicine medicines part parts problem problems related relating
    something test tests treat treatment treats type use used uses using"""
_EMPTY = frozenset(_EMPTY_WORDS.split())
_DIRECTIONS = [
    (
        {"high", "higher", "raised", "elevated", "increased", "much", "many"},
        {"low", "lower", "decreased", "little", "few"},
    ),
    ({"fast", "faster", "rapid"}, {"slow", "slower"}),
    ({"before"}, {"after"}),
    ({"left"}, {"right"}),
    ({"front"}, {"back"}),
]
_DENIALS = frozenset({"no", "not", "non", "never", "without", "cannot", "t"})  # t, as in isn't
_NUMERALS = {"once": "1", "twice": "2", "two": "2", "three": "3", "four": "4", "six": "6"}


class Gold(NamedTuple):
    """A hard term, and the wordings that count as right for it."""

    start: int
    end: int
    alternatives: Sequence[str]
    recorded_class: int | None = None  # by a review, from the candidates that it showed


class Offer(NamedTuple):
    start: int
    end: int
    wordings: Sequence[str]


Marked = TypeVar("Marked", Gold, Offer, Label)


def evaluate(rows: Iterable[Mapping[str, Any]], explainer: Explainer) -> dict[str, Any]:
    """Figures for what patients are shown, from rows with `text` and `terms`.

    With a word space, those of the paper's method alone, with no glossary, are under "space".
    """
    notes = [gold_of(row, f"text {number}") for number, row in enumerate(rows, 1)]

    def by_glossary(text: str, _: list[Gold]) -> tuple[list[Offer], list[Offer]]:
        offers = [_offer(term) for term in explainer.explain(text).terms]
        return offers, offers

    def by_space(text: str, terms: list[Gold]) -> tuple[list[Offer], list[Offer]]:
        page = Page(Explanation(text, "", (), supported=False), explainer.suggester)
        # As in the paper, every hard word is clicked, whether or not it was flagged.
        words = (word for term in terms for word in WORD.finditer(text, term.start, term.end))
        clicked = filter(None, (page.at(word.start()) for word in words))
        return list(map(_offer, page.difficult().terms)), list(map(_offer, clicked))

    figures: dict[str, Any] = _figures(notes, by_glossary)
    return figures | ({"space": _figures(notes, by_space)} if explainer.suggester.space else {})


def gold_of(row: Mapping[str, Any], place: str) -> tuple[str, list[Gold]]:
    """A row's text and terms. `place` names the row if it is malformed."""
    try:
        text = row["text"]
        terms = [
            Gold(it["start"], it["end"], it.get("alternatives") or [], it.get("class"))
            for it in row["terms"]
        ]
        sound = isinstance(text, str) and all(
            type(start) is type(end) is int
            and 0 <= start < end <= len(text)
            and isinstance(alternatives, list)
            and all(isinstance(each, str) for each in alternatives)
            and recorded_class in (None, 1, 2, 3, 4)
            for start, end, alternatives, recorded_class in terms
        )
    except (KeyError, TypeError):
        sound = False
    if not sound:
        raise MedlensError(
            f"{place}: needs a text and its terms, each with a start and an end inside the text"
            ", a list of alternatives and, if it has a class, one from 1 to 4"
        )
    return text, terms


def classes(text: str, terms: Iterable[Gold], explainer: Explainer) -> list[int]:
    """The paper's class of each word, by where its term's first alternative is in the shortlist.

    1 is the first candidate, 2 a later one, 3 another wording, and 4 not difficult or unknown.
    """
    page = explainer.page(text)

    def class_of(term: Gold | None) -> int:
        if term and term.recorded_class:
            return term.recorded_class
        if term is None or not term.alternatives:
            return 4
        shortlist, chosen = page.at(term.start), term.alternatives[0].strip().lower()
        shown = [each.text.lower() for each in shortlist.candidates] if shortlist else []
        return 3 if chosen not in shown else 1 if chosen == shown[0] else 2

    return list(map(class_of, by_word(text, terms)))


def agrees(wording: str, term: str, alternatives: Sequence[str]) -> bool:
    """Whether a wording is an alternative, or shares a stem with one that the term lacks.

    It must not go against them in direction, number or denial. This is a proxy for being right.
    """
    wording = " ".join(wording.lower().split()[:_READ])
    if any(wording == alternative.lower() for alternative in alternatives):
        return True
    ours, each = _words(wording), [_words(alternative) for alternative in alternatives]
    theirs = set[str]().union(*each)
    if not (_stems(ours) & _stems(theirs)) - _stems(_words(term)):
        return False
    leanings = ((_leaning(ours, *pair), _leaning(theirs, *pair)) for pair in _DIRECTIONS)
    if any(mine * yours < 0 for mine, yours in leanings):
        return False
    if _numbers(ours) and _numbers(theirs) and _numbers(ours).isdisjoint(_numbers(theirs)):
        return False
    return bool(ours & _DENIALS) or not all(words & _DENIALS for words in each)


def _figures(
    notes: list[tuple[str, list[Gold]]],
    method: Callable[[str, list[Gold]], tuple[list[Offer], list[Offer]]],
) -> dict[str, float]:
    """`method` gives the terms that it flags, and those that it has wordings for."""
    words: list[tuple[bool, bool]] = []  # whether each is hard, and whether it is flagged
    found: list[bool] = []
    top: dict[int, list[bool]] = {1: [], SHOWN: []}
    for text, terms in notes:
        flagged, offers = method(text, terms)
        words += zip(
            map(bool, by_word(text, terms)), map(bool, by_word(text, flagged)), strict=True
        )
        distinct = {text[it.start : it.end].lower(): it for it in terms[::-1] if it.alternatives}
        for written, term in distinct.items():
            found.append(any(_overlap(term, offer) for offer in flagged))
            lists = [offer.wordings for offer in offers if _overlap(term, offer)]
            for depth, hits in top.items():
                shown = (wording for wordings in lists for wording in wordings[:depth])
                hits.append(any(agrees(each, written, term.alternatives) for each in shown))
    of_flagged = [hard for hard, flag in words if flag]
    of_hard = [flag for hard, flag in words if hard]
    return {
        "terms": len(found),
        "precision": _share(of_flagged),
        "recall": _share(of_hard),
        "f1": _share(of_flagged + of_hard),
        "not_difficult": _share([not hard for hard, flag in words if not flag]),
        "found": _share(found),
        "top1": _share(top[1]),
        "top10": _share(top[SHOWN]),
    }


def by_word(text: str, marks: Iterable[Marked]) -> list[Marked | None]:
    """For each word of a text, the mark that touches it."""
    covering = {place: mark for mark in marks for place in range(mark.start, mark.end)}
    places = (range(*word.span()) for word in WORD.finditer(text))
    return [next(filter(None, map(covering.get, word)), None) for word in places]


def _offer(term: Term | Shortlist) -> Offer:
    wordings = term.suggestions if isinstance(term, Term) else term.candidates
    return Offer(term.start, term.end, [each.text for each in wordings])


def _overlap(term: Gold, offer: Offer) -> bool:
    return offer.start < term.end and term.start < offer.end


def _share(hits: list[bool]) -> float:
    return round(sum(hits) / max(1, len(hits)), 3)


def _words(text: str) -> set[str]:
    return set(WORD.findall(text.lower()))


def _stems(words: set[str]) -> set[str]:
    return {word[:_STEM] for word in words - _EMPTY if len(word) > 2}


def _leaning(words: set[str], one_way: set[str], other_way: set[str]) -> int:
    return bool(words & one_way) - bool(words & other_way)


def _numbers(words: set[str]) -> set[str]:
    return set(filter(str.isdigit, (_NUMERALS.get(word, word) for word in words)))
