"""What one word or phrase can mean, before its context is known."""

import re
from collections.abc import Iterable, Set
from enum import Enum, auto
from functools import cache, cached_property
from typing import NamedTuple

from medlens.explaining import spelling
from medlens.explaining.glossary import Glossary, Listing
from medlens.explaining.language import HYPHEN, Language
from medlens.explaining.meaning import DIFFICULTY, UNKNOWN, Meaning, Source, meaning_of, worded
from medlens.explaining.parts import CONFIDENCE, Parts
from medlens.explaining.senses import Ambiguous, SenseModel, is_abbreviation, stem
from medlens.explaining.shorthand import Pattern, patterns_of
from medlens.text.entries import Entry
from medlens.text.tokens import LINE_BREAK, TokenCache

_SHORTEST_HARD_WORD, _LONGEST_WORD = 5, 45
_LONGEST_ABBREVIATION = 6
# A gene, a test or an abbreviation by its look alone: CYP2D6, mTOR, siRNA.
_CODE = re.compile(r"[A-Z]{2,5}\d{1,2}[A-Z\d]{0,3}|[a-z]{1,2}[A-Z]{2,5}|[A-Z]{2,5}[a-z]")
_POSSESSIVE = re.compile("['’][sS]$")
_SAYABLE = re.compile(r"(?=...)[^aeiou]?(?:[aeiou]++[^aeiou]?)++")

ANYTHING = "<any>"  # what can follow a prefix
JOINS = frozenset({HYPHEN, LINE_BREAK, "'", "."})


class Unless(Enum):
    """What, around a word, shows that it is not the term."""

    NAME = auto()  # it follows a title: Dr. Foley
    SHOUTED = auto()  # its neighbours are in capitals too, so that capitals say nothing
    SPELT_OUT = auto()  # it is one letter, and single letters follow: "P a g e"
    NO_VALUE = auto()  # it is an abbreviation written like a name, Ana, unless a value follows
    GLUED = auto()  # nothing around it: it is several terms with no space between, HR86
    NO_DOSE = auto()  # it is capitalised and unknown: a name, unless a dose follows


class Reading(NamedTuple):
    meaning: Meaning | Ambiguous | None
    unless: Unless | None
    following: Set[str] | None  # what can come next in a phrase
    patterns: tuple[Pattern, ...]


class Lexicon:
    def __init__(self, language: Language, clinic: Iterable[Entry] = ()) -> None:
        self.language = language
        self.glossary = Glossary(language, clinic)
        self.prefixes = frozenset(language.settings.get("prefixes", ()))
        self.also_words = frozenset(language.settings.get("prefixes_only_with_a_hyphen", ()))
        self.only_joined = frozenset(language.settings.get("only_joined", ()))
        self._glued = [re.compile(each) for each in language.settings.get("glued", ())]
        self._not_a_term = re.compile(language.settings.get("not_terms", "(?!)"))
        self._speller = spelling.Speller(self.glossary)
        self._endings = tuple(language.settings.get("medical_endings", ()))
        # None for the many tokens at which no term can start.
        self.readings = TokenCache(self._reading)
        self.phrases = TokenCache(self._phrase)
        self.continuations = TokenCache(self._continuations)
        self.stems = TokenCache(lambda token: stem(language.forms[token]))
        self.knows = TokenCache(self._knows).__getitem__
        self._patterns = patterns_of(language)
        self._any_pattern = re.compile("|".join(f"(?:{p.first.pattern})" for p in self._patterns))
        self._model = SenseModel(language)
        self._ambiguous: dict[Listing, Ambiguous] = {}

    def _knows(self, token: str) -> bool:
        """Whether a word is plainly of this language."""
        form = self.language.forms[token]
        return form in self.language.everyday or form in self.glossary.keys

    def opening(self, form: str) -> str:
        """The form under which a word opens phrases."""
        following = self.glossary.following
        if form in following or not self.language.settings.get("agreement"):
            return form
        return next((base for base in self.language.bases[form] if base in following), form)

    def pieces(self, token: str) -> list[str]:
        """The words that were typed as one token, or none: Q4HPRN is Q4H and PRN."""
        matches = filter(None, (pattern.fullmatch(token) for pattern in self._glued))
        splits = (list(filter(None, match.groups())) for match in matches)
        return next((pieces for pieces in splits if len(pieces) > 1), [])

    def prefixed(self, prefix: str, form: str) -> Meaning | None:
        """A term after "non-" or the like, which must not be explained as the term alone."""
        meaning = self.phrases[form]
        if meaning is None:
            return None
        negation = self.language.settings.get("negation", {})
        if isinstance(meaning, Ambiguous):
            return Meaning(meaning.undecided.difficulty)
        wording = meaning.suggestions[0].text
        can_negate = prefix == negation.get("prefix") and re.search(negation["of"], form)
        if can_negate and not re.search(negation["unless"], wording):
            negated = worded([negation["wording"].format(wording)], Source.PARTS, CONFIDENCE)
            return negated._replace(difficulty=meaning.difficulty)
        return Meaning(meaning.difficulty)

    @cached_property
    def _parts(self) -> Parts:
        return Parts(self.glossary)

    def _continuations(self, token: str) -> frozenset[str] | None:
        """The words of a phrase that a token can stand for; None if a phrase may run on past it."""
        form = self.language.forms[token]
        return None if form in JOINS else frozenset((ANYTHING, form, *self.language.bases[form]))

    def _phrase(self, key: str) -> Meaning | Ambiguous | None:
        listing = self.glossary.find(self.glossary.base_key(key) or key)
        return listing and self._meaning(listing)

    def _meaning(self, listing: Listing) -> Meaning | Ambiguous | None:
        if not any(entry.wordings for entry, _ in listing.senses):
            return None
        if len(listing.senses) == 1:
            entry, source = listing.senses[0]
            may_be_local = source is Source.GLOSSARY and entry.expansion
            if not (may_be_local and self._model.topic(entry.terms[0])):
                return meaning_of(entry, source)
        if listing not in self._ambiguous:
            self._ambiguous[listing] = Ambiguous(listing, self._model)
        return self._ambiguous[listing]

    def _reading(self, token: str) -> Reading | None:
        form = self.language.forms[token]
        patterns: tuple[Pattern, ...] = ()
        if self._any_pattern.match(token):
            patterns = tuple(pattern for pattern in self._patterns if pattern.first.match(token))
        following = self.glossary.following.get(self.opening(form))
        if form in self.prefixes:
            following = {ANYTHING}
        meaning, unless = None, None
        if form[0].isalpha() and len(form) <= _LONGEST_WORD:
            meaning, unless = self._word(token, form)
        if meaning or following or patterns:
            return Reading(meaning, unless, following, patterns)
        return None

    def _word(self, token: str, form: str) -> tuple[Meaning | Ambiguous | None, Unless | None]:
        everyday = self.language.is_everyday(form)
        unless = Unless.NAME if token[0].isupper() else None
        key = self.glossary.base_key(form)
        if key is None and form in self.language.everyday:
            return None, None
        token = _POSSESSIVE.sub("", token)
        listing = self.glossary.find(key, token) if key else None
        if listing and is_abbreviation(listing.term):
            if not self._abbreviates(token, form, listing, inflected=key != form):
                return None, None
            if everyday and token.isupper() and form not in self.language.small_abbreviations:
                unless = Unless.SHOUTED
            elif len(form) == 1:
                unless = Unless.SPELT_OUT
            elif token.istitle() and not listing.term[1:].islower() and _SAYABLE.fullmatch(form):
                unless = Unless.NO_VALUE
        elif listing and everyday and token.islower() and listing.term.istitle():
            listing = None  # a brand that is also a word: "well versed"
        elif listing and key != form and not self._inflects(form, listing):
            listing = None
        if listing:
            return self._meaning(listing), unless
        if form in self.language.everyday or self._not_a_term.fullmatch(form):
            return None, None
        if self.pieces(token):
            return UNKNOWN, Unless.GLUED
        if _CODE.fullmatch(token):
            return UNKNOWN, None
        if not form.isalpha():
            return None, None
        if guess := self._guess(form, everyday):
            return guess, unless
        if everyday or self._is_derived(form):
            return None, None
        if token.isupper():
            fits = 1 < len(token) <= _LONGEST_ABBREVIATION
            return (UNKNOWN, Unless.SHOUTED) if fits else (None, None)
        if len(form) < _SHORTEST_HARD_WORD or not re.search(
            self.language.settings.get("hard", ""), form
        ):
            return None, None
        if self._speller.is_everyday_typo(form):
            return None, None
        may_be_a_name = unless and not form.endswith(self._endings)
        return UNKNOWN, Unless.NO_DOSE if may_be_a_name else unless

    def _is_derived(self, form: str) -> bool:
        """Whether an unlisted word is only an everyday one with an affix."""
        roots = (re.sub(affix, "", form) for affix in self.language.settings.get("affixes", ()))
        return any(
            len(root) > 3 and root in self.language.everyday and not self.phrases[root]
            for root in roots
        )

    def _abbreviates(self, token: str, form: str, listing: Listing, inflected: bool) -> bool:
        """Whether a token is the abbreviation, and not a word that has the same letters."""
        if inflected:  # only CABGs: "qds" is not the plural of "qd"
            return token[:-1].rstrip("'’").isupper() and token[-1].islower()
        if any(token in entry.terms for entry, _ in listing.senses):
            return True
        if "'" in token or "’" in token:  # "I'm" is not IM
            return False
        if form in self.language.small_abbreviations or len(form) == 1:
            return form in self.language.small_abbreviations
        return "." in token or token.isupper() or not self.language.is_everyday(form)

    def _inflects(self, form: str, listing: Listing) -> bool:
        """Whether an inflection is safe to read as its base: a clipped word has no plural."""
        if (without := self.language.settings.get("without")) and re.search(without, form):
            return False
        return len(listing.term) > 3 or form not in self.language.everyday

    def _guess(self, form: str, everyday: bool) -> Meaning | None:
        """A meaning for a word that the glossary lacks."""
        if meaning := self._parts.explain(form, everyday):
            return meaning
        negation = self.language.settings.get("negation", {}).get("prefix")
        if negation and form.startswith(negation):
            return self.prefixed(negation, form.removeprefix(negation))
        key = None if everyday else self._speller.correct(form)
        listing = self.glossary.find(key) if key else None
        if listing is None or len(listing.senses) > 1 or listing.senses[0][0].expansion:
            return None
        meaning = meaning_of(listing.senses[0][0], Source.SPELLING, spelling.CONFIDENCE)
        definition = self.language.settings.get("misspelt", "“{}”").format(listing.term)
        return meaning._replace(
            definition=definition, difficulty=max(meaning.difficulty, DIFFICULTY[2])
        )


shipped_lexicon = cache(Lexicon)  # shared, so that an unpickled explainer does not build its own
