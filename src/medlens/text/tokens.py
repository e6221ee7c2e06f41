"""The one tokenizer. It never alters the input, so every token can be sliced back out of it."""

import re
import unicodedata
from collections.abc import Callable
from itertools import accumulate
from typing import Any, NamedTuple, TypeVar

T = TypeVar("T")

LINE_BREAK = "\n"
URL = "<url>"

_BREAKS = "\n\r\v\f\x85\u2028\u2029"
_INVISIBLE = "\xad\u200b\u200c\u200d\u2060\ufeff"
# Python's \w leaves out combining marks, which would split "café" and most Indic words.
_MARKS = (
    "\u0300-\u036f\u0483-\u0489\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0981-\u0dff\u0e31-\u0e4e"
    "\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20ff\u3099\u309a\ufe00-\ufe0f\ufe20-\ufe2f"
)
_PATH = r"""(?:[^\s<>",]*[^\s<>"'.,;:!?)\]])?"""
_DOMAIN = r"\.(?:com|org|net|gov|edu|(?:co\.|nhs\.|org\.)?uk)"
_ALNUM = r"[^\W_]"
_TOKEN = re.compile(
    rf"""(
      [A-Za-z]++(?=[ ,])                                  # most words, and quickly
    | (?i:https?://|www\.){_PATH}
    | [A-Za-z](?:\.[A-Za-z](?!{_ALNUM}))++\.?             # p.o.  t.i.d.
    | [A-Za-z](?:/[A-Za-z](?!{_ALNUM}))++                 # s/p  n/v/d
    | \d++(?:[.,/:]\d++)*+                                # 102.4  152/98; a unit is its own word
    | {_ALNUM}++(?:[{_MARKS}{_INVISIBLE}]{_ALNUM}*+|['’`´][^\W\d_]++)*+
      (?:{_DOMAIN}(?![\w-])(?:/{_PATH})?)?
    | [{_BREAKS}]\s*+
    | [.!?]++
    | [\U0001f1e6-\U0001f1ff]{{2}}                        # a flag
    | [^\s{_INVISIBLE}](?:[{_MARKS}\U0001f3fb-\U0001f3ff]|\u200d[^\w\s])*+
    )""",
    re.VERBOSE,
)
_IS_URL = re.compile(rf"https?://|www\.|.+?{_DOMAIN}(?:/|$)")
_PLAIN = str.maketrans(
    dict.fromkeys("‐‑‒–—―−", "-")
    | dict.fromkeys("‘’`´", "'")
    | dict.fromkeys("“”„", '"')
    | dict.fromkeys("•◦▪●‣·∙", "-")
    | dict.fromkeys(_INVISIBLE, "")
)


class Tokens(NamedTuple):
    """A text's words, punctuation and line breaks, as they were typed."""

    texts: list[str]
    starts: list[int]
    ends: list[int]


def tokenize(text: str) -> Tokens:
    if not isinstance(text, str):
        raise TypeError(f"text must be a str, not {type(text).__name__}")
    parts = _TOKEN.split(text)
    edges = list(accumulate(map(len, parts)))
    return Tokens(parts[1::2], edges[:-1:2], edges[1::2])


def normalize(token: str) -> str:
    """The form that models and glossaries see: lower case, with one spelling of each mark."""
    if token.isascii() and token.isalnum():
        return token.lower()
    if token[0] in _BREAKS:
        return LINE_BREAK
    if token[0] in ".!?":
        return "?" if "?" in token else "."
    form = unicodedata.normalize("NFKC", token.translate(_PLAIN)).lower().strip()
    return URL if _IS_URL.match(form) else form or "-"


def is_word(token: str) -> bool:
    return token[0].isalnum()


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
