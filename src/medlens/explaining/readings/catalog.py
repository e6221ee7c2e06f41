"""The tests that a language knows by name, and what each measures."""

import re
from typing import NamedTuple

from medlens.explaining.grammar import Grammar
from medlens.explaining.language import Language

WORD = re.compile(r"[^\W_]+")
_ASIDE = re.compile(r"\(([^()]*)\)")
_LONGEST_NAME = 60  # characters
_SHORT = 2  # letters; a name this short is a test only in the case in which it is listed


class Test(NamedTuple):
    measures: str
    kind: str  # the table of tests.toml that lists it


class Catalog:
    def __init__(self, language: Language, grammar: Grammar) -> None:
        self._grammar = grammar
        self._tests: dict[str, Test] = {}
        self._short: set[str] = set()
        self._endings: set[str] = set()
        for kind, tests in language.table("tests").items():
            for names, measures in tests.items():
                for name in names.split("; "):
                    words = WORD.findall(name.lower())
                    self._tests[" ".join(words)] = Test(measures, kind)
                    self._endings.update(" ".join(words[first:]) for first in range(len(words)))
                    if len(name) <= _SHORT:
                        self._short.update((name, name.upper()))

    def may_end_a_name(self, word: str) -> bool:
        if word.lower() not in self._endings:
            return False
        return len(word) > _SHORT or not word.islower() or word in self._short

    def ending_at(self, text: str, end: int) -> tuple[int, Test] | None:
        """The start of the longest name that ends at an offset, and its test."""
        backwards = text[max(0, end - _LONGEST_NAME) : end][::-1]
        found, key, done = None, "", 0
        for word in WORD.finditer(backwards):
            key = f"{word[0][::-1].lower()} {key}".rstrip()
            if key not in self._endings or backwards[done : word.start()].strip(" -,/()"):
                break
            done = word.end()
            if key in self._tests and (done > _SHORT or text[end - done : end] in self._short):
                found = end - done, self._tests[key]
        return found

    def named(self, name: str) -> Test | None:
        """A row's test, whose name may add a specimen or another name: "ALT (SGPT), serum"."""
        for each in (name, _ASIDE.sub(" ", name), *_ASIDE.findall(name)):
            for shorn in (each, self._grammar["specimen"].sub(" ", each)):
                if test := self._tests.get(" ".join(WORD.findall(shorn.lower()))):
                    return test
        return None
