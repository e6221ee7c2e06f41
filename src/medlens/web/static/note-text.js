/** A note as text, with its headings, lists and tables. Each line carries its meanings, for print. */
import { fill, h } from "./dom.js";

const BUILT_AT_ONCE = 12_000; // characters; the rest stays plain text until it comes near the view

export class NoteText {
  element = h("div", { class: "blocks" });
  #note;
  #waiting = new Map(); // each element that is still plain text, with its block
  #watcher = new IntersectionObserver(
    (changes) => changes.forEach((each) => each.isIntersecting && this.#build(each.target)),
    { rootMargin: "150% 0px" },
  );

  constructor(note) {
    this.#note = note;
    const lists = []; // those that are open, outermost first
    for (const block of note.result.view.blocks) {
      const depth = block.kind === "item" ? Math.min(block.level, lists.length + 1) : 0;
      const listTag = /[\p{L}\p{N}]/u.test(block.marker) ? "ol" : "ul";
      lists.splice(lists[depth - 1]?.localName === listTag ? depth : Math.max(depth - 1, 0));
      if (depth > lists.length) {
        // The markers are part of the text. Without its own, Safari forgets that a list is one.
        const list = h(listTag, { role: "list" });
        (lists.at(-1)?.lastChild ?? this.element).append(list);
        lists.push(list);
      }
      const element = this.#placed(block);
      if (depth) lists.at(-1).append(h("li", {}, element));
      else this.element.append(element);
    }
  }

  /** For print, which has no view to come near. */
  buildAll() {
    for (const element of this.#waiting.keys()) this.#build(element);
  }

  stop() {
    this.#watcher.disconnect();
  }

  #placed(block) {
    const element = h("div", { class: `block ${block.kind}-block waiting` });
    const [start, end] = [block.lines[0].start, block.lines.at(-1).end];
    this.#waiting.set(element, block);
    if (start < BUILT_AT_ONCE) {
      this.#build(element);
    } else {
      element.append(this.#note.slice(start, end));
      const lines = Math.max(block.lines.length, (end - start) / 70);
      element.style.containIntrinsicHeight = `auto ${Math.round(lines * 1.8)}em`;
      this.#watcher.observe(element);
    }
    return element;
  }

  #build(element) {
    const block = this.#waiting.get(element);
    if (!this.#waiting.delete(element)) return;
    this.#watcher.unobserve(element);
    element.classList.remove("waiting");
    if (block.kind === "table") return fill(element, this.#table(block.lines));
    fill(element, block.lines.map((line, number) => this.#line(block, line, block.lines[number + 1])));
    if (block.kind === "columns") {
      const width = ({ start, end }) => this.#note.slice(start, end).replaceAll("\t", " ".repeat(8)).length;
      element.style.setProperty("--characters", block.lines.map(width).reduce((a, b) => Math.max(a, b)));
    }
  }

  #line({ kind, level }, line, next) {
    const ends = next ? next.start > line.end : line.start === line.end;
    const tag = kind === "heading" ? "h2" : "span";
    const said = h(tag, { class: "said" }, this.#words(line), ends && "\n");
    if (kind === "heading") said.dataset.level = level;
    return h("div", { class: "line" }, said, line.meanings.length > 0 && meanings(line));
  }

  #table(lines) {
    const cell = (each) => {
      const spans = { rowspan: each.rows > 1 && each.rows, colspan: each.columns > 1 && each.columns };
      return h(each.header && each.end > each.start ? "th" : "td", spans, this.#words(each));
    };
    const colspan = lines[0].cells.reduce((sum, each) => sum + each.columns, 0);
    const row = (line) => [
      h("tr", {}, line.cells.map(cell)),
      line.meanings.length > 0 && h("tr", { class: "under" }, h("td", { colspan }, meanings(line))),
    ];
    return h("table", {}, h("tbody", {}, lines.map(row)));
  }

  #words({ start, end }) {
    return Array.from(this.#note.pieces(start, end), (piece) => [
      this.#note.element(piece) ?? piece.text,
      piece.term?.end === piece.end &&
        h("span", { class: "gloss" }, " ", h("span", {}, piece.term.card.gloss)),
    ]);
  }
}

function meanings(line) {
  const meaning = ({ kind, name, plain }) =>
    h("div", { class: `of-${kind}` }, name && [h("b", {}, name), ": "], plain);
  return h("div", { class: "meanings" }, line.meanings.map(meaning));
}
