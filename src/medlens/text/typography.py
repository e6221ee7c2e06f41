"""Undoes what mail programs, web forms and page layouts do to a text.

A repair keeps the text's length, so an offset means the same in both. What it takes out becomes
spaces, or PADDING where the letters on either side belong together.
"""

import html
import re
from itertools import pairwise

from medlens.text.english import english_words

PADDING = "\u2063"  # Unicode's invisible separator

_ENTITY = re.compile(r"&(?:amp;)*(#\d{1,7}|#x[\da-f]{1,6}|[a-z]{2,8}\d{0,2});", re.IGNORECASE)
# A contraction whose apostrophe was lost, spaced or garbled. "Can T cells..." is none.
_SPLIT_T = re.compile(
    r"""[nN](?:\ ?(?:[;"?\ufffd\x92]|â€™|\\')|\ ['’`´]\ ?|['’`´]?\ ++)([tT])\b
        (?![.'’]\w|[- ](?i:cells?|scores?|waves?)\b)""",
    re.VERBOSE,
)
_AUXILIARY = re.compile(
    r"\b(?:ai|are|ca|could|did|do|does|had|has|have|is|must|need|should|was|were|wo|would)$", re.I
)
_SPLIT_NT = re.compile(r" (?<=[a-zA-Z] )[nN]['’][tT]\b")  # "do n't"

_NEWLINE = re.compile(r"(\r\n?|\n)")
_QUOTE = re.compile(r"[ \t]*+(?:>(?![=\d]|\.\d)[ \t]*+)++")
_NUMBER = re.compile(r"[-−.]?\d")
_HYPHENS = "-‐\xad"
_LAST_WORD = re.compile(r"[^\W_]+$")
_FIRST_WORD = re.compile(r"[^\W_]+")
_PREFIXES = frozenset({"non", "anti", "un", "pre", "post", "ex", "co", "semi", "pseudo", "ei"})
_CONJUNCTIONS = frozenset({"and", "or", "ja", "tai"})

# A bullet, a numbered item, a box, a form's label or a table's row.
_ITEM = re.compile(
    r"[^\w\"“'‘(<>~.]|\(?\w{1,2}[.)]\s|\( ?[xX]? ?\)|(?:\w+ ){0,2}\w+ ?:(?!\d)|.*[|\t]"
)
# How a line ends that cannot be whole. The first kind holds even before a capital.
_UNFINISHED = re.compile(
    r"""(?:\b(?:the|an|and|or|nor|of|to|for|with|without|any|my|non|denies|than|from
          | (?:have|has|had|is|are|was|were|with|and|but|am|do|does|did|shows?|i'm)
            \ (?:no|not|never))
        | (?-i:\ba))$""",
    re.IGNORECASE | re.VERBOSE,
)
_LIKELY_UNFINISHED = re.compile(
    r"""(?:,|\b(?:i|am|is|are|was|were|be|been|has|have|had|do|does|did|not|never|but|in|at|by|if
          | his|our|your|their|very|denied|cannot|no\ longer|ruled?|e\.g\.|i\.e\.
          | (?:do|does|did|is|are|was|were|has|have|had|ca|wo|could|would)n['’]?t))$""",
    re.IGNORECASE | re.VERBOSE,
)
_CONTINUES = re.compile(r"(?:and|or|nor|of|to|AND|OR|NOR|OF|TO)\b")
_WIDTHS = range(30, 131)  # at which text is wrapped
_WIDE = 55
_FULL = 0.85  # of the longest line: in proportional type, full lines differ in length


def repaired(text: str) -> str:
    if not isinstance(text, str):
        raise TypeError(f"text must be a str, not {type(text).__name__}")
    if "&" in text:
        text = _ENTITY.sub(_unescaped, text)
    if "\n" in text or "\r" in text:
        text = _unwrapped(text)
    text = _SPLIT_T.sub(_contraction, text)
    return _SPLIT_NT.sub(_attached, text)


def _unescaped(entity: re.Match[str]) -> str:
    for name in (entity[1], entity[1].lower()):
        if len(character := html.unescape(f"&{name};")) == 1:
            return character.rjust(len(entity[0]), " " if character.isspace() else PADDING)
    return entity[0]


def _follows_auxiliary(match: re.Match[str]) -> bool:
    return bool(_AUXILIARY.search(match.string, max(0, match.start() - 6), match.start()))


def _contraction(split: re.Match[str]) -> str:
    if not _follows_auxiliary(split):
        return split[0]
    return split[0][0] + f"'{split[1]}".rjust(len(split[0]) - 1, PADDING)


def _attached(split: re.Match[str]) -> str:
    return PADDING + split[0][1:] if _follows_auxiliary(split) else split[0]


def _unwrapped(text: str) -> str:
    """Without quote marks, and with each line that only ran out of room joined to the next."""
    parts = _NEWLINE.split(text)
    lines, breaks = parts[::2], [*parts[1::2], ""]
    depths = _unquote(lines) if ">" in text else [0] * len(lines)
    bare = [line.strip() for line in lines]
    for paragraph in _paragraphs(bare, depths):
        width = _wrapping_width(bare[paragraph.start : paragraph.stop])
        for upper, lower in pairwise(paragraph):
            before, after = bare[upper], bare[lower]
            if _is_broken_word(before, after):
                end = len(lines[upper].rstrip()) - 1
                indent = len(lines[lower]) - len(lines[lower].lstrip())
                lines[upper] = lines[upper][:end].ljust(len(lines[upper]), PADDING)
                lines[lower] = PADDING * indent + lines[lower][indent:]
                breaks[upper] = PADDING * len(breaks[upper])
            elif _runs_on(before, after, width):
                breaks[upper] = " " * len(breaks[upper])
    return "".join(map(str.__add__, lines, breaks))


def _unquote(lines: list[str]) -> list[int]:
    """Blank out each line's quote marks, in place, and return how many it had."""
    quotes = list(map(_QUOTE.match, lines))
    depths = [0] * len(lines)
    # Unless some line is plainly quoted, "> 100" is a comparison.
    if any(quote and not _NUMBER.match(quote.string, quote.end()) for quote in quotes):
        for number, quote in enumerate(quotes):
            if quote:
                lines[number] = " " * quote.end() + lines[number][quote.end() :]
                depths[number] = quote[0].count(">")
    return depths


def _paragraphs(lines: list[str], depths: list[int]) -> list[range]:
    """Runs of two or more lines by one author, with no blank line among them."""
    starts = [
        number
        for number in range(1, len(lines))
        if not (lines[number] and lines[number - 1]) or depths[number] != depths[number - 1]
    ]
    return [
        range(*edges) for edges in pairwise([0, *starts, len(lines)]) if edges[1] > edges[0] + 1
    ]


def _wrapping_width(lines: list[str]) -> int | None:
    """The width that the lines were wrapped at; None if they look typed one by one."""
    width = max(map(len, lines))
    if width not in _WIDTHS or not any(map(_opens_mid_sentence, lines[1:])):
        return None
    if width >= _WIDE:
        return width
    is_prose = len(lines) > 3 or (len(lines) == 3 and re.search("[.,?!]", "".join(lines)))
    all_full = all(_is_full(*pair, width) for pair in pairwise(lines))
    return width if is_prose and all_full else None


def _is_full(line: str, next_line: str, width: float) -> bool:
    return len(line) + 1 + len(next_line.partition(" ")[0]) > width


def _opens_mid_sentence(line: str) -> bool:
    """In a text of capitals, any line may."""
    return line[0].islower() or line.isupper()


def _is_broken_word(before: str, after: str) -> bool:
    """Whether the hyphen that ends a line was put there only to break a word."""
    if before[-1] not in _HYPHENS or not (before[-2:-1].isalpha() and after[0].isalpha()):
        return False
    head, tail = _LAST_WORD.search(before[-40:-1]), _FIRST_WORD.match(after)
    if before[-1] == "\xad" or not (head and tail):
        return True
    if not (tail[0].islower() or (head[0] + tail[0]).isupper()):
        return False
    first, second, words = head[0].lower(), tail[0].lower(), english_words()
    if first + second in words:
        return first != "non" or second not in words or len(second) < 4
    if second in _CONJUNCTIONS or first in _PREFIXES or first[-1] == second[0] in "aeiouyäö":
        return False
    return not (first in words and second in words and len(first) != 2 and len(second) > 2)


def _runs_on(before: str, after: str, width: int | None) -> bool:
    if _ITEM.match(after) or "|" in before or "\t" in before:
        return False
    ending, mid_sentence = before[-16:], _opens_mid_sentence(after) or after[0].isdigit()
    if before[-1] in _HYPHENS and (word := _LAST_WORD.search(ending[:-1])):
        return mid_sentence or word[0].lower() in _PREFIXES
    if _UNFINISHED.search(ending) and not _ends_a_field(before):
        return True
    if mid_sentence and _LIKELY_UNFINISHED.search(ending) and not _ends_a_field(before):
        return True
    if before[-1] not in ".?!:" and _CONTINUES.match(after):
        return True
    if width is None or not _is_full(before, after, _FULL * width):
        return False
    return mid_sentence or before[-1] in ".,?!" or after[:2] in ("I ", "I'", "I’")


def _ends_a_field(line: str) -> bool:
    """As in "Smoker: never", where a short answer is whole."""
    return bool(
        re.search(
            r"(?:[:?]| -) *(?i:never|not|denie[sd]|a|i (?:do|am|have)\S*(?: not)?)$", line[-24:]
        )
    )
