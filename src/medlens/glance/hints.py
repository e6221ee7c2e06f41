"""What the shipped highlighter makes of each token, which the encoder reads beside its pieces.

The highlighter knows far more medical words and misspellings than a small general encoder does.
"""

from collections.abc import Sequence

import numpy as np

from medlens.highlighting import outputs
from medlens.highlighting.network import Floats, Network

WIDTH = outputs.WIDTH


def softmax(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    shares: Floats = odds / odds.sum(axis=-1, keepdims=True)
    return shares


def sigmoid(logits: Floats) -> Floats:
    chances: Floats = (np.tanh(logits / 2) + 1) / 2
    return chances


def hints(network: Network, messages: Sequence[Sequence[str]]) -> Floats:
    """Probabilities for each token, then a row of zeros for the pieces that are of no token."""
    logits = network.logits(messages)
    marked, denial, doubt, begins = (
        sigmoid(logits[:, [column]])
        for column in (outputs.MARK, outputs.DENIAL, outputs.DOUBT, outputs.BEGIN)
    )
    categories, statuses = softmax(logits[:, outputs.CATEGORY]), softmax(logits[:, outputs.STATUS])
    rows = np.hstack([marked, denial, doubt, marked * np.hstack([begins, categories, statuses])])
    return np.vstack([rows, np.zeros((1, WIDTH), np.float32)])
