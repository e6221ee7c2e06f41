"""The lists of words.toml, as regular expressions."""

import re
import tomllib
from functools import cache
from pathlib import Path

_LISTS: dict[str, list[str]] = tomllib.loads(
    Path(__file__).with_name("words.toml").read_text("utf-8")
)
_NAME = re.compile(r"<<(\w+)>>")
# Without its apostrophe, "\w+n't" would take in "patient" and "went".
_CONTRACTION = "(?:do|does|did|have|has|had|is|was|are|were|ca|could|wo|would|should|ai)n't"


@cache
def pattern(template: str) -> re.Pattern[str]:
    """A regular expression in which <<name>> is any whole item of that list."""
    source = _expanded(template).replace(r"\w+n't", _CONTRACTION).replace("'", "['’]?")
    return re.compile(source, re.IGNORECASE)


def has(name: str, text: str) -> bool:
    return bool(pattern(f"<<{name}>>").search(text))


def only(name: str, text: str) -> bool:
    """Whether a text holds no words but those of a list."""
    return not re.search(r"\w", pattern(f"<<{name}>>").sub("", text))


def stems(text: str) -> frozenset[str]:
    """Enough of each word that "cough" and "coughing" are the same."""
    words = re.findall(r"[^\W_]+", text.lower())
    slight = pattern("<<linking>>|any(?:thing)?")
    kept = (word for word in words if word == "back" or not slight.fullmatch(word))
    return frozenset(
        re.sub(r"(?<=...)(?:iness|ing|ish|ed|er|es|[esy])$", "", word) for word in kept
    )


def _expanded(template: str) -> str:
    def items(name: re.Match[str]) -> str:
        return rf"(?<![\w’])(?:{'|'.join(map(_expanded, _LISTS[name[1]]))})(?!\w|[’\x27]\w)"

    return _NAME.sub(items, template)
