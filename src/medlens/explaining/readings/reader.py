"""Finds a note's results, in rows and in prose, and says where each stands."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import pairwise

from medlens.explaining.grammar import Grammar
from medlens.explaining.language import Language
from medlens.explaining.meaning import Source, worded
from medlens.explaining.readings.catalog import Catalog
from medlens.explaining.readings.printed import Flag, Printed
from medlens.explaining.readings.ranges import in_words, place
from medlens.explaining.readings.rows import Rows
from medlens.text.marks import is_unsure
from medlens.text.results import Position, Reading, Term
from medlens.text.tokens import TokenCache

_POSITIONS = {"low": Position.BELOW, "normal": Position.WITHIN, "high": Position.ABOVE}
_GLUED_VALUE = re.compile(r"(?<=[^\W\d_])\d[\d.,/]*$")  # HR86
_NEAR = 40  # characters before a name in which words about it are looked for
_LONGEST_REMARK = 300  # characters after a value


class ReadingReader:
    def __init__(self, language: Language) -> None:
        self._grammar = Grammar(language, "readings")
        self._catalog = Catalog(language, self._grammar)
        self._tells_of_a_name = TokenCache(self._grammar["telling"].search).__getitem__

    def name_length(self, token: str) -> int:
        """How much of a token may end a test's name; 0 for most."""
        if self._catalog.may_end_a_name(token):
            return len(token)
        glued = None if token.isalpha() else _GLUED_VALUE.search(token)
        return (
            glued.start() if glued and self._catalog.may_end_a_name(token[: glued.start()]) else 0
        )

    def read(self, text: str, name_ends: Iterable[int]) -> tuple[list[Reading], list[Term]]:
        """The readings, and a term for each flag that is written as a letter."""
        rows = list(Rows(self._grammar, self._catalog, text))
        prose = {printed.start: printed for printed in self._unlisted(text)}
        prose.update((printed.start, printed) for printed in self._in_prose(text, name_ends))
        found = self._merged(text, rows, [prose[start] for start in sorted(prose)])
        if not found:
            return [], []
        note = _Note(self._grammar, text, found)
        limits = [*(printed.name_start for printed in found[1:]), len(text)]
        readings = map(note.reading, found, limits)
        return [reading for reading in readings if reading], note.flag_terms(rows)

    def _in_prose(self, text: str, name_ends: Iterable[int]) -> Iterator[Printed]:
        grammar, last = self._grammar, None
        leads_to_value = grammar["leads_to_value"].match
        for end in name_ends:
            if not (lead := leads_to_value(text, end)):
                continue
            if not (name := self._catalog.ending_at(text, end)):
                continue
            start, test = name
            if last and start < last.end:  # "CA 19-9 45" is one test, and so is "ALT (SGPT) 45"
                if start > last.name_start:
                    continue
                last = None
            if last:
                yield last
            end += text[start:end].count("(") > text[start:end].count(")") and text[end] == ")"
            near = max(0, start - _NEAR)
            is_telling = any(map(self._tells_of_a_name, text[near:start].split()))
            before = grammar["before_name"].search(text, near, start) if is_telling else None
            kind = before and before.lastgroup
            line = text.rfind("\n", near, start) + 1
            is_row = bool((line or not near) and grammar["line_opens"].fullmatch(text, line, start))
            last = Printed(text[start:end], start, test, *lead.span("value"), is_row=is_row)
            last.is_value_doubtful = kind == "not_the_result"
            if kind == "other_specimen":
                last.test = None
            elif before and kind in _POSITIONS:
                last.flags.append(Flag(*before.span(kind), before[kind], kind))
            if lead["said"] and (flag := grammar["flag"].match(text, lead.start("said"))):
                last.flags.append(Flag(*lead.span("said"), lead["said"], str(flag.lastgroup)))
            if lead["printed_range"]:
                last.ranges.append(lead["printed_range"])
                last.is_labelled = bool(grammar["label"].search(text, end, lead.start("value")))
                last.is_bracketed = not last.is_labelled
        if last:
            yield last

    def _unlisted(self, text: str) -> Iterator[Printed]:
        """Tests that the catalog lacks, where a range is labelled or the unit is a laboratory's."""
        grammar = self._grammar
        for bracket in grammar["bracketed_range"].finditer(text):
            end = bracket.start()
            if bracket[0] == "\n" and (printed := self._under_its_name(text, end)):
                yield printed
                continue
            found = grammar["unlisted_result"].search(text, max(0, end - 2 * _NEAR), end)
            if not found or not grammar["row_name"].fullmatch(found["name"]):
                continue
            unit = found["unit"] or ""
            if bracket["label"] or ("/" in unit and not grammar["dose_unit"].fullmatch(unit)):
                yield Printed(
                    found["name"], found.start(), None, *found.span("value"), is_row=False
                )

    def _under_its_name(self, text: str, end: int) -> Printed | None:
        """As portals show a result: its name, its range and its value, each on a line."""
        lead = self._grammar["leads_to_value"].match(text, end)
        line = self._grammar["name_line"].search(text, max(0, end - 2 * _NEAR), end)
        if not (lead and lead["printed_range"] and line):
            return None
        name, ranges = line["name"].strip(), [lead["printed_range"]]
        test = self._catalog.named(name)
        return Printed(name, line.start(), test, *lead.span("value"), is_row=True, ranges=ranges)

    def _merged(
        self, text: str, rows: list[tuple[int, int, Printed | None]], prose: list[Printed]
    ) -> list[Printed]:
        """A row speaks for its line, unless the line turns out to hold several results."""
        starts = [start for start, _, _ in rows]
        found = [printed for _, _, printed in rows if printed]
        for printed, following in pairwise([*prose, None]):
            assert printed
            if (index := bisect_right(starts, printed.start) - 1) >= 0:
                _, end, row = rows[index]
                if printed.start < end and (row is None or printed.name_start < row.read_to):
                    continue
                if row and printed.start <= row.start < end:
                    continue
            limit = following.name_start if following else len(text)
            printed.scan(self._grammar, text, printed.end, limit)
            found.append(printed)
        return sorted(found, key=lambda printed: printed.start) if rows else found


class _Note:
    """Judges each result with what the rest of its note says."""

    def __init__(self, grammar: Grammar, text: str, found: list[Printed]) -> None:
        self._grammar, self._text, self._found = grammar, text, found
        self._sex: list[str] | None = None
        self._flags_with_letters = any(
            flag.text == "H" for printed in found for flag in printed.flags
        )

    def reading(self, printed: Printed, limit: int) -> Reading | None:
        grammar, text = self._grammar, self._text
        start, end, test = printed.start, printed.end, printed.test
        value, limits, position, plain = text[start:end], None, None, None
        if not printed.ranges and grammar["not_a_result"].match(text, end):
            return None
        if test and test.kind == "scores":
            printed.ranges.clear()  # "GCS 14 (3-15)" gives the scale, and not what is usual
        if printed.flags:
            self._drop_other_senses_of_l(printed)
        if printed.is_row or printed.ranges or text[printed.read_to : printed.read_to + 2] == " (":
            limits = self._range(printed, limit)
        if limits or printed.flags:
            line_end = text.find("\n", end, end + _LONGEST_REMARK)
            reach = min(limit, max(printed.read_to, line_end if printed.is_row else 0))
            if not (printed.is_value_doubtful or is_unsure(text, printed.name_start, reach)):
                position, plain = self._placed(printed, value, limits)
        elif printed.is_value_doubtful or (not value[-1:].isdigit()):
            return None
        if is_unsure(text, start, end):
            return None
        flag = " ".join(flag.text for flag in printed.flags) or None
        measures = test.measures if test else None
        return Reading(
            start, end, value, printed.name, printed.unit, limits, flag, position, plain, measures
        )

    def flag_terms(self, rows: list[tuple[int, int, Printed | None]]) -> list[Term]:
        """Also for the flags of earlier results in a row, which have no reading."""
        flags = {flag[:2]: flag for printed in self._found for flag in printed.flags}
        for start, end, printed in rows:
            if printed and printed.unit != "L":
                for found in self._grammar["letter_flag"].finditer(self._text, start, end):
                    kind = str(found.lastgroup)
                    if printed.ranges or printed.flags:
                        flags[found.span(kind)] = Flag(*found.span(kind), found[kind], kind)
        wordings = self._grammar.table["flag_letters"]
        return [
            Term(flag.start, flag.end, flag.text, *worded([wordings[flag.text]], Source.PATTERN))
            for flag in sorted(flags.values())
            if flag.text in wordings
        ]

    def _drop_other_senses_of_l(self, printed: Printed) -> None:
        """L is also liters, and the left side."""
        first, kind = printed.flags[0], printed.test.kind if printed.test else None
        if first.text != "L":
            return
        is_beside_value = not self._text[printed.end : first.start].strip()
        may_be_liters = kind == "liters" or (kind is None and not self._flags_with_letters)
        if may_be_liters and is_beside_value and not printed.unit:
            printed.unit = printed.flags.pop(0).text
        elif kind == "sided" and not (printed.ranges or self._flags_with_letters):
            printed.flags.pop(0)

    def _range(self, printed: Printed, limit: int) -> str | None:
        """The one range that holds for this patient, if the report gives it."""
        grammar, text = self._grammar, self._text
        found = grammar["remark"].match(
            text, printed.end, min(limit, printed.end + _LONGEST_REMARK)
        )
        remark = found[0] if found else ""
        conditions = [
            condition
            for condition in grammar["depends"].findall(remark)
            if condition.lower() not in printed.name.lower().replace(",", " ").split()
        ]
        if not conditions:
            is_single = len(set(printed.ranges)) == 1 and not printed.is_range_doubtful
            return printed.ranges[0] if is_single else None
        if self._sex is None:
            self._sex = list({str(said.lastgroup) for said in grammar["sex"].finditer(text)})
        if len(self._sex) != 1 or not all(map(grammar["either_sex"].fullmatch, conditions)):
            return None
        order = "before" if grammar["sex_comes_first"].match(remark) else "after"
        ranges = grammar[f"{self._sex[0]}_{order}_range"].findall(remark)
        return str(ranges[0]).strip() if len(ranges) == 1 else None

    def _may_be_observed(self, printed: Printed, position: Position) -> bool:
        """Whether a range may be the patient's own lowest and highest, as in "HR 88 (72-104)"."""
        if printed.is_labelled:
            return False
        grammar, is_within = self._grammar, position is Position.WITHIN
        is_alone = len(self._found) == 1 and not (printed.is_bracketed or printed.unit)
        if is_alone and self._text.startswith((" <", " >"), printed.end):
            return True  # "Cr 1.9 >1.4" is how a trend is written
        is_charted = bool(grammar["charted"].fullmatch(printed.name))
        if is_charted and is_within and printed.is_bracketed:
            is_span = not grammar["bound"].fullmatch(printed.ranges[0])
            if is_span and not self._flags_vital_signs:
                return True
        near = max(0, printed.start - _LONGEST_REMARK), printed.read_to + _NEAR
        return (is_within or is_charted) and bool(grammar["observed"].search(self._text, *near))

    @cached_property
    def _flags_vital_signs(self) -> bool:
        """A flag beside one vital sign's range shows that the others' are reference ranges too."""
        is_charted = self._grammar["charted"].fullmatch
        return any(each.flags and each.ranges and is_charted(each.name) for each in self._found)

    def _placed(
        self, printed: Printed, value: str, limits: str | None
    ) -> tuple[Position | None, str | None]:
        grammar, kinds = self._grammar, {flag.kind for flag in printed.flags}
        said = {_POSITIONS[kind] for kind in kinds if kind in _POSITIONS}
        is_count = bool(printed.test and printed.test.kind == "counts")
        ranged = place(value, limits, grammar, is_count) if limits else None
        if ranged and not said and self._may_be_observed(printed, ranged):
            return None, None
        positions = said | {ranged} if ranged else said
        if len(positions) > 1 or ("abnormal" in kinds and Position.WITHIN in positions):
            return None, None
        position = positions.pop() if positions else None
        words = " ".join(dict.fromkeys(flag.text for flag in printed.flags))
        if ranged and limits:
            wording = f"{ranged}_target" if printed.is_target else f"{ranged}_range"
            plain = grammar.say(wording, value=value, range=in_words(limits, grammar))
            return position, plain + (grammar.say("and_marked", flag=words) if words else "")
        if position and not any(map(grammar["plain_flag"].search, words.split())):
            return position, grammar.say(f"{position}_marked", value=value, flag=words)
        return position, grammar.say("marked", value=value, flag=words) if words else None
