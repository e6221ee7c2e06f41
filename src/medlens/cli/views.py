"""Prints results in the format that the user chose."""

import os
import sys
from argparse import ArgumentParser
from collections.abc import Iterable

from medlens.render import html
from medlens.render.json import Result, as_dict, dumps
from medlens.render.terminal import Terminal
from medlens.text.document import Document


def add_format(parser: ArgumentParser, *more: str) -> None:
    parser.add_argument("--format", choices=["terminal", "json", "html", *more], default="terminal")


def show(
    results: Iterable[tuple[Result, Document]], view: str = "terminal", brief: bool = False
) -> None:
    """`brief` leaves a conversation's messages out of the terminal."""
    if view == "json":
        chunks: Iterable[str] = (dumps(as_dict(*pair)) for pair in results)
    elif view == "html":
        chunks = html.page(html.article(*pair) for pair in results)
    else:
        terminal = Terminal(
            colour=sys.stdout.isatty() and not os.environ.get("NO_COLOR"), brief=brief
        )
        chunks = ("\n" * bool(n) + terminal.render(*pair) for n, pair in enumerate(results))
    for chunk in chunks:
        print(chunk)
