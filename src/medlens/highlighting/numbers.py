"""Widens spans, so that none shows part of a quantity: ".5 mg" as "5 mg", or "-2.5" as "2.5"."""

from bisect import bisect_right

from medlens.text.results import Span, Status


def with_whole_numbers(
    text: str, spans: list[Span], quantities: list[tuple[int, int]]
) -> list[Span]:
    """Spans that share a quantity become one."""
    edges = [edge for quantity in quantities for edge in quantity]
    widened: list[Span] = []
    for span in spans:
        start, end = span[:2]
        # An odd number of edges before a character means that it is inside a quantity.
        if (before := bisect_right(edges, start)) % 2:
            start = edges[before - 1]
        if (before := bisect_right(edges, end - 1)) % 2:
            end = edges[before]
        if widened and start < widened[-1].end:
            last = widened.pop()
            start, end = last.start, max(end, last.end)
            span = last if last.status != Status.PRESENT or span.status == Status.PRESENT else span
        if (start, end) != span[:2]:
            span = span._replace(start=start, end=end, text=text[start:end])
        widened.append(span)
    return widened
