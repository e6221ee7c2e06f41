"""Tables with no lines, whose columns show only by lining up."""

from bisect import bisect
from collections.abc import Iterator
from itertools import pairwise

from medlens.documents.pages.cells import Cell, Table
from medlens.documents.pages.sheet import VALUE, Line, Phrase, Rect

_Span = tuple[float, float]

_WIDEST_GAP = 3.5  # heights of the text, from one row to the next
_MOST_NOTES = 3  # lines that run across the columns, between two rows


def with_tables(lines: list[Line], rules: list[Rect]) -> Iterator[Line | Table]:
    start = 0
    while start < len(lines):
        end = _end_of_table(lines, start) if len(lines[start].parts) > 1 else start + 1
        block = lines[start:end]
        rows = [line for line in block if len(line.parts) > 1]
        # "Name:    Jane Roe" is a line of a form.
        is_form = all(len(row.parts) == 2 and row.parts[0].text.endswith(":") for row in rows)
        if len(rows) > 1 and not is_form and (table := _table(block, rules)):
            yield table
        else:
            yield from block
        start = end


def _end_of_table(lines: list[Line], start: int) -> int:
    columns, end, notes = _spans(lines[start].parts), start + 1, 0
    usual, is_broken = None, False  # the widest pitch within the table; whether one was wider
    for number in range(start + 1, len(lines)):
        above, line = lines[number - 1], lines[number]
        pitch = (line.middle - above.middle) / max(above.size, line.size)
        widened = _merged(columns + _spans(line.parts))
        is_across = len(widened) < len(columns) or any(
            len(_under(part, columns)) > 1 for part in line.parts
        )
        is_broken |= pitch > 1.3 * max(usual or 2, 1.3)
        if pitch > _WIDEST_GAP or notes > _MOST_NOTES:
            break
        if is_across or len(line.parts) < 2:
            goes_on = end == number and not is_across and pitch < 1.5 and _goes_on(line, columns)
            end, notes = (number + 1, 0) if goes_on else (end, notes + 1)
        elif (is_broken or notes) and not _resumes(line, columns, widened):
            break
        else:
            usual = usual if is_broken else max(usual or 0, pitch)
            columns, end, notes, is_broken = widened, number + 1, 0, False
    return end


def _resumes(line: Line, columns: list[_Span], widened: list[_Span]) -> bool:
    """After a gap or a subheading: whether it is a row, and not the start of another table."""
    under = [number for part in line.parts for number in _under(part, columns)]
    fits = len(widened) == len(columns) and len(set(under)) == len(under)
    has_values = any(VALUE.match(part.text) for part in line.parts[1:])
    return fits and (has_values or 2 < len(line.parts) < len(columns))


def _goes_on(line: Line, columns: list[_Span]) -> bool:
    return line.left > columns[0][1] or line.text[0].islower() or line.text[0] == "("


def _spans(parts: list[Phrase]) -> list[_Span]:
    return [(part.left, part.right) for part in parts]


def _merged(spans: list[_Span]) -> list[_Span]:
    merged: list[_Span] = []
    for left, right in sorted(spans):
        if merged and left <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(merged[-1][1], right)
        else:
            merged.append((left, right))
    return merged


def _under(part: Phrase, columns: list[_Span]) -> list[int]:
    return [n for n, (left, right) in enumerate(columns) if part.left < right and left < part.right]


def _table(block: list[Line], rules: list[Rect]) -> Table | None:
    block = [_with_tight_names(block[0], block[1:]), *block[1:]]
    columns = _columns(block)
    if len(columns) < 2:
        return None
    rows = []
    for lines in _rows(block, columns, rules):
        held: list[list[Phrase]] = [[] for _ in columns]
        for line in lines:
            for column, phrase in _by_column(line, columns).items():
                held[column].append(phrase)
        cells, column = [], 0
        while column < len(columns):
            reach = max((n for it in held[column] for n in _under(it, columns)), default=column)
            width = 1
            while column + width <= reach and not held[column + width]:
                width += 1
            cells.append(Cell(held[column], columns[column + width - 1][1], 1, width))
            column += width
        rows.append(cells)
    return Table(block[0].middle, rows, columns)


def _with_tight_names(header: Line, body: list[Line]) -> Line:
    """ "Morning Noon Evening" may be set so close that it looks like one phrase."""
    below = _merged([span for line in body if len(line.parts) > 1 for span in _spans(line.parts)])
    parts = []
    for part in header.parts:
        words = [Phrase([token]) for token in part.tokens]
        under = [_under(word, below) for word in words]
        found = [number for each in under for number in each]
        is_tight = len(set(found)) == len(found) > 1 and all(len(each) < 2 for each in under)
        parts += words if is_tight and all(not it.text.islower() for it in words) else [part]
    return Line(parts)


def _columns(block: list[Line]) -> list[_Span]:
    columns: list[_Span] = []
    for line in sorted(block, key=lambda line: -len(line.parts)):
        fitting = [part for part in line.parts if len(_under(part, columns)) < 2]
        if len(line.parts) > 1:
            columns = _merged(columns + _spans(fitting))
    # A name that is set to the left may miss the numbers below it, which are set to the right.
    named = {number for part in block[0].parts for number in _under(part, columns)}
    used = {n for line in block[1:] for part in line.parts for n in _under(part, columns)}
    is_all_named = len(named) >= len(used)  # the first column often has no name
    gaps = sorted((b[0] - a[1], number) for number, (a, b) in enumerate(pairwise(columns)))
    for _, number in gaps:
        pair = {number, number + 1}
        if (number or is_all_named) and pair & (named - used) and pair & (used - named):
            named, used = named | pair, used | pair
            columns[number] = columns[number][0], columns[number + 1][1]
    return _merged(columns)


def _by_column(line: Line, columns: list[_Span]) -> dict[int, Phrase]:
    tokens: dict[int, Phrase] = {}
    borders = [(a[1] + b[0]) / 2 for a, b in pairwise(columns)]
    for part in line.parts:
        column = min(_under(part, columns), default=bisect(borders, part.left))
        tokens[column] = Phrase(tokens[column].tokens + part.tokens) if column in tokens else part
    return tokens


def _rows(block: list[Line], columns: list[_Span], rules: list[Rect]) -> list[list[Line]]:
    """The lines of each row: a cell that wraps takes several."""
    left, right = columns[0][1], columns[-1][0]
    floors = sorted(it.top for it in rules if it.width > it.height and it.left < left <= it.right)
    bands = [bisect(floors, line.middle) for line in block]
    is_ruled = len(set(bands)) > max(len(block) / 3, 2) and left < right
    pitches = [below.middle - above.middle for above, below in pairwise(block)]
    usual = sorted(pitches)[len(pitches) * 3 // 4]
    has_capitals = 2 * sum(it.text[0].isupper() for it in block if it.left < left) > len(block) / 2
    rows, held = [[block[0]]], _by_column(block[0], columns)
    for number, line in enumerate(block[1:]):
        cells, pitch = _by_column(line, columns), pitches[number]
        values = [n for n in cells if n in held and VALUE.match(cells[n].text)]
        is_named = 0 in cells and not (has_capitals and _goes_on(line, columns))
        clashes = any(is_named or VALUE.match(held[n].text) for n in values) or (
            is_named and 0 in held and len(cells) > 1 and len(held) > 1
        )
        is_close = pitch < max(usual - line.size / 4, 0.8 * line.size)
        wraps = not is_named and not values and cells.keys() <= held.keys()
        is_same_band = bands[number] == bands[number + 1]
        is_across = any(len(_under(it, columns)) > 1 for it in (*cells.values(), *held.values()))
        joins = is_ruled or is_close or (wraps and pitch < 1.6 * line.size)
        if is_same_band and joins and not clashes and not is_across:
            rows[-1].append(line)
            held = cells | held
        else:
            rows.append([line])
            held = cells
    return rows
