"""What a network should say about each token, and the loss for saying otherwise."""

from bisect import bisect_left, bisect_right
from typing import NamedTuple

import numpy as np
from torch import Tensor
from torch.nn import functional

from medlens.highlighter import trimmed
from medlens.highlighting import outputs
from medlens.highlighting.network import Floats
from medlens.highlighting.vocabulary import model_form
from medlens.text.labels import Label, Labelled
from medlens.text.results import Status
from medlens.text.tokens import TokenCache, tokenize

_forms = TokenCache(model_form)


class Example(NamedTuple):
    forms: list[str]
    targets: Floats  # probabilities in the network's columns; NaN where the labels do not say


def example_of(labelled: Labelled) -> Example:
    tokens = trimmed(tokenize(labelled.text))
    targets = np.full((len(tokens.texts), outputs.WIDTH), np.nan, np.float32)
    targets[:, outputs.MARK] = 0

    def rows(start: int, end: int) -> Floats:
        return targets[bisect_right(tokens.ends, start) : bisect_left(tokens.starts, end)]

    for span in labelled.spans:
        inside = rows(span.start, span.end)
        inside[:, outputs.MARK] = 1
        if span.category:
            inside[:, outputs.BEGIN] = np.arange(len(inside)) == 0
            inside[:, outputs.CATEGORY] = [span.category == each for each in outputs.CATEGORIES]
        if span.status:
            inside[:, outputs.STATUS] = [span.status == each for each in outputs.STATUSES]
    unsaid = [span for span in labelled.spans if span.status in (Status.ABSENT, Status.UNCERTAIN)]
    if labelled.cues is not None and (labelled.cues or not unsaid):
        targets[:, [outputs.DENIAL, outputs.DOUBT]] = 0
        for start, end in labelled.cues if unsaid else ():
            denies = _governed(start, end, unsaid).status == Status.ABSENT
            rows(start, end)[:, outputs.DENIAL if denies else outputs.DOUBT] = 1
    return Example([_forms[token] for token in tokens.texts], targets)


def _governed(start: int, end: int, spans: list[Label]) -> Label:
    """The nearest span to a cue, which more often stands before its span than after it."""
    return min(spans, key=lambda span: max(span.start - end, 4 * (start - span.end)))


def loss_of(logits: Tensor, targets: Tensor) -> Tensor:
    """Mean loss per token. For a network with one output, this is binary cross-entropy."""
    logits, known, wanted = logits.float(), ~targets.isnan(), targets.float().nan_to_num()
    flags = min(logits.shape[-1], outputs.BEGIN + 1)
    binary = known[..., :flags] * functional.binary_cross_entropy_with_logits(
        logits[..., :flags], wanted[..., :flags], reduction="none"
    )
    loss = binary[..., : outputs.BEGIN].sum(-1)
    if logits.shape[-1] == outputs.WIDTH:
        category, status = (
            -(logits[..., columns].log_softmax(-1) * wanted[..., columns]).sum(-1)
            for columns in (outputs.CATEGORY, outputs.STATUS)
        )
        loss = loss + wanted[..., outputs.MARK] * (
            0.5 * binary[..., outputs.BEGIN] + 0.5 * category + status
        )
    return loss.sum() / known[..., outputs.MARK].sum()
