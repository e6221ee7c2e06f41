"""The bidirectional LSTM in PyTorch: the paper's network and, made small, the shipped one."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from medlens.highlighting import outputs
from medlens.highlighting.vocabulary import MOST_PIECES, pieces_of

HIDDEN_CEILING = 6.0  # of ReLU6, whose fixed range lets the hidden layer run in int8


@dataclass(frozen=True)
class Shape:
    dimensions: int  # of a word's vector
    cells: tuple[int, ...]  # per direction, for each layer
    pieces: int = 0  # buckets for runs of letters; with none, an unknown word is all zeros
    hidden: int = 0  # a layer between the LSTM and the output, which also sees the word itself
    outputs: int = outputs.WIDTH
    dropout: float = 0.2


class Tagger(nn.Module):
    def __init__(self, words: Sequence[str], shape: Shape) -> None:
        super().__init__()
        self.words, self.shape = list(words), shape
        self.rows = {word: row for row, word in enumerate(words, start=1)}
        # Row 0 of both tables stands for "none". A word's vector is its own row plus its pieces'.
        self.own = nn.Embedding(len(words) + 1, shape.dimensions, padding_idx=0)
        self.pieces = nn.EmbeddingBag(shape.pieces + 1, shape.dimensions, padding_idx=0)
        nn.init.zeros_(self.own.weight)
        nn.init.normal_(self.pieces.weight[1:], std=0.3)
        widths = [shape.dimensions, *(2 * cells for cells in shape.cells)]
        self.forwards, self.backwards = (
            nn.ModuleList(map(nn.LSTM, widths, shape.cells)) for _ in range(2)
        )
        self.hidden = None
        if shape.hidden:
            self.hidden = nn.Linear(widths[-1] + shape.dimensions, shape.hidden)
        self.output = nn.Linear(shape.hidden or widths[-1], shape.outputs)
        self.dropout = nn.Dropout(shape.dropout)

    def spell(self, forms: Sequence[str]) -> Tensor:
        """For each form, its own row and then the rows of its pieces."""
        buckets = self.shape.pieces
        spellings = torch.zeros(len(forms), 1 + (MOST_PIECES if buckets else 1), dtype=torch.int32)
        for spelling, form in zip(spellings.numpy(), forms, strict=True):
            pieces = [piece + 1 for piece in pieces_of(form, buckets)] if buckets else []
            spelling[: 1 + len(pieces)] = [self.rows.get(form, 0), *pieces]
        return spellings.to(self.own.weight.device)

    def embed(self, spellings: Tensor) -> Tensor:
        vectors: Tensor = self.own(spellings[:, 0]) + self.pieces(spellings[:, 1:])
        return vectors

    def forward(self, vectors: Tensor, lengths: Tensor) -> Tensor:
        """Logits [step, text, output] for vectors [step, text, dimension]."""
        steps = torch.arange(len(vectors), device=vectors.device)[:, None]
        # Each text is reversed within its own length, so that padding never reaches a real token.
        mirror = torch.where(steps < lengths, lengths - 1 - steps, steps)[..., None]
        states = vectors = self.dropout(vectors)
        for forward, backward in zip(self.forwards, self.backwards, strict=True):
            behind = backward(states.gather(0, mirror.expand_as(states)))[0]
            both = [forward(states)[0], behind.gather(0, mirror.expand_as(behind))]
            states = self.dropout(torch.cat(both, dim=-1))
        if self.hidden is not None:
            states = nn.functional.relu6(self.hidden(torch.cat([states, vectors], dim=-1)))
        logits: Tensor = self.output(states)
        return logits
