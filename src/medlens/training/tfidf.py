"""The paper's baseline: which n-grams to keep, and how many conversations hold each."""

from collections.abc import Sequence

import numpy as np
from tqdm import tqdm

from medlens.errors import MedlensError
from medlens.highlighting.manifest import new_manifest
from medlens.papers.highlighting.ngrams import Array, Ngrams
from medlens.text.folders import StrPath, writing_folder
from medlens.text.labels import Labelled
from medlens.text.tokens import is_word
from medlens.training.conversations import (
    Conversation,
    common_forms,
    conversations_of,
    enough,
    forms_of,
    messages_of,
)
from medlens.training.space_corpus import FEWEST_DOCUMENTS

THRESHOLD = 0.01


def train_tfidf(texts: Sequence[Labelled], out: StrPath) -> None:
    ngrams = count_ngrams(messages_of(enough(texts)))
    manifest = new_manifest("tfidf", THRESHOLD)
    with writing_folder(out, "model", manifest) as draft:
        ngrams.save(draft)


def count_ngrams(texts: Sequence[Labelled]) -> Ngrams:
    """Only those that many conversations hold, since a rarer one may be a name or an address."""
    conversations, words = conversations_of(texts), sorted(filter(is_word, common_forms(texts)))
    if not words:
        raise MedlensError(f"too little data: no word is in {FEWEST_DOCUMENTS} conversations")
    numbering = Ngrams(words, np.zeros(0), np.zeros(0), len(conversations))
    held = [
        np.unique(np.concatenate([keys for _, keys in numbering.runs(*numbered(each, numbering))]))
        for each in tqdm(conversations, desc="counting", unit=" conversations", disable=None)
    ]
    keys, holders = np.unique(np.concatenate(held), return_counts=True)
    kept = holders >= FEWEST_DOCUMENTS
    return Ngrams(words, keys[kept], holders[kept], len(conversations))


def numbered(conversation: Conversation, ngrams: Ngrams) -> tuple[Array, Array]:
    """The number of each word, and that of its message."""
    messages = [ngrams.numbers(filter(is_word, forms_of(text))) for text in conversation]
    return np.concatenate(messages), np.repeat(range(len(messages)), list(map(len, messages)))
