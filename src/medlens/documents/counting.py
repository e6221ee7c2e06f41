"""A list's numbers, in the styles that HTML and Word share."""

_ROMAN = dict(
    zip(
        ("m", "cm", "d", "cd", "c", "xc", "l", "xl", "x", "ix", "v", "iv", "i"),
        (1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1),
        strict=True,
    )
)
_LARGEST_SPELLED = 3999


def numeral(number: int, style: str) -> str:
    """`style` is how the list's first item is written: "1", "01", "a", "A", "i" or "I"."""
    if not style.isalpha() or not 0 < number <= _LARGEST_SPELLED:
        return str(number).zfill(len(style))
    if style in "aA":
        rounds, letter = divmod(number - 1, 26)
        return chr(ord(style) + letter) * (rounds + 1)
    letters = ""
    for sign, value in _ROMAN.items():
        times, number = divmod(number, value)
        letters += sign * times
    return letters.upper() if style == "I" else letters


def whole_number(written: str | None, default: int, least: int = 0, most: int = 10**6) -> int:
    """An attribute's number, kept within bounds."""
    try:
        return min(max(int((written or "").removesuffix(".0")), least), most)
    except ValueError:
        return default
