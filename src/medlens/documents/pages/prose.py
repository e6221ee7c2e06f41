"""Columns of prose, which are read one after the other and not across."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple

from medlens.documents.pages.sheet import Line, Phrase, lines_of

_TRIED_GUTTERS = 6
_MOST_LEVELS = 4  # of columns within columns


class _Cut(NamedTuple):
    gutter: float
    runs: list[tuple[bool, list[Line]]]  # of lines, each with whether it is in two columns
    parted: int  # lines in the longest run that is


def in_reading_order(lines: list[Line], level: int = 0) -> Iterator[list[Line]]:
    """Stretches of the page, each of which is read from top to bottom."""
    lefts = Counter(round(part.left / 4) * 4 for line in lines for part in line.parts[1:])
    first = min((line.left for line in lines), default=0)
    lefts.update(round(line.left / 4) * 4 for line in lines if line.left > first + 8 * line.size)
    tried = lefts.most_common(_TRIED_GUTTERS if level < _MOST_LEVELS else 0)
    margin = median([line.size for line in lines] or [0]) / 3
    cuts = [_cut(lines, left - margin) for left, count in tried if count > 1]
    best = max(cuts, key=lambda cut: cut.parted, default=None)
    if best is None or not best.parted:
        yield lines
        return
    for is_split, group in groupby(best.runs, lambda pair: pair[0]):
        own = [line for _, run in group for line in run]
        tokens = [token for line in own for token in line.tokens]
        sides = ([it for it in tokens if (it.centre > best.gutter) == side] for side in (0, 1))
        for part in map(lines_of, sides) if is_split else [own]:
            yield from in_reading_order(part, level + 1)


def _cut(lines: list[Line], gutter: float) -> _Cut:
    runs = [list(run) for _, run in groupby(lines, partial(_crosses, gutter=gutter))]
    judged = [(_are_columns(run, gutter), run) for run in runs]
    # A gutter that is a little off lies within one column, and its long lines cut the run short.
    longest = max((len(run) for is_split, run in judged if is_split), default=0)
    return _Cut(gutter, judged, longest)


def _crosses(line: Line, gutter: float) -> bool:
    return any(part.left < gutter < part.right for part in line.parts)


def _are_columns(lines: list[Line], gutter: float) -> bool:
    if len(lines) < 2 or _crosses(lines[0], gutter):
        return False
    before = [[part for part in line.parts if part.right <= gutter] for line in lines]
    after = [[part for part in line.parts if part.right > gutter] for line in lines]
    left, right = [parts[-1] for parts in before if parts], [parts[0] for parts in after if parts]
    if min(len(left), len(right)) < 2:
        return False
    left_orders, right_orders = (
        [order for part in side if (order := part.tokens[0].order) is not None]
        for side in (left, right)
    )
    is_drawn_in_turn = bool(left_orders and right_orders) and max(left_orders) < min(right_orders)
    if not is_drawn_in_turn and _are_rows(before, after):
        return False
    level = sum(bool(one and other) for one, other in zip(before, after, strict=True))
    is_apart = is_drawn_in_turn or 2 * level < min(len(left), len(right))
    prose = _is_prose(left), _is_prose(right)
    return all(prose) or (any(prose) and is_apart)


def _are_rows(before: list[list[Phrase]], after: list[list[Phrase]]) -> bool:
    """Whether the two sides were drawn by turns, a few lines at a time, as a table's cells are."""
    drawn = sorted(
        (order, side)
        for side, lines in enumerate((before, after))
        for parts in lines
        if parts and (order := parts[0].tokens[0].order) is not None
    )
    turns = len(list(groupby(side for _, side in drawn)))
    return 4 <= turns < 0.7 * len(drawn) and len(drawn) / turns < 6


def _is_prose(lines: list[Phrase]) -> bool:
    edge = max(line.right for line in lines)
    pairs = list(pairwise(lines))
    wrapped = sum(len(above.tokens) > 2 and above.wraps_into(below, edge) for above, below in pairs)
    runs_on = sum(below.text[0].islower() for _, below in pairs)
    # Every line of a list of medicines may start in lower case, but not after a capital.
    has_sentences = any(line.text[0].isupper() or "." in line.text[-1] for line in lines)
    return wrapped >= 0.5 * len(pairs) and runs_on >= 0.35 * len(pairs) and has_sentences
