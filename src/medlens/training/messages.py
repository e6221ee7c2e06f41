"""The model-written, model-labelled messages that the shipped highlighter learned from."""

import zlib
from pathlib import Path

from medlens.text.labels import Labelled, from_inline

FOLDER = Path(__file__).parent / "written"
HELD_OUT_SHARE = 0.08


def is_held_out(message: Labelled) -> bool:
    """Whether the shipped highlighter's recipe leaves it out. A conversation stays whole."""
    return zlib.crc32((message.conversation or message.text).encode()) / 2**32 < HELD_OUT_SHARE


def written_messages(file_name: str = "*") -> list[Labelled]:
    files = sorted(FOLDER.glob(f"{file_name}.txt"))
    return [from_inline(line) for file in files for line in file.read_text("utf-8").splitlines()]
