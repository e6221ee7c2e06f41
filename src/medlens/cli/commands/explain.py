from argparse import Namespace
from collections.abc import Iterable, Iterator

import medlens
from medlens.cli import options
from medlens.cli.inputs import Inputs, add_inputs
from medlens.cli.train_space import add_names, names_of
from medlens.cli.views import add_format, show
from medlens.papers.lay_words.candidates import Shortlist
from medlens.render import candidates, html
from medlens.render.json import as_dict, dumps

Reviewed = tuple[medlens.Explanation, medlens.Document, list[Shortlist]]


def add_to(subparsers: options.Subparsers) -> None:
    parser = subparsers.add_parser("explain", help="give the lay meaning of a note's hard words")
    add_inputs(parser)
    add_format(parser)
    options.add_language_and_level(parser)
    options.add_glossary(parser)
    parser.add_argument(
        "--candidates",
        action="store_true",
        help="for reviewers: list ten wordings for each term; the next three options need this",
    )
    options.add_space(parser)
    parser.add_argument("--ranker", metavar="DIR", help="a ranker learned from reviewers' choices")
    add_names(parser, "are neither hard words nor candidates")
    parser.set_defaults(run=run)


def run(given: Namespace) -> int:
    inputs = Inputs(given)
    explainer = options.explainer_of(given, ranker=given.ranker, names=names_of(given))
    how = {"language": given.language, "level": given.level}

    def reviewed() -> Iterator[Reviewed]:
        for document in inputs:
            page = explainer.page(document.text, **how)
            note = page.difficult()
            yield note, document, list(map(page.shortlist, note.terms))

    if given.candidates:
        _show_candidates(reviewed(), given.format)
    else:
        show(
            (
                (explainer.explain(each.text, **how, language_hint=given.language_hint), each)
                for each in inputs
            ),
            given.format,
        )
    return inputs.exit_status


def _show_candidates(notes: Iterable[Reviewed], view: str) -> None:
    if view == "html":
        sections = (html.article(*note[:2]) + candidates.as_html(note[2]) for note in notes)
        for chunk in html.page(sections):
            print(chunk)
        return
    for note, document, shortlists in notes:
        if view == "json":
            fields = as_dict(note, document)
            for term, shortlist in zip(fields["terms"], shortlists, strict=True):
                term["candidates"] = shortlist.to_dict()["candidates"]
            print(dumps(fields))
        else:
            show([(note, document)])
            print(f"\n{candidates.as_text(shortlists)}\n")
