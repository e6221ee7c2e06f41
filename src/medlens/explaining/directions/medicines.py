"""The medicines that a language knows by name."""

import re
from functools import cached_property

from medlens.explaining.glossary import lines_of
from medlens.explaining.grammar import Grammar
from medlens.explaining.language import Language

_WORD = re.compile(r"[^\W\d_]+|\d+")
_JOINS = ("-", "/")


class Medicines:
    """A medicine is known by the first name of its glossary line, which its brands share."""

    def __init__(self, language: Language, grammar: Grammar) -> None:
        entries = [line.text.partition("|") for line in lines_of(language.folder / "drugs.txt")]
        lines = [names for names, _, _ in entries]
        self._grammar, self._entries = grammar, entries
        self._language = language
        self._names: dict[str, str] = {}
        self._openings: set[str] = set()
        for line in (*lines, *grammar.table["more_medicines"].split(",")):
            names = line.lower().split(";")
            for name in names:
                words = _WORD.findall(name)
                self._names.setdefault(" ".join(words), names[0].strip())
                self._openings.update(" ".join(words[: size + 1]) for size in range(len(words)))
        for word in grammar.table["not_medicines"]:
            self._names.pop(word, None)

    def opening(self, word: str) -> str | None:
        """The form under which a word opens a name, if it does."""
        form = word.lower()
        if form in self._openings:
            return form
        if not self._language.settings.get("agreement") or not form.isalpha():
            return None
        return next((base for base in self._language.bases[form] if base in self._names), None)

    def longest(self, key: str, words: list[str], first: int) -> tuple[int, str] | None:
        """The last word of the longest name that opens with a key, and the medicine."""
        found = (first, self._names[key]) if key in self._names else None
        for place in range(first + 1, len(words)):
            if words[place] in _JOINS:
                continue
            key = f"{key} {words[place].lower()}"
            if key not in self._openings:
                break
            if key in self._names:
                found = place, self._names[key]
        return found

    def is_never_for_the_eye(self, medicine: str) -> bool:
        """False for a medicine that is not listed, since nothing is known of it."""
        return medicine in self._listed and not self._grammar["for_the_eye"].search(
            self._listed[medicine]
        )

    @cached_property
    def _listed(self) -> dict[str, str]:
        """Each medicine's names and what it is for."""
        entries = {
            names.partition(";")[0].strip().lower(): "".join([names, *rest])
            for names, *rest in self._entries
        }
        return dict.fromkeys(self._names.values(), "") | entries

    def called(self, word: str) -> str | None:
        key = self.opening(word)
        return key and self._names.get(key)
