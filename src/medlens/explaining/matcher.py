"""Reads one note from left to right, taking the longest term at each place."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import compress

from medlens.explaining.background import Background
from medlens.explaining.definitions import definitions
from medlens.explaining.lexicon import JOINS, Lexicon, Reading, Unless
from medlens.explaining.meaning import UNKNOWN, Meaning, Source, worded
from medlens.explaining.senses import WINDOW, Ambiguous, Context, context_of
from medlens.text.results import Term
from medlens.text.tokens import LINE_BREAK, Tokens, tokenize

Found = tuple[int, Meaning | Ambiguous | None]  # a term's last token, and its meaning

_MOST_PREFIXES = 4  # in a row. Each is one more level of recursion.
_DOSE = re.compile(r" \d[\d.,/]* ?(?:mg|mcg|g|ml|units?)\b", re.IGNORECASE)
_VALUE = re.compile(r" ?[:=]| [<>]?\d| (?:negative|positive)")
_DEGREE = re.compile(r", (?:M\.?D|D\.O|R\.?N|N\.P|PA-C|Ph\.?D)\b(?!\w)")


class Matcher:
    def __init__(self, lexicon: Lexicon, text: str, tokens: Tokens) -> None:
        self._lexicon, self._text = lexicon, text
        self._forms = lexicon.language.forms
        self._tokens, self._starts, self._ends = tokens
        self._background = Background(
            lexicon.language, text, self._tokens, lexicon.stems.__getitem__
        )
        self._defined = self._definitions() if "(" in text else {}

    def terms(self, least_difficulty: float) -> list[Term]:
        text, tokens, starts, ends = self._text, self._tokens, self._starts, self._ends
        readings = list(map(self._lexicon.readings.__getitem__, tokens))
        if self._defined:
            readings = [
                self._defined.get(token, reading)
                for token, reading in zip(tokens, readings, strict=True)
            ]
        terms: list[Term] = []
        last, final = -1, len(tokens) - 1
        continuations = self._lexicon.continuations
        for first in compress(range(len(tokens)), readings):
            if first <= last:
                continue
            meaning, unless, following, patterns = readings[first]  # type: ignore[misc]
            last = first
            if following and first < final:
                words = continuations[tokens[first + 1]]
                if (not words or not words.isdisjoint(following)) and (
                    phrase := self._phrase(first)
                ):
                    (last, meaning), unless = phrase, Unless.NAME if unless else None
            if meaning is None and not patterns:
                continue
            start, end = starts[first], ends[last]
            for pattern in patterns:
                match = pattern.match(text, start)
                if match and match.end() >= end and (read := pattern.read(match)):
                    end, meaning, unless = match.end(), read, None
                    last = bisect_left(starts, end, first) - 1
                    break
            if meaning is None or (unless and self._is_plain(first, unless)):
                if unless is Unless.GLUED:
                    terms += self._unglued(first, least_difficulty)
                continue
            if isinstance(meaning, Ambiguous):
                if meaning.undecided.difficulty < least_difficulty:
                    continue
                meaning = meaning.choose(self._context(first, last), self._background)
            if meaning and meaning.difficulty >= least_difficulty:
                terms.append(tuple.__new__(Term, (start, end, text[start:end], *meaning)))
        return terms

    def _unglued(self, place: int, least_difficulty: float) -> Iterator[Term]:
        """The terms of a token such as HR86, read as if it had its spaces."""
        start, token = self._starts[place], self._tokens[place]
        if not self._text.startswith(token, start):  # wrapped in the middle
            return
        spaced = " ".join(self._lexicon.pieces(token))
        for term in Matcher(self._lexicon, spaced, tokenize(spaced)).terms(least_difficulty):
            first, last = (start + at - spaced.count(" ", 0, at) for at in (term.start, term.end))
            yield term._replace(start=first, end=last, text=self._text[first:last])

    def _phrase(self, first: int) -> Found | None:
        """The longest phrase of two or more words that starts here."""
        tokens, forms, lexicon = self._tokens, self._forms, self._lexicon
        opening = key = lexicon.opening(forms[tokens[first]])
        found: Found | None = None
        for place in range(first + 1, len(tokens)):
            form = forms[tokens[place]]
            if form in JOINS:
                if self._joins(place, form):
                    continue
                break
            is_prefix = key == opening and key in lexicon.prefixes
            is_prefix = is_prefix and (place > first + 1 or key not in lexicon.also_words)
            meaning = lexicon.phrases[key := f"{key} {form}"]
            if meaning or key in lexicon.glossary.keys:  # an everyday phrase is listed with none
                if key not in lexicon.only_joined or self._is_joined(first, place):
                    found = place, meaning
            elif is_prefix:
                found = self._prefixed(opening, place, form)
            if key not in lexicon.glossary.following:
                break
        return found

    def _is_joined(self, first: int, last: int) -> bool:
        """Whether words are written as a term, and not as in "see her 2 weeks after"."""
        if " " not in self._text[self._starts[first] : self._ends[last]]:
            return True
        opening = self._tokens[first]
        return len(opening) > 1 and opening.isupper() and not self._is_shouted(first)

    def _prefixed(self, prefix: str, place: int, form: str) -> Found | None:
        """A word with its prefix set apart: post-operative, non tender, anti-nuclear."""
        if meaning := self._lexicon.phrases[prefix + form]:
            return place, meaning
        if prefix not in self._lexicon.language.settings.get("reversing", ()):
            return None
        ahead = map(self._forms.__getitem__, self._tokens[place : place + 2 * _MOST_PREFIXES])
        if sum(map(self._lexicon.prefixes.__contains__, ahead)) >= _MOST_PREFIXES:
            return place, UNKNOWN
        if phrase := self._phrase(place):
            meaning = phrase[1].undecided if isinstance(phrase[1], Ambiguous) else phrase[1]
            return phrase[0], meaning and Meaning(meaning.difficulty)
        return place, self._lexicon.prefixed(prefix, form)

    def _joins(self, place: int, form: str) -> bool:
        """Whether a phrase runs on past this hyphen, apostrophe, dot or line break."""
        tokens = self._tokens
        if place + 1 == len(tokens):
            return False
        if form == LINE_BREAK:  # wrapping, and not a blank line or the next item of a list
            wraps = len(tokens[place].splitlines()) <= 2 and tokens[place].count("\n") <= 1
            return wraps and tokens[place + 1][0].islower() and tokens[place].count("\r") <= 1
        if form == ".":  # C. diff, tod.näk.
            unspaced = self._ends[place] == self._starts[place + 1] and tokens[place + 1].islower()
            return unspaced or len(tokens[place - 1]) == 1 or tokens[place - 1] == "St"
        return self._ends[place - 1] == self._starts[place]

    def _is_plain(self, place: int, unless: Unless) -> bool:
        if unless is Unless.GLUED:
            return True
        if unless is Unless.NO_DOSE:
            return not _DOSE.match(self._text, self._ends[place])
        if unless is Unless.NO_VALUE:
            return not _VALUE.match(self._text, self._ends[place])
        if unless is Unless.SPELT_OUT and self._is_spelt_out(place):
            return True
        return self._is_name(place) or (unless is Unless.SHOUTED and self._is_shouted(place))

    def _is_spelt_out(self, place: int) -> bool:
        following = self._tokens[place + 1 : place + 3]
        return len(following) == 2 and all(len(each) == 1 and each.isalpha() for each in following)

    def _is_name(self, place: int) -> bool:
        """Whether a capitalised word is a title, or in a name: Dr. Foley, Mr. J. Parkinson."""
        tokens, titles = self._tokens, self._lexicon.language.titles
        if tokens[place] in titles:
            name = [token for token in tokens[place + 1 : place + 3] if token != "."]
            return bool(name) and name[0].istitle()
        if titles.isdisjoint(tokens[max(0, place - 5) : place]):
            return bool(_DEGREE.match(self._text, self._ends[place]))
        for before in range(place - 1, max(-1, place - 6), -1):
            token = tokens[before]
            if token in titles:
                return True
            if not (token.istitle() or (token == "." and len(tokens[before - 1]) <= 1)):
                return token == "." and tokens[before - 1] in titles
        return False

    def _is_shouted(self, place: int) -> bool:
        """Whether an ordinary word in capitals stands beside this one, as in a heading."""
        everyday = self._lexicon.language.everyday
        for side in (
            reversed(self._tokens[max(0, place - 2) : place]),
            self._tokens[place + 1 : place + 3],
        ):
            for token in side:
                if not token.isupper():
                    break
                if self._forms[token] in everyday and (len(token) > 3 or not self._is_term(token)):
                    return len(token) > 1
        return False

    def _is_term(self, token: str) -> bool:
        reading = self._lexicon.readings[token]
        return bool(reading and reading.meaning)

    def _context(self, first: int, last: int) -> Context:
        stem, tokens = self._lexicon.stems.__getitem__, self._tokens
        before = list(map(stem, tokens[max(0, first - WINDOW) : first]))
        after = list(map(stem, tokens[last + 1 : last + 1 + WINDOW]))
        written = self._text[self._starts[first] : self._ends[last]].removesuffix("'s")
        return context_of(before, written, after)

    def _definitions(self) -> dict[str, Reading]:
        """The abbreviations that the note spells out, which then mean just that."""
        lexicon, defined = self._lexicon, {}
        spelt: dict[str, dict[str, str]] = {}
        for short, long in definitions(self._text):
            spelt.setdefault(short, {})[lexicon.language.key(long)] = long
        for short, longs in spelt.items():
            if len(longs) > 1:  # spelt out in two ways, so context must decide each time
                continue
            ((key, long),) = longs.items()
            usual = lexicon.readings[short] or Reading(None, None, None, ())
            known = (
                usual.meaning.meanings if isinstance(usual.meaning, Ambiguous) else [usual.meaning]
            )
            senses = {lexicon.language.key(m.expansion): m for m in known if m and m.expansion}
            meaning = senses.get(key) or senses.get(key.removesuffix("s"))
            if meaning is None:
                if senses and " " not in key:  # "prednisone (PO)" spells nothing out
                    continue
                listed = lexicon.phrases[key]
                meaning = listed if isinstance(listed, Meaning) else worded([long], Source.NOTE)
                meaning = meaning._replace(
                    difficulty=worded([], Source.NOTE).difficulty, expansion=long
                )
            defined[short] = usual._replace(meaning=meaning, unless=None)
        return defined
