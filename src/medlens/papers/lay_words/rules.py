"""The lay-words paper's five scoring rules and its test of difficulty, with all their constants."""

from dataclasses import dataclass
from typing import NamedTuple
from unicodedata import category

# Given by the paper.
CONTEXT_WORDS = 3  # a side
CONTEXT_WEIGHT = DOCUMENT_WEIGHT = 0.3
NEIGHBOURS = 30  # from each corpus
SHOWN = 10
SIMILARITY_SCALE = 150
UPPER_SIMILARITY, LOWER_SIMILARITY = 0.7, 0.6
SHORT = 4  # letters
MATCHED_LETTERS = 3


class Rules(NamedTuple):
    """The points that each rule gave a candidate."""

    similarity: float
    length: float
    characters: float
    frequency: float
    abbreviation: float


class Candidate(NamedTuple):
    text: str
    source: str
    score: float  # the sum of `rules`, or a ranker's score
    rules: Rules
    place: int | None = None  # in the glossary's own order, from 0; None for the space's
    expansion: str | None = None  # the abbreviation's full form that this wording is for


class Frequency(NamedTuple):
    """Uses in a million words of each corpus, so that one threshold suits corpora of any size."""

    clinical: float = 0.0
    general: float = 0.0


@dataclass(frozen=True)
class Constants:
    """What the paper leaves open, as tuned by `recipes/papers/lay_words.py --tune`."""

    close_reward: float = 10
    far_penalty: float = 5
    as_long_reward: float = 2
    longer_reward: float = 1
    shorter_penalty: float = 1
    letters_reward: float = 20
    other_characters_penalty: float = 10
    clinical_reward: float = 20
    general_reward: float = 40
    common_in_clinical: float = 50
    common_in_general: float = 10
    short_penalty: float = 20
    matched_letter_reward: float = 20

    rare_in_general: float = 200
    jargon_ratio: float = 20
    short_jargon_ratio: float = 10

    def score(
        self, word: str, candidate: str, similarity: float | None, frequency: Frequency
    ) -> Rules:
        """Both texts are in lower case. `similarity` is None where either has no vector."""
        return Rules(
            0.0 if similarity is None else self._similarity(similarity),
            self._length(word, candidate),
            self._characters(word, candidate),
            self._frequency(frequency),
            self._abbreviation(word, candidate),
        )

    def is_difficult(self, word: str, frequency: Frequency) -> bool:
        """Whether a word is rare in general text, or far commoner in clinical text."""
        if not any(map(str.isalpha, word)):
            return False
        ratio = self.short_jargon_ratio if len(word) < SHORT else self.jargon_ratio
        return frequency.general < max(self.rare_in_general, frequency.clinical / ratio)

    def _similarity(self, cosine: float) -> float:
        points = SIMILARITY_SCALE * cosine + self.close_reward * (cosine >= UPPER_SIMILARITY)
        return round(points - self.far_penalty * (cosine < LOWER_SIMILARITY), 2)

    def _length(self, word: str, candidate: str) -> float:
        if len(candidate) < len(word):
            return -self.shorter_penalty
        return self.as_long_reward + self.longer_reward * (len(candidate) > len(word))

    def _characters(self, word: str, candidate: str) -> float:
        kinds = _kinds(candidate)
        reward = self.letters_reward * (kinds == {"letter"})
        return reward - self.other_characters_penalty * (kinds != _kinds(word))

    def _frequency(self, frequency: Frequency) -> float:
        clinical = self.clinical_reward * (frequency.clinical > self.common_in_clinical)
        return clinical + self.general_reward * (frequency.general > self.common_in_general)

    def _abbreviation(self, word: str, candidate: str) -> float:
        if len(candidate) < SHORT:
            return -self.short_penalty
        # Only a short word can be cut from a longer one: hypotension is no form of hypertension.
        openings = range(1, min(len(word), MATCHED_LETTERS) + 1) if len(word) <= SHORT else ()
        return self.matched_letter_reward * sum(candidate.startswith(word[:n]) for n in openings)


TUNED = Constants()

_KINDS = {"L": "letter", "M": "letter", "N": "number"}  # by Unicode category


def _kinds(text: str) -> set[str]:
    if text.isalpha():
        return {"letter"}
    return {_KINDS.get(category(character)[0], "other") for character in text if character != " "}
