"""Reads a misspelt glossary term, where only one reading is possible.

An unknown word may be a real term that the glossary lacks, one letter from another. So only the
slips that people make are undone, and never inside a word part that carries the meaning.
"""

import re
from collections.abc import Iterator
from difflib import get_close_matches

from medlens.explaining.glossary import Glossary
from medlens.text.edits import edits

CONFIDENCE = 0.8
_SHORTEST, _LONGEST = 7, 30
_VOWELS = "aeiouy"
# Each letter changed takes 1 / length off difflib's ratio. The rest allows for rounding.
_TWO_EDITS = 2.05
_FIRST_WEAK_VOWEL = 5  # an earlier one tells words apart: isotype, isotope


def correct(form: str, glossary: Glossary) -> str | None:
    """The key of the one term that `form` can be a slip for."""
    protected = glossary.language.settings.get("meaningful_parts")
    if not protected or not _SHORTEST <= len(form) <= _LONGEST:
        return None
    slips = sorted(glossary.keys.intersection(_slips(form)))
    if not slips or re.findall(protected, form) != re.findall(protected, slips[0]):
        return None
    # A rival is one edit away, or two if it is not of the same family: hydralazine, hydroxyzine.
    others = [key for key in glossary.starting_with(form[:3]) if key[:7] != slips[0][:7]]
    least_ratio = 1 - _TWO_EDITS / len(form)
    rivals = {*edits(form), *get_close_matches(form, others, cutoff=least_ratio)}
    listings = filter(None, map(glossary.find, glossary.keys & rivals))
    wordings = {listing.senses[0][0].wordings for listing in listings}
    everyday = (glossary.language.everyday & rivals) - glossary.keys
    return slips[0] if len(wordings) == 1 and not everyday else None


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
