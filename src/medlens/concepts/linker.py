"""From a phrase, or a finding's words, to its concept."""

import re
from collections.abc import Iterable, Sequence
from itertools import takewhile

from medlens.concepts.keys import WORD_LISTS, split
from medlens.concepts.medicines import medicines
from medlens.concepts.problems import places, problems
from medlens.text.findings import Concept
from medlens.text.results import Category

LONGEST_PHRASE = 200  # characters; a longer text is not about one thing

_REACH = 4  # tokens
_ENDS_A_PHRASE = frozenset(WORD_LISTS["ends_a_phrase"].split())
_AND = re.compile(r"[,/&]|\band\b", re.IGNORECASE)
_ALLERGY_WORDS = frozenset(WORD_LISTS["medicines"]["allergy"].split())


def link(phrase: str) -> Concept | None:
    """The concept of a phrase that names one problem or medicine, or None where it is unsure."""
    if not isinstance(phrase, str):
        raise TypeError(f"phrase must be a str, not {type(phrase).__name__}")
    if not (words := _words(phrase)):
        return None
    if _ALLERGY_WORDS.intersection(words) and (drug := _drug_allergy(words)):
        return drug
    if concept := medicines().listed(words):
        return concept
    reduced = problems().reduce(words)
    if row := problems().listed(reduced):
        return row.concept
    return medicines().link(words) or problems().link(reduced)


def link_finding(name: str, category: Category, sites: Iterable[str] = ()) -> Concept | None:
    """As `link`, where the kind of thing is known, and where on the body it is."""
    if not (words := _words(name)):
        return None
    match category:
        case Category.MEDICATION:
            return medicines().link(words)
        case Category.PROBLEM:
            each_site = (part for site in sites for part in _AND.split(site))
            reduced = [problems().reduce(_words(site)) for site in each_site]
            return problems().link(problems().reduce(words), reduced)
        case Category.ALLERGY:
            return _drug_allergy(words) or _listed([*words, "allergy"]) or _intolerance(words)
        case Category.BACKGROUND:
            return _listed(words)
    return None


def widened(before: Sequence[str], name: str, after: Sequence[str]) -> str:
    """A problem's name with the neighbouring tokens that make a longer wording of it.

    The "burning" of "burning when I pee" is painful urination. Nothing is added that denies it.
    """
    left = [*takewhile(_continues, reversed(before[-_REACH:]))][::-1]
    right = [*takewhile(_continues, after[:_REACH])]
    own = problems().reduce(_words(name))
    found = {own: name}
    for first in range(len(left) + 1):
        for stop in range(len(right) + 1):
            phrase = " ".join([*left[first:], name, *right[:stop]])
            words = problems().reduce(_words(phrase), correcting=False)
            if own < words and "not" not in words - own and problems().is_listed(words):
                found[words] = phrase
    return found[max(found, key=len)]


def _continues(token: str) -> bool:
    return token[:1].isalpha() and "".join(split(token)) not in _ENDS_A_PHRASE


def synonym_of(name: str) -> Concept | None:
    """A problem's concept, only where the name says no more and no less than the concept's."""
    return problems().synonym_of(problems().reduce(_words(name)))


def places_in(text: str) -> frozenset[str]:
    """The parts and sides of the body that a text names, each by one word."""
    return places(problems().reduce(_words(text)))


def _words(phrase: str) -> list[str]:
    return split(phrase) if len(phrase) <= LONGEST_PHRASE else []


def _drug_allergy(words: Sequence[str]) -> Concept | None:
    return medicines().link([word for word in words if word not in _ALLERGY_WORDS])


def _intolerance(words: Sequence[str]) -> Concept | None:
    return _listed(words) if _ALLERGY_WORDS.intersection(words) else None


def _listed(words: Sequence[str]) -> Concept | None:
    row = problems().listed(problems().reduce(words))
    return row.concept if row else None
