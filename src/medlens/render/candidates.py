"""Candidates for a reviewer, with what each rule gave them."""

from collections.abc import Iterator, Sequence
from html import escape

from medlens.papers.lay_words.candidates import Shortlist
from medlens.papers.lay_words.rules import Rules
from medlens.render.terminal import neutralised

_HEADING = "Candidates, for review"
_WARNING = "Not for patients: a word from the space is unchecked, and may mean the opposite."
_COLUMNS = ("candidate", "source", "score", *Rules._fields)
_NONE = "no candidates"


def as_text(shortlists: Sequence[Shortlist]) -> str:
    lines = [_HEADING, _WARNING]
    for shortlist in shortlists:
        lines.append(f"\n{_title(shortlist)}")
        rows = [_COLUMNS, *_rows(shortlist)]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        line = "".join(f"  {{:{'<' if n < 2 else '>'}{width}}}" for n, width in enumerate(widths))
        lines += [line.format(*row) for row in rows] if shortlist.candidates else [f"  {_NONE}"]
    return neutralised("\n".join(lines))


def as_html(shortlists: Sequence[Shortlist]) -> str:
    parts = [f'<section><h2>{_HEADING}</h2><p class="notice">{_WARNING}</p>']
    head = "".join(f"<th>{name}</th>" for name in _COLUMNS)
    for shortlist in shortlists:
        rows = ("".join(f"<td>{escape(cell)}</td>" for cell in row) for row in _rows(shortlist))
        body = "".join(f"<tr>{row}</tr>" for row in rows)
        parts.append(f'<table class="candidates"><caption>{escape(_title(shortlist))}</caption>')
        parts.append(f"<tr>{head}</tr>{body}" if body else f"<tr><td>{_NONE}</td></tr>")
        parts.append("</table>")
    return "\n".join([*parts, "</section>"])


def _title(shortlist: Shortlist) -> str:
    return f"{' '.join(shortlist.text.split())} (at {shortlist.start})"


def _rows(shortlist: Shortlist) -> Iterator[tuple[str, ...]]:
    for each in shortlist.candidates:
        yield (each.text, each.source, *(f"{points:.1f}" for points in (each.score, *each.rules)))
