"""Instructions that disagree with themselves, which no one sentence can restate."""

import re
from itertools import pairwise
from math import isclose

from medlens.explaining.directions.pieces import Piece
from medlens.explaining.grammar import Grammar

_NUMBER = r"\d+(?:\.\d+)?"
_QUANTITY = re.compile(rf"({_NUMBER})(?: (?:-|to) ({_NUMBER}))? ([a-z]+)(?: total)?")
_STRENGTH = re.compile(rf"({_NUMBER}) ([a-z]+)(?: (?:/|per|in) (?:({_NUMBER}) )?(ml))?")
_ROUNDING = 0.05  # a syrup's dose is rounded to what can be measured


def is_sum_wrong(label: list[Piece], pieces: list[Piece]) -> bool:
    """Whether a dose said twice does not fit the strength: "50 mg: take 2 tablets (50 mg)"."""
    held = [piece.words for piece in label if piece.kind in ("amount", "strength")]
    strength = _STRENGTH.fullmatch(held[0].replace(",", "")) if len(held) == 1 else None
    if not strength:
        return False
    for one, between, other in zip(pieces, pieces[1:], pieces[2:], strict=False):
        said = {
            each.kind: _QUANTITY.fullmatch(each.words.replace(",", "")) for each in (one, other)
        }
        count, amount = said.get("count"), said.get("amount")
        if between.kind != "bracket" or not (count and amount) or amount[3] != strength[2]:
            continue
        if (count[3] == "ml") != bool(strength[4]):
            continue
        held_by_each, volume = float(strength[1]), float(strength[3] or 1)
        for end in (1, 2):  # of a range
            many, total = float(count[end] or count[1]), float(amount[end] or amount[1])
            if not isclose(many * held_by_each, total * volume, rel_tol=_ROUNDING):
                return True
    return False


def is_over_its_limit(dose: Piece | None, parts: list[Piece]) -> bool:
    """Whether even one dose is more than is allowed: "1000 mg, max 500 mg a day"."""
    least = _QUANTITY.fullmatch(dose.words.replace(",", "")) if dose else None
    if not least:
        return False
    limits = (part.words.replace(",", "") for part in parts if part.kind == "limit")
    most = re.search(rf"({_NUMBER}) {least[3]}\b", " ".join(limits))
    return bool(most and float(most[1]) < float(least[1]))


def are_times_at_odds(grammar: Grammar, parts: list[Piece]) -> bool:
    """Whether one step's times of day deny each other, or its frequency: "BID at bedtime"."""
    said = " ".join(part.says for part in parts)
    if grammar["two_meals"].search(said) and grammar["times_a_day"].findall(said) == ["1"]:
        return True
    times = [
        (part, str(found.lastgroup))
        for part in parts
        if part.kind == "time" and (found := grammar["part_of_day"].search(part.says))
    ]
    if not times:
        return False
    is_linked = grammar["is_linked"].match
    for (_, earlier), (part, later) in pairwise(times):
        if earlier != later and not is_linked(part.says):
            return True
    if is_linked(times[0][0].says):  # "3 times a day and at bedtime"
        return False
    # "Before breakfast and at bedtime" is two times, though only one is a part of the day.
    named = [part for part in parts if part.kind == "time"]
    is_exact = len(named) == len(times)
    doses = 1 + sum(bool(is_linked(part.says)) for part, _ in times[1:])
    is_choice = any(part.says.startswith(grammar.say("linked_by_or", part="")) for part in named)
    for part in parts:
        if part.kind == "frequency" and (often := grammar["times_a_day"].fullmatch(part.says)):
            return is_exact and not is_choice and int(often[1]) != doses
    return False
