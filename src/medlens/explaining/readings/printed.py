"""What a report prints about one value: its unit, its range and its flags."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from medlens.explaining.grammar import Grammar
from medlens.explaining.readings.catalog import Test

FLAGS = ("low", "high", "normal", "abnormal")
_LIMITS = {"ceiling": "≤", "floor": "≥"}
_OPENS = re.compile(r"[(\[{]")
_CLOSES = re.compile(r"[)\]}]")


class Flag(NamedTuple):
    start: int
    end: int
    text: str
    kind: str  # one of FLAGS


@dataclass(slots=True)
class Printed:
    name: str
    name_start: int
    test: Test | None
    start: int  # of the value
    end: int
    is_row: bool  # it has a line to itself, so a range needs no label or brackets
    read_to: int = 0
    unit: str | None = None
    ranges: list[str] = field(default_factory=list)
    is_labelled: bool = False  # a word or a column's title says what the range is
    is_target: bool = False
    is_bracketed: bool = False  # the range is
    # The range is in another unit, or is one of several, or has words that were not read.
    is_range_doubtful: bool = False
    is_value_doubtful: bool = False  # it may not be the test's present result
    flags: list[Flag] = field(default_factory=list)

    def scan(self, grammar: Grammar, text: str, start: int, limit: int) -> None:
        """Take in the parts that follow an offset, up to the first word that is none."""
        match, place = grammar["part"].match, start
        bracketed = labelled = False
        while part := match(text, place, limit):
            kind = str(part.lastgroup)
            gap, words = part["gap"], part[kind]
            was_bracketed = bracketed and not _CLOSES.search(gap)
            bracketed = was_bracketed or bool(_OPENS.search(gap))
            runs_on = not (bracketed or labelled) and ("," in gap or ";" in gap)
            if "\n" in gap and not self._continues(grammar, part, kind):
                break
            if kind in ("label", "target"):
                labelled = True
                self.is_labelled |= not grammar["loose_label"].fullmatch(words)
                self.is_target |= kind == "target"
            elif kind == "range":
                is_set_off = (self.is_row or self.unit) and not runs_on
                if not (labelled or bracketed or is_set_off or self.ranges):
                    break
                self.is_bracketed = bracketed
                self.ranges.append(words.strip())
                labelled = False
            elif kind in _LIMITS:
                self.ranges.append(_LIMITS[kind] + words)
            elif kind == "unit":
                if self.unit and _unit_key(grammar, words) != _unit_key(grammar, self.unit):
                    if not self.ranges or runs_on:
                        break
                    self.is_range_doubtful = True
                elif runs_on:
                    break
                self.unit = self.unit or words
            elif kind in FLAGS:
                if not self._is_flag(grammar, part, kind, limit, runs_on):
                    break
                self.flags.append(Flag(*part.span(kind), words, kind))
            elif kind == "later" and not (self.ranges or self.flags or bracketed):
                self.start, self.end = part.span("latest")
            elif kind != "aside":
                # Of two numbers side by side, only a table's header can say which is the result.
                if not (self.ranges or runs_on or bracketed or labelled):
                    self.is_value_doubtful = self.is_row or bool(self.flags)
                bracketed = was_bracketed
                break
            place = part.end()
        if bracketed and self.ranges and not grammar["bracket_ends"].match(text, place):
            self.is_range_doubtful = True
        self.read_to = max(self.read_to, place)

    def _continues(self, grammar: Grammar, part: re.Match[str], kind: str) -> bool:
        """Whether a part on the next line is still about this value."""
        if not self.is_row:
            return part["gap"].count("\n") == 1 and kind in ("label", "range", "unit")
        if kind == "range":  # and not the "3-4 stools" of the next remark
            return self.is_labelled or bool(
                grammar["range_ends_line"].match(part.string, part.end())
            )
        if kind == "label":
            return not self.ranges
        return bool(grammar["line_ends"].match(part.string, part.end())) and kind != "number"

    def _is_flag(
        self, grammar: Grammar, part: re.Match[str], kind: str, limit: int, runs_on: bool
    ) -> bool:
        """Whether it stands alone: not the L of "L arm", nor the low of "low potassium 3.1"."""
        text, end, is_letters = part.string, part.end(), len(part[kind]) <= 2
        if is_letters and runs_on and not grammar["line_ends"].match(text, end):
            return False
        if (
            part[kind].islower()
            and part["gap"].endswith("(")
            and grammar["bare_number"].match(text, end)
        ):
            return False  # "(high 11.2, low 8)"
        if part[kind][0] in "<>":  # also written between results: "WBC 7.1 > Hgb 9.9"
            limit = len(text)
        # Letters end a result even where the next test's name follows at once: "Na 130 L K 4.1".
        return bool(grammar["flag_ends"].match(text, end, limit if is_letters else len(text)))


def _unit_key(grammar: Grammar, unit: str) -> str:
    """One spelling for each unit, so that K/uL is x10^9/L."""
    key = unit.lower().replace(" ", "")
    for pattern, spelling in grammar.table["same_units"]:
        key = re.sub(pattern, spelling, key)
    return key
