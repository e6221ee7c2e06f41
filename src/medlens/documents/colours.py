"""Text in the colour of what is behind it, which no reader sees."""

import re

Colour = tuple[int, ...]  # red, green and blue, each from 0 to 255

WHITE, BLACK = (255, 255, 255), (0, 0, 0)
_ALIKE = 12


def from_hex(written: str) -> Colour | None:
    return tuple(bytes.fromhex(written)) if re.fullmatch(r"[0-9A-Fa-f]{6}", written) else None


def is_unseen(ink: Colour | None, paper: Colour | None) -> bool:
    """None is a colour that is not known, and then the text is kept."""
    if ink is None or paper is None:
        return False
    return all(abs(one - other) <= _ALIKE for one, other in zip(ink, paper, strict=True))
