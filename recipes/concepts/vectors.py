"""Word vectors whose sums lie together for the wordings of one concept.

Each word starts as all-MiniLM-L6-v2's embedding of it alone. A projection and a weight, learned
from the embedding, carry what the tables teach to words that they lack; the tables' own words also
learn an offset. The loss is contrastive, over wordings with stray words added.
"""

import random
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from medlens.concepts.files import NARROWER, Row
from medlens.concepts.keys import HEDGES, MODIFIERS
from medlens.concepts.problems import RARE, VAGUE

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
DIMENSIONS = 160
STEPS, BATCH, TEMPERATURE = 600, 384, 0.08
OFFSET_DROPOUT = 0.4
STRAY_WORDS = 1500  # the commonest, from which stray ones are drawn


def embeddings(words: Sequence[str], cache: Path) -> torch.Tensor:
    known = torch.load(cache) if cache.exists() else {}
    if new := sorted(set(words) - known.keys(), key=len):
        from transformers import AutoModel, AutoTokenizer

        tokenizer, model = (
            AutoTokenizer.from_pretrained(ENCODER),
            AutoModel.from_pretrained(ENCODER),
        )
        for at in range(0, len(new), 256):
            batch = tokenizer(new[at : at + 256], padding=True, return_tensors="pt")
            with torch.no_grad():
                sums = (model(**batch).last_hidden_state * batch.attention_mask[..., None]).sum(1)
            known.update(zip(new[at : at + 256], functional.normalize(sums), strict=True))
        torch.save(known, cache)
    return torch.stack([known[word] for word in words])


class Vectors(nn.Module):
    def __init__(self, embedded: torch.Tensor) -> None:
        super().__init__()
        self.embedded = functional.normalize(embedded - embedded.mean(0))
        _, axes = torch.linalg.eigh(self.embedded.T @ self.embedded)
        self.projection = nn.Parameter(axes[:, -DIMENSIONS:].clone())
        self.weight = nn.Sequential(nn.Linear(embedded.shape[1], 64), nn.GELU(), nn.Linear(64, 1))
        self.offsets = nn.Embedding(len(embedded), DIMENSIONS, sparse=True)
        nn.init.zeros_(self.offsets.weight)

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        embedded, offsets = self.embedded[rows], self.offsets(rows)
        if self.training:
            offsets = offsets * (torch.rand(len(rows), 1) > OFFSET_DROPOUT)
        direction = functional.normalize(embedded @ self.projection + offsets)
        return direction * functional.softplus(self.weight(embedded * 8))


def train(table: Sequence[Row], words: Sequence[str], cache: Path) -> dict[str, np.ndarray]:
    """`words` has the commonest first, and every word of the written wordings."""
    torch.manual_seed(0)
    draw = random.Random(0)
    row_of = {word: row for row, word in enumerate(words)}
    concepts = []
    for row in (row for row in table if row.kind != RARE):
        keys = [[row_of[w] for w in k.removeprefix(NARROWER).split()] for k in row.keys.split(";")]
        concepts += [[key] for key in keys] if row.kind == VAGUE else [keys]
    telling = {word for keys in concepts for key in keys if len(key) <= 2 for word in key}
    strays = [row for row in range(STRAY_WORDS) if row not in telling]
    strays += 5 * [row_of[word] for word in sorted(MODIFIERS | HEDGES) if word in row_of]
    chances = np.array([len(keys) ** 0.8 for keys in concepts])
    choose = np.random.default_rng(0).choice

    model = Vectors(embeddings(words, cache))
    optimizers = [
        torch.optim.Adam([model.projection, *model.weight.parameters()], 1e-3),
        torch.optim.SparseAdam(model.offsets.parameters(), 1e-2),
    ]
    for _ in range(STEPS):
        chosen = [concepts[n] for n in choose(len(concepts), BATCH, False, chances / chances.sum())]
        noisy = [draw.choice(keys) + draw.sample(strays, draw.choice((0, 1, 2))) for keys in chosen]
        phrases = noisy + [draw.choice(keys) for keys in chosen]
        rows, places = torch.tensor([row for each in phrases for row in each]).unique(
            return_inverse=True
        )
        starts = torch.tensor([0, *map(len, phrases[:-1])]).cumsum(0)
        sums = functional.normalize(functional.embedding_bag(places, model(rows), starts))
        cosines = sums[:BATCH] @ sums[BATCH:].T
        functional.cross_entropy(cosines / TEMPERATURE, torch.arange(BATCH)).backward()
        for optimizer in optimizers:
            optimizer.step()
            optimizer.zero_grad()

    with torch.no_grad():
        vectors = model.eval()(torch.arange(len(words))).numpy()
    scales = np.abs(vectors).max(1) / 127
    return {
        "words": np.frombuffer(" ".join(words).encode(), np.uint8),
        "vectors": np.round(vectors / scales[:, None]).astype(np.int8),
        "scales": scales,
        "unknown_length": np.median(np.linalg.norm(vectors[sorted(telling)], axis=1)),
    }
