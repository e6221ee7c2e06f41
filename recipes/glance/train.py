"""Fine-tunes the encoder on labelled conversations."""

import random
import time
from collections import Counter
from collections.abc import Iterable, Iterator

import torch
from augment import Augmenter
from encoder import Encoder, vocabulary
from marks import Chat
from targets import WEIGHTS, Example, example, losses, outputs

from medlens.glance.encoding import WordPieces

RATE, NEW_PARTS_RATE = 2e-4, 1e-3
BATCH_PIECES = 600
WARM_UP_STEPS = 30


def examples(chats: Iterable[Chat]) -> Iterator[Example]:
    split = WordPieces(vocabulary())
    return (example(chat, split) for chat in chats)


def batches(stream: Iterable[Example]) -> Iterator[list[Example]]:
    batch, size = [], 0
    for each in stream:
        if len(each.encoded.firsts):
            batch.append(each)
            size += len(each.encoded.pieces)
        if size >= BATCH_PIECES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def train_epoch(encoder: Encoder, chats: list[Chat], seed: int, rates: tuple[float, float]) -> None:
    """One pass, over which the learning rate goes from one share of RATE to another."""
    draw = random.Random(seed)
    torch.manual_seed(seed)
    new = [encoder.roles, *encoder.hints.parameters(), *encoder.heads.parameters()]
    old = [each for each in encoder.parameters() if not any(each is one for one in new)]
    groups = [{"params": old, "peak": RATE}, {"params": new, "peak": NEW_PARTS_RATE}]
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.02, fused=True)
    augmenter = Augmenter(chats, draw)
    chats = chats + augmenter.drills()
    stream = examples(map(augmenter, draw.sample(chats, len(chats))))
    done, pieces, started = 0, 0, time.monotonic()
    encoder.train()
    for step, batch in enumerate(batches(stream), 1):
        share = rates[0] + (rates[1] - rates[0]) * done / len(chats)
        for group in optimizer.param_groups:
            group["lr"] = group["peak"] * share * min(1, step / WARM_UP_STEPS)
        parts = losses(batch, outputs(encoder, batch))
        (sum(WEIGHTS[head] * loss for head, loss in parts.items()) / BATCH_PIECES).backward()
        torch.nn.utils.clip_grad_norm_(encoder.parameters(), 1.0, foreach=True)
        optimizer.step()
        optimizer.zero_grad()
        done, pieces = done + len(batch), pieces + sum(len(each.encoded.pieces) for each in batch)
    print(f"{len(chats)} conversations, {pieces} pieces, {time.monotonic() - started:.0f} s")


@torch.no_grad()
def held_out_losses(encoder: Encoder, chats: list[Chat]) -> dict[str, float]:
    """Each head's loss for a conversation."""
    total: Counter[str] = Counter()
    encoder.eval()
    for batch in batches(examples(chats)):
        total.update({k: float(v) for k, v in losses(batch, outputs(encoder, batch)).items()})
    return {head: round(loss / len(chats), 3) for head, loss in total.items()}
