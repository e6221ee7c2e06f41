"""A grammar file of a language: regular expressions that share macros, and wordings."""

import re
import tomllib
from typing import Any

from medlens.explaining.language import DATA, Language

_MACRO = re.compile(r"<<(\w+)>>")
_WRAPPING = re.compile(r"\s*\n\s*|^ {4}")


class Grammar(dict[str, re.Pattern[str]]):
    """The file's [patterns] by name, each compiled on first use. Case does not matter in them."""

    def __init__(self, language: Language, name: str) -> None:
        self.table: dict[str, Any] = language.table(name)
        shared = DATA / f"{name}.toml"
        if shared.exists():  # what is written alike in every language
            common = tomllib.loads(shared.read_text("utf-8"))
            patterns = common["patterns"] | self.table.get("patterns", {})
            self.table = common | self.table | {"patterns": patterns}

    def __missing__(self, name: str) -> re.Pattern[str]:
        self[name] = re.compile(self.expand(self.table["patterns"][name]), re.IGNORECASE)
        return self[name]

    def expand(self, source: str) -> str:
        """A pattern without its line breaks, and with each <<name>> replaced by that pattern."""
        patterns = self.table["patterns"]
        source = _WRAPPING.sub("", source)
        return _MACRO.sub(lambda macro: f"(?:{self.expand(patterns[macro[1]])})", source)

    def say(self, wording: str, **fields: str) -> str:
        return str(self.table["wordings"][wording]).format(**fields)

    def pairs(self, name: str) -> list[tuple[re.Pattern[str], str]]:
        """A list of [pattern, wording]."""
        return [
            (re.compile(self.expand(pattern)), wording) for pattern, wording in self.table[name]
        ]
