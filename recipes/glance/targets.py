"""Labelled conversations as the encoder's inputs and targets, and the loss on a batch of them."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from typing import NamedTuple

import numpy as np
import torch
from encoder import COLUMNS, HEADS, Encoder
from marks import ALERTS, DETAILS, Chat, Mark
from torch.nn import functional

from medlens.glance import links
from medlens.glance.encoding import Encoded, Integers, WordPieces, encode, windows
from medlens.glance.hints import hints
from medlens.highlighting.network import Floats
from medlens.text.tokens import tokenize

WEIGHTS = {"kind": 1, "begin": 0.5, "cue": 1, "state": 4, "other": 3, "key": 0.7, "main": 0.4}
WEIGHTS |= {"alert": 0.7, "request": 0.4, "owner": 1.2, "same": 0.6, "any alert": 6}
UNKNOWN = -1


class Example(NamedTuple):
    encoded: Encoded
    hints: Floats
    # By head, for each token: a label's number, or 0 and 1, or UNKNOWN.
    targets: dict[str, Integers]
    spans: list[Mark]  # facts and details, with tokens in place of characters
    places: Integers


def example(chat: Chat, split: WordPieces) -> Example:
    tokens = [tokenize(turn.text) for turn in chat.turns]
    texts = [each.texts for each in tokens]
    size = sum(map(len, texts))
    everywhere = ("kind", "cue", "alert", "request")
    targets = {head: np.full(size, 0 if head in everywhere else UNKNOWN) for head in HEADS}
    stars: dict[object, int] = defaultdict(int)
    for mark in (mark for turn in chat.turns for mark in turn.marks if mark.is_fact):
        stars[mark.numbers or mark] = max(stars[mark.numbers or mark], mark.stars)

    spans, places, offset = [], [], 0
    for number, (turn, own) in enumerate(zip(chat.turns, tokens, strict=True)):
        for mark in sorted(turn.marks):
            first = offset + bisect_right(own.ends, mark.start)
            stop = offset + bisect_left(own.starts, mark.end)
            if first >= stop:
                continue
            for head, value in _labels(mark, stars[mark.numbers or mark]).items():
                targets[head][first:stop] = value
            if mark.kind in HEADS["kind"]:
                targets["begin"][first] = 1
            if mark.is_fact or mark.kind in DETAILS.values():
                spans.append(mark._replace(start=first, end=stop))
                places.append((number, first, stop - 1))
        offset += len(own.texts)
    for head in chat.unlabelled:
        targets[head][:] = UNKNOWN
    roles = [turn.role for turn in chat.turns]
    return Example(
        encode(roles, texts, split), hints(roles, texts), targets, spans, np.array(places)
    )


def _labels(mark: Mark, stars: int) -> dict[str, int]:
    if mark.kind == "cue":
        return {"cue": 1}
    if mark.is_clause:
        head = "alert" if mark.kind in ALERTS else "request"
        return {head: HEADS[head].index(mark.kind)}
    labels = {"kind": HEADS["kind"].index(mark.kind), "begin": 0}
    if mark.is_fact:
        labels |= {"state": HEADS["state"].index(mark.state), "other": mark.other}
        if mark.state not in ("skip", "void"):
            labels |= {"key": stars > 0, "main": stars > 1}
    else:
        labels["state"] = HEADS["state"].index("void" if mark.state == "void" else "current")
    return labels


def outputs(encoder: Encoder, batch: list[Example]) -> list[torch.Tensor]:
    """For each example, a row for each token."""
    inputs, kept, done = [], [], 0
    for each in batch:
        pieces, roles, tokens, firsts = each.encoded
        own = []
        for rows, keep in windows(len(pieces)):
            inputs.append((pieces[rows], roles[rows], each.hints[tokens[rows]]))
            own.append(done + np.arange(len(rows))[keep])
            done += len(rows)
        kept.append(np.concatenate(own)[firsts])
    columns = (torch.from_numpy(np.concatenate(column)) for column in zip(*inputs, strict=True))
    output = encoder(*columns, [len(window[0]) for window in inputs])
    return list(output[np.concatenate(kept)].split(list(map(len, kept))))


def losses(batch: list[Example], results: list[torch.Tensor]) -> dict[str, torch.Tensor]:
    """Each head's loss, summed."""
    total: dict[str, torch.Tensor] = defaultdict(lambda: torch.zeros(()))
    output = torch.cat(results)
    # A long span must not count for more than a short one.
    shares = torch.cat([_shares(each) for each in batch])
    for head, labels in HEADS.items():
        target = torch.from_numpy(np.concatenate([each.targets[head] for each in batch]))
        known = target != UNKNOWN
        logits, target = output[:, COLUMNS[head]][known], target[known]
        if len(labels) > 1:
            loss = functional.cross_entropy(logits, target, reduction="none")
        else:
            loss = _binary(logits[:, 0], target)
        is_of_spans = head in ("state", "other", "key", "main")
        total[head] = (loss * shares[known]).sum() if is_of_spans else loss.sum()
    for each, result in zip(batch, results, strict=True):
        if (alerts := each.targets["alert"]).min() != UNKNOWN:
            logits = result[:, COLUMNS["alert"]]
            strongest = (logits[:, 1:].logsumexp(1) - logits[:, 0]).max()
            total["any alert"] += _binary(strongest, torch.tensor(alerts.any()))
            for head, loss in _link_losses(each, result).items():
                total[head] += loss
    return total


def _shares(each: Example) -> torch.Tensor:
    shares = torch.ones(len(each.targets["kind"]))
    for span in each.spans:
        shares[span.start : span.end] = 1 / (span.end - span.start)
    return shares


def _binary(logits: torch.Tensor, target: torch.Tensor) -> torch.Tensor:
    return functional.binary_cross_entropy_with_logits(logits, target.float(), reduction="none")


def _link_losses(each: Example, output: torch.Tensor) -> dict[str, torch.Tensor]:
    """A detail must point to some mention of each of its facts, and to no other fact."""
    is_fact = np.array([span.is_fact for span in each.spans], bool)
    facts, details = is_fact.nonzero()[0], (~is_fact).nonzero()[0]
    if not len(facts):
        return {}
    pooling = torch.zeros(len(each.spans), len(output))
    for row, span in enumerate(each.spans):
        pooling[row, span.start : span.end] = 1 / (span.end - span.start)
    vectors = pooling @ output
    numbers = np.array([(each.spans[fact].numbers or (-fact - 1,))[0] for fact in facts])

    same = links.scores(vectors[:, COLUMNS["same"]], each.places, facts, facts)
    earlier = torch.ones_like(same, dtype=torch.bool).tril(-1)
    found = {"same": _binary(same, torch.from_numpy(numbers[:, None] == numbers))[earlier].sum()}
    if len(details):
        owner = links.scores(vectors[:, COLUMNS["owner"]], each.places, details, facts)
        distinct = np.unique(numbers)
        outside = torch.from_numpy(distinct[:, None] != numbers)
        best = owner[:, None, :].masked_fill(outside, -1e4).max(2).values
        wanted = np.array([np.isin(distinct, each.spans[detail].numbers) for detail in details])
        found["owner"] = _binary(best, torch.from_numpy(wanted)).sum()
    return found
