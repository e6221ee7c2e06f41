"""A language is a folder of data: its settings, its everyday words and its glossary."""

import re
import tomllib
import unicodedata
from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from medlens.text.tokens import TokenCache, normalize, tokenize

DATA = Path(__file__).parent / "data"
HYPHEN = "-"

# A word that the dictionary knows is an inflection of something else only if that is this long.
_SURE_BASE = 8


class Language:
    def __init__(self, folder: Path) -> None:
        self.folder, self.code = folder, folder.name
        self.settings = self.table("language")
        self.name: str = self.settings["name"]
        self.titles = frozenset(self.settings.get("titles", ()))
        self.small_abbreviations = frozenset(self.settings.get("small_abbreviations", ()))
        self.forms = TokenCache(self._form)
        self.bases = TokenCache(lambda form: tuple(self.base_forms(form)))

    def table(self, name: str) -> dict[str, Any]:
        """The contents of one of the language's TOML files; all but language.toml are optional."""
        path = self.folder / f"{name}.toml"
        return tomllib.loads(path.read_text("utf-8")) if path.exists() else {}

    @cached_property
    def everyday(self) -> frozenset[str]:
        path = self.folder / "everyday.words"
        return frozenset(path.read_text("utf-8").split() if path.exists() else ())

    @cached_property
    def patient(self) -> dict[str, re.Pattern[str]]:
        """What shows a patient's age or sex, under the name of its feature."""
        patterns = self.settings.get("patient", {})
        return {f"<{name}>": re.compile(pattern) for name, pattern in patterns.items()}

    def is_everyday(self, form: str) -> bool:
        """Whether this is an ordinary word of the language, so far as is known."""
        if form in self.everyday:
            return True
        return len(form) > 3 and bool(self._lemmatizer and self._lemmatizer(form))

    def key(self, term: str) -> str:
        """How a term is looked up: case, dots, hyphens and possessives make no difference."""
        if term.isascii() and term.replace(" ", "").isalpha():
            return " ".join(term.lower().split())
        forms = map(self._form, tokenize(term).texts)
        return " ".join(form for form in forms if form not in (HYPHEN, ".", "'"))

    def base_forms(self, form: str) -> Iterator[str]:
        """Words that `form` may be an inflection of, likeliest first."""
        shortest = self.settings.get("shortest_base", 0)
        if self._lemmatizer and (lemma := self._lemmatizer(form)):
            yield lemma.lower()
            shortest = _SURE_BASE
        forms = [form] if self._inflected.search(form) else []
        for stage in self._inflections:
            changed = [
                word[: ending.start()] + base
                for word in forms
                for pattern, base in stage
                if (ending := pattern.search(word))
            ]
            yield from (word for word in changed if len(word) >= shortest)
            forms += changed

    def _form(self, token: str) -> str:
        if token.isascii() and token.isalpha():
            return token.lower()
        form = normalize(token)
        if not form[0].isalnum():
            return form
        if not form.isascii() and self.settings.get("fold_accents"):
            letters = unicodedata.normalize("NFD", form)
            form = "".join(letter for letter in letters if not unicodedata.combining(letter))
        form = form.removesuffix("'s").replace("'", "")
        return form if form[0].isdigit() else form.replace(".", "")

    @cached_property
    def _inflections(self) -> list[list[tuple[re.Pattern[str], str]]]:
        return [
            [(re.compile(f"(?:{ending})$"), base) for ending, base in stage]
            for stage in self.settings.get("inflections", ())
        ]

    @cached_property
    def _inflected(self) -> re.Pattern[str]:
        """Any ending at all, which rules most words out in one step."""
        endings = [pattern.pattern for stage in self._inflections for pattern, _ in stage]
        return re.compile("|".join(endings))

    @cached_property
    def _lemmatizer(self) -> Any:
        if not self.settings.get("simplemma"):
            return None
        from simplemma.strategies import DictionaryLookupStrategy
        from simplemma.strategies.dictionaries import StreamDictionaryFactory

        strategy = DictionaryLookupStrategy(StreamDictionaryFactory())
        return lambda form: strategy.get_lemma(form, self.code) if form.isprintable() else None


@cache
def languages() -> dict[str, Language]:
    folders = sorted(path.parent for path in DATA.glob("*/language.toml"))
    return {folder.name: Language(folder) for folder in folders}
