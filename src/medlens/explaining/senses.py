"""Picks the sense of an ambiguous term from the words around it, or declines to."""

import json
import math
from collections.abc import Sequence
from functools import cached_property
from itertools import repeat
from typing import NamedTuple

from medlens.explaining.background import Background
from medlens.explaining.glossary import Listing
from medlens.explaining.language import Language
from medlens.explaining.meaning import Meaning, meaning_of
from medlens.text.results import Sense
from medlens.text.tokens import LINE_BREAK

WINDOW = 14  # tokens a side
FAR = 0.4  # the weight of a word in another sentence
SCALE = 10  # weights are stored as whole tenths
BIAS = "<bias>"
# Stored among a sense's weights: the percentage that it must reach, and whether age or sex counts.
CONFIDENCE, PATIENT = "<confidence>", "<patient>"
TOPIC = "<topic>"

# An undecided word is shown only when asked for if it is familiar, or this likely to be everyday.
_MAYBE_EVERYDAY = 0.4
_UNFLAGGED = 0.1
_STEM = 7


def stem(form: str) -> str:
    if form[0].isdigit():
        return "#"
    return (
        "." if form == LINE_BREAK else (form.removesuffix("s") if len(form) > 3 else form)[:_STEM]
    )


class Context(NamedTuple):
    near: set[str]  # the term's own spelling, the words that touch it, and those of its sentence
    far: set[str]  # the words of the sentences beside it


def context_of(before: Sequence[str], written: str, after: Sequence[str]) -> Context:
    """The context of a term, given the stems of the tokens on either side."""
    left, right = [*reversed(before), ".", "."], [*after, ".", "."]
    start, end = left.index("."), right.index(".")
    near = {BIAS, "=" + written, f"{left[0]} _", f"_ {right[0]}", *left[:start], *right[:end]}
    near.update((f"{left[1]} {left[0]} _", f"_ {right[0]} {right[1]}"))
    return Context(near, {*left[start:], *right[end:]} - near)


class SenseModel:
    """A linear model for each ambiguous term, made by recipes/senses."""

    def __init__(self, language: Language) -> None:
        self._path = language.folder / "senses.model"

    def topic(self, term: str) -> list[str]:
        """The stems that go with a seldom-used abbreviation; none for any other term."""
        return self._lines.get(f"{term}|{TOPIC}", "").split()

    def weights(self, term: str, sense: str | None) -> dict[str, int]:
        weights: dict[str, int] = json.loads(self._lines.get(f"{term}|{sense}", "{}"))
        return weights

    @cached_property
    def _lines(self) -> dict[str, str]:
        lines = self._path.read_text("utf-8").splitlines() if self._path.exists() else []
        return dict(line.split("\t") for line in lines)


class Ambiguous:
    """A term with several senses, or a rare abbreviation, which may have one that is not listed."""

    def __init__(self, listing: Listing, model: SenseModel) -> None:
        entries = [entry for entry, _ in listing.senses]
        self.meanings: list[Meaning | None] = []
        for entry, source in listing.senses:
            # The sense of a word has a name; only an abbreviation's is a full form.
            shown = entry if is_abbreviation(entry.terms[0]) else entry._replace(expansion=None)
            self.meanings.append(meaning_of(shown, source) if entry.wordings else None)
        known = [meaning for meaning in self.meanings if meaning]
        senses = tuple(Sense(each.suggestions[0].text, each.expansion) for each in known)
        self.undecided = Meaning(max(each.difficulty for each in known), senses=senses)
        self._is_familiar = all(entry.level < 3 for entry in entries) and not known[0].expansion
        self._weights = [model.weights(entry.terms[0], entry.expansion) for entry in entries]
        if not all(self._weights):  # a sense that the model has not learned cannot be ruled out
            self._weights = [{} for _ in entries]
        self._confidences = [weights.get(CONFIDENCE, 100) / 100 for weights in self._weights]
        self._topic = model.topic(entries[0].terms[0])
        self._depends_on_patient = any(PATIENT in weights for weights in self._weights)

    def choose(self, context: Context, background: Background) -> Meaning | None:
        """The meaning in a context, all senses if it does not decide, or None if it is everyday."""
        if len(self.meanings) == 1:
            return self.undecided if background.is_off_topic(self._topic) else self.meanings[0]
        (near, far), zeros = context, repeat(0)
        if patient := background.patient if self._depends_on_patient else ():
            near = near.union(patient)
        scores = [
            (sum(map(weights.get, near, zeros)) + FAR * sum(map(weights.get, far, zeros))) / SCALE
            for weights in self._weights
        ]
        best = self._sure_sense(scores)
        if best is None:
            for sense, meaning in enumerate(self.meanings):
                if meaning and meaning.expansion:
                    scores[sense] += background.support(meaning.expansion)
            best = self._sure_sense(scores)
        if best is not None and (not patient or self._weights[best].keys().isdisjoint(patient)):
            if meaning := self.meanings[best]:
                background.chosen.add(meaning.expansion)
            return meaning
        odds = list(map(math.exp, scores))
        everyday = sum(odd for odd, each in zip(odds, self.meanings, strict=True) if each is None)
        if everyday > _MAYBE_EVERYDAY * sum(odds) or self._is_familiar:
            return self.undecided._replace(difficulty=_UNFLAGGED)
        return self.undecided

    def _sure_sense(self, scores: list[float]) -> int | None:
        """The likeliest sense, if it is as likely as it must be.

        A score is the sum of a few dozen small weights, so its exponential cannot overflow.
        """
        best = scores.index(max(scores))
        is_sure = math.exp(scores[best]) >= self._confidences[best] * sum(map(math.exp, scores))
        return best if is_sure else None


def is_abbreviation(term: str) -> bool:
    """Whether a glossary term is written as one: SOB, HbA1c, Ca, b.i.d., s/p."""
    capitals = sum(map(str.isupper, term))
    if " " in term:
        return False
    return capitals > 1 or "." in term or "/" in term or (capitals == 1 and _is_short(term))


def _is_short(term: str) -> bool:
    return len(term) <= 3 or not term[0].isupper()
