"""Reduces a phrase to its key: "my tummy hurts" and "stomach pain" are both "abdomen pain"."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeAlias

from medlens.concepts.files import DATA

Words: TypeAlias = frozenset[str]

_WORD = re.compile(r"[^\W_]+")
_DROPPED = re.compile("['’`´\u0300-\u036f\xad\u200b-\u200d]")
_AMOUNT = re.compile(r"\b\d+(?:\.\d+)? ?(?=(?:lbs?|pounds?|kgs?|kilos?)\b)")
# Where "a" is a name and no article.
_LETTER_A = re.compile(r"\b(hep|hepatitis|vitamin|vit|flu|influenza|strep|type|hemophilia) a\b")

WORD_LISTS = tomllib.loads((DATA / "words.toml").read_text(encoding="utf-8"))
FILLERS, MODIFIERS, HEDGES, SIDES = (
    frozenset(WORD_LISTS[name].split()) for name in ("fillers", "modifiers", "hedges", "sides")
)
SITES: Mapping[str, str] = WORD_LISTS["sites"]


def split(phrase: str) -> list[str]:
    """Lower-case words, without accents or apostrophes."""
    return _WORD.findall(_DROPPED.sub("", unicodedata.normalize("NFKD", phrase).lower()))


def key_of(words: Iterable[str]) -> str:
    return " ".join(sorted(words))


class Reducer:
    def __init__(self, lemmas: Mapping[str, str]) -> None:
        self._lemmas = lemmas
        self._synonyms = {
            self._lemmatized(split(variant)): canonical.split()
            for canonical, variants in WORD_LISTS["synonyms"].items()
            for variant in variants.split(";")
        }
        self._longest = max(map(len, self._synonyms))

    def _lemmatized(self, words: Sequence[str]) -> tuple[str, ...]:
        return tuple(self._lemmas.get(word, word) for word in words)

    def __call__(self, words: Sequence[str]) -> Words:
        text = _LETTER_A.sub(r"\1 lettera", _AMOUNT.sub("", " ".join(words)))
        lemmas, reduced, at = self._lemmatized(text.split()), set(), 0
        while at < len(lemmas):
            runs = (lemmas[at : at + length] for length in range(self._longest, 0, -1))
            run = next((run for run in runs if run in self._synonyms), lemmas[at : at + 1])
            reduced.update(self._synonyms.get(run, run))
            at += len(run)
        return frozenset(reduced) - FILLERS
