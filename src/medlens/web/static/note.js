/** An explained note, as pieces of text that open a term, a result or a prescription. */
import { h } from "./dom.js";

const WORD = /[\p{L}\p{N}][\p{L}\p{N}\p{M}'’]*|[^\p{L}\p{N}]+/gu;
const HAS_WORD = /^[\p{L}\p{N}]/u;

export class Note {
  #starts = new WeakMap(); // of each element that can be opened
  #units;
  #marks;

  /** `looksUp` says whether there is a service to ask about a word that is not underlined. */
  constructor(result, looksUp) {
    const { text, offsets, terms, readings, directions, view } = result;
    this.result = result;
    this.looksUp = looksUp;
    this.#units = offsets === "utf16" || !/[\u{10000}-\u{10ffff}]/u.test(text) ? null : [...text];
    this.#marks = {
      term: terms.map((term, number) => ({ ...term, card: view.cards[number] })),
      reading: readings
        .map((reading, number) => ({ ...reading, scale: view.scales[number] }))
        .filter(({ plain, measures }) => plain || measures),
      direction: directions,
    };
  }

  slice(start, end) {
    return this.#units?.slice(start, end).join("") ?? this.result.text.slice(start, end);
  }

  /** The term, reading and direction at a place, any of which may be undefined. */
  at(start) {
    const found = Object.entries(this.#marks).map(([kind, marks]) => {
      const mark = marks[firstEndingAfter(marks, start)];
      return [kind, mark?.start <= start ? mark : undefined];
    });
    return { start, ...Object.fromEntries(found) };
  }

  /** What an element opens, if anything. */
  openedBy(element) {
    return this.#starts.has(element) ? this.at(this.#starts.get(element)) : null;
  }

  /** A stretch of the text, in order: terms and values whole, and the rest word by word. */
  *pieces(start, end) {
    while (start < end) {
      const here = this.at(start);
      const edges = Object.values(this.#marks).map((marks) => {
        const mark = marks[firstEndingAfter(marks, start)];
        return !mark ? end : mark.start > start ? mark.start : mark.end;
      });
      const text = this.slice(start, Math.min(end, ...edges));
      for (const part of here.term || here.reading ? [text] : (text.match(WORD) ?? [])) {
        const size = this.#units ? [...part].length : part.length;
        yield { ...here, text: part, start, end: (start += size) };
      }
      if (!text) return;
    }
  }

  /** A piece's element, or null if it is just text. Each mark is one stop of the Tab key. */
  element({ start, text, term, reading, direction }) {
    const isWord = HAS_WORD.test(text) && (this.looksUp || direction);
    const kind = reading ? "reading" : term ? "term" : isWord ? "word" : "";
    if (!kind && !direction) return null;
    const classes = `${kind} ${direction ? "direction" : ""}`.trim();
    const element = h("span", { class: classes, "data-position": reading?.position }, text);
    this.#starts.set(element, start);
    const isFirst = [term, reading, direction].some((mark) => mark?.start === start);
    if (isFirst) asButton(element, 0).classList.add("stop");
    return element;
  }
}

/** An ordinary word becomes a button only once it is visited, so that a note still reads as prose. */
export function asButton(word, tabIndex = word.tabIndex) {
  word.tabIndex = tabIndex;
  word.setAttribute("role", "button");
  word.setAttribute("aria-haspopup", "dialog");
  return word;
}

/** By binary search, among marks that are in order and do not overlap. */
function firstEndingAfter(marks, offset) {
  let [low, high] = [0, marks.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (marks[middle].end > offset) high = middle;
    else low = middle + 1;
  }
  return low;
}
