"""An explained note as HTML: the note on the left, and its meanings in the margin."""

from collections.abc import Iterator
from html import escape

from medlens.render import wording
from medlens.render.layout import Block, Line, lay_out
from medlens.text.results import Explanation
from medlens.text.structure import Structure


def explained(note: Explanation, structure: Structure) -> Iterator[str]:
    blocks = lay_out(note, structure)
    if any(line.meanings for block in blocks for line in block.lines):
        say = wording.phrases(note.language)
        yield f'<p class="aside">{say["not_diagnoses"]} {say["model_written"]}</p>'
    yield '<div class="note">'
    depth = 0  # of the lists that are open, each with its last item
    for block in blocks:
        level = min(block.level, depth + 1) if block.kind == "item" else 0
        yield "</li></ul>" * (depth - level)
        if level:
            yield "<ul><li>" if level > depth else "</li><li>"
        depth = level
        yield _table(note, block) if block.kind == "table" else _lines(note, block)
    yield "</li></ul>" * depth + "</div>"


def _lines(note: Explanation, block: Block) -> str:
    tag = f"h{min(block.level + 1, 6)}" if block.kind == "heading" else "p"
    lines = "".join(
        f'<div class="line"><{tag} dir="auto">{_text(note, line.start, line.end)}</{tag}>'
        f"{_meanings(line) if line.meanings else ''}</div>"
        for line in block.lines
    )
    if block.kind != "columns":
        return lines
    longest = max(len(note.text[line.start : line.end].expandtabs()) for line in block.lines)
    return f'<div class="columns" style="--characters: {longest}">{lines}</div>'


def _table(note: Explanation, block: Block) -> str:
    rows, columns = [], max(cell.column + cell.columns for cell in block.cells)
    for line, cells in block.rows():
        rows.append("<tr>")
        for cell in cells:
            tag = "th" if cell.header else "td"
            spans = f' rowspan="{cell.rows}"' * (cell.rows > 1)
            spans += f' colspan="{cell.columns}"' * (cell.columns > 1)
            rows.append(f"<{tag}{spans}>{_text(note, cell.start, cell.end)}</{tag}>")
        rows.append("</tr>")
        if line.meanings:
            rows.append(f'<tr class="under"><td colspan="{columns}">{_meanings(line)}</td></tr>')
    return f'<div class="table"><table>{"".join(rows)}</table></div>'


def _text(note: Explanation, start: int, end: int) -> str:
    return "".join(
        f"<dfn>{escape(text)}</dfn>" if is_term else escape(text)
        for text, is_term in wording.term_pieces(note, start, end)
    )


def _meanings(line: Line) -> str:
    each = "".join(
        f"<div><b>{escape(name)}</b>: {escape(plain)}</div>"
        if name
        else f"<div>{escape(plain)}</div>"
        for _, name, plain in line.meanings
    )
    return f'<div class="meanings">{each}</div>'
