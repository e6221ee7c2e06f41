"""Where a result and its printed range lie along a drawn line."""

from functools import cache
from math import inf
from typing import NamedTuple

from medlens.explaining.grammar import Grammar
from medlens.explaining.language import languages
from medlens.explaining.readings import ranges
from medlens.text.results import Position, Reading

_LOW, _HIGH = 0.3, 0.7
# The value stays clear of the range's ends, so that its side can be seen at any size.
_ZONES = {
    Position.BELOW: (0.04, _LOW - 0.03),
    Position.WITHIN: (_LOW + 0.01, _HIGH - 0.01),
    Position.ABOVE: (_HIGH + 0.03, 0.96),
}


class Scale(NamedTuple):
    """In fractions of the line. A range with one limit runs to the line's end."""

    low: float
    high: float
    value: float


def scale_of(reading: Reading, language: str) -> Scale | None:
    """None unless the range itself, and not only a flag, gives the reading its position."""
    if not (reading.position and reading.range):
        return None
    grammar = _grammar(language)
    if ranges.place(reading.text, reading.range, grammar, is_count=True) != reading.position:
        return None
    value, limits = (ranges.interval(each, grammar) for each in (reading.text, reading.range))
    if not (value and limits):  # a blood pressure is two values, which may lie on different sides
        return None
    (low, _), (high, _) = limits
    number = value.high[0] if value.high[0] < inf else value.low[0]
    width = high - low if high - low < inf else abs(high if high < inf else low)
    share = (number - (low if low > -inf else high - width)) / width if width else 0.5
    least, most = _ZONES[reading.position]
    at = min(max(_LOW + share * (_HIGH - _LOW), least), most)
    return Scale(_LOW if low > -inf else 0, _HIGH if high < inf else 1, round(at, 3))


@cache
def _grammar(language: str) -> Grammar:
    return Grammar(languages()[language], "readings")
