"""An evaluation, for a terminal or as one HTML file."""

import math
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from itertools import groupby
from typing import Any

from medlens.evaluation import charts
from medlens.evaluation.highlights import Comparison, Verdict
from medlens.render.html import page

Figures = Mapping[Any, Any]

# The paper's colours, with a line under the mistakes for those who cannot tell colours apart.
STYLE = """
.hit, .extra, .miss { color: #111; padding: 0.1em 0.15em; border-radius: 0.2em; }
.hit { background: #ffe866; }
.extra { background: #a8d8ff; text-decoration: underline dotted; }
.miss { background: #ffb3f2; text-decoration: underline; }
th, td { padding: 0 1.5em 0 0; text-align: left; font-variant-numeric: tabular-nums; }
svg { max-width: 100%; }
"""
LEGEND = (
    '<p><mark class="hit">true positive</mark> <mark class="extra">false positive</mark>'
    ' <mark class="miss">missed</mark></p>'
)
_KINDS = {(True, True): "hit", (False, True): "extra", (True, False): "miss"}


def table(columns: Mapping[str, Figures], heading: str = "figure") -> list[list[str]]:
    """A heading, then a row for each figure."""
    names = dict.fromkeys(
        name
        for figures in columns.values()
        for name, value in figures.items()
        if not isinstance(value, dict)
    )
    return [[heading, *columns]] + [
        [str(name), *(_cell(figures, name) for figures in columns.values())] for name in names
    ]


def _cell(figures: Figures, name: str) -> str:
    if (value := figures.get(name)) is None:
        return "-"
    if isinstance(value, int):
        return f"{value:,}"
    interval = figures.get("intervals", {}).get(name)
    return f"{value:.3f}" + (" ({:.3f} to {:.3f})".format(*interval) if interval else "")


def aligned(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def html(
    title: str,
    columns: Mapping[str, Figures],
    comparison: Comparison | None = None,
    curves: Mapping[str, Mapping[int, float]] | None = None,
) -> str:
    heading, *rows = table(columns)
    parts = [f"<h1>{escape(title)}</h1>", "<table>", _row("th", heading)]
    parts += [*(_row("td", row) for row in rows), "</table>"]
    if comparison:
        one = {"this model": comparison}
        parts += ["<h2>At every threshold</h2>", roc_chart(one), precision_chart(one)]
    if curves:
        parts += ["<h2>With more labels</h2>", learning_chart(curves)]
    if comparison:
        parts += ["<h2>The texts</h2>", LEGEND, *marked_texts(comparison)]
    style = f"<style>{STYLE}</style>"
    return "\n".join(page(parts, title)).replace("<main>", f"{style}<main>", 1)


def _row(tag: str, cells: Sequence[str]) -> str:
    return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"


def roc_chart(comparisons: Mapping[str, Comparison], title: str = "ROC") -> str:
    series = {}
    for name, comparison in comparisons.items():
        fallout, recall, _ = comparison.curves()
        series[name] = [(0, 0), *zip(fallout, recall, strict=True)]
    return charts.lines(title, "false positive rate", "recall", series)


def precision_chart(
    comparisons: Mapping[str, Comparison], title: str = "Precision and recall"
) -> str:
    series = {}
    for name, comparison in comparisons.items():
        _, recall, precision = comparison.curves()
        series[name] = [(0, precision[0]), *zip(recall, precision, strict=True)]
    return charts.lines(title, "recall", "precision", series)


def learning_chart(curves: Mapping[str, Mapping[int, float]], title: str = "Learning curve") -> str:
    series = {name: curve.items() for name, curve in curves.items()}
    most = max(size for curve in curves.values() for size in curve)
    axis_end = 5 * max(1, math.ceil(most / 5))  # so that its five ticks are whole numbers
    return charts.lines(title, "labelled conversations", "PR-AUC", series, axis_end)


def marked_texts(comparison: Comparison) -> Iterator[str]:
    for labelled, verdicts in zip(comparison.texts, comparison.verdicts, strict=True):
        text, done, pieces = labelled.text, 0, []
        for kind, run in groupby(verdicts, _kind):
            if kind:
                words = list(run)
                start, end = words[0].start, words[-1].end
                pieces += [escape(text[done:start]), f'<mark class="{kind}">']
                pieces += [escape(text[start:end]), "</mark>"]
                done = end
        name = f"<small>{escape(labelled.conversation)}</small> " if labelled.conversation else ""
        yield f'<p class="text" dir="auto">{name}{"".join(pieces)}{escape(text[done:])}</p>'


def _kind(word: Verdict) -> str | None:
    return _KINDS.get((bool(word.wanted), bool(word.shown)))
