"""Fine-tune the shipped highlighter on all our labels, on one core.

python recipes/highlighter/build.py CORPORA GOLD

To teach it more, add a file to `training/written` or `recipes/labels`, or a source to
`labelled.everything`, and lower --anchor. For a few hard cases, name their file in
`layouts.EMPHASIS`. For more real text with no labels, add it to `real.texts`.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import labelled
import layouts
import numpy as np
from ensemble import blended, encoded, taught
from typos import with_typos

from medlens.evaluation.highlights import evaluate
from medlens.glance import network as glance
from medlens.highlighter import Highlighter
from medlens.highlighting import outputs
from medlens.highlighting.manifest import SHIPPED
from medlens.highlighting.network import Floats, Network
from medlens.text.labels import Labelled
from medlens.text.results import Category, Status
from medlens.training.fit import Dataset, fit
from medlens.training.storage import load_tagger, save_tagger
from medlens.training.tagger import Tagger
from medlens.training.targets import Example, example_of
from medlens.training.tuning import one_thread

# A detail scores a little below a finding, so that a stricter threshold drops the details first.
DETAILS, DETAIL_DISCOUNT = (Category.TIME, Category.SEVERITY, Category.DOSE), 0.06
# Chosen on the held-out real messages.
ENCODER_SHARE = 0.4
# The glance's labels leave out more details than ours, so a mark counts for more than a gap.
MARKED_SHARE, UNMARKED_SHARE = 0.8, 0.1
EARLIER_SHARE = 0.3  # in the final weights


def own_examples(own: list[Labelled], teachers: list[Network], anchor: float) -> list[Example]:
    """Familiar labels are mixed with the teachers' answers, so that the model forgets little."""
    familiar, new = (list(map(labels_of, each(own))) for each in (layouts.familiar, layouts.new))
    said = taught(teachers, [example.forms for example in familiar])
    for (_, targets), answers in zip(familiar, said, strict=True):
        targets[:] = with_denials(blended(targets, answers, anchor), targets)
    return familiar + new


def glance_examples(
    data: labelled.Split, teachers: list[Network], encoder: glance.Encoder
) -> Iterator[Example]:
    """The ensemble's answers, mixed with the glance's labels where there are any."""
    real = [*data.glances, *map(Labelled, data.unlabelled)]
    messages, unlabelled = real + data.openings, set(data.unlabelled)
    examples = list(map(labels_of, messages))
    said = taught(teachers, [example.forms for example in examples])
    for number, (forms, labels) in enumerate(examples):
        text, targets = messages[number].text, said[number]
        if number < len(real):  # on its own written chats, the encoder just repeats their labels
            targets = blended(targets, discounted(encoded(encoder, text)), ENCODER_SHARE)
        if text not in unlabelled:
            shares = np.where(labels[:, [outputs.MARK]] > 0, MARKED_SHARE, UNMARKED_SHARE)
            targets = with_denials(blended(targets, labels, shares), labels)
        yield Example(forms, targets)


def with_denials(targets: Floats, labels: Floats) -> Floats:
    """A denial and its cue stay as labelled: a softened one would be shown as uncertain."""
    is_absent = labels[:, outputs.STATUS.start + outputs.STATUSES.index(Status.ABSENT)] == 1
    targets[is_absent, outputs.STATUS] = labels[is_absent, outputs.STATUS]
    targets[labels[:, outputs.DENIAL] == 1, outputs.DENIAL] = 1
    return targets


def labels_of(message: Labelled) -> Example:
    forms, targets = example_of(message)
    return Example(forms, discounted(targets))


def discounted(targets: Floats) -> Floats:
    details = [outputs.CATEGORY.start + outputs.CATEGORIES.index(each) for each in DETAILS]
    targets[targets[:, details].sum(axis=1) > 0.5, outputs.MARK] *= 1 - DETAIL_DISCOUNT
    return targets


def fine_tune(tagger: Tagger, examples: list[Example], epochs: int, rate: float) -> None:
    """The labels hold too few words to move the vectors."""
    tagger.own.requires_grad_(False)
    tagger.pieces.requires_grad_(False)
    tagger.dropout.p = 0.05
    data = Dataset(examples)
    corrupt = with_typos(data, tagger.words)
    with one_thread():
        fit(tagger, data, epochs=epochs, rate=rate, batch_tokens=3000, forget=0.04, corrupt=corrupt)


def average(tagger: Tagger, earlier: Tagger) -> None:
    """Averaging the weights wins back some of what fine-tuning forgets, above all denials."""
    for weights, others in zip(tagger.parameters(), earlier.parameters(), strict=True):
        if weights.requires_grad:
            weights.data.lerp_(others.data, EARLIER_SHARE)


def report(name: str, folder: Path, held_out: dict[str, list[Labelled]]) -> None:
    highlighter = Highlighter.load(folder)
    for source, messages in held_out.items():
        print(name, source, evaluate(messages, highlighter, resamples=0), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("gold", type=lambda folder: labelled.Gold(Path(folder)))
    parser.add_argument("--start", type=Path, default=SHIPPED, help="the model to start from")
    parser.add_argument(
        "--earlier", type=Path, help="an ancestor of that model, to learn from and be averaged with"
    )
    parser.add_argument("--encoder", type=Path, default=glance.SHIPPED, help="the glance's model")
    parser.add_argument("--out", type=Path, default=SHIPPED)
    parser.add_argument("--epochs", type=int, default=2)
    parser.add_argument("--rate", type=float, default=8e-4)
    parser.add_argument(
        "--anchor", type=float, default=0.6, help="the teachers' share in familiar labels"
    )
    given = parser.parse_args()

    data = labelled.split(given.corpora, given.gold)
    report("before", given.start, data.held_out)
    tagger = load_tagger(given.start)
    teachers = [Network(folder) for folder in (given.start, given.earlier) if folder]
    examples = own_examples(data.own, teachers, given.anchor)
    examples += glance_examples(data, teachers, glance.Encoder(given.encoder))
    fine_tune(tagger, examples, given.epochs, given.rate)
    if given.earlier:
        average(tagger, load_tagger(given.earlier))
    save_tagger(tagger, given.out, method="distilled")
    report("after", given.out, data.held_out)


if __name__ == "__main__":
    main()
