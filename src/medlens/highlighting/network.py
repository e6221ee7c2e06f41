"""Runs a trained bidirectional LSTM in ONNX Runtime."""

import os
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from medlens.highlighting.manifest import SHIPPED, manifest_of
from medlens.highlighting.outputs import column_order
from medlens.highlighting.vocabulary import Vocabulary

Floats = NDArray[np.float32]

# A long text is read in overlapping windows, which keeps memory flat and lets them share a batch.
WINDOW = 512
MARGIN = 40
_BATCH_ROWS = 32
_BATCH_TOKENS = 2048  # more is no faster: the working set leaves the processor's cache
_MOST_PADDING = 1.06  # a batch's longest window, over its shortest

_Window = tuple[Sequence[str], int, int, int]


class Network:
    def __init__(self, folder: Path) -> None:
        self._is_shipped = folder == SHIPPED
        self._graph = (folder / "network.onnx").read_bytes()
        self._session = session_of(self._graph)
        self._columns = column_order(manifest_of(folder)["heads"])
        self.outputs: int = self._session.get_outputs()[0].shape[-1]
        if self.outputs != len(self._columns):
            raise ValueError("its heads are not those of its network")
        self._is_in_order = self._columns == sorted(self._columns)
        self.vocabulary = Vocabulary(folder)

    def __reduce_ex__(self, protocol: Any) -> Any:
        """Every process has the shipped network, so only another is pickled whole."""
        return (shipped_network, ()) if self._is_shipped else super().__reduce_ex__(protocol)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_session": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _session=session_of(state["_graph"]))

    def logits(self, texts: Sequence[Sequence[str]]) -> Floats:
        """One row for each token of each text, in order."""
        windows = sorted(_windows(texts), key=lambda window: len(window[0]))
        logits = np.empty((sum(map(len, texts)), self.outputs), np.float32)
        for batch in _of_like_length(windows):
            output = self._run([window[0] for window in batch])
            for column, (_, skip, keep, row) in enumerate(batch):
                logits[row : row + keep] = output[skip : skip + keep, column]
        return logits if self._is_in_order else logits[:, self._columns]

    def _run(self, batch: list[Sequence[str]]) -> Floats:
        vector, width = self.vocabulary.vectors.__getitem__, self.vocabulary.width
        size = len(batch[-1]) * width
        data = b"".join([b"".join(map(vector, tokens)).ljust(size, b"\0") for tokens in batch])
        inputs = {
            "vectors": np.frombuffer(data, np.uint8).reshape(len(batch), -1, width),
            # With its length, the backward pass starts at a text's last token, not in its padding.
            "lengths": np.array([len(tokens) for tokens in batch], np.int32),
        }
        output: Floats = self._session.run(["logits"], inputs)[0]
        return output


@cache
def shipped_network() -> Network:
    return Network(SHIPPED)


def session_of(graph: bytes) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read once, as the library loads
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def _of_like_length(windows: list[_Window]) -> Iterator[list[_Window]]:
    """Batches of windows, which come shortest first."""
    lengths, first = [len(window[0]) for window in windows], 0
    while first < len(windows):
        most = min(_BATCH_ROWS, _BATCH_TOKENS // lengths[first])
        stop = min(first + most, bisect_right(lengths, lengths[first] * _MOST_PADDING + 1))
        yield windows[first:stop]
        first = stop


def _windows(texts: Sequence[Sequence[str]]) -> Iterator[_Window]:
    """Each window's tokens, how many to skip and then keep, and the first kept one's row."""
    row = 0
    for tokens in texts:
        for start in range(0, len(tokens), WINDOW):
            skip, keep = min(start, MARGIN), min(WINDOW, len(tokens) - start)
            yield tokens[start - skip : start + WINDOW + MARGIN], skip, keep, row + start
        row += len(tokens)
