"""Rebuild the shipped highlighter: python recipes/highlighter/build.py CORPORA"""

import argparse
import random
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import labelled
import torch
import unlabelled
from teacher import Teacher
from torch import Tensor

from medlens.highlighting.manifest import SHIPPED
from medlens.highlighting import outputs
from medlens.text.labels import Labelled, from_inline, to_inline
from medlens.text.results import Category, Status
from medlens.training.fit import Dataset, fit
from medlens.training.storage import save_tagger
from medlens.training.tagger import Shape, Tagger
from medlens.training.targets import example_of
from medlens.training.terms import glossary_terms, icd_terms, term_examples

# With the two pinned cells and inputs of training/graph.py, these are multiples of 16.
SHAPE = Shape(dimensions=126, cells=(62, 62), pieces=32768, hidden=96, dropout=0.05)
WORDS = 64_000
VARIATIONS = 450_000  # of each kind: with terms swapped, and also reworded by the teacher
TYPO_SHARE = 0.04
# A detail scores a little below a finding, so that a stricter threshold drops the details first.
DETAILS, DETAIL_DISCOUNT = (Category.TIME, Category.SEVERITY, Category.DOSE), 0.06
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def dataset(texts: list[Labelled]) -> Dataset:
    return Dataset(list(map(example_of, texts)), DEVICE)


def blank(texts: list[unlabelled.Forms]) -> Dataset:
    return Dataset(list(map(unlabelled.blank, texts)), DEVICE)


def discount_details(data: Dataset) -> None:
    details = [outputs.CATEGORY.start + outputs.CATEGORIES.index(each) for each in DETAILS]
    is_detail = data.targets[:, details].nan_to_num().sum(1)
    data.targets[:, outputs.MARK] *= 1 - DETAIL_DISCOUNT * is_detail


def teach(
    corpora: Path, teacher: Teacher, training: list[Labelled], scale: float
) -> tuple[Dataset, dict[str, Tensor]]:
    """All that the student learns from, labelled by the teacher, and its words' first vectors."""
    chance = random.Random(0)

    def some(items: list) -> list:
        return chance.sample(items, round(len(items) * scale))

    examples = list(map(example_of, some(training)))
    messages = [example.forms for example in examples]
    talk = some(list(unlabelled.passages(corpora, unlabelled.CONVERSATIONS, chance)))
    documents = some(list(unlabelled.passages(corpora, unlabelled.DOCUMENTS, chance)))
    books = some(list(unlabelled.passages(corpora, ["books"], chance)))
    glossary = some(list(unlabelled.glossary_lines()))

    teacher.adapt(blank(documents + talk + glossary * 2 + messages * 2), batch_tokens=12_000)
    teacher.learn(dataset(some(list(labelled.maccrobat(corpora)))), epochs=1, batch_tokens=3000)
    teacher.learn(Dataset(examples, DEVICE), epochs=4, batch_tokens=3000)

    varier = unlabelled.Varier(examples, chance)
    swapped = [varier.message() for _ in range(round(VARIATIONS * scale))]
    varied = blank([varier.message() for _ in range(round(VARIATIONS * scale))])
    teacher.reword(varied, share=0.13, batch_tokens=40_000)
    forms = [varied.forms[token] for token in varied.tokens.tolist()]
    places = zip(varied.starts, varied.lengths, strict=True)
    reworded = [forms[start : start + size] for start, size in places]

    natural = documents + talk * 2 + books + messages * 4
    data = blank(natural + swapped + reworded)
    states = teacher.label(data, batch_tokens=40_000)
    discount_details(data)

    # The teacher's view of each word, cut down to the student's size.
    reduced, spread, _ = torch.pca_lowrank(states, q=SHAPE.dimensions)
    reduced *= spread.sqrt()
    vectors = dict(
        zip(data.forms, (0.3 * reduced / reduced.std()).clamp(-1.5, 1.5).cpu(), strict=True)
    )
    words = unlabelled.vocabulary(natural + glossary * 4 + swapped[::4], WORDS)
    return data, {word: vectors[word] for word in words if word in vectors}


def with_typos(data: Dataset, words: list[str]) -> Callable[[Tensor], Tensor]:
    """Add misspellings to the dataset's forms, and return what puts them into a batch."""
    chance, known, kinds = random.Random(0), set(words), 6
    table = torch.arange(len(data.forms)).repeat(kinds, 1).numpy()
    for number, form in enumerate(list(data.forms)):
        for kind in range(kinds if form in known and form.isalpha() and len(form) > 3 else 0):
            if (typo := unlabelled.misspelt(form, chance)) not in known:
                table[kind, number] = len(data.forms)
                data.forms.append(typo)
    typos = torch.from_numpy(table).to(DEVICE)

    def corrupt(tokens: Tensor) -> Tensor:
        slips = torch.rand(tokens.shape, device=DEVICE) < TYPO_SHARE
        return torch.where(slips, typos[torch.randint_like(tokens, kinds), tokens], tokens)

    return corrupt


def terms_dataset(corpora: Path) -> Dataset:
    books = (row["text"] for row in labelled.corpus(corpora, "books").values())
    return dataset(term_examples(glossary_terms() + icd_terms(), books))


def distil(
    corpora: Path,
    taught: Dataset,
    vectors: dict[str, Tensor],
    shape: Shape = SHAPE,
    epochs: int = 17,
) -> Tagger:
    student = Tagger(list(vectors), shape)
    student.own.weight.data[1:] = torch.stack(list(vectors.values()))
    student.to(DEVICE)
    fit(student, terms_dataset(corpora), epochs=2, batch_tokens=4000, forget=0.5, title="terms")
    corrupt = with_typos(taught, student.words)
    fit(
        student, taught, epochs=epochs, rate=7e-3, batch_tokens=40_000, forget=0.04, corrupt=corrupt
    )
    return student


def as_lists(messages: list[Labelled]) -> Iterator[Labelled]:
    """Short messages as the items of bulleted lists, where no item's status reaches the next."""
    chance = random.Random(0)
    short = [
        to_inline(replace(message, category=None))
        for message in messages
        if message.spans
        and message.cues is not None
        and len(message.text) < 32
        and "\n" not in message.text
    ]
    for _ in range(len(short)):
        bullet = chance.choice(["- ", "- ", "* ", "{}. ", ""])
        items = enumerate(chance.sample(short, chance.randint(2, 5)), start=1)
        yield from_inline("\\n".join(bullet.format(number) + item for number, item in items))


def as_wrapped(messages: list[Labelled]) -> Iterator[Labelled]:
    """Sentences with a denial, wrapped as in an email, where a line's end stops nothing."""
    chance = random.Random(0)
    for message in messages:
        is_prose = len(message.text.split()) > 3 and "\n" not in message.text
        if is_prose and any(span.status == Status.ABSENT for span in message.spans):
            inside = re.finditer(r"(?<=[a-z]{2}) (?=[a-z])", message.text)
            after_cues = {end for _, end in message.cues or ()}
            text = list(message.text)
            for place in (space.start() for space in inside):
                if chance.random() < (0.3 if place in after_cues else 0.07):
                    text[place] = "\n"
            if "\n" in text:
                yield replace(message, text="".join(text))


def finish(student: Tagger, training: list[Labelled]) -> None:
    """Fine-tune on the labels themselves. They hold too few words to move the vectors."""
    student.own.requires_grad_(False)
    student.pieces.requires_grad_(False)
    student.dropout.p = 0.2
    labels = dataset([*training, *as_lists(training), *as_wrapped(training)])
    discount_details(labels)
    corrupt = with_typos(labels, student.words)
    fit(student, labels, epochs=5, rate=1.2e-3, batch_tokens=3000, forget=0.1, corrupt=corrupt)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--teacher", default="FacebookAI/roberta-large", help="a RoBERTa model")
    parser.add_argument("--scale", type=float, default=1.0, help="the share of the data to use")
    parser.add_argument("--out", type=Path, default=SHIPPED)
    given = parser.parse_args()

    torch.manual_seed(0)
    training, _ = labelled.split(given.corpora)
    taught, vectors = teach(given.corpora, Teacher(given.teacher, DEVICE), training, given.scale)
    student = distil(given.corpora, taught, vectors)
    finish(student, training)
    save_tagger(student, given.out, method="distilled")


if __name__ == "__main__":
    main()
