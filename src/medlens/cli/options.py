"""Options that several commands share."""

import sys
from argparse import ArgumentParser, Namespace
from typing import Any, TypeAlias

import medlens
from medlens.render.terminal import neutralised

Subparsers: TypeAlias = Any  # argparse gives the type no public name

USER_ERROR = 2


def complain(problem: object) -> None:
    print("medlens:", " ".join(neutralised(str(problem)).split()), file=sys.stderr)


def add_model(parser: ArgumentParser) -> None:
    parser.add_argument("--model", metavar="DIR", help="a model from `medlens train highlighter`")


def add_threshold(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--threshold",
        type=float,
        metavar="T",
        help="from 0 to 1; a lower one highlights more (default: the model's own, usually 0.5)",
    )


def add_alerts(parser: ArgumentParser) -> None:
    parser.add_argument("--alerts", metavar="FILE", help="your own alert phrases, one a line")


def alert_phrases_of(options: Namespace) -> tuple[medlens.AlertPhrase, ...]:
    return medlens.read_alert_phrases(options.alerts) if options.alerts else ()


def add_glossary(parser: ArgumentParser) -> None:
    parser.add_argument("--glossary", metavar="FILE", help="your own table of terms and wordings")


def add_space(parser: ArgumentParser) -> None:
    parser.add_argument("--space", metavar="DIR", help="a word space from `medlens train space`")


def add_language_and_level(parser: ArgumentParser) -> None:
    parser.add_argument("--language", metavar="L", help="en or fi (default: detect it)")
    parser.add_argument(
        "--language-hint", metavar="L", help="the likely language of a text too short to tell"
    )
    parser.add_argument(
        "--level",
        choices=[level.value for level in medlens.Level],
        default=medlens.Level.STANDARD,
        help="how much gets explained (default: standard)",
    )


def explainer_of(options: Namespace, **others: Any) -> medlens.Explainer:
    glossary = medlens.read_glossary(options.glossary) if options.glossary else ()
    return medlens.Explainer.load(getattr(options, "space", None), glossary=glossary, **others)
