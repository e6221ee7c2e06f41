"""A note in, its hard words and their lay meanings out."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import filterfalse
from typing import Any

from medlens.errors import MedlensError
from medlens.explaining.language import languages
from medlens.explaining.lexicon import Lexicon, shipped_lexicon
from medlens.explaining.matcher import Matcher
from medlens.explaining.meaning import LEAST_DIFFICULTY, Level
from medlens.explaining.statements import Statements
from medlens.papers.lay_words.candidates import Page, Shortlist, Suggester
from medlens.text import marks
from medlens.text.batches import each_text
from medlens.text.entries import Entry
from medlens.text.folders import StrPath
from medlens.text.language import ENGLISH, detect
from medlens.text.results import Explanation, Term
from medlens.text.tokens import tokenize

_LONGEST_ABBREVIATION = 4
_SAMPLE = 60  # tokens
_statements = cache(Statements)


class Explainer:
    """The shipped glossaries, under a clinic's own entries. It is safe to share between threads."""

    def __init__(self, glossary: Iterable[Entry] = (), suggester: Suggester | None = None) -> None:
        self.suggester = suggester or Suggester()
        self._clinic = tuple(glossary)
        self._lexicons: dict[str, Lexicon] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._clinic, self.suggester)

    @classmethod
    def load(
        cls,
        folder: StrPath | None = None,
        *,
        glossary: Iterable[Entry] = (),
        ranker: StrPath | None = None,
        names: Iterable[str] = (),
    ) -> "Explainer":
        """`folder` is a word space. It, `ranker` and `names` change only the candidates."""
        return cls(glossary, Suggester.load(folder, ranker, names))

    def explain(
        self,
        text: str,
        *,
        language: str | None = None,
        level: Level | str = Level.STANDARD,
        language_hint: str | None = None,
    ) -> Explanation:
        """The hard terms, results and prescriptions of a note.

        Its language is detected unless it is named. A hint, such as the reader's locale, decides
        only where the words do not.
        """
        return self._explain(text, language, _least_difficulty(level), language_hint)

    def explain_many(
        self,
        texts: Iterable[str],
        *,
        language: str | None = None,
        level: Level | str = Level.STANDARD,
        language_hint: str | None = None,
    ) -> Iterator[Explanation]:
        texts = each_text(texts, "explain")
        return (
            self.explain(text, language=language, level=level, language_hint=language_hint)
            for text in texts
        )

    def look_up(
        self,
        text: str,
        offset: int,
        *,
        language: str | None = None,
        language_hint: str | None = None,
    ) -> Term | None:
        """The term at a place in the text, however easy it is."""
        _check_offset(text, offset)
        terms = self._explain(text, language, least_difficulty=0, hint=language_hint).terms
        return next((term for term in terms if term.start <= offset < term.end), None)

    def candidates(
        self, text: str, offset: int, *, language: str | None = None
    ) -> Shortlist | None:
        """For a reviewer: wordings for the term or word at a place, or None if there is none."""
        _check_offset(text, offset)
        return self.page(text, language=language).at(offset)

    def page(
        self, text: str, *, language: str | None = None, level: Level | str = Level.STANDARD
    ) -> Page:
        """For a reviewer: the candidates of a whole note. A space needs no glossary."""
        if self.suggester.space and language and language not in languages():
            note = Explanation(text, language, (), supported=False)
        else:
            note = self._explain(text, language, least_difficulty=0)
        return Page(note, self.suggester, _least_difficulty(level))

    def lexicon(self, language: str) -> Lexicon:
        if language not in self._lexicons:
            if language not in languages():
                known = ", ".join(languages())
                raise MedlensError(f"no glossary for language {language!r}; use one of {known}")
            data = languages()[language]
            self._lexicons[language] = (
                Lexicon(data, self._clinic) if self._clinic else shipped_lexicon(data)
            )
        return self._lexicons[language]

    def _explain(
        self, text: str, language: str | None, least_difficulty: float, hint: str | None = None
    ) -> Explanation:
        tokens = tokenize(text)
        if language is None:
            language = self._detect(tokens.texts, hint)
            if language not in languages():
                return Explanation(text, language, (), supported=False)
        terms = Matcher(self.lexicon(language), text, tokens).terms(least_difficulty)
        terms, readings, directions = _statements(languages()[language]).read(text, tokens, terms)
        if marks.DOUBTFUL in text:
            terms = [term for term in terms if not _may_be_misread(text, term)]
        return Explanation(
            text, language, tuple(terms), readings=tuple(readings), directions=tuple(directions)
        )

    def _detect(self, tokens: list[str], hint: str | None) -> str:
        english = self.lexicon(ENGLISH)
        detected = detect(tokens, english.knows)
        if detected != ENGLISH:
            return detected
        # Too short for a detector: another language needs more telltale words than English has.
        words = tokens[:: len(tokens) // _SAMPLE + 1]
        unknown = [word.lower() for word in filterfalse(english.knows, words) if word[1:].isalpha()]
        hinted = re.split("[-_]", hint.lower())[0] if hint else None
        if hinted in languages():
            known = [english.knows(word) for word in words if len(word) > 3 and word.isalpha()]
            if hinted != ENGLISH and 2 * sum(known) <= len(known):
                return hinted
        everyday = english.language.everyday
        most = sum([len(word) > 3 and word.lower() in everyday for word in words]) if unknown else 0
        for code, language in languages().items():
            if len(unknown) > most and (telltale := language.settings.get("telltale")):
                count = sum(bool(re.search(telltale, word[:50])) for word in unknown)
                if count > most:
                    detected, most = code, count
        return detected


def _may_be_misread(text: str, term: Term) -> bool:
    """A doubtful number or abbreviation is never restated: one wrong sign makes it another."""
    is_exact = len(term.text) <= _LONGEST_ABBREVIATION or any(map(str.isdigit, term.text))
    return is_exact and marks.is_unsure(text, term.start, term.end)


def _least_difficulty(level: Level | str) -> float:
    if level not in LEAST_DIFFICULTY:
        raise MedlensError(f"unknown level {level!r}; use one of {', '.join(Level)}")
    return LEAST_DIFFICULTY[Level(level)]


def _check_offset(text: str, offset: int) -> None:
    if not 0 <= offset <= len(text):
        raise MedlensError(f"offset {offset} is outside the text, of {len(text)} characters")
