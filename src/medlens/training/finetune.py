"""Adapts the shipped highlighter to a clinic's labels."""

import random
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from statistics import mode
from typing import Any, NamedTuple

import numpy as np
import torch

from medlens.errors import MedlensError
from medlens.evaluation.highlights import evaluate
from medlens.highlighter import Highlighter
from medlens.highlighting import outputs
from medlens.highlighting.manifest import SHIPPED
from medlens.highlighting.network import Network
from medlens.text.folders import StrPath, check_replaceable
from medlens.text.labels import Labelled
from medlens.text.results import Status
from medlens.training.conversations import common_forms, enough, hold_out, messages_of
from medlens.training.messages import written_messages
from medlens.training.storage import load_tagger, save_tagger
from medlens.training.targets import Example, example_of
from medlens.training.tuning import tuned

EPOCHS = 6
RATE = 2e-3
BATCH_TOKENS = 512
FEWEST_STEPS = 200  # a few labels are gone over more often


class Finetuned(NamedTuple):
    folder: Path
    before: dict[str, Any]  # the figures of `evaluate`, on the part held out
    after: dict[str, Any]


def finetune(
    texts: Sequence[Labelled],
    out: StrPath,
    *,
    held_out: Sequence[Labelled] | None = None,
    start: StrPath | None = None,
    seed: int = 0,
) -> Finetuned:
    """Write the model to `out`, whether or not it is better.

    Without `held_out`, a fifth of the conversations is. `start` is an earlier result of this.
    """
    check_replaceable(out, "model")
    conversations = enough(texts)
    if held_out is None:
        texts, held_out = map(messages_of, hold_out(conversations, seed))
    base = Highlighter.load(start)
    if base.scorer:
        raise MedlensError(f"{start} only scores words; start from a model made by finetune")
    before = evaluate(held_out, base)

    own = [example_of(text) for text in _without_default_statuses(texts)]
    size = sum(len(example.forms) for example in own)
    epochs = max(EPOCHS, min(5 * EPOCHS, FEWEST_STEPS * BATCH_TOKENS // (2 * size + 1)))
    examples = completed(own, base.network) * epochs + _replay(size * epochs, base.network, seed)
    tagger = tuned(
        load_tagger(start or SHIPPED),
        examples,
        common_forms(texts),
        epochs=1,
        rate=RATE,
        batch_tokens=BATCH_TOKENS,
        seed=seed,
        title="fine-tuning",
    )
    language = mode(each.language for each in base.highlight_many(text.text for text in texts))
    save_tagger(tagger, out, "finetune", language=language)
    return Finetuned(Path(out), before, evaluate(held_out, Highlighter.load(out)))


def _without_default_statuses(texts: Sequence[Labelled]) -> Sequence[Labelled]:
    """Labels that never say "absent" call "no fever" present only because nobody was asked."""
    if any(span.status == Status.ABSENT for text in texts for span in text.spans):
        return texts
    return [
        replace(text, spans=tuple(span._replace(status=None) for span in text.spans), cues=None)
        for text in texts
    ]


def _replay(tokens: int, network: Network, seed: int) -> list[Example]:
    """About that many tokens of the written messages, as the starting model reads them."""
    messages = written_messages()
    random.Random(seed).shuffle(messages)
    blank = [Example(forms, targets * np.nan) for forms, targets in map(example_of, messages)]
    examples = completed(blank, network)
    examples *= 1 + tokens // sum(len(example.forms) for example in examples)
    totals = accumulate(len(example.forms) for example in examples)
    return [example for example, total in zip(examples, totals, strict=True) if total <= tokens]


def completed(examples: Sequence[Example], network: Network) -> list[Example]:
    """Where the labels do not say, the model is held to what it said before."""
    logits = torch.from_numpy(network.logits([example.forms for example in examples]))
    said = logits.sigmoid()
    for columns in (outputs.CATEGORY, outputs.STATUS):
        said[:, columns] = logits[:, columns].softmax(-1)
    parts = said.split([len(example.forms) for example in examples])
    return [
        Example(forms, np.where(np.isnan(targets), part.numpy(), targets))
        for (forms, targets), part in zip(examples, parts, strict=True)
    ]
