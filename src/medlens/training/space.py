"""The lay-words paper's joint skip-gram space."""

import json
from collections.abc import Iterable
from typing import Any

import numpy as np

from medlens.errors import MedlensError, needs_extra
from medlens.papers.lay_words.candidates import forms_of
from medlens.papers.lay_words.space import CORPORA, COUNTS, FORMAT, NAME, VECTORS, WORDS
from medlens.text.document import Document
from medlens.text.folders import StrPath, writing_folder
from medlens.training.space_corpus import FEWEST_DOCUMENTS, Shuffler, Tally

with needs_extra("train"):
    from gensim.models import Word2Vec
    from tqdm import tqdm

WINDOW = 2
MIN_COUNT = 10
DIMENSIONS = 300
EPOCHS = 5  # word2vec's own default; the paper names none

_FIRST_RATE, _LAST_RATE = 0.025, 0.0001
_FEWEST_WORDS = 10  # in each corpus's set


class TooLittleText(MedlensError):
    def __init__(self, corpus: str, message: str) -> None:
        super().__init__(message)
        self.corpus = corpus


def train_space(
    clinical: Iterable[Document],
    general: Iterable[Document],
    out: StrPath,
    *,
    names: Iterable[str] = (),
    dimensions: int = DIMENSIONS,
    min_count: int = MIN_COUNT,
    epochs: int = EPOCHS,
    workers: int = 1,
    seed: int = 0,
) -> dict[str, Any]:
    """Write a space that holds none of `names`, and return its manifest.

    With one worker, the same seed gives the same space.
    """
    settings = {"dimensions": dimensions, "min_count": min_count, "epochs": epochs}
    for name, value in (settings | {"workers": workers}).items():
        if value < 1:
            raise MedlensError(f"{name.replace('_', ' ')} must be 1 or more")
    if not 0 <= seed < 2**32:
        raise MedlensError(f"the seed must be from 0 to {2**32 - 1}")
    private = forms_of(names)
    manifest: dict[str, Any] = {"format": FORMAT, "window": WINDOW, **settings, "seed": seed}

    with writing_folder(out, NAME, manifest) as draft, Shuffler(draft, seed) as shuffler:
        tallies = [
            shuffler.add(tqdm(documents, desc=f"reading {corpus}", unit=" texts", disable=None))
            for corpus, documents in zip(CORPORA, (clinical, general), strict=True)
        ]
        words = list(shuffler.numbers)
        counts = np.stack([_counts(tally, len(words)) for tally in tallies], axis=1)
        uses = counts[0].sum(axis=0)
        kept = [n for n in np.flatnonzero(uses >= min_count).tolist() if words[n] not in private]
        sizes = np.count_nonzero(counts[0][:, kept], axis=1).tolist()
        for corpus, tally, size in zip(CORPORA, tallies, sizes, strict=True):
            if size < _FEWEST_WORDS:
                raise TooLittleText(
                    corpus,
                    f"too little {corpus} text: only {size}"
                    f" words are used {min_count} times and in {FEWEST_DOCUMENTS} different"
                    f" documents, out of {tally.documents:,} (a text file is one; so is a row)",
                )
            manifest[corpus] = {
                "documents": tally.documents,
                "words": tally.uses.total(),
                "vectors": size,
            }

        model = Word2Vec(
            sg=1, window=WINDOW, vector_size=dimensions, min_count=1, workers=workers, seed=seed
        )
        model.build_vocab_from_freq({words[number]: int(uses[number]) for number in kept})
        rates = np.linspace(_FIRST_RATE, _LAST_RATE, epochs + 1)
        for epoch in range(epochs):
            title = f"epoch {epoch + 1} of {epochs}"
            model.alpha = rates[epoch]
            model.train(
                tqdm(shuffler.shuffled(kept), title, shuffler.sentences, disable=None),
                total_examples=shuffler.sentences,
                epochs=1,
                end_alpha=rates[epoch + 1],
            )

        # In alphabetical order: the order of first use would spell out the first document.
        kept.sort(key=words.__getitem__)
        vocabulary = [words[number] for number in kept]
        model.wv.unit_normalize_all()
        (draft / WORDS).write_text(json.dumps(vocabulary))
        np.save(draft / VECTORS, model.wv[vocabulary])
        np.save(draft / COUNTS, counts[..., kept])
    return manifest


def _counts(tally: Tally, size: int) -> np.ndarray:
    """Each word's uses and documents, or zeros: even a count would show that a name was there."""
    counts = np.zeros((2, size), np.int64)
    numbers = tally.impersonal()
    counts[:, numbers] = [[column[n] for n in numbers] for column in (tally.uses, tally.holding)]
    return counts
