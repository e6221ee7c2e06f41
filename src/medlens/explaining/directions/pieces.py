"""Cuts a passage into the pieces of an instruction: medicines, doses, times, and unread words."""

import re
from bisect import bisect_left
from collections.abc import Callable
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from medlens.explaining.directions.medicines import Medicines
from medlens.explaining.grammar import Grammar
from medlens.explaining.language import Language
from medlens.text.tokens import TokenCache

MEDICINE, UNREAD = "medicine", "unread"
SEPARATORS = frozenset({"comma", "stop_mark", "label_mark", "cell_mark", "bracket", "and"})

_LETTER = r"[^\W\d_½¼¾]"
_WORD = re.compile(
    rf"""((?:{_LETTER}{{1,2}}\.){{1,8}}{_LETTER}{{1,2}}+(?!{_LETTER})  # p.o  q.h.s
    | \d++(?:[.,]\d++)*+ | (?<![\w.])\.\d++
    | {_LETTER}++(?:['’]{_LETTER}++|:[a-zä]{{1,3}}\b)?          # vrk:n
    | [\t\n] | \S)""",
    re.VERBOSE,
)
_A_MEDICINE = "@"  # stands for its name, so that no pattern can take it for another word
_GROUP = re.compile(r"\\.|\[[^\]]*\]|(\()(?!\?)")  # finds "(" only where it opens a group


class Piece(NamedTuple):
    kind: str
    start: int
    end: int
    words: str  # in the grammar's spelling
    says: str  # the plain wording; for a medicine, which one it is


class Rule(NamedTuple):
    kind: str
    first_group: int
    wording: str


class Cutter:
    def __init__(self, language: Language, grammar: Grammar, medicines: Medicines) -> None:
        self._language, self._grammar, self._medicines = language, grammar, medicines
        self._spellings = {
            variant: spelling
            for spelling, variants in grammar.table["spellings"].items()
            for variant in variants.split()
        }
        self._glued = frozenset(grammar.table["glued"].split())
        self._abbreviations = frozenset(grammar.table["abbreviations"].split())
        self.spelt = TokenCache(self._spelt)
        self._openings = TokenCache(medicines.opening)
        self._in_words = TokenCache(self._worded)

    def cut(self, text: str, start: int, end: int) -> list[Piece]:
        forms, starts, ends, medicines = self._words(text, start, end)
        line = " ".join(forms) + " "
        offsets = [0, *accumulate(len(form) + 1 for form in forms)]
        (match, rules), pieces, index = self._rules, [], 0
        while index < len(forms):
            following, kind, says = index + 1, UNREAD, ""
            if index in medicines:
                kind, says = MEDICINE, medicines[index]
            elif found := match(line, offsets[index]):
                following = bisect_left(offsets, found.end(), index)
                kind, first_group, says = rules[found.lastindex or 0]
                if "{" in says:
                    groups = range(first_group, found.lastindex or 0)
                    said = [self._in_words[found[group] or ""] for group in groups]
                    says = says.format("", *said)
            words = line[offsets[index] : offsets[following] - 1]
            pieces.append(Piece(kind, starts[index], ends[following - 1], words, says))
            index = following
        return pieces

    def _words(
        self, text: str, start: int, end: int
    ) -> tuple[list[str], list[int], list[int], dict[int, str]]:
        """Each word's spelling, start and end, and which medicine stands at which word."""
        parts = _WORD.split(text[start:end])
        edges, words = list(accumulate(map(len, parts), initial=start)), parts[1::2]
        forms: list[str] = []
        starts, ends, medicines, last = [], [], {}, -1
        for place, word in enumerate(words):
            if place <= last or word == "\n":
                continue
            last, spelt, key = place, self.spelt[word], self._openings[word]
            if key and (name := self._medicines.longest(key, words, place)):
                around = f"{' '.join(forms[-2:])} @ {' '.join(words[name[0] + 1 : name[0] + 2])}"
                if not self._grammar["not_a_medicine"].search(around):
                    (last, medicines[len(forms)]), spelt = name, (_A_MEDICINE,)
            elif word == "(" and forms and words[place + 2 : place + 3] == [")"]:
                # "2 (two) times" and "tablet(s)" say nothing new.
                if self.spelt[words[place + 1]] in ((forms[-1],), ("s",)):
                    last = place + 2
                    continue
            elif word == "." and forms and ends[-1] == edges[2 * place + 1]:
                is_dotted = "." in words[place - 1] and not words[place - 1][-1].isdigit()
                if is_dotted or forms[-1] in self._abbreviations:
                    ends[-1] += 1
                    continue
            for form in spelt:
                forms.append(form)
                starts.append(edges[2 * place + 1])
                ends.append(edges[2 * last + 2])
        return forms, starts, ends, medicines

    def _spelt(self, word: str) -> tuple[str, ...]:
        """The grammar's one spelling of a word: "Hrs" is hours, and "mgBID" is two words."""
        if word == "\t":
            return ("|",)
        form = word.lower().replace("’", "'")
        if form[0].isalpha():
            form = form.replace(".", "")
        elif form[0] == "." and len(form) > 1:
            form = f"0{form}"  # .5 is too easily read as 5
        is_whole = form in self._spellings or form in self._glued or form in self._language.everyday
        parts = [form] if is_whole else self._unglued(form) or [form]
        return tuple(" ".join(self._spellings.get(part, part) for part in parts).split())

    def _unglued(self, form: str) -> list[str] | None:
        if form in self._glued:
            return [form]
        for size in range(min(len(form) - 1, 6) if len(form) < 16 else 0, 0, -1):
            if form[:size] in self._glued and (rest := self._unglued(form[size:])):
                return [form[:size], *rest]
        return None

    def _worded(self, words: str) -> str:
        for pattern, wording in self._copying:
            words = pattern.sub(wording, words)
        return words

    @cached_property
    def _copying(self) -> list[tuple[re.Pattern[str], str]]:
        return self._grammar.pairs("copying")

    @cached_property
    def _rules(self) -> tuple[Callable[[str, int], re.Match[str] | None], dict[int, Rule]]:
        """All the rules as one pattern, in which an empty last group tells which one matched."""
        sources, rules, groups = [], {}, 0
        for kind, pattern, wording in self._grammar.table["pieces"]:
            source = self._grammar.expand(pattern)
            first_group, groups = groups + 1, groups + _GROUP.findall(source).count("(") + 1
            sources.append(f"(?:{source})(?= )()")
            rules[groups] = Rule(kind, first_group, wording)
        return re.compile("|".join(sources)).match, rules
