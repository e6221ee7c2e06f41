"""How well a highlighter agrees with labelled texts, word by word."""

import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from medlens.errors import MedlensError
from medlens.highlighter import Highlighter
from medlens.text.labels import Label, Labelled
from medlens.text.results import WITH_STATUS, Highlights, Span, Status, Word

Array = NDArray[Any]
Placed = TypeVar("Placed", Label, Span, Word)

RESAMPLES = 1000

# Not the tokenizer's words, so that a change to the tokenizer cannot move the measure.
_WORD = re.compile(r"[^\W_]+")


class Verdict(NamedTuple):
    """A word, with what the labels and the highlighter each say of it."""

    start: int
    end: int
    score: float
    wanted: Label | None
    shown: Span | None


def evaluate(
    texts: Sequence[Labelled],
    highlighter: Highlighter,
    *,
    threshold: float | None = None,
    resamples: int = RESAMPLES,
) -> dict[str, Any]:
    """`words`, `pr_auc`, `roc_auc`, `precision`, `recall`, `f1` and their 95% `intervals`.

    Labels with categories add `category`, `present`, `absent` and `uncertain`. With no resamples,
    there are no intervals.
    """
    return Comparison(texts, highlighter, threshold).figures(resamples)


def check_measurable(texts: Iterable[Labelled]) -> None:
    seen = set()
    for text in texts:
        wanted = _by_character(text.spans, len(text.text))
        seen |= {any(wanted[word.start() : word.end()]) for word in _WORD.finditer(text.text)}
        if len(seen) == 2:
            return
    raise MedlensError("to be measured on, labels must highlight some words and not others")


class Comparison:
    def __init__(
        self, texts: Sequence[Labelled], highlighter: Highlighter, threshold: float | None = None
    ) -> None:
        check_measurable(texts)
        self.texts = texts
        results = highlighter.highlight_many((text.text for text in texts), threshold=threshold)
        self.verdicts = list(map(_verdicts, texts, results))
        conversations: dict[str | int, int] = {}
        words = []
        for number, (text, verdicts) in enumerate(zip(texts, self.verdicts, strict=True)):
            conversation = conversations.setdefault(text.conversation or number, len(conversations))
            words += [(it.score, bool(it.wanted), bool(it.shown), conversation) for it in verdicts]
        scores, self._wanted, self._shown, self._conversation = map(
            np.array, zip(*sorted(words, reverse=True), strict=True)
        )
        self._cuts = np.append(np.flatnonzero(np.diff(scores)), len(scores) - 1)  # ties go together

    def figures(self, resamples: int = RESAMPLES) -> dict[str, Any]:
        measured = self._measure(np.ones(len(self._wanted)))
        figures: dict[str, Any] = {"words": len(self._wanted)}
        figures |= {name: round(value, 3) for name, value in measured.items()}
        figures |= self._categories_and_statuses()
        return figures | ({"intervals": self._intervals(resamples)} if resamples else {})

    def curves(self, weights: Array | int = 1) -> tuple[Array, Array, Array]:
        """False positive rate, recall and precision, at each threshold from the highest down."""
        hits = np.cumsum(weights * self._wanted)[self._cuts]
        extras = np.cumsum(weights * ~self._wanted)[self._cuts]
        precision = hits / np.maximum(hits + extras, 1)
        return extras / max(extras[-1], 1), hits / max(hits[-1], 1), precision

    def _measure(self, weights: Array) -> dict[str, float]:
        fallout, recall, precision = self.curves(weights)
        wanted, shown = weights[self._wanted].sum(), weights[self._shown].sum()
        hits = weights[self._wanted & self._shown].sum()
        return {
            "pr_auc": float((np.diff(recall, prepend=0) * precision).sum()),
            "roc_auc": float(np.trapezoid(np.append(0, recall), np.append(0, fallout))),
            "precision": float(hits / max(shown, 1)),
            "recall": float(hits / max(wanted, 1)),
            "f1": float(2 * hits / max(wanted + shown, 1)),
        }

    def _intervals(self, resamples: int) -> dict[str, list[float]]:
        """Whole conversations are drawn, since the words of one are not independent."""
        random, size = np.random.default_rng(0), self._conversation.max() + 1
        draws: list[dict[str, float]] = []
        while len(draws) < resamples:
            counts = np.bincount(random.integers(size, size=size), minlength=size)
            weights = counts[self._conversation]
            if weights[self._wanted].any() and weights[~self._wanted].any():
                draws.append(self._measure(weights))
        return {
            name: np.percentile([draw[name] for draw in draws], [2.5, 97.5]).round(3).tolist()
            for name in draws[0]
        }

    def _categories_and_statuses(self) -> dict[str, float | None]:
        """The share shown right, among words that both sides highlight; None if there are none."""
        pairs = [
            (word.wanted, word.shown)
            for verdicts in self.verdicts
            for word in verdicts
            if word.wanted and word.shown and word.wanted.category
        ]
        if not pairs:
            return {}
        rights = {"category": [wanted.category == shown.category for wanted, shown in pairs]}
        for status in Status:
            rights[status.value] = [
                shown.status == status
                for wanted, shown in pairs
                if wanted.status == status and wanted.category in WITH_STATUS
            ]
        return {
            name: round(sum(right) / len(right), 3) if right else None
            for name, right in rights.items()
        }


def _verdicts(labelled: Labelled, result: Highlights) -> list[Verdict]:
    size = len(labelled.text)
    wanted, shown = _by_character(labelled.spans, size), _by_character(result.spans, size)
    words = _by_character(result.words, size)
    return [
        Verdict(
            start,
            end,
            max((word.score for word in words[start:end] if word), default=0.0),
            next(filter(None, wanted[start:end]), None),
            next(filter(None, shown[start:end]), None),
        )
        for start, end in map(re.Match.span, _WORD.finditer(labelled.text))
    ]


def _by_character(items: Iterable[Placed], size: int) -> list[Placed | None]:
    """The first item that covers each character."""
    covering: list[Placed | None] = [None] * size
    for item in reversed(list(items)):
        covering[item.start : item.end] = [item] * (item.end - item.start)
    return covering
