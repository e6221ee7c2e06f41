"""LIME: how much each word speaks for the category that a linear classifier gives its text.

The sampling, kernel and regression are those of the `lime` package's text explainer, with every
word kept in the explanation. All the samples of a text are classified at once.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from medlens.papers.highlighting.ngrams import Array, Ngrams

SAMPLES = 5000
KERNEL_WIDTH = 0.25  # in cosine distance
RIDGE = 1.0
PASSAGE = 400  # words; a longer text is explained in parts, which keeps memory flat


@dataclass(frozen=True)
class Lime:
    ngrams: Ngrams
    coefficients: Array  # [category, n-gram]
    intercepts: Array
    seed: int

    def scores(self, forms: Sequence[str]) -> Array:
        """A word that speaks against the category scores zero."""
        if not forms:
            return np.zeros(0)
        parts = np.array_split(np.array(forms, object), -(-len(forms) // PASSAGE))
        weights: Array = np.concatenate([self.weights(part.tolist()) for part in parts])
        return weights.clip(0, 1)

    def weights(self, forms: Sequence[str]) -> Array:
        places: dict[str, int] = {}
        words = np.array([places.setdefault(form, len(places)) for form in forms])
        random, size = np.random.default_rng(self.seed), len(places)
        removed = np.append(0, random.integers(1, size + 1, SAMPLES - 1))  # first, the text itself
        kept = random.permuted(np.arange(size) >= removed[:, None], axis=1)

        samples, positions = kept[:, words].nonzero()
        chances = self.probabilities(self.ngrams.numbers(forms)[positions], samples, SAMPLES)
        chance = chances[:, chances[0].argmax()]
        distances = 1 - np.sqrt(1 - removed / size)
        nearness = np.exp(-0.5 * (distances / KERNEL_WIDTH) ** 2)
        centred = kept - np.average(kept, axis=0, weights=nearness)
        weighted = centred.T * nearness
        fitted = np.linalg.solve(weighted @ centred + RIDGE * np.eye(size), weighted @ chance)
        weights: Array = fitted[words]
        return weights

    def probabilities(self, numbers: Array, texts: Array, count: int) -> Array:
        """[text, category], for the words of `count` texts laid end to end."""
        found = self.ngrams.find(numbers, texts)
        rows, columns, values = self.ngrams.weigh(texts[found.starts], found.columns)
        sums = [np.bincount(rows, values * each[columns], count) for each in self.coefficients]
        logits = np.stack(sums, axis=1) + self.intercepts
        odds: Array = np.exp(logits - logits.max(axis=1, keepdims=True))
        odds /= odds.sum(axis=1, keepdims=True)
        return odds
