import re
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import medlens
from medlens.cli import options
from medlens.cli.inputs import Inputs, add_inputs
from medlens.errors import MedlensError
from medlens.render.json import dumps
from medlens.render.terminal import neutralised

if TYPE_CHECKING:
    from medlens.review import Workspace

Report = dict[str, Any]

_BATCH = 200  # documents added at a time, so that no reviewer's save waits long


def add_to(subparsers: options.Subparsers) -> None:
    parser = subparsers.add_parser("review", help="label documents, measure agreement, and learn")
    verbs = parser.add_subparsers(metavar="VERB", required=True)

    def verb(run: Callable[[Namespace], int | None], purpose: str, shows: bool = False) -> Any:
        own: ArgumentParser = verbs.add_parser(run.__name__.strip("_"), help=purpose)
        own.add_argument("workspace", metavar="WORKSPACE", help="its folder")
        if shows:
            own.add_argument("--format", choices=["terminal", "json"], default="terminal")
        own.set_defaults(run=lambda given: run(given) or 0)
        return own

    add = verb(_add, "add documents, making the workspace if it is new")
    add_inputs(add)
    add.add_argument(
        "--job", choices=["highlight", "explain"], help="only this one (default: both)"
    )

    invite = verb(_invite, "add a reviewer, and print their link")
    invite.add_argument("name", metavar="NAME")
    invite.add_argument(
        "--lead", action=BooleanOptionalAction, help="approves wordings and settles; does not label"
    )
    invite.add_argument(
        "--replace", action="store_true", help="end this person's link, and print a new one"
    )
    invite.add_argument("--url", default="http://127.0.0.1:8000", help="where medlens is served")

    revoke = verb(_revoke, "end a reviewer's link")
    revoke.add_argument("name", metavar="NAME")
    revoke.add_argument("--discard-answers", action="store_true", help="and delete their answers")

    share = verb(_share, "choose the share of documents that goes to every reviewer")
    share.add_argument("share", type=float, metavar="SHARE", help="from 0 to 1; it starts at 0.2")

    verb(_status, "show progress", shows=True)
    verb(_list, "list the documents, with their numbers", shows=True)
    delete = verb(_delete, "delete documents, with all that was said of them")
    delete.add_argument("documents", nargs="*", type=int, metavar="NUMBER", help="as in `list`")
    verb(_backup, "copy the workspace").add_argument("out", metavar="DIR", help="a new folder")

    verb(_agreement, "show how far reviewers agree, and where they differ", shows=True)
    settle = verb(_settle, "choose one option of a disagreement or a wording")
    settle.add_argument("name", metavar="NAME", help="as in `agreement`")
    settle.add_argument("option", type=int, metavar="OPTION", help="the number of the right one")
    verb(_wordings, "list the proposed and the live wordings", shows=True)
    for ruling in (
        verb(_approve, "let wordings reach patients, at the next `learn`"),
        verb(_withdraw, "take wordings from patients at once, or turn them down"),
    ):
        ruling.add_argument("names", nargs="+", metavar="NAME", help="as in `wordings`")

    learn = verb(_learn, "learn a highlighter, a glossary and a ranker", shows=True)
    options.add_model(learn)
    options.add_glossary(learn)

    export = verb(_export, "write the finished answers to a file")
    export.add_argument("what", choices=["notes", "highlights", "answers", "glossary"])
    export.add_argument("out", type=Path, metavar="FILE", help="a new file")
    export.add_argument("--reviewer", metavar="NAME", help="only this reviewer's answers")
    export.add_argument(
        "--format", metavar="F", help="of highlights: jsonl, inline, brat, doccano or label-studio"
    )
    export.add_argument("--language", metavar="L", default="en", help="of a glossary (default: en)")


def _workspace(given: Namespace, create: bool = False) -> "Workspace":
    from medlens.review import Workspace

    return Workspace(given.workspace, create=create)


def _print(given: Namespace, report: Report, lines: Callable[[Report], Iterable[str]]) -> None:
    for line in [dumps(report)] if given.format == "json" else lines(report):
        print(neutralised(line).replace("\n", " "))


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _add(given: Namespace) -> int:
    from medlens.review.records import Job
    from medlens.review.workspace import check_reviewable

    inputs = Inputs(given)

    def reviewable() -> Iterator[medlens.Document]:
        for document in inputs:
            try:
                check_reviewable(document)
            except MedlensError as error:
                options.complain(error)
                inputs.exit_status = options.USER_ERROR
                continue
            for part in document.unread:
                options.complain(f"{document.source or 'a document'}: not read: {part}")
            yield document

    documents, new, known = reviewable(), 0, 0
    while batch := list(islice(documents, _BATCH)):
        added = _workspace(given, create=True).add(batch, [Job(given.job)] if given.job else [*Job])
        new, known = new + added.new, known + added.known
    print(f"Added {_count(new, 'document')}" + (f"; {known:,} there already." if known else "."))
    return inputs.exit_status


def _invite(given: Namespace) -> None:
    if not re.fullmatch(r"https?://[^\s?#]+", given.url):
        raise MedlensError("write --url like https://portal.example.org/medlens")
    workspace = _workspace(given)
    secret = workspace.invite(given.name, lead=given.lead, replace=given.replace)
    print(f"{given.url.rstrip('/')}/review#key={secret}")
    if invited := workspace.reviewer(secret):
        role = "a lead" if invited.lead else "a reviewer"
        options.complain(f"this is the one link of {invited.name}, {role}; it is not shown again")


def _revoke(given: Namespace) -> None:
    _workspace(given).revoke(given.name, discard=given.discard_answers)
    print(f"Revoked. Their answers are {'deleted' if given.discard_answers else 'kept'}.")


def _share(given: Namespace) -> None:
    (workspace := _workspace(given)).share(given.share)
    print(
        "{shared:,} of {documents:,} documents go to every reviewer.".format(**workspace.status())
    )


def _status(given: Namespace) -> None:
    def lines(status: Report) -> Iterator[str]:
        yield f"{_count(status['documents'], 'document')}, {status['shared']:,} for every reviewer"
        for job, counts in status["jobs"].items():
            yield f"{job}: {counts['finished']:,} of {counts['documents']:,} finished"
            for reviewer in status["reviewers"]:
                if states := [
                    f"{count:,} {state}" for state, count in reviewer[job].items() if count
                ]:
                    yield f"  {reviewer['name']}: {', '.join(states)}"
        names = [
            it["name"] + (" (revoked)" if it["revoked"] else " (lead)" if it["lead"] else "")
            for it in status["reviewers"]
        ]
        yield f"Reviewers: {', '.join(names) or 'none; add one with `medlens review invite`'}"
        learned = [f"a {name}" for name in ("highlighter", "ranker") if status["learned"][name]]
        yield f"In place: {', '.join([*learned, _count(status['learned']['wordings'], 'wording')])}"

    _print(given, _workspace(given).status(), lines)


def _list(given: Namespace) -> None:
    def lines(row: Report) -> Iterator[str]:
        about = [*row["jobs"], *["shared"] * row["shared"], _count(row["finished"], "review")]
        yield f"{row['document']:>5}  {row['source'] or '(no file)'}  [{', '.join(about)}]"

    for row in _workspace(given).listing():
        _print(given, row, lines)


def _delete(given: Namespace) -> None:
    (workspace := _workspace(given)).delete(given.documents)
    print(f"Deleted {_count(len(set(given.documents)), 'document')}.")
    if given.documents and workspace.model.exists():
        print(f"The model in {workspace.model} may have learned from them; remove it to undo that.")


def _backup(given: Namespace) -> None:
    _workspace(given).backup(given.out)
    print("Backed up. The copy is a workspace, and holds patient text.")


def _agreement(given: Namespace) -> None:
    from medlens.review.agreement import report
    from medlens.review.printing import agreement_lines

    _print(given, report(_workspace(given)), agreement_lines)


def _settle(given: Namespace) -> None:
    from medlens.review.rulings import Decision, settle

    (chosen,) = settle(_workspace(given), [Decision(given.name, given.option)])
    print(neutralised(f"Settled: {chosen}"))


def _wordings(given: Namespace) -> None:
    from medlens.review.printing import row_lines
    from medlens.review.rulings import wording_rows

    with _workspace(given).reading() as db:
        rows = wording_rows(db)
    for row in rows:
        _print(given, row, lambda one: row_lines([one]))


def _approve(given: Namespace) -> None:
    from medlens.review.rulings import rule_together

    rule_together(_workspace(given), names := set(given.names), approve=True)
    print(f"Approved {_count(len(names), 'wording')}. Run `medlens review learn` to apply.")


def _withdraw(given: Namespace) -> None:
    from medlens.review.rulings import rule_together

    rule_together(_workspace(given), names := set(given.names), approve=False)
    print(f"Withdrew {_count(len(names), 'wording')}.")


def _learn(given: Namespace) -> None:
    from medlens.review.learning import learn
    from medlens.review.printing import learning_lines

    glossary = medlens.read_glossary(given.glossary) if given.glossary else ()
    _print(given, learn(_workspace(given), start=given.model, glossary=glossary), learning_lines)


def _export(given: Namespace) -> None:
    from medlens.review import export

    if given.format and given.what != "highlights":
        raise MedlensError("--format is for highlights; any other export goes by the file's name")
    workspace = _workspace(given)
    match given.what:
        case "notes":
            written = _count(export.notes(workspace, given.out, given.reviewer), "note")
        case "answers":
            written = _count(export.answers(workspace, given.out, given.reviewer), "answer")
        case "glossary":
            if given.reviewer:
                raise MedlensError("the glossary is of no one reviewer; leave out --reviewer")
            written = _count(export.glossary(workspace, given.out, given.language), "wording")
        case _:
            form = given.format or "jsonl"
            done, unsettled = export.highlights(workspace, given.out, form, given.reviewer)
            written = _count(done, "document")
            written += f", leaving out {unsettled:,} with a disagreement" if unsettled else ""
    print(f"Exported {written}.")
