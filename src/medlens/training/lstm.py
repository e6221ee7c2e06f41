"""The paper's two LSTMs: trained on medical against ordinary terms, then on messages."""

import random
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass

import numpy as np
import torch

from medlens.errors import MedlensError
from medlens.highlighter import Highlighter
from medlens.highlighting import outputs
from medlens.highlighting.network import Floats
from medlens.highlighting.vocabulary import model_form
from medlens.papers.highlighting.scorers import Texts, marks
from medlens.text.folders import StrPath
from medlens.text.labels import Labelled
from medlens.training.conversations import common_forms, forms_of
from medlens.training.messages import written_messages
from medlens.training.storage import save_tagger
from medlens.training.tagger import Shape, Tagger
from medlens.training.targets import Example, example_of
from medlens.training.tuning import one_thread, tuned
from medlens.training.vectors import Vectors, train_vectors

UNIGRAM, NGRAM = "unigram-lstm", "ngram-lstm"
CELLS = 256
THRESHOLD = 0.5

# What the paper leaves open.
TERM_EPOCHS = 2
WORDS_TOGETHER = 8
EPOCHS = 4
RATE = 3e-3
BATCH_TOKENS = 512
FEWEST_STEPS = 100  # with few labels, batches are made smaller
SPREAD = 0.5  # of each dimension of the vectors
UNKNOWN_SHARE = 0.02  # of words read as unknown, so that an unknown one means something


@dataclass(frozen=True)
class Lstm:
    method: str
    tagger: Tagger

    def fine_tuned(self, texts: Sequence[Labelled], seed: int = 0) -> "Lstm":
        """A copy that has learned from these labels. With none, it is the same."""
        if not (examples := _examples(texts, self.method)):
            return self
        tagger = _trained(self.tagger, examples, common_forms(texts), EPOCHS, seed, "fine-tuning")
        return Lstm(self.method, tagger)

    def save(self, folder: StrPath) -> None:
        save_tagger(self.tagger, folder, self.method, THRESHOLD)

    def highlighter(self) -> Highlighter:
        """One to measure, without writing a folder."""
        return Highlighter(Highlighter.load().network, THRESHOLD, self._scores)

    @torch.no_grad()
    def _scores(self, texts: Texts) -> Floats:
        forms = [list(map(model_form, tokens)) for tokens in texts if tokens]
        logits = [torch.zeros(0, 1)]
        with one_thread():
            for vectors in (self.tagger.embed(self.tagger.spell(each)) for each in forms):
                steps = vectors[None] if self.method == UNIGRAM else vectors[:, None]
                lengths = torch.full([steps.shape[1]], len(steps))
                logits.append(self.tagger(steps, lengths).reshape(-1, 1))
        return marks(torch.cat(logits).numpy())


def vectors_for(terms: Iterable[Labelled], texts: Sequence[Labelled], seed: int = 0) -> Vectors:
    """Trained on the user's texts, the written messages and the medical terms."""
    return train_vectors(written_messages() + [term for term in terms if term.spans], texts, seed)


def terms_only(
    terms: Sequence[Labelled], vectors: Vectors, method: str = NGRAM, seed: int = 0
) -> Lstm:
    """The starting weights: `terms` is from `terms.medical_terms`, and no message has been seen."""
    if method not in (UNIGRAM, NGRAM):
        raise MedlensError(f"the method must be {UNIGRAM} or {NGRAM}, not {method}")
    torch.manual_seed(seed)
    tagger = Tagger(vectors.words, Shape(vectors.table.shape[1], cells=(CELLS,), outputs=1))
    table = vectors.table - vectors.table.mean(axis=0)
    # The stored vectors are bytes, whose range a few outliers would waste.
    table = np.clip(table / max(table.std(), 1e-9), -4, 4) * SPREAD
    tagger.own.weight.data[1:] = torch.from_numpy(table)
    examples = _term_words(terms, 1 if method == UNIGRAM else WORDS_TOGETHER, seed)
    return Lstm(method, _trained(tagger, examples, frozenset(), TERM_EPOCHS, seed, "terms"))


def _trained(
    start: Tagger, examples: list[Example], common: Set[str], epochs: int, seed: int, title: str
) -> Tagger:
    tokens = epochs * sum(len(example.forms) for example in examples)
    return tuned(
        start,
        examples,
        common,
        epochs=epochs,
        rate=RATE,
        batch_tokens=min(BATCH_TOKENS, max(32, tokens // FEWEST_STEPS)),
        forget=UNKNOWN_SHARE,
        seed=seed,
        title=title,
    )


def _term_words(terms: Sequence[Labelled], together: int, seed: int) -> list[Example]:
    """Each word once, in random runs. One that the books use too, such as "of", is ordinary.

    Given whole terms, a network learns only that any input of several words is medical.
    """
    medical = {form for term in terms if term.spans for form in forms_of(term)}
    ordinary = {form for term in terms if not term.spans for form in forms_of(term)}
    words = sorted(medical | ordinary)
    random.Random(seed).shuffle(words)
    runs = (words[start : start + together] for start in range(0, len(words), together))
    return [
        Example(run, np.array([[it not in ordinary] for it in run], np.float32)) for run in runs
    ]


def _examples(texts: Iterable[Labelled], method: str) -> list[Example]:
    examples = [
        Example(forms, targets[:, : outputs.MARK + 1])
        for forms, targets in map(example_of, texts)
        if forms
    ]
    if method == NGRAM:
        return examples
    return [
        Example([form], target[None])
        for forms, targets in examples
        for form, target in zip(forms, targets, strict=True)
    ]
