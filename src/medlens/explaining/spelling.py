"""Reads a misspelt glossary term, where only one reading is possible.

An unknown word may be a real term that the glossary lacks, one letter from another. So only the
slips that people make are undone, never inside a word part that carries the meaning, or else
the word must sound the same as the term: "dispnea".
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from difflib import get_close_matches

from medlens.explaining.glossary import Glossary
from medlens.text.edits import edits

CONFIDENCE = 0.8
_SHORTEST_BY_SOUND, _SHORTEST, _LONGEST = 6, 7, 30
_VOWELS = "aeiouy"
_ONE_VOWEL = str.maketrans(_VOWELS, "a" * len(_VOWELS))
# Each letter changed takes 1 / length off difflib's ratio. The rest allows for rounding.
_TWO_EDITS = 2.05
_FIRST_WEAK_VOWEL = 5  # an earlier one tells words apart: isotype, isotope


class Speller:
    def __init__(self, glossary: Glossary) -> None:
        self._glossary, self._language = glossary, glossary.language
        self._protected: str = self._language.settings.get("meaningful_parts", "")
        self._sounds = [
            (re.compile(letters), sound)
            for letters, sound in self._language.settings.get("sounds", ())
        ]
        self._by_sound: dict[str, dict[str, list[tuple[str, str]]]] = {}

    def correct(self, form: str) -> str | None:
        """The key of the one term that `form`, or its singular, can be a misspelling of."""
        if not self._protected or not _SHORTEST_BY_SOUND <= len(form) <= _LONGEST:
            return None
        if keys := self._one_slip_from(form) or self._sounding_like(form):
            return keys[0] if self._has_no_rival(form, keys) else None
        for base in self._language.bases[form]:
            if base not in self._glossary.keys and (keys := self._one_slip_from(base)):
                return keys[0] if self._has_no_rival(base, keys) else None
        return None

    def is_everyday_typo(self, form: str) -> bool:
        """Whether a word is one slip from an everyday word and from no term: "recieved"."""
        if not self._protected or not _SHORTEST_BY_SOUND <= len(form) <= _LONGEST:
            return False
        slips = set(_slips(form))
        return self._glossary.keys.isdisjoint(slips) and bool(slips & self._language.everyday)

    def _one_slip_from(self, form: str) -> list[str]:
        slips = self._glossary.keys.intersection(_slips(form) if len(form) >= _SHORTEST else ())
        return sorted(key for key in slips if self._has_same_parts(form, key))

    def _sounding_like(self, form: str) -> list[str]:
        sound = self._sound(form)
        alike = self._starting_with(form[0]).get(_blurred(sound), ())
        return [
            key
            for key, its in alike
            if key != form
            and (its == sound or (len(key) == len(form) and self._has_same_parts(form, key)))
        ]

    def _starting_with(self, letter: str) -> dict[str, list[tuple[str, str]]]:
        """The one-word keys under a letter, each with its sound, by their blurred sound."""
        if letter not in self._by_sound:
            keys = list(filter(str.isalpha, self._glossary.starting_with(letter)))
            found = defaultdict(list)
            for key, sound in zip(keys, self._sound("\n".join(keys)).split("\n"), strict=False):
                found[_blurred(sound)].append((key, sound))
            self._by_sound[letter] = found
        return self._by_sound[letter]

    def _sound(self, letters: str) -> str:
        for pattern, sound in self._sounds:
            letters = pattern.sub(sound, letters)
        return letters

    def _has_same_parts(self, form: str, key: str) -> bool:
        return re.findall(self._protected, form) == re.findall(self._protected, key)

    def _has_no_rival(self, form: str, keys: list[str]) -> bool:
        """A rival is one edit away, or two if it is of another family: hydralazine, hydroxyzine."""
        glossary = self._glossary
        others = [key for key in glossary.starting_with(form[:3]) if key[:7] != keys[0][:7]]
        least_ratio = 1 - _TWO_EDITS / len(form)
        rivals = {*keys, *edits(form), *get_close_matches(form, others, cutoff=least_ratio)}
        listings = filter(None, map(glossary.find, glossary.keys & rivals))
        wordings = {listing.senses[0][0].wordings for listing in listings}
        return len(wordings) == 1 and not (self._language.everyday & rivals) - glossary.keys


def _blurred(sound: str) -> str:
    """Without the unstressed vowels in the middle of a long word, which all sound alike."""
    if len(sound) <= _SHORTEST:
        return sound
    return sound[:3] + sound[3:-3].translate(_ONE_VOWEL) + sound[-3:]


def _slips(word: str) -> Iterator[str]:
    """The word with one slip undone, away from its first two letters and its last."""
    for place in range(2, len(word)):
        before, letter, after = word[:place], word[place], word[place + 1 :]
        yield from (before + missing + letter + after for missing in f"{_VOWELS}hlnrt{letter}")
        if letter == before[-1] or (letter in f"{_VOWELS}h" and after):
            yield before + after
        if after:
            yield before + after[0] + letter + after[1:]
            if letter in _VOWELS and place >= _FIRST_WEAK_VOWEL:
                yield from (before + vowel + after for vowel in _VOWELS)
