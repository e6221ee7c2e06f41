"""Symbol fonts, in which "m" is drawn as "μ" and "þ" as a ticked box."""

import re
from functools import lru_cache

from medlens.documents.writing import raised
from medlens.text.marks import TICKED, UNTICKED

_FONT = re.compile(
    r"(?i)(?:[A-Z]{6}\+)?(?:Standard ?|ITC ?)?(symbol|webdings|wingdings|zapf ?dingbats|"
    r"monotype ?sorts)s?(?:[ -]?([23]))?(?: ?(?:MT|PS|L|Tiger))?(?:[-,](?:Regular|Bold|Italic))?"
)
# Unicode's Dingbats block is Zapf's font in order, but for the signs that it had already.
_ZAPF = {code: chr(0x26E0 + code) for code in range(0x21, 0x7F)} | {
    ord(letter): sign for letter, sign in zip("%*+Hlnstuw", "☎☛☞★●■▲▼◆◗", strict=True)
}
_PRIVATE_USE = 0xF000  # Word also stores a symbol as its code plus this
# Few fonts have Unicode's exact twins of these.
_PLAINER = str.maketrans(
    dict.fromkeys("☑🗹🗷🗵⌧⮽⊠", TICKED)
    | dict.fromkeys("🞎🞏🞐🞑🞒❏❐❑❒□◻⬜🗆🗌", UNTICKED)
    | dict.fromkeys("🞅🞆⭘❍🔾⚪", "○")
    | dict.fromkeys("🞉🞊", "◉")
    | dict.fromkeys("⚫∙⬝▪⬩⮚⮞❖", "•")
    | {"🗸": "✓", "🗶": "✗", "🗴": "✗", "🗙": "✗", "🡨": "←", "🡪": "→", "🡩": "↑", "🡫": "↓", "⁄": "/"}
    | {"🡸": "←", "🡺": "→", "🡹": "↑", "🡻": "↓"}
)
_FIELD = re.compile(r'(?i)\s*SYMBOL\s+(0x[0-9a-f]{1,5}|\d{1,6})\b(?:.*?\\f\s*"?([^"\\]+))?')
_SCRIPT = re.compile(r"(?i)\s*EQ\s+\\s\s?\\(up|do)\s?\d*\s?\(([^()]{1,20})\)\s*")
_FRACTION = re.compile(r"(?i)\s*EQ\s+\\f\s?\((\w{1,20})[,;] ?(\w{1,20})\)\s*")
_BUTTON = re.compile(rf"(?i)\s*MACROBUTTON\s+\w+\s+([{TICKED}{UNTICKED}☑])\s*")


def is_symbolic(font: str) -> bool:
    return bool(_FONT.fullmatch(font.strip()))


def drawn(text: str, font: str) -> str:
    return text.translate(_table(font.strip())) if font and is_symbolic(font) else text


def plainer(text: str) -> str:
    return text.translate(_PLAINER)


def of_field(instruction: str, font: str) -> str | None:
    """What a Word field such as `SYMBOL 109 \\f Symbol` draws; None for any other field."""
    if script := _SCRIPT.fullmatch(instruction):
        return raised(script[2]) if script[1].lower() == "up" else script[2]
    if fraction := _FRACTION.fullmatch(instruction):
        return f" {fraction[1]}/{fraction[2]}"  # the space keeps "1 1/2" from being "11/2"
    if button := _BUTTON.fullmatch(instruction):
        return f" {button[1]} "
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
    if family.lower().startswith(("zapf", "monotype")):
        return {code + at: plainer(_ZAPF[code]) for code in _ZAPF for at in (0, _PRIVATE_USE)}
    table: dict[int, str] = {}
    for (owner, code), point in dingbats.items():
        if owner == name:
            as_windows = ord(bytes([code]).decode("cp1252", "ignore") or chr(code))
            table |= dict.fromkeys((code, as_windows, code + _PRIVATE_USE), plainer(chr(point)))
    return table
