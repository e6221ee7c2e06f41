import { byId, fill, h } from "../../static/dom.js";

/** A document's text, whose words are buttons that share one tab stop. Offsets are code points. */
export class Sheet {
  element = fill(byId("text"));
  at = 0; // the word that has the tab stop
  #buttons = new Map(); // by each word's start
  #lines = new Map(); // those drawn, by all that is in them

  constructor(text) {
    this.characters = Array.from(text);
  }

  slice(start, end) {
    return this.characters.slice(start, end).join("");
  }

  button(index = this.at) {
    return this.#buttons.get(this.words[index]?.start);
  }

  indexAt(element) {
    const start = element?.closest("#text [data-start]")?.dataset.start;
    return start && this.words.findIndex((word) => word.start === Number(start));
  }

  /**
   * Make a button of each of `words`, and hand each of `marks` to `wrap` with the nodes in it.
   * Both are in order. A line that has not changed is left alone, which keeps a long note quick.
   */
  draw(words, marks, wrap) {
    const hadFocus = this.element.contains(document.activeElement);
    const offset = this.words?.[this.at].start ?? 0;
    if (this.words) this.button().tabIndex = -1;
    const lines = new Map();
    for (const line of this.#split(words, marks)) {
      const key = JSON.stringify(line);
      lines.set(key, this.#lines.get(key) ?? this.#line(line, wrap));
    }
    for (const [key, line] of this.#lines) if (!lines.has(key)) line.remove();
    let before = null;
    for (const line of lines.values()) {
      if (!line.isConnected) before ? before.after(line) : this.element.prepend(line);
      before = line;
    }
    [this.#lines, this.words] = [lines, words];
    this.at = Math.max(0, words.findIndex(({ end }) => end > offset));
    this.button().tabIndex = 0;
    if (hadFocus) this.button().focus({ preventScroll: true });
  }

  /** The text's lines, of which a word or a mark may join several. */
  *#split(words, marks) {
    const { characters } = this;
    let [word, mark, end] = [0, 0, 0];
    while (end < characters.length) {
      const line = { start: end, words: [], marks: [] };
      do {
        end = characters.indexOf("\n", end) + 1 || characters.length;
        while (words[word]?.start < end) line.words.push(words[word++]);
        while (marks[mark]?.start < end) line.marks.push(marks[mark++]);
      } while (line.words.at(-1)?.end > end || line.marks.at(-1)?.end > end);
      yield { ...line, end };
    }
  }

  #line({ start, end, words, marks }, wrap) {
    let [done, next] = [start, 0];
    const upTo = (edge) => {
      const nodes = [];
      for (; words[next]?.start < edge; next++) {
        const word = words[next];
        const button = h("span", { role: "button", tabindex: -1, "data-start": word.start }, this.slice(word.start, word.end));
        this.#buttons.set(word.start, button);
        nodes.push(this.slice(done, word.start), button);
        done = word.end;
      }
      return [...nodes, this.slice(done, (done = Math.max(done, edge)))];
    };
    return h("div", {}, marks.map((mark) => [upTo(mark.start), wrap(mark, upTo(mark.end))]), upTo(end));
  }

  select(indices) {
    for (const button of this.element.querySelectorAll(".selected")) button.classList.remove("selected");
    for (const index of indices) this.button(index).classList.add("selected");
  }

  moveTo(index) {
    this.button().tabIndex = -1;
    this.at = index;
    this.button().tabIndex = 0;
    this.button().focus();
  }

  /** The word that an arrow, Home or End leads to; undefined for any other key. */
  destination(key) {
    const last = this.words.length - 1;
    const forward = this.element.matches(":dir(rtl)") ? -1 : 1;
    if (key === "ArrowUp" || key === "ArrowDown") return this.#onNextLine(key === "ArrowUp" ? -1 : 1);
    const index = { ArrowLeft: this.at - forward, ArrowRight: this.at + forward, Home: 0, End: last }[key];
    return index && Math.min(Math.max(index, 0), last);
  }

  #onNextLine(step) {
    const from = this.button().getClientRects()[0];
    let [best, line] = [{ index: this.at, gap: Infinity }, null];
    for (let index = this.at + step; this.button(index); index += step) {
      const box = this.button(index).getClientRects()[0];
      if (line === null && Math.abs(box.top - from.top) < from.height / 2) continue;
      if (Math.abs(box.top - (line ??= box.top)) > from.height / 2) break;
      const gap = Math.abs(box.left - from.left);
      if (gap < best.gap) best = { index, gap };
    }
    return best.index;
  }
}

export const overlap = (one, other) => one.start < other.end && other.start < one.end;

/** The digit of a key in the number row, even with Shift still down, or on a French keyboard. */
export const digitOf = (event) => (event.code.match(/^Digit(\d)$/)?.[1] ?? event.key.match(/^\d$/)?.[0]);
