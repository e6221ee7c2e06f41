"""The one tokenizer. A text has the same tokens however it was wrapped, quoted or hyphenated.

Offsets point into the untouched input, so a token may be spelt otherwise there: "nev-⏎er".
"""

import re
import unicodedata
from collections.abc import Callable
from functools import cache
from itertools import accumulate
from typing import Any, NamedTuple, TypeVar

from medlens.text.marks import STRUCK, UNREAD
from medlens.text.typography import PADDING, repaired

T = TypeVar("T")

LINE_BREAK = "\n"
URL = "<url>"

_BREAKS = "\n\r\v\f\x85\u2028\u2029"
_INVISIBLE = f"\xad\u200b\u200c\u200d\u2060\ufeff{PADDING}"
# Python's \w leaves out combining marks, which would split "café" and most Indic words.
_MARKS = (
    "\u0300-\u036f\u0483-\u0489\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0981-\u0dff\u0e31-\u0e4e"
    "\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20ff\u3099\u309a\ufe00-\ufe0f\ufe20-\ufe2f"
)
_PATH = r"""(?:[^\s<>",]*[^\s<>"'.,;:!?)\]])?"""
_DOMAIN = r"\.(?:com|org|net|gov|edu|(?:co\.|nhs\.|org\.)?uk)"
_ALNUM = r"[^\W_]"
_KINDS = rf"""
      (?<=\d)(?i:mc?g|ml|g)(?=(?i:[btq]id|p[or]|q[dh\d]|daily))  # 500mgBID
    | [A-Za-z]++(?=[ ,])                                  # most words, and quickly
    | (?i:https?://|www\.){_PATH}
    | (?i:eg|ie)\.(?=[ ,])
    | [A-Za-z](?:\.[A-Za-z](?!{_ALNUM}))++\.?             # p.o.  t.i.d.
    | [A-Za-z](?:/[A-Za-z](?!{_ALNUM}))++                 # s/p  n/v/d
    | \d++(?:[.,/:]\d++)*+                                # 102.4  152/98; a unit is its own word
    | (?<![\w.)\]])\.\d++(?!\.\d)                         # .5
    | {re.escape(STRUCK)} | {re.escape(UNREAD)}
    | {_ALNUM}++(?:[{_MARKS}{_INVISIBLE}]{_ALNUM}*+|['’`´][^\W\d_]++)*+
      (?:{_DOMAIN}(?![\w-])(?:/{_PATH})?)?
    | [{_BREAKS}]\s*+
    | [.!?]++
    | [\U0001f1e6-\U0001f1ff]{{2}}                        # a flag
    | [^\s{_INVISIBLE}](?:[{_MARKS}\U0001f3fb-\U0001f3ff]|\u200d[^\w\s])*+
"""
_TOKEN = re.compile(f"(?![ ])({_KINDS})", re.VERBOSE)  # at a space, no kind need be tried
_IS_URL = re.compile(rf"https?://|www\.|.+?{_DOMAIN}(?:/|$)")
_SPELLINGS = {"eg.": "e.g.", "e.g": "e.g.", "ie.": "i.e.", "i.e": "i.e.", "": "-"}
_PLAIN = str.maketrans(
    dict.fromkeys("‐‑‒–—―−", "-")
    | dict.fromkeys("‘’`´", "'")
    | dict.fromkeys("“”„", '"')
    | dict.fromkeys("•◦▪●‣·∙", "-")
    | dict.fromkeys(_INVISIBLE, "")
)


class Tokens(NamedTuple):
    """A text's words, punctuation and line breaks, in the case that they were typed in."""

    texts: list[str]
    starts: list[int]
    ends: list[int]


def tokenize(text: str) -> Tokens:
    return tokens_of_repaired(repaired(text))


def tokens_of_repaired(text: str) -> Tokens:
    is_padded = PADDING in text
    parts = (_padded_token() if is_padded else _TOKEN).split(text)
    edges = list(accumulate(map(len, parts)))
    texts = [part.replace(PADDING, "") for part in parts[1::2]] if is_padded else parts[1::2]
    return Tokens(texts, edges[:-1:2], edges[1::2])


@cache
def _padded_token() -> re.Pattern[str]:
    """With the padding before it, so that the token "<" covers all of "&lt;"."""
    return re.compile(f"(?![ ])((?:(?<!{PADDING}){PADDING}++)?(?:{_KINDS}))", re.VERBOSE)


def normalize(token: str) -> str:
    """The form that models and glossaries see: lower case, with one spelling of each mark."""
    if token.isascii() and token.isalnum():
        return token.lower()
    if token[0] in _BREAKS:
        return LINE_BREAK
    if token[0] in ".!?":
        if is_word(token):
            return f"0{token}"
        return "?" if "?" in token else "."
    form = unicodedata.normalize("NFKC", token.translate(_PLAIN)).lower().strip()
    return URL if _IS_URL.match(form) else _SPELLINGS.get(form, form)


def is_word(token: str) -> bool:
    return token[0].isalnum() or token[-1].isdecimal()  # .5


def words_of(text: str) -> list[str]:
    """The normalized words of a text, without punctuation."""
    return [normalize(token) for token in tokenize(text).texts if is_word(token)]


class TokenCache(dict[str, T]):
    """Remembers a function of one token. Bounded, and safe to share between threads."""

    MOST_TOKENS = 100_000
    LONGEST_TOKEN = 64

    def __init__(self, compute: Callable[[str], T]) -> None:
        self._compute = compute

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickled empty, since it holds patients' words."""
        return type(self), (None,), vars(self)

    def __missing__(self, token: str) -> T:
        value = self._compute(token)
        if len(token) <= self.LONGEST_TOKEN:
            if len(self) >= self.MOST_TOKENS:
                self.clear()
            self[token] = value
        return value
