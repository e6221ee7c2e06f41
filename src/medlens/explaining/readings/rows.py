"""Results that have a line each: the rows of a table, with or without its header."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from medlens.explaining.cells import Cell, cells_of, under
from medlens.explaining.grammar import Grammar
from medlens.explaining.readings.catalog import Catalog
from medlens.explaining.readings.printed import Flag, Printed
from medlens.text.marks import BETWEEN_CELLS

_LONGEST_ROW = 300  # characters
_LINES_WITHOUT_A_ROW = 4  # after which a header no longer holds
_DIGIT = re.compile(r"\d")
_IN_A_PART = re.compile(r"[\d/%|\t(]|  ")
_LONGEST_NAME = 70  # characters, with a range before the value
_NO_YEAR, _HALF_A_YEAR = -1, 6
_NUMERIC = ("result", "previous", "lowest", "highest")


class Header(NamedTuple):
    cells: list[Cell]
    roles: list[str]
    is_spaced_out: bool  # its columns are set apart by more than one space

    @property
    def is_range_first(self) -> bool:
        return "range" in self.roles and "result" in self.roles[self.roles.index("range") :]

    @property
    def is_simple(self) -> bool:
        """Whether a row's only bare number is its result."""
        return not {"previous", "lowest", "highest"}.intersection(self.roles)


class Rows:
    def __init__(self, grammar: Grammar, catalog: Catalog, text: str) -> None:
        self._grammar, self._catalog, self._text = grammar, catalog, text
        self._last_row_end = -_LONGEST_ROW

    def __iter__(self) -> Iterator[tuple[int, int, Printed | None]]:
        """The start and end of each line that is a row, and its result if it has one."""
        header, misses, end = None, 0, 0
        looks_like_a_row = self._grammar["row_sign"].search
        first_titles = tuple(self._grammar.table["first_titles"])
        for line in self._text.splitlines(keepends=True):
            start, end = end, end + len(line)
            if len(line) > _LONGEST_ROW or line.isspace():
                continue
            may_be_a_row = start == self._last_row_end or "  " in line or looks_like_a_row(line)
            if not (header or may_be_a_row or line.lower().startswith(first_titles)):
                continue
            stop = start + len(line.rstrip("\r\n"))
            if found := self._header(start, stop):
                header, misses = found, 0
                continue
            is_row, printed = False, None
            if _DIGIT.search(line):
                is_row, printed = self._row(start, stop, header)
            if is_row:
                self._last_row_end = end
                yield start, stop, printed
            misses = 0 if is_row else misses + 1
            if misses > _LINES_WITHOUT_A_ROW and header and header.is_simple:
                header = None

    def _header(self, start: int, end: int) -> Header | None:
        grammar, text = self._grammar, self._text
        cells = cells_of(text, start, end)
        is_spaced_out = len(cells) > 2
        if not is_spaced_out:
            if not grammar["titles"].fullmatch(text, start, end):
                return None
            titles = grammar["title"].finditer(text, start, end)
            cells = [Cell(*title.span(), title.start() - start, title[0]) for title in titles]
        found = [grammar["title"].match(cell.text) for cell in cells]
        roles = [str(title.lastgroup) if title else "other" for title in found]
        roles = self._dated(roles, cells)
        if len(set(roles) - {"other"}) < 2 or not {"result", "previous"}.intersection(roles):
            return None
        if any(grammar["value"].fullmatch(cell.text) for cell in cells):
            return None
        if "test" not in roles and roles[0] == "other":
            roles[0] = "test"
        return Header(cells, roles, is_spaced_out)

    def _dated(self, roles: list[str], cells: list[Cell]) -> list[str]:
        """Of columns headed by dates, the result is the latest, however the dates are read."""
        dated = [index for index, role in enumerate(roles) if role == "dated"]
        latest = set()
        for order in self._grammar.table["date_orders"] if dated else ():
            days = {index: _day(cells[index].text, order, self._grammar) for index in dated}
            if all(days.values()) and _can_be_ordered(list(days.values())):
                latest.add(max(dated, key=days.__getitem__))
        if len(latest) != 1 or "result" in roles:
            latest = set()
        return [
            "result" if index in latest else "previous" if role == "dated" else role
            for index, role in enumerate(roles)
        ]

    def _row(self, start: int, end: int, header: Header | None) -> tuple[bool, Printed | None]:
        if header and header.is_spaced_out:
            cells = under(header.cells, self._text, start, end, by_position=not header.is_simple)
            if cells and (printed := self._by_columns(header.roles, cells)):
                return True, printed
            if cells and not header.is_simple:
                return True, None
        printed = self._by_order(start, end, header)
        return bool(printed), printed

    def _by_columns(self, roles: list[str], cells: list[Cell]) -> Printed | None:
        grammar, text = self._grammar, self._text
        filled = [(role, cell) for role, cell in zip(roles, cells, strict=True) if cell.text]
        named = dict(reversed(filled))
        results = [cell for role, cell in filled if role == "result"]
        if "test" not in named or not results:
            return None
        value = grammar["flagged_value"].match(text, results[0].start, results[0].end)
        if not value:
            return None
        printed = self._printed(named["test"].start, named["test"].text, value)
        printed.scan(grammar, text, value.end(), results[0].end)
        printed.is_value_doubtful |= len(results) > 1
        printed.is_labelled = True
        for index, (role, cell) in enumerate(filled):
            is_previous_flag = role == "flag" and roles.count("flag") > 1
            if is_previous_flag and filled[index - 1][0] != "result":
                continue
            if role in ("unit", "flag", "range"):
                printed.scan(grammar, text, cell.start, cell.end)
                unread = text[max(printed.read_to, cell.start) : cell.end]
                printed.is_range_doubtful |= role == "range" and any(map(str.isalnum, unread))
        if "lowest" in named and "highest" in named:
            printed.ranges.append(f"{named['lowest'].text}-{named['highest'].text}")
        return printed

    def _by_order(self, start: int, end: int, header: Header | None) -> Printed | None:
        """A row read from left to right, where no columns can be told apart."""
        grammar, text = self._grammar, self._text
        opening = grammar["row_opens"].match(text, start, end)
        if not opening:
            return None
        first, printed, early_end = opening.end(), None, 0
        # A name may hold a number, as "CA 125" does, so a known name is preferred to the shortest.
        for value in grammar["row_value"].finditer(text, first, end):
            if value.start() - first > _LONGEST_NAME:
                break
            name = text[first : value.start()].rstrip(" .:")
            early = grammar["early_parts"].search(name) if _IN_A_PART.search(name) else None
            name = name[: early.start()] if early else name
            is_range_first = header and header.is_range_first and value["value"][0] in "<>≤≥"
            if BETWEEN_CELLS in name and _DIGIT.match(name.partition(BETWEEN_CELLS)[2].strip()):
                break  # a cell of numbers is no part of a name
            if name.count("(") > name.count(")") or (is_range_first and not early):
                continue
            is_longer = printed and len(name) > len(printed.name) and self._catalog.named(name)
            if printed is None or is_longer:
                printed, early_end = self._printed(first, name, value), value.start()
        if printed is None or not (printed.test or grammar["row_name"].fullmatch(printed.name)):
            return None
        printed.scan(grammar, text, first + len(printed.name), early_end)
        if printed.test:
            self._add_flag_before(printed, opening)
        if header and not header.is_simple:
            return self._among_numbers(printed, end, header)
        printed.scan(grammar, text, printed.end, len(text))
        if header:
            return printed
        if printed.read_to < end and not grammar["row_ends"].match(text, printed.read_to):
            return None
        is_in_columns = len(cells_of(text, start, end)) > 2 or start == self._last_row_end
        is_set_out = is_in_columns or "(" in text[printed.end : end]
        signs = [printed.ranges, printed.flags, printed.unit, printed.ranges and is_set_out]
        if not printed.test and grammar["not_a_result"].match(text, printed.end):
            return None
        return printed if printed.test or sum(map(bool, signs)) > 1 else None

    def _among_numbers(self, printed: Printed, end: int, header: Header) -> Printed:
        """Pick the result by its column's order, if the row has a number for every column."""
        grammar, text = self._grammar, self._text
        roles = [role for role in header.roles if role in _NUMERIC]
        numbers, others = [(printed.start, printed.end)], []
        place = printed.end
        while part := grammar["part"].match(text, place, end):
            if part.lastgroup == "number":
                numbers.append(part.span("number"))
            elif part.lastgroup in ("range", "unit"):
                others.append(part)
            place = part.end()
        if roles[:2] == ["result", "result"]:  # "In range" and "Out of range" hold one between them
            roles.pop(0)
        is_one_number = len(numbers) == 1 and " " not in text[printed.start : printed.end]
        if printed.test and is_one_number and roles == ["result", "previous"]:
            roles.pop()  # a test that has not been done before
        if len(numbers) != len(roles) or roles.count("result") != 1:
            printed.is_value_doubtful = True
            return printed
        by_role = dict(zip(roles, numbers, strict=True))
        printed.start, printed.end = by_role["result"]
        stop = min([first for first, _ in numbers if first > printed.start] + [end])
        printed.scan(grammar, text, printed.end, stop)
        for part in others:
            if not printed.end <= part.start() < stop:
                printed.scan(grammar, text, part.start(), part.end())
        if "lowest" in by_role and "highest" in by_role:
            low, high = (text[slice(*by_role[role])] for role in ("lowest", "highest"))
            printed.ranges.append(f"{low}-{high}")
        return printed

    def _printed(self, start: int, name: str, value: re.Match[str]) -> Printed:
        printed = Printed(name, start, self._catalog.named(name), *value.span("value"), is_row=True)
        self._add_flag_before(printed, value)
        return printed

    def _add_flag_before(self, printed: Printed, found: re.Match[str]) -> None:
        if found["before"] and (flag := self._grammar["flag"].fullmatch(found["before"])):
            printed.flags.append(Flag(*found.span("before"), flag[0], str(flag.lastgroup)))


def _can_be_ordered(days: list[tuple[int, ...]]) -> bool:
    """Without a year, December may come before January."""
    years, months = {day[0] for day in days}, [day[1] for day in days]
    return _NO_YEAR not in years or (len(years) == 1 and max(months) - min(months) < _HALF_A_YEAR)


def _day(title: str, order: str, grammar: Grammar) -> tuple[int, ...]:
    """Year, month, day and time, given an order such as "dmy"; empty if it cannot be that."""
    months = grammar.table["months"]
    numbers = list(map(int, re.findall(r"\d+", title)))
    named = [index for index, month in enumerate(months, 1) if month in title.lower()]
    if named:
        numbers, order = [named[0], *numbers], "mdy" if numbers[0] <= 31 else "myd"
    elif numbers[0] > 31:
        order = "ymd"
    parts = dict(zip(order, numbers, strict=False))
    if named and order == "mdy":
        parts.setdefault("y", _NO_YEAR)
    if "y" not in parts or parts["m"] > 12:
        return ()
    return (min(parts["y"], parts["y"] % 100), parts["m"], parts.get("d", 0), *numbers[3:])
