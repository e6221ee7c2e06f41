"""What a note's headings say of the medicines under them."""

import re
from bisect import bisect_right
from collections.abc import Callable

from medlens.explaining.grammar import Grammar

# From the most cautious: a heading that fits two of these is the first.
KINDS = ("allergy", "ended", "discharge", "closed", "history", "if_needed", "earlier", "open")
_HEADING = re.compile(
    r"\n[^\w\n]*+(?:\d\d?[.)] *+)?([^\W\d][^\n:.|\t]{1,63}+)(?::|\.?[ \r]*+(?=\n))"
)

# A long sentence that brings in a list: "...the medicines that she took on admission:".
_LONGEST = 60  # characters
_COLON_ENDS_LINE = re.compile(r":[ \r]*\n")
_LAST_WORDS = re.compile(r"\b([^.:]+):$")
# "Medications: Stop taking the following:". It may close a section, but never opens one.
_AFTER_LABEL = re.compile(r":[ \t]*+([^\W\d][^\n:|\t]{1,63}+):(?=[ \r]*\n)")


class Sections:
    def __init__(self, grammar: Grammar, text: str, kind_of: Callable[[str], str | None]) -> None:
        self._starts, self._kinds = [0], ["open"]
        self._grammar, self._text, self._stay_told_at = grammar, text, -1
        self._has_a_drip: dict[int, bool] = {}
        text = f"\n{text}"
        ends_of_lines = (
            _LAST_WORDS.search(text, max(0, colon.start() - _LONGEST), colon.start() + 1)
            for colon in _COLON_ENDS_LINE.finditer(text)
            if colon.start() - text.rfind("\n", 0, colon.start()) > _LONGEST
        )
        headings = [*_HEADING.finditer(text), *filter(None, ends_of_lines)]
        opened_at = 0
        for heading in sorted([*headings, *_AFTER_LABEL.finditer(text)], key=re.Match.start):
            words = heading[1]
            kind = kind_of(words)
            if kind is None:
                continue
            # A sentence that happens to say "plan" opens nothing, though it may close.
            is_sentence = not heading[0].endswith(":") and len(words.split()) > 5
            if (is_sentence or heading.re is _AFTER_LABEL) and kind not in ("allergy", "ended"):
                continue
            if kind == "allergy" and grammar["no_allergies"].search(
                text, heading.start(), heading.end() + 20
            ):
                continue
            if self._kinds[-1] in ("ended", "closed") and kind in ("open", "if_needed"):
                is_first_under_it = heading.start() - opened_at <= 1
                if is_first_under_it or grammar["sub_heading"].match(words):
                    continue
            opened_at = heading.end()
            if kind == "closed" and not is_sentence and grammar["stay_heading"].search(words):
                self._stay_told_at = heading.start()
            self._starts.append(heading.start())
            self._kinds.append(kind)

    def at(self, offset: int) -> tuple[int, str]:
        """The number and kind of the section at an offset."""
        index = bisect_right(self._starts, offset) - 1
        kind = self._kinds[index]
        # What was taken before a stay in hospital gives way to the list at its end.
        is_replaced = kind in ("earlier", "history") and "discharge" in self._kinds
        is_replaced |= kind == "earlier" and offset < self._stay_told_at
        return index, "closed" if is_replaced else kind

    def is_of_a_ward(self, offset: int) -> bool:
        """Whether a section has something given into a vein, and is no list for discharge."""
        index, kind = self.at(offset)
        if index not in self._has_a_drip:
            start, end, *_ = *self._starts[index : index + 2], len(self._text)
            self._has_a_drip[index] = bool(self._grammar["by_drip"].search(self._text, start, end))
        return kind != "discharge" and self._has_a_drip[index]
