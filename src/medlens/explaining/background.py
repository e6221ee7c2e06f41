"""What the whole of a note says about a term in it. Each fact is worked out only if asked for."""

from collections.abc import Callable
from functools import cached_property

from medlens.explaining.language import Language

_OPENING = 400  # characters in which a note says who it is about
_FEWEST_TOKENS_FOR_A_TOPIC = 40
_SPELT_OUT = 4.0
_CHOSEN_BEFORE = 1.0  # less, since one note often has both senses of d/c or PT


class Background:
    def __init__(
        self, language: Language, text: str, tokens: list[str], stem: Callable[[str], str]
    ) -> None:
        self._language, self._text, self._tokens, self._stem = language, text, tokens, stem
        self._said: dict[str, bool] = {}
        self.chosen: set[str | None] = set()  # the full forms that abbreviations have had so far

    @cached_property
    def patient(self) -> list[str]:
        """Features such as <adult>, from the [patient] patterns in language.toml."""
        opening = self._text[:_OPENING]
        return [name for name, pattern in self._language.patient.items() if pattern.search(opening)]

    def support(self, full_form: str) -> float:
        """Log odds for a sense that the note spells out anywhere, or has already abbreviated."""
        if full_form not in self._said:
            self._said[full_form] = " " in full_form and full_form.lower() in self._lowered
        if self._said[full_form]:
            return _SPELT_OUT
        return _CHOSEN_BEFORE if full_form in self.chosen else 0

    def is_off_topic(self, topic: list[str]) -> bool:
        """Whether the note is long enough to have a topic, and has no word of this one."""
        is_long = len(self._tokens) >= _FEWEST_TOKENS_FOR_A_TOPIC
        return is_long and self._stems.isdisjoint(topic)

    @cached_property
    def _lowered(self) -> str:
        return self._text.lower()

    @cached_property
    def _stems(self) -> set[str]:
        return set(map(self._stem, self._tokens))
