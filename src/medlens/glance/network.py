"""Runs the glance's encoder in ONNX Runtime."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from medlens.glance.encoding import WordPieces, encode, windows
from medlens.glance.hints import sigmoid, softmax
from medlens.highlighting.network import Floats, session_of
from medlens.text.folders import read_manifest

FORMAT = 1
SHIPPED = Path(__file__).parent / "model"


class Encoder:
    def __init__(self, folder: Path) -> None:
        heads = read_manifest(folder, "glance", FORMAT)["heads"]
        self.columns = {name: slice(head["start"], head["stop"]) for name, head in heads.items()}
        self.labels: dict[str, list[str]] = {name: head["labels"] for name, head in heads.items()}
        self._split = WordPieces((folder / "pieces.txt").read_bytes().decode().split(" "))
        self._session = session_of((folder / "encoder.onnx").read_bytes())
        self._width: int = self._session.get_outputs()[0].shape[-1]

    def logits(
        self, roles: Sequence[str], messages: Sequence[Sequence[str]], hints: Floats
    ) -> Floats:
        """A row for each token of each message.

        A window runs alone: int8 scales follow their input, so a batch would change the result.
        """
        pieces, speakers, tokens, firsts = encode(roles, messages, self._split)
        logits = np.empty((len(firsts), self._width), np.float32)
        is_first = np.zeros(len(pieces), bool)
        is_first[firsts] = True
        for rows, kept in windows(len(pieces)) if len(firsts) else ():
            inputs: dict[str, np.ndarray] = {
                "pieces": pieces[rows],
                "roles": speakers[rows],
                "hints": hints[tokens[rows]],
            }
            batch = {name: np.expand_dims(each, 0) for name, each in inputs.items()}
            output = self._session.run(None, batch)
            wanted = is_first[rows[kept]]
            logits[tokens[rows[kept]][wanted]] = output[0][0, kept][wanted]
        return logits


class Output:
    """The encoder's logits for one conversation, by head."""

    def __init__(self, encoder: Encoder, logits: Floats) -> None:
        self.logits, self.columns, self.labels = logits, encoder.columns, encoder.labels

    def chances(self, head: str, logits: Floats | None = None) -> Floats:
        """A column for each of the head's labels; or just a vector, for a yes or no."""
        own = (self.logits if logits is None else logits)[:, self.columns[head]]
        return softmax(own) if own.shape[1] > 1 else sigmoid(own[:, 0])


@cache
def shipped_encoder() -> Encoder:
    return Encoder(SHIPPED)
