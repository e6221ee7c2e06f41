"""What a note states in a fixed form: its results and its prescriptions."""

from bisect import bisect_right
from itertools import compress

from medlens.explaining.directions.reader import DirectionReader
from medlens.explaining.language import Language
from medlens.explaining.readings.reader import ReadingReader
from medlens.text.results import Direction, Reading, Term
from medlens.text.tokens import TokenCache, Tokens


class Statements:
    """One quick pass over the tokens finds the few places that either grammar must read."""

    def __init__(self, language: Language) -> None:
        has_results, has_prescriptions = (
            (language.folder / f"{name}.toml").exists() for name in ("readings", "directions")
        )
        self._readings = ReadingReader(language) if has_results else None
        self._directions = DirectionReader(language) if has_prescriptions else None
        self._clues = TokenCache(self._clue)

    def read(
        self, text: str, tokens: Tokens, terms: list[Term]
    ) -> tuple[list[Term], list[Reading], list[Direction]]:
        """With the terms corrected by what was read: the L of "9.1 L" is no longer liters."""
        name_ends, medicines, clues = [], [], self._clues
        places = zip(tokens.texts, tokens.starts, strict=True)
        for token, start in compress(places, map(clues.__getitem__, tokens.texts)):
            name_length, is_of_a_medicine = clues[token]  # type: ignore[misc]
            if name_length:
                name_ends.append(start + name_length)
            if is_of_a_medicine:
                medicines.append(start)
        readings, flags = self._readings.read(text, name_ends) if self._readings else ([], [])
        directions = (
            self._directions.read(text, medicines) if self._directions and medicines else []
        )
        return _replaced(terms, flags) if flags else terms, readings, directions

    def _clue(self, token: str) -> tuple[int, bool] | None:
        name_length = self._readings.name_length(token) if self._readings else 0
        clue = name_length, bool(self._directions and self._directions.is_clue(token))
        return clue if any(clue) else None


def _replaced(terms: list[Term], flags: list[Term]) -> list[Term]:
    ends = [flag.end for flag in flags]

    def is_clear(term: Term) -> bool:
        index = bisect_right(ends, term.start)
        return index == len(flags) or flags[index].start >= term.end

    return sorted([*filter(is_clear, terms), *flags], key=lambda term: term.start)
