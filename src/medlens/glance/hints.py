"""What the encoder reads beside each token's pieces, because a small one learns it slowly.

These are the shipped highlighter's verdicts, which know far more medical words and misspellings;
where a marked word is said again; and which exchange of question and answer the token is in.
"""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from medlens.highlighting import outputs
from medlens.highlighting.network import Floats, shipped_network
from medlens.text.results import Status
from medlens.text.tokens import TokenCache, normalize

SAID_BEFORE, SAID_AGAIN, DENIED_THERE, SAID_IN_REPLY = range(outputs.WIDTH, outputs.WIDTH + 4)
EXCHANGES = SAID_IN_REPLY + 1
_EXCHANGES_TOLD_APART = 4
WIDTH = EXCHANGES + _EXCHANGES_TOLD_APART

_ABSENT = outputs.STATUS.start + outputs.STATUSES.index(Status.ABSENT)
_MARKED = 0.3
_stems = TokenCache(lambda token: normalize(token).removesuffix("s")[:5])


def softmax(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    shares: Floats = odds / odds.sum(axis=-1, keepdims=True)
    return shares


def sigmoid(logits: Floats) -> Floats:
    chances: Floats = (np.tanh(logits / 2) + 1) / 2
    return chances


def hints(roles: Sequence[str], messages: Sequence[Sequence[str]]) -> Floats:
    """A row for each token, then a row of zeros for the pieces that are of no token."""
    logits = shipped_network().logits(messages)
    rows = np.zeros((len(logits) + 1, WIDTH), np.float32)
    verdicts = rows[:-1, : outputs.WIDTH]
    verdicts[:] = sigmoid(logits)
    for head in (outputs.CATEGORY, outputs.STATUS):
        verdicts[:, head] = softmax(logits[:, head])
    verdicts[:, outputs.BEGIN :] *= verdicts[:, [outputs.MARK]]

    is_doctors = np.array([role == "doctor" for role in roles], bool)
    opens_exchange = is_doctors & ~np.r_[False, is_doctors][:-1]
    exchanges = opens_exchange.cumsum().repeat(list(map(len, messages)))
    rows[np.arange(len(logits)), EXCHANGES + exchanges % _EXCHANGES_TOLD_APART] = 1

    tokens, latest = list(chain.from_iterable(messages)), dict[str, int]()
    for token in np.flatnonzero(verdicts[:, outputs.MARK] > _MARKED).tolist():
        stem = _stems[tokens[token]]
        if (earlier := latest.get(stem)) is not None:
            rows[token, SAID_BEFORE] = rows[earlier, SAID_AGAIN] = 1
            rows[earlier, DENIED_THERE] = rows[token, _ABSENT]
            rows[earlier, SAID_IN_REPLY] = exchanges[earlier] == exchanges[token]
        latest[stem] = token
    return rows
