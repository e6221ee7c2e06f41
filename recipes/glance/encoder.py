"""The glance's network: a pretrained BERT with a head for each question, in PyTorch."""

from functools import cache
from itertools import accumulate, pairwise
from pathlib import Path

import torch
from huggingface_hub import snapshot_download
from marks import ALERTS, DETAILS, FACTS, REQUESTS, STATES
from safetensors.torch import load_file
from torch import nn
from torch.nn import functional

from medlens.glance import hints, links
from medlens.glance.encoding import NEW_LINE, OPENERS

PRETRAINED = "sentence-transformers/all-MiniLM-L6-v2"
SIZE, INNER, ATTENTION_HEADS, LAYERS, EPSILON = 384, 1536, 12, 6, 1e-12
DROPOUT = 0.1

# Each head's labels, in the order of its columns. A head with one label is a yes or no.
HEADS = {
    "kind": ["none", *FACTS.values(), *DETAILS.values(), "patient"],
    "begin": ["begin"],
    "cue": ["cue"],
    "state": list(STATES),
    "other": ["other"],
    "key": ["key"],
    "main": ["main"],
    "alert": ["none", *ALERTS],
    "request": ["none", *REQUESTS],
}
WIDTHS = {name: len(labels) for name, labels in HEADS.items()}
WIDTHS |= {"owner": links.WIDTH, "same": links.WIDTH}
COLUMNS = {
    name: slice(*edges)
    for name, edges in zip(WIDTHS, pairwise([0, *accumulate(WIDTHS.values())]), strict=True)
}


@cache
def pretrained() -> Path:
    return Path(snapshot_download(PRETRAINED, allow_patterns=["vocab.txt", "model.safetensors"]))


def vocabulary() -> list[str]:
    return (pretrained() / "vocab.txt").read_text("utf-8").split("\n")[:-1]


def dropout(values: torch.Tensor, training: bool) -> torch.Tensor:
    """Several times faster on a CPU than PyTorch's own, by drawing a byte for each value."""
    if not training:
        return values
    draws = torch.randint(-(2**63), 2**63 - 1, (values.numel() // 8,)).view(torch.uint8)
    return values * ((draws.view(values.shape) >= 256 * DROPOUT) / (1 - DROPOUT))


class Layer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.attend, self.mix = nn.Linear(SIZE, 3 * SIZE), nn.Linear(SIZE, SIZE)
        self.widen, self.narrow = nn.Linear(SIZE, INNER), nn.Linear(INNER, SIZE)
        self.first_norm, self.last_norm = nn.LayerNorm(SIZE, EPSILON), nn.LayerNorm(SIZE, EPSILON)

    def forward(self, hidden: torch.Tensor, sizes: list[int]) -> torch.Tensor:
        attended = []
        for window in self.attend(hidden).split(sizes):
            query, key, value = window.view(1, len(window), 3, ATTENTION_HEADS, -1).unbind(2)
            heads = (each.transpose(1, 2) for each in (query, key, value))
            mixed = functional.scaled_dot_product_attention(*heads)
            attended.append(mixed.transpose(1, 2).reshape(-1, SIZE))
        hidden = self.first_norm(hidden + dropout(self.mix(torch.cat(attended)), self.training))
        change = self.narrow(functional.gelu(self.widen(hidden)))
        return self.last_norm(hidden + dropout(change, self.training))


class Encoder(nn.Module):
    """Windows lie end to end, so no work is spent on padding."""

    def __init__(self) -> None:
        super().__init__()
        weights = load_file(pretrained() / "model.safetensors")
        words, rows = weights["embeddings.word_embeddings.weight"], vocabulary().index
        for piece, like in {**{v: k for k, v in OPENERS.items()}, NEW_LINE: "."}.items():
            words[rows(piece)] = (words[rows(like)] + words[rows("[SEP]")]) * 0.7
        # Frozen: most pieces are never seen in training, and must stay comparable with the rest.
        self.register_buffer("words", words)
        self.positions = nn.Parameter(weights["embeddings.position_embeddings.weight"])
        self.roles = nn.Parameter(weights["embeddings.token_type_embeddings.weight"][[0, 0]])
        self.hints = nn.Linear(hints.WIDTH, SIZE, bias=False)
        nn.init.normal_(self.hints.weight, std=0.01)
        self.norm = nn.LayerNorm(SIZE, EPSILON)
        self.layers = nn.ModuleList(Layer() for _ in range(LAYERS))
        self.heads = nn.Linear(SIZE, sum(WIDTHS.values()))

        sources = {self.norm: ["embeddings.LayerNorm"]}
        for number, layer in enumerate(self.layers):
            names = {
                layer.attend: [f"attention.self.{each}" for each in ("query", "key", "value")],
                layer.mix: ["attention.output.dense"],
                layer.first_norm: ["attention.output.LayerNorm"],
                layer.widen: ["intermediate.dense"],
                layer.narrow: ["output.dense"],
                layer.last_norm: ["output.LayerNorm"],
            }
            sources |= {k: [f"encoder.layer.{number}.{n}" for n in v] for k, v in names.items()}
        for module, names in sources.items():
            for part, parameter in module.named_parameters():
                parameter.data = torch.cat([weights[f"{name}.{part}"] for name in names])

    def forward(
        self, pieces: torch.Tensor, roles: torch.Tensor, hinted: torch.Tensor, sizes: list[int]
    ) -> torch.Tensor:
        positions = torch.cat([self.positions[1 : size + 1] for size in sizes])
        hidden = self.words[pieces] + positions + self.roles[roles] + self.hints(hinted)
        hidden = dropout(self.norm(hidden), self.training)
        for layer in self.layers:
            hidden = layer(hidden, sizes)
        return self.heads(hidden)
