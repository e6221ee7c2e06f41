"""Explains a word that the glossary lacks, where known parts account for all of it."""

import re
from collections.abc import Iterator

from medlens.explaining.glossary import Glossary
from medlens.explaining.meaning import Meaning, Source, worded

CONFIDENCE = 0.7
_SHORTEST_COMPOUND_PART, _SHORTEST_COMPOUND_TERM = 4, 6
_SURE_COMPOUND_TERM = 9  # a shorter term may lie by chance inside a word that the dictionary knows
_SLOT = re.compile(r"\{([a-z]+)\d?\}")


class Parts:
    """The patterns in a language's parts.toml, such as "{site}itis" and the drug stem "-pril"."""

    def __init__(self, glossary: Glossary) -> None:
        self._glossary = glossary
        table = glossary.language.table("parts")
        self._roots: dict[str, dict[str, str]] = table.get("roots", {})
        self._patterns = [
            (name, re.compile(_SLOT.sub(lambda slot: "[a-z]+", name)), wording)
            for name, wording in table.get("patterns", {}).items()
        ]
        self._expanded: dict[str, re.Pattern[str]] = {}

    def explain(self, form: str, everyday: bool) -> Meaning | None:
        for word in (form, *self._glossary.language.base_forms(form)):
            for _, wording in self.readings(word):
                return worded([wording], Source.PARTS, CONFIDENCE)
        if not self._glossary.language.settings.get("compounds"):
            return None
        return self._compound(form, _SURE_COMPOUND_TERM if everyday else 1)

    def readings(self, form: str) -> Iterator[tuple[str, str]]:
        """Each pattern that accounts for the whole word, with the wording that it gives."""
        for name, outline, wording in self._patterns:
            if not outline.fullmatch(form):
                continue
            if match := self._with_roots(name).fullmatch(form):
                said = {
                    slot: self._roots[slot.rstrip("12")][root]
                    for slot, root in match.groupdict().items()
                }
                if len(set(said.values())) == len(said):
                    yield name, wording.format(**said)

    def _with_roots(self, name: str) -> re.Pattern[str]:
        def roots(slot: re.Match[str]) -> str:
            longest_first = sorted(self._roots[slot[1]], key=len, reverse=True)
            return f"(?P<{slot[0][1:-1]}>{'|'.join(longest_first)})"

        if name not in self._expanded:
            self._expanded[name] = re.compile(_SLOT.sub(roots, name))
        return self._expanded[name]

    def _compound(self, form: str, fewest_letters: int) -> Meaning | None:
        """Two words written as one, at least one of them in the glossary: "wording + word"."""
        language = self._glossary.language
        cuts = range(_SHORTEST_COMPOUND_PART, len(form) - _SHORTEST_COMPOUND_PART + 1)
        best: tuple[int, list[str]] = (0, [])
        if form.startswith(tuple(language.settings.get("reversing", ()))):
            return None
        for cut in cuts:
            head, tail = form[:cut], form[cut:]
            wordings = [self._wording(head, inflected=False), self._wording(tail, inflected=True)]
            pairs = list(zip((head, tail), wordings, strict=True))
            if (lacking := language.settings.get("lacking")) and re.search(lacking, tail):
                continue
            if all(wording or language.is_everyday(part) for part, wording in pairs):
                explained = sum(len(part) for part, wording in pairs if wording)
                best = max(best, (explained, [wording or part for part, wording in pairs]))
        return (
            worded([" + ".join(best[1])], Source.PARTS, CONFIDENCE)
            if best[0] >= fewest_letters
            else None
        )

    def _wording(self, form: str, inflected: bool) -> str | None:
        listing = self._glossary.find((inflected and self._glossary.base_key(form)) or form)
        if listing is None or len(listing.senses) > 1:
            return None
        entry = listing.senses[0][0]
        # A short term turns up by chance inside ordinary words.
        fits = len(listing.term) >= _SHORTEST_COMPOUND_TERM and not entry.expansion
        return entry.wordings[0] if fits and entry.level > 1 else None
