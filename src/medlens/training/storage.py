"""Writes a tagger as a model folder, and reads one back to train it further."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import torch

from medlens.highlighting import outputs
from medlens.highlighting.manifest import manifest_of, new_manifest
from medlens.highlighting.vocabulary import ZERO, Vocabulary
from medlens.text.folders import StrPath, writing_folder
from medlens.text.language import ENGLISH
from medlens.training.graph import graph_of
from medlens.training.tagger import Shape, Tagger

_TABLES = ("own.weight", "pieces.weight")


@torch.no_grad()
def save_tagger(
    tagger: Tagger, folder: StrPath, method: str, threshold: float = 0.5, language: str = ENGLISH
) -> None:
    words, word_scale = _in_steps(tagger.embed(tagger.spell(tagger.words)).numpy(force=True))
    pieces, piece_scale = _in_steps(tagger.pieces.weight[1:].numpy(force=True))
    weights: dict[str, Any] = {
        name: tensor.numpy(force=True)
        for name, tensor in tagger.state_dict().items()
        if name not in _TABLES
    }
    heads = outputs.MARK_ONLY if tagger.shape.outputs == 1 else outputs.HEADS
    manifest = new_manifest(method, threshold, heads, language)
    with writing_folder(folder, "model", manifest | {"shape": asdict(tagger.shape)}) as draft:
        (draft / "words.txt").write_bytes(" ".join(tagger.words).encode())
        (draft / "network.onnx").write_bytes(graph_of(tagger, word_scale))
        np.savez(draft / "weights.npz", **weights)
        np.savez(
            draft / "vectors.npz",
            words=(words + ZERO).astype(np.uint8),
            pieces=pieces.astype(np.int8),
            word_scale=word_scale,
            piece_scale=piece_scale,
        )


@torch.no_grad()
def load_tagger(folder: StrPath) -> Tagger:
    manifest = manifest_of(folder)
    shape, columns = manifest["shape"], outputs.column_order(manifest["heads"])
    vocabulary = Vocabulary(Path(folder))
    tagger = Tagger(list(vocabulary.rows), Shape(**shape | {"cells": tuple(shape["cells"])}))
    with np.load(Path(folder, "weights.npz")) as weights:
        tagger.load_state_dict({name: torch.tensor(weights[name]) for name in weights}, False)
    for parameter in tagger.output.parameters():
        parameter.copy_(parameter[columns])
    tagger.pieces.weight[1:] = torch.tensor(vocabulary.pieces) * vocabulary.piece_scale
    vectors = (torch.tensor(vocabulary.words).float() - ZERO) * vocabulary.word_scale
    tagger.own.weight[1:] = vectors - tagger.embed(tagger.spell(tagger.words))
    return tagger.eval()


def _in_steps(table: np.ndarray) -> tuple[np.ndarray, float]:
    """Whole numbers from -127 to 127, and what one step is worth."""
    scale = float(np.abs(table).max(initial=1e-6)) / 127
    return np.rint(table / scale), scale
