"""Weights for the five rules, learned from reviewers' choices."""

import math
from typing import NamedTuple

from medlens.errors import MedlensError
from medlens.papers.lay_words.rules import Candidate, Rules
from medlens.text.folders import StrPath, read_manifest, writing_folder

NAME, FORMAT = "ranker", 1
# The last two take up what is chosen for being the glossary's, or the rules would get the credit.
FEATURES = (*Rules._fields, "in_glossary", "place")


def features(candidate: Candidate) -> tuple[float, ...]:
    return (*candidate.rules, candidate.place is not None, candidate.place or 0)


class Ranker(NamedTuple):
    weights: tuple[float, ...]  # one for each of FEATURES

    @classmethod
    def load(cls, folder: StrPath) -> "Ranker":
        manifest = read_manifest(folder, NAME, FORMAT)
        try:
            weights = tuple(float(manifest["weights"][name]) for name in FEATURES)
            if not all(map(math.isfinite, weights)):
                raise ValueError
        except (ValueError, KeyError, TypeError):
            raise MedlensError(f"the ranker in {folder} is damaged; train it again") from None
        return cls(weights)

    def save(self, folder: StrPath) -> None:
        weights = dict(zip(FEATURES, self.weights, strict=True))
        with writing_folder(folder, NAME, {"format": FORMAT, "weights": weights}):
            pass  # the manifest is all there is

    def score(self, candidate: Candidate) -> float:
        pairs = zip(self.weights, features(candidate), strict=True)
        return round(sum(weight * value for weight, value in pairs), 2)
