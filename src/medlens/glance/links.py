"""How strongly a detail or a mention points to a fact. Training and reading share this."""

from typing import Any

import numpy as np

from medlens.glance.encoding import Integers

REACH = 40  # facts on each side that something may point to
SIZE = 48  # of a query and of a key

_FARTHEST_RANK = 4
_GAPS = np.array([1, 2, 3, 5, 8, 14, 30])  # in tokens
_RANK_BUCKETS = 2 * (2 * _FARTHEST_RANK + 1)
BUCKETS = _RANK_BUCKETS + 2 * (len(_GAPS) + 1)
WIDTH = 2 * SIZE + BUCKETS  # a span's query, its key, and its liking for each relative position


def scores(vectors: Any, places: Integers, sources: Integers, facts: Integers) -> Any:
    """Logits, with a row for each of `sources` and a column for each of `facts`.

    Both are numbers of spans, in order. For each span, `vectors` has the link head's output, as a
    NumPy array or a PyTorch tensor, and `places` has its message, first token and last token.
    """
    message, first, last = places[sources].T[:, :, None]
    its_message, its_first, its_last = places[facts].T
    is_after = its_first > first
    rank = np.arange(len(facts)) - np.searchsorted(its_first, first)
    rank = rank + (is_after & ~np.isin(sources, facts)[:, None])
    rank_bucket = rank.clip(-_FARTHEST_RANK, _FARTHEST_RANK) + _FARTHEST_RANK
    rank_bucket = 2 * rank_bucket + (message == its_message)
    gap = np.where(is_after, its_first - last, first - its_last)
    gap_bucket = _RANK_BUCKETS + 2 * np.searchsorted(_GAPS, gap) + is_after

    queries, keys = vectors[sources, :SIZE], vectors[facts, SIZE : 2 * SIZE]
    likings, rows = vectors[sources, 2 * SIZE :], np.arange(len(sources))[:, None]
    return queries @ keys.T / SIZE**0.5 + likings[rows, rank_bucket] + likings[rows, gap_bucket]
