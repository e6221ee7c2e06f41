"""Cuts a passage into the pieces of an instruction: medicines, doses, times, and unread words."""

import re
from bisect import bisect_left
from collections import defaultdict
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
_SHORTEST_STEM = 3  # letters: "mon" of (?:mon|tues)day
_MOST_GLUED = 5  # words
_DIGIT_SET = re.compile(r"\[\d-\d\]")
_LONGEST_STEM = 20
_ANY_WORD = ""
_OPENS_FREELY = re.compile(r"(?:^|[|(]|\?:)(?:\\w|\[a-z)")  # with any letters, as \w*voide does


class Piece(NamedTuple):
    kind: str
    start: int
    end: int
    words: str  # in the grammar's spelling
    says: str  # the plain wording; for a medicine, which one it is


class Rule:
    def __init__(self, kind: str, source: str, wording: str) -> None:
        self.kind, self.wording, self.source = kind, wording, source

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile(f"(?:{self.source})(?= )")


class Rules:
    """The grammar's rules, indexed by how their first word may be spelt, so that few are tried."""

    def __init__(self, grammar: Grammar) -> None:
        self._rules = [
            Rule(kind, grammar.expand(pattern), wording)
            for kind, pattern, wording in grammar.table["pieces"]
        ]
        self._by_opening: dict[str, set[int]] = defaultdict(set)
        for index, rule in enumerate(self._rules):
            opening = _DIGIT_SET.sub(r"\\d", _opening(rule.source))
            keys = re.findall(r"\\d|(?<!\\)[^\W\d]+|[\W\d]", opening)
            for key in (*keys, _ANY_WORD) if _OPENS_FREELY.search(opening) else keys:
                self._by_opening[key].add(index)

    def opened_by(self, word: str) -> list[Rule]:
        if word.isalpha():
            stems = (word[:size] for size in range(_SHORTEST_STEM, min(len(word), _LONGEST_STEM)))
            keys = [word, f"{word}s", _ANY_WORD, *stems]
        else:
            keys = [word[0], r"\d"] if word[0].isdigit() else [word[0], word.split("'")[0]]
        found = set().union(*(self._by_opening.get(key, ()) for key in keys))
        return [self._rules[index] for index in sorted(found)]


def _opening(source: str) -> str:
    """A pattern without what follows a space in any alternative, which cannot be its first word."""
    kept, depth, cut_at = [], 0, None
    for atom in re.findall(r"\\.|\[[^\]]*\]|\{[\d,]+\}|.", source):
        if cut_at == depth and atom in "|)":
            cut_at = None
        elif cut_at is None and atom == " ":
            cut_at = depth
        depth += (atom == "(") - (atom == ")")
        if cut_at is None and atom[0] != "{":
            kept.append(atom)
    return "".join(kept)


class Cutter:
    def __init__(self, language: Language, grammar: Grammar, medicines: Medicines) -> None:
        self._language, self._grammar, self._medicines = language, grammar, medicines
        self._spellings = {
            variant: spelling
            for spelling, variants in grammar.table["spellings"].items()
            for variant in variants.split()
        }
        self._glued = frozenset(grammar.table["glued"].split())
        self._is_glued = re.compile(f"(?:{'|'.join(self._glued)}){{2,{_MOST_GLUED}}}").fullmatch
        self._abbreviations = frozenset(grammar.table["abbreviations"].split())
        self.spelt = TokenCache(self._spelt)
        self._openings = TokenCache(medicines.opening)
        self._opened_by = TokenCache(self._rules_opened_by)
        self._in_words = TokenCache(self._worded)

    def variants(self, words: frozenset[str]) -> list[str]:
        """The other spellings of some words."""
        return [variant for variant, spelling in self._spellings.items() if spelling in words]

    def cut(self, text: str, start: int, end: int) -> list[Piece]:
        forms, starts, ends, medicines = self._words(text, start, end)
        line = " ".join(forms) + " "
        offsets = [0, *accumulate(len(form) + 1 for form in forms)]
        pieces, index = [], 0
        while index < len(forms):
            following, kind, says = index + 1, UNREAD, ""
            if index in medicines:
                kind, says = MEDICINE, medicines[index]
            for rule in () if says else self._opened_by[forms[index]]:
                if found := rule.pattern.match(line, offsets[index]):
                    following, kind = bisect_left(offsets, found.end(), index), rule.kind
                    said = [self._in_words[words] for words in found.groups("")]
                    says = rule.wording.format("", *said)
                    break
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
        ends: list[int] = []
        starts, medicines, last = [], {}, -1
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
        if form in self._spellings:
            return tuple(self._spellings[form].split())
        if form in self._language.everyday or not self._is_glued(form):
            return (form,)
        parts = self._unglued(form) or [form]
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
    def _rules(self) -> Rules:
        return Rules(self._grammar)

    def _rules_opened_by(self, word: str) -> list[Rule]:
        return self._rules.opened_by(word)
