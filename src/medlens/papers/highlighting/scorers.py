"""The paper's five methods, which only score words.

Category, status and cue come from the shipped network, so that a denied finding keeps its denial.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from medlens.highlighting import outputs
from medlens.highlighting.network import Floats, Network
from medlens.highlighting.spans import find_spans
from medlens.papers.highlighting.lime import Lime
from medlens.papers.highlighting.ngrams import Array, Ngrams, word_forms
from medlens.text.results import Span
from medlens.text.tokens import Tokens, is_word

Texts = Sequence[Sequence[str]]
Scorer = Callable[[Texts], Floats]  # from 0 to 1, for each token of each text in order


def load_scorer(folder: Path, manifest: Mapping[str, Any]) -> Scorer | None:
    """None for a model that has a category and a status of its own."""
    match manifest["method"]:
        case "tfidf":
            return partial(_by_words, Ngrams.load(folder).scores)
        case "lime-lr" | "lime-svm":
            with np.load(folder / "classifier.npz") as arrays:
                lime = Lime(Ngrams.load(folder), seed=manifest["seed"], **arrays)
            return partial(_by_words, lime.scores)
        case "unigram-lstm":
            return partial(_each_alone, Network(folder))
        case "ngram-lstm":
            return partial(_in_context, Network(folder))
    return None


def marks(logits: Floats) -> Floats:
    """The probability that each token is highlighted."""
    scores: Floats = 0.5 + 0.5 * np.tanh(0.5 * logits[:, outputs.MARK])
    return scores


def _by_words(score: Callable[[Sequence[str]], Array], texts: Texts) -> Floats:
    words = np.array([is_word(token) for token in chain.from_iterable(texts)], bool)
    scores = np.zeros(len(words), np.float32)
    scores[words] = np.concatenate([score(word_forms(tokens)) for tokens in texts])
    return scores


def _in_context(network: Network, texts: Texts) -> Floats:
    return marks(network.logits(texts))


def _each_alone(network: Network, texts: Texts) -> Floats:
    rows: dict[str, int] = {}
    places = [rows.setdefault(token, len(rows)) for token in chain.from_iterable(texts)]
    return marks(network.logits([[token] for token in rows]))[places]


def borrowed_spans(
    texts: Sequence[str], tokens: Sequence[Tokens], logits: Floats, scores: Floats, threshold: float
) -> list[list[Span]]:
    """The spans of `scores`, cut at the edges of the network's own, and read as those are."""
    known = find_spans(texts, tokens, logits, marks(logits), 0.5)
    logits, row = logits.copy(), 0
    logits[:, outputs.BEGIN] = -1
    for own, spans in zip(tokens, known, strict=True):
        edges = [row + bisect_left(own.starts, edge) for span in spans for edge in span[:2]]
        row += len(own.texts)
        logits[[edge for edge in edges if edge < row], outputs.BEGIN] = 1
    found = find_spans(texts, tokens, logits, scores, threshold)
    return [[_read_as(span, own) for span in new] for new, own in zip(found, known, strict=True)]


def _read_as(span: Span, known: list[Span]) -> Span:
    after = bisect_right(known, span.start, key=lambda each: each.start)
    if not after or (around := known[after - 1]).end <= span.start:
        return span
    return span._replace(category=around.category, status=around.status, cue=around.cue)
