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


class Sections:
    def __init__(self, grammar: Grammar, text: str, kind_of: Callable[[str], str | None]) -> None:
        self._starts, self._kinds = [0], ["open"]
        for heading in _HEADING.finditer(f"\n{text}"):
            words = heading[1]
            kind = kind_of(words)
            if kind is None:
                continue
            # A sentence that happens to say "plan" opens nothing, though it may close.
            is_sentence = not heading[0].endswith(":") and len(words.split()) > 5
            if is_sentence and kind not in ("allergy", "ended"):
                continue
            if kind == "allergy" and grammar["no_allergies"].search(
                text, heading.start(), heading.end() + 20
            ):
                continue
            self._starts.append(heading.start())
            self._kinds.append(kind)

    def at(self, offset: int) -> tuple[int, str]:
        """The number and kind of the section at an offset."""
        index = bisect_right(self._starts, offset) - 1
        kind = self._kinds[index]
        # What was taken before a stay in hospital gives way to the list at its end.
        is_replaced = kind in ("earlier", "history") and "discharge" in self._kinds
        return index, "closed" if is_replaced else kind
