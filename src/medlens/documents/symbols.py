"""Symbol fonts, in which "m" is drawn as "μ" and "þ" as a ticked box."""

import re
from functools import lru_cache

from medlens.text.marks import TICKED, UNTICKED

_FONT = re.compile(r"(?i)(?:[A-Z]{6}\+)?(symbol|webdings|wingdings)(?: ?([23]))?(?:MT|-Regular)?")
_PRIVATE_USE = 0xF000  # Word also stores a symbol as its code plus this
# Few fonts have Unicode's exact twins of these.
_PLAINER = str.maketrans(
    dict.fromkeys("☑🗹🗷🗵⌧⮽⊠", TICKED)
    | dict.fromkeys("🞎🞏🞐❏❐❑❒□◻⬜", UNTICKED)
    | dict.fromkeys("⚫∙⬝▪⬩⮚⮞❖", "•")
    | {"🗸": "✓", "🗶": "✗", "🗴": "✗", "🡨": "←", "🡪": "→", "🡩": "↑", "🡫": "↓", "⁄": "/"}
    | {"🡸": "←", "🡺": "→", "🡹": "↑", "🡻": "↓"}
)
_FIELD = re.compile(r'(?i)\s*SYMBOL\s+(0x[0-9a-f]{1,5}|\d{1,6})\b(?:.*?\\f\s*"?([^"\\]+))?')


def is_symbolic(font: str) -> bool:
    return bool(_FONT.fullmatch(font.strip()))


def drawn(text: str, font: str) -> str:
    return text.translate(_table(font.strip())) if font and is_symbolic(font) else text


def plainer(text: str) -> str:
    return text.translate(_PLAINER)


def of_field(instruction: str, font: str) -> str | None:
    """What a Word field such as `SYMBOL 109 \\f Symbol` draws; None for any other field."""
    if not (field := _FIELD.match(instruction)):
        return None
    code = int(field[1], 16 if "x" in field[1].lower() else 10)
    character = bytes([code]).decode("cp1252", "replace") if code < 256 else chr(code)
    return drawn(character, field[2] or font)


@lru_cache(64)
def _table(font: str) -> dict[int, str]:
    from mammoth.docx.dingbats import dingbats

    family, number = _FONT.findall(font)[0]
    name = f"{family.title()} {number}".strip()
    table: dict[int, str] = {}
    for (owner, code), point in dingbats.items():
        if owner == name:
            as_windows = ord(bytes([code]).decode("cp1252", "ignore") or chr(code))
            table |= dict.fromkeys((code, as_windows, code + _PRIVATE_USE), plainer(chr(point)))
    return table
