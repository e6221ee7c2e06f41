import { byId, fill, h } from "../../static/dom.js";
import { plural, say } from "./desk.js";
import { Sheet, digitOf, overlap } from "./sheet.js";

const STATUSES = { p: "present", a: "absent", u: "uncertain" };

const nameOf = ({ start, end, category, status }) => `${start} ${end} ${category} ${status}`;
const without = (spans, others) => {
  const names = new Set(others.map(nameOf));
  return spans.filter((span) => !names.has(nameOf(span)));
};

const change = (remove, add, assisted = false) => ({
  path: "spans",
  body: { remove, add, assisted },
  apply(review) {
    const clear = without(review.spans, remove).filter((old) => !add.some((span) => overlap(old, span)));
    review.spans = [...clear, ...add].sort((one, other) => one.start - other.start);
  },
  inverse: () => change(add, remove),
});

/** A span's category, and its status unless it is present. */
export const caption = ({ category, status }) => (status === "present" ? category : `${category} · ${status}`);

export const mark = (span, ...words) =>
  h("mark", { "data-category": span.category, "data-status": span.status }, h("span", {}, words), h("small", {}, caption(span)));

export class Highlights {
  keys = {
    "← → ↑ ↓": "Move",
    "Shift ← →": "Select more words",
    "Delete": "Remove",
    "Ctrl Z": "Undo",
    "Ctrl Enter": "Finish",
  };
  #anchor = 0; // where a selection of several words began
  #extended = false;
  #dragging = false;

  constructor(desk, review, categories) {
    Object.assign(this, { desk, review, categories });
    const sheet = (this.sheet = new Sheet(review.text));
    const words = review.words.map(([start, end]) => ({ start, end, part: review.parts.findIndex(([from, to]) => from <= start && end <= to) }));
    this.words = words.filter(({ part }) => part >= 0);
    // The doctor's messages and the speakers' names are shown, but cannot be marked.
    const edges = [0, ...review.parts.flat(), sheet.characters.length];
    this.asides = edges.flatMap((start, index) => (index % 2 || start === edges[index + 1] ? [] : { start, end: edges[index + 1] }));
    sheet.element.className = "highlights";

    desk.on(sheet.element, "pointerdown", (event) => {
      const index = this.#indexNear(event.target);
      if (index === undefined || event.button) return;
      event.preventDefault();
      this.#dragging = true;
      if (event.shiftKey) this.#holdEdge(index < sheet.at ? -1 : 1);
      this.#select(index, event.shiftKey);
    });
    desk.on(sheet.element, "mousedown", (event) => event.preventDefault()); // which would move the focus
    desk.on(sheet.element, "click", (event) => {
      const index = sheet.indexAt(event.target);
      if (!event.pointerType && index !== undefined) this.#select(index); // from a screen reader
    });
    desk.on(document, "pointermove", ({ clientX, clientY }) => {
      const index = this.#dragging ? sheet.indexAt(document.elementFromPoint(clientX, clientY)) : undefined;
      if (index !== undefined && index !== sheet.at) this.#select(index, true);
    });
    for (const type of ["pointerup", "pointercancel"]) desk.on(document, type, () => (this.#dragging = false));
    this.#addTools();
  }

  focus() {
    this.#select(this.sheet.at);
  }

  press(event) {
    const index = event.target.closest("#text") ? this.sheet.destination(event.key) : undefined;
    const category = Object.keys(this.categories)[(Number(digitOf(event)) + 9) % 10];
    const status = STATUSES[event.key.toLowerCase()];
    if (index !== undefined && event.shiftKey) this.#extendBy(event.key);
    else if (index !== undefined) this.#select(index);
    else if (category) this.#label(category);
    else if (status) this.#setStatus(status);
    else if (["Delete", "Backspace"].includes(event.key)) this.#replace(this.#touched(), []);
    else if (event.key === "Escape") this.focus();
    else if (["Enter", " "].includes(event.key) && event.target.closest("#text")) this.buttons[0].focus();
    else return false;
    return true;
  }

  draw() {
    const { spans } = this.review;
    const marks = [...spans, ...this.asides].sort((one, other) => one.start - other.start);
    this.sheet.draw(this.words, marks, (span, nodes) => {
      if (!span.category) return h("span", { class: "aside-text" }, nodes);
      for (const node of nodes) if (node.role) node.ariaDescription = caption(span);
      return mark(span, nodes);
    });
    byId("tally").textContent = plural(spans.length, "span");
    this.#showSelection();
  }

  /** A click on a span's caption counts as one on its last word. */
  #indexNear(target) {
    return this.sheet.indexAt(target.closest("[data-start]") ?? target.closest("mark")?.querySelector("[data-start]:last-of-type"));
  }

  #select(index, extend = false) {
    const { words } = this.sheet;
    if (extend && words[index]?.part !== words[this.#anchor].part) return;
    if (!extend) this.#anchor = index;
    this.#extended = extend;
    this.sheet.moveTo(index);
    this.#showSelection();
  }

  /** The selected words. Moving to one word of a span selects the whole of it. */
  #selection() {
    const [first, last] = [this.#anchor, this.sheet.at].sort((one, other) => one - other);
    const words = { start: this.sheet.words[first].start, end: this.sheet.words[last].end };
    const whole = !this.#extended && this.review.spans.find((span) => overlap(span, words));
    return whole ? { start: whole.start, end: whole.end } : words;
  }

  #touched() {
    const selection = this.#selection();
    return this.review.spans.filter((span) => overlap(span, selection));
  }

  #label(category) {
    const touched = this.#touched();
    // A denial must not be lost in changing a span's words or its category.
    const said = touched.find(({ status }) => status !== "present")?.status;
    const status = (this.categories[category] && said) || "present";
    const span = { ...this.#selection(), category, status };
    this.#extended = false; // it is a span now, which Shift extends on either side
    this.#replace(touched, [span]);
  }

  #setStatus(status) {
    const spans = this.#touched().filter(({ category }) => this.categories[category]);
    this.#replace(spans, spans.map((span) => ({ ...span, status })));
  }

  /** The first and the last of the selected words. */
  #ends() {
    const [{ words }, selection] = [this.sheet, this.#selection()];
    return [words.findIndex((word) => overlap(word, selection)), words.findLastIndex((word) => overlap(word, selection))];
  }

  /** Before a whole span is extended forward (1) or back (-1), go to that edge, and anchor the other. */
  #holdEdge(step) {
    if (this.#extended) return;
    const [from, to] = step > 0 ? this.#ends() : this.#ends().reverse();
    this.#anchor = from;
    this.#select(to, true);
  }

  #extendBy(key) {
    const { sheet } = this;
    const isForward = sheet.destination(key) > sheet.at || (sheet.destination(key) === sheet.at && sheet.at > 0);
    this.#holdEdge(isForward ? 1 : -1);
    this.#select(sheet.destination(key), true);
  }

  /** Take in one more word, which is how a finger selects several. */
  #widen(step) {
    const { words } = this.sheet;
    const [from, to] = step > 0 ? this.#ends() : this.#ends().reverse();
    if (words[to + step]?.part !== words[to].part) return;
    this.#anchor = from;
    this.#select(to + step, true);
  }

  #replace(old, spans, assisted) {
    const [remove, add] = [without(old, spans), without(spans, old)];
    if (!remove.length && !add.length) return;
    this.desk.save(change(remove, add, assisted));
    say(add.length === 1 ? caption(add[0]) : `${plural(add.length || remove.length, "span")} ${add.length ? "added" : "removed"}`);
  }

  #addTools() {
    const button = (attributes, act, ...content) =>
      h("button", { class: "button", ...attributes, onclick: () => (act(), this.sheet.button().focus({ preventScroll: true })) }, content);
    const key = (name) => h("kbd", { "aria-hidden": "true" }, name);
    this.buttons = Object.keys(this.categories).map((category, index) =>
      button({ class: "option", "data-category": category }, () => this.#label(category), key(`${(index + 1) % 10}`), category),
    );
    this.statuses = Object.entries(STATUSES).map(([letter, status]) =>
      button({ class: "option", value: status }, () => this.#setStatus(status), key(letter.toUpperCase()), status),
    );
    this.selected = h("h2", { class: "chosen" });
    this.remove = button({ class: "button push" }, () => this.#replace(this.#touched(), []), "Remove");
    fill(
      byId("tools"),
      this.selected,
      h("div", { class: "categories", role: "group", "aria-label": "Category" }, this.buttons),
      h("div", { class: "statuses", role: "group", "aria-label": "Status" }, this.statuses),
      h("div", { class: "row tight" },
        button({ "aria-label": "Add the word before", title: "Add the word before" }, () => this.#widen(-1), "← +"),
        button({ "aria-label": "Add the word after", title: "Add the word after" }, () => this.#widen(1), "+ →"),
        this.remove,
      ),
      h("div", { class: "row whole" },
        button({ class: "link" }, () => this.#replace(this.review.spans, this.review.suggested, true), "Use the model’s spans"),
        button({ class: "link" }, () => this.#replace(this.review.spans, []), "Clear all"),
      ),
    );
  }

  #showSelection() {
    const [selection, touched] = [this.#selection(), this.#touched()];
    const exact = touched.find(({ start, end }) => start === selection.start && end === selection.end);
    this.sheet.select(this.words.flatMap((word, index) => (overlap(word, selection) ? index : [])));
    this.selected.textContent = `“${this.sheet.slice(selection.start, selection.end)}”`;
    for (const button of this.buttons) button.ariaPressed = String(button.dataset.category === exact?.category);
    const withStatus = touched.filter(({ category }) => this.categories[category]);
    for (const button of this.statuses) {
      button.disabled = !withStatus.length;
      button.ariaPressed = String(!button.disabled && withStatus.every(({ status }) => status === button.value));
    }
    this.remove.disabled = !touched.length;
  }
}
