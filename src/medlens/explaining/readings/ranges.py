"""Where a printed value lies against a printed range."""

import re
from math import inf
from typing import NamedTuple

from medlens.explaining.grammar import Grammar
from medlens.text.results import Position

_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(?:,\d\d)*(?:,\d{3})+(?:\.\d+)?")  # 250,000 and 2,50,000
_DECIMAL_COMMA = re.compile(r",\d\d?(?![\d,])")
_SIGNS = str.maketrans("−–", "--", " \xa0\u202f\u2009")
# A count such as 250,000 beside a range in thousands is this many times the range's top, or more.
_OTHER_SCALE = 50


class Interval(NamedTuple):
    """Each end is a number and a nudge, so that <5 ends just short of 5: (5, -1)."""

    low: tuple[float, int]
    high: tuple[float, int]


def place(value: str, printed: str, grammar: Grammar, is_count: bool) -> Position | None:
    """None where the value's own bounds straddle the range's, or the two cannot be compared."""
    values = value.split("/")
    if len(values) == 2:
        return _place_pressure(values, printed, grammar)
    result, limits = interval(value, grammar), interval(printed, grammar)
    if result is None or limits is None or (":" in value) != (":" in printed):
        return None
    may_be_thousands = grammar.table["comma_groups_thousands"] and _GROUPED.fullmatch(value)
    if may_be_thousands and _DECIMAL_COMMA.search(printed):
        return None
    if is_count:
        sizes = [max(end for end, _ in each if end < inf) for each in (result, limits)]
        if max(sizes) >= max(1000, _OTHER_SCALE * min(sizes)):
            return None
    if result.high < limits.low:
        return Position.BELOW
    if result.low > limits.high:
        return Position.ABOVE
    if result.low == (-inf, 0) and limits.low == (0, 0):  # <0.01 against 0 to 0.04
        result = result._replace(low=limits.low)
    return Position.WITHIN if limits.low <= result.low and result.high <= limits.high else None


def in_words(printed: str, grammar: Grammar) -> str:
    if "/" in printed and not _bound(printed, grammar):
        return printed
    if span := grammar["span"].fullmatch(printed):
        return grammar.say("span", low=span["low"], high=span["high"])
    if bound := _bound(printed, grammar):
        return grammar.say(_comparison(bound), limit=bound["limit"])
    return printed


def _place_pressure(values: list[str], printed: str, grammar: Grammar) -> Position | None:
    """A blood pressure, against <140/90, 90-120/60-80 or 90/60-120/80."""
    numbers = re.findall(r"\d+", printed)
    if len(numbers) == 2 and (bound := grammar["bound"].fullmatch(printed)):
        ranges = [printed[: bound.start("limit")] + number for number in numbers]
    elif len(numbers) == 4 and printed.count("/") == 2:
        ranges = ["-".join(numbers[::2]), "-".join(numbers[1::2])]
    elif len(numbers) == 4:
        ranges = printed.split("/")
    else:
        return None
    both = {
        place(value.strip(), limits.strip(), grammar, is_count=False)
        for value, limits in zip(values, ranges, strict=False)
    }
    outside = both - {Position.WITHIN} or both
    return outside.pop() if len(outside) == 1 else None


def interval(printed: str, grammar: Grammar) -> Interval | None:
    try:
        if printed.startswith("±"):
            reach = _number(printed[1:], grammar)
            return Interval((-reach, 0), (reach, 0))
        if span := grammar["span"].fullmatch(printed):
            low, high = _number(span["low"], grammar), _number(span["high"], grammar)
            return Interval((low, 0), (high, 0)) if low <= high else None
        if bound := _bound(printed, grammar):
            limit = _number(bound["limit"], grammar)
            return {
                "under": Interval((-inf, 0), (limit, -1)),
                "at_most": Interval((-inf, 0), (limit, 0)),
                "over": Interval((limit, 1), (inf, 0)),
                "at_least": Interval((limit, 0), (inf, 0)),
            }[_comparison(bound)]
        exact = (_number(printed, grammar), 0)
    except ValueError:
        return None
    return Interval(exact, exact)


def _bound(printed: str, grammar: Grammar) -> re.Match[str] | None:
    """A range with one end: ">60", or "60 or more"."""
    return grammar["bound"].fullmatch(printed) or grammar["bound_after"].fullmatch(printed)


def _comparison(bound: re.Match[str]) -> str:
    return next(name for name in ("at_most", "at_least", "under", "over") if bound[name])


def _number(printed: str, grammar: Grammar) -> float:
    digits = printed.translate(_SIGNS).removeprefix("1:")  # a titre is compared by its dilution
    groups_thousands = grammar.table["comma_groups_thousands"] and _GROUPED.fullmatch(digits)
    return float(digits.replace(",", "" if groups_thousands else "."))
