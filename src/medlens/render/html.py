"""Results as one HTML file that needs nothing else and runs no script."""

from collections.abc import Iterable, Iterator
from html import escape
from pathlib import Path

from medlens.glance.items import Heading
from medlens.render import wording
from medlens.render.html_note import explained
from medlens.render.json import Result
from medlens.text.document import Document
from medlens.text.findings import Conversation
from medlens.text.results import Explanation, Highlights, Span

_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>{style}</style>
<main>"""


def page(sections: Iterable[str], title: str = "medlens") -> Iterator[str]:
    """A whole file around sections of HTML, a piece at a time."""
    style = Path(__file__).with_name("page.css").read_text("utf-8")
    yield _HEAD.format(title=escape(title), style=style)
    yield from sections
    yield "</main>\n</html>"


def article(result: Result, document: Document) -> str:
    parts = [f"<h1>{escape(title)}</h1>"] if (title := wording.heading(document)) else []
    parts += [f'<p class="notice">{escape(each)}</p>' for each in wording.notices(result, document)]
    if isinstance(result, Highlights):
        parts.append(f'<p class="text" dir="auto">{_highlights(result)}</p>')
    elif isinstance(result, Explanation):
        parts += explained(result, document.structure)
    else:
        parts += _conversation(result)
    return "\n".join([f'<article lang="{escape(result.language)}">', *parts, "</article>"])


def _highlights(result: Highlights) -> str:
    shown = []
    for text, mark in wording.pieces(result.text, wording.spans_and_cues(result)):
        if isinstance(mark, Span):
            label = escape(wording.status_note(mark) or mark.category)
            shown.append(
                f'<mark class="{mark.category} {mark.status}" title="{mark.category}">'
                f"<span>{escape(text)}</span> <small>{label}</small></mark>"
            )
        else:
            shown.append(f'<b class="cue">{escape(text)}</b>' if mark else escape(text))
    return "".join(shown)


def _conversation(chat: Conversation) -> Iterator[str]:
    yield '<section class="glance"><h2>At a glance</h2><dl>'
    for heading, _, items in (line.partition(": ") for line in chat.summary.splitlines()):
        style = ' class="first"' if heading in (Heading.READ_FIRST, Heading.NOT_CHECKED) else ""
        yield f"<dt{style}>{escape(heading)}</dt><dd{style}>{escape(items)}</dd>"
    yield "</dl>" if chat.summary else "</dl><p>No findings.</p>"
    yield f'<p class="aside">{wording.NO_ALL_CLEAR}</p></section>'
    for role, message in zip(chat.roles, chat.messages, strict=True):
        yield f'<section class="turn {role}"><h3>{role.title()}</h3>'
        yield f'<p class="text" dir="auto">{_highlights(message)}</p></section>'
