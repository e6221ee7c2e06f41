"""From the network's word-by-word output to spans with a category, a status and a cue."""

from collections.abc import Sequence
from itertools import accumulate, chain

import numpy as np
from numpy.typing import NDArray

from medlens.highlighting import outputs
from medlens.highlighting.cues import find_cue
from medlens.highlighting.network import Floats
from medlens.text.marks import STRUCK, UNREAD
from medlens.text.results import WITH_STATUS, Span, Status
from medlens.text.tokens import URL, TokenCache, Tokens, is_word, normalize

# A wrong "absent" hides a finding and a wrong "present" invents one, so between these two
# probabilities of denial a span is shown as uncertain.
SURELY_ABSENT = 0.7
SURELY_NOT_ABSENT = 0.35
DOUBTED = 0.45

_NEVER, _INSIDE, _ANYWHERE = range(3)
_JOINING = {"and", "or", "nor", "but", "of", "for", "with"}
_UNITS = {"%", "+", "°", "<", ">"}
_HAS_STATUS = np.array([category in WITH_STATUS for category in outputs.CATEGORIES])
_ABSENT, _UNCERTAIN = map(outputs.STATUSES.index, (Status.ABSENT, Status.UNCERTAIN))
# What can be concluded of a span: its status, and the kind of cue that is shown with it.
_PRESENT, _DOUBTFUL, _PERHAPS_DENIED, _DENIED = range(4)
_VERDICTS = (
    (Status.PRESENT, None),
    (Status.UNCERTAIN, outputs.DOUBT),
    (Status.UNCERTAIN, outputs.DENIAL),
    (Status.ABSENT, outputs.DENIAL),
)


def _place(token: str) -> int:
    """Where in a span the token may stand."""
    form = normalize(token)
    if form in (URL, STRUCK, UNREAD):
        return _NEVER
    if form in _JOINING:
        return _INSIDE
    return _ANYWHERE if is_word(token) or form in _UNITS else _INSIDE


_places = TokenCache(_place)


def find_spans(
    texts: Sequence[str], tokens: Sequence[Tokens], logits: Floats, scores: Floats, threshold: float
) -> list[list[Span]]:
    """Each text's spans. `logits` and `scores` hold the tokens of all the texts, end to end.

    The score of a token that is never highlighted is set to zero, in place.
    """
    found: list[list[Span]] = [[] for _ in texts]
    all_tokens = chain.from_iterable([each.texts for each in tokens])
    places = np.frombuffer(bytes(map(_places.__getitem__, all_tokens)), np.uint8)
    scores[places == _NEVER] = 0
    is_cue = np.maximum(logits[:, outputs.DENIAL], logits[:, outputs.DOUBT])
    marked = (scores >= threshold) & (places != _NEVER)
    marked &= is_cue <= np.maximum(logits[:, outputs.MARK], 0)
    rows = (marked & (places == _ANYWHERE)).nonzero()[0]
    if not len(rows):
        return found

    offsets = [0, *accumulate([len(each.texts) for each in tokens])]
    breaks = ~marked | (logits[:, outputs.BEGIN] > 0)
    breaks[[offset for offset in offsets if offset < len(breaks)]] = True
    runs = breaks.cumsum()[rows]
    edges = np.concatenate(([0], (runs[1:] != runs[:-1]).nonzero()[0] + 1, [len(rows)]))
    firsts, sizes = edges[:-1], edges[1:] - edges[:-1]
    means = np.add.reduceat(logits[rows], firsts) / sizes[:, None]
    categories = means[:, outputs.CATEGORY].argmax(axis=1)
    verdicts = _verdicts(means[:, outputs.STATUS]) * _HAS_STATUS[categories]
    span_scores = np.add.reduceat(scores[rows], firsts) / sizes

    index, offset, stop = -1, 0, 0
    columns = (
        rows[firsts],
        rows[edges[1:] - 1],
        categories,
        verdicts,
        span_scores.astype(float).round(4),
    )
    for first, last, category, verdict, score in zip(*(c.tolist() for c in columns), strict=True):
        while first >= stop:
            index += 1
            offset, stop = offsets[index], offsets[index + 1]
            text, own, spans = texts[index], tokens[index], found[index]
        (status, column), cue = _VERDICTS[verdict], None
        if column is not None:
            cue = find_cue(text, own, logits[offset:stop, column], first - offset, last - offset)
            if cue is None:  # a denial that cannot be shown is not asserted
                status = Status.UNCERTAIN
        start, end = own.starts[first - offset], own.ends[last - offset]
        fields = (start, end, text[start:end], outputs.CATEGORIES[category], status, score, cue)
        spans.append(tuple.__new__(Span, fields))  # twice as fast as Span(...)
    return found


def _verdicts(logits: Floats) -> NDArray[np.int64]:
    """Each span's place in _VERDICTS."""
    odds = np.exp(logits)
    total = odds.sum(axis=1)
    absent, doubted = odds[:, _ABSENT] / total, odds[:, _UNCERTAIN] / total
    verdicts = np.where(doubted > DOUBTED, _DOUBTFUL, _PRESENT)
    verdicts[absent > SURELY_NOT_ABSENT] = _PERHAPS_DENIED
    verdicts[absent >= SURELY_ABSENT] = _DENIED
    return verdicts
