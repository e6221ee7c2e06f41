/** <medlens-text>: a message with its highlights, or a note with its hard words explained. */
import { Card } from "./card.js";
import { childText } from "./child-text.js";
import { fill, h } from "./dom.js";
import { ofDirection, ofReading, ofTerm } from "./meaning.js";
import { asButton, Note } from "./note.js";
import { NotePages } from "./note-pages.js";
import { NoteText } from "./note-text.js";
import { causeOf, noticesOf } from "./problems.js";
import { Failure, Latest } from "./service.js";
import { explainFailure, stringsFor } from "./strings.js";

const TYPING_PAUSE = 150; // milliseconds
const OPTIONS = { highlight: ["threshold"], explain: ["language", "level"] };

// One copy of each sheet serves every element, and a strict content security policy allows it.
const sheets = await Promise.all(
  ["tokens.css", "element.css", "note.css"].map(async (name) => {
    const response = await fetch(new URL(name, import.meta.url));
    return new CSSStyleSheet().replace(await response.text());
  }),
);

class MedlensText extends HTMLElement {
  static observedAttributes = ["job", "endpoint", "threshold", "language", "level", "hide", "skim", "result"];

  /** The PDF or picture that the next result was read from, if its pages are to be shown. */
  file = null;

  #text = null;
  #childText = null; // as it was last read
  #result = null;
  #failure = null;
  #ready = false;
  #pieces = []; // each stretch of the text, with its start and its node
  #note = null; // these three, while an explanation is shown
  #noteText = null;
  #notePages = null;
  #beforePrint = () => this.#noteText?.buildAll();
  #analysis = new Latest();
  #lookUp = new Latest();
  #card = new Card();
  #notices = h("div", { class: "notices" });
  #body = h("div", { class: "text", part: "text", dir: "auto", translate: "no", tabindex: "-1" });
  #status = h("div", { class: "status" });
  #after = h("div");

  constructor() {
    super();
    const root = this.attachShadow({ mode: "open" });
    root.adoptedStyleSheets = sheets;
    root.append(this.#notices, this.#body, this.#status, this.#after, this.#card.element);
    const changes = { childList: true, characterData: true, subtree: true };
    new MutationObserver(() => this.#followChildren()).observe(this, changes);
    this.#body.addEventListener("click", ({ target, detail }) => {
      // A drag selects words to copy. A double click selects one too, but means to open it.
      if (detail > 1 || !getSelection().toString()) this.#open(target);
    });
    this.#body.addEventListener("keydown", (event) => this.#onKey(event));
    // Chromium's Tab goes on from a word only if that word is itself in the tab order.
    for (const [type, tabIndex] of [["focusin", 0], ["focusout", -1]]) {
      this.#body.addEventListener(type, ({ target }) => {
        if (target.matches("[role=button]:not(.stop)")) target.tabIndex = tabIndex;
      });
    }
  }

  connectedCallback() {
    addEventListener("beforeprint", this.#beforePrint);
    if (this.#ready) return;
    // A script may have set these before this file had loaded.
    for (const name of ["text", "result"].filter((name) => Object.hasOwn(this, name))) {
      const value = this[name];
      delete this[name];
      this[name] = value;
    }
    this.#childText = childText(this);
    this.#text ??= this.#childText;
    this.#ready = true;
    if (this.#result || this.#failure) this.#render();
    else this.analyse();
  }

  disconnectedCallback() {
    removeEventListener("beforeprint", this.#beforePrint);
    this.#card.close();
  }

  attributeChangedCallback(name, before, value) {
    if (before === value) return;
    if (name === "result") this.result = parsed(value);
    else if (this.#ready && !["hide", "skim"].includes(name) && this.#endpoint) this.analyse();
    else this.#render();
  }

  get text() {
    return this.#text ?? childText(this);
  }

  set text(text) {
    if (text === this.#text) return;
    this.#text = String(text ?? "");
    this.analyse(TYPING_PAUSE);
  }

  /** A reply of the service that was asked for with `view: true`. It brings its own text. */
  get result() {
    return this.#result;
  }

  set result(result) {
    if (!result) return this.analyse();
    const texts = result.messages ?? [result];
    const hasText = Array.isArray(texts) && texts.every((each) => typeof each?.text === "string");
    // An earlier result's text must not stay on show in the place of this one's.
    this.#text = hasText ? texts.map((each) => each.text).join("\n") : childText(this);
    const hasView = result.terms ? result.view?.blocks : result.view;
    if (hasText && hasView) return this.#settle(result, null);
    console.error('<medlens-text> needs one result that was asked for with "view": true');
    this.fail(new Failure("garbled"));
  }

  /** Drop the result and, if there is an endpoint, ask for a new one. */
  analyse(delay = 0) {
    this.#settle(null, null);
    if (!this.#ready || !this.#endpoint || !this.#text.trim()) return;
    const job = this.getAttribute("job") === "explain" ? "explain" : "highlight";
    const request = { text: this.#text, view: true };
    for (const name of OPTIONS[job].filter((name) => this.getAttribute(name))) {
      request[name] = (name === "threshold" ? Number : String)(this.getAttribute(name));
    }
    if (job === "explain") request.language_hint = stringsFor(this).language;
    this.#analysis.post(this.#endpoint, job, request, {
      delay,
      done: (reply) => {
        if (reply.text !== request.text) throw new Failure("garbled");
        this.result = reply;
      },
      failed: (failure) => this.fail(failure),
    });
  }

  /** Show the text as not analysed. */
  fail(failure = new Failure("unreachable")) {
    this.#settle(null, failure);
  }

  /** Scroll to some of the words, and point them out until the focus moves on. */
  reveal(start, end) {
    const first = this.#pieces.findLast((piece) => piece.start <= start);
    const last = this.#pieces.findLast((piece) => piece.start < end);
    const into = (piece, offset) =>
      this.#units(piece.node.data).slice(0, offset - piece.start).join("").length;
    const range = new Range();
    range.setStart(first.node, into(first, start));
    range.setEnd(last.node, into(last, end));
    const target = first.node.parentElement.closest("mark, b, .text");
    target.tabIndex = -1;
    target.focus({ preventScroll: true });
    target.scrollIntoView({ block: "center" });
    CSS.highlights?.set("medlens", new Highlight(range));
    target.addEventListener("blur", () => CSS.highlights?.delete("medlens"), { once: true });
  }

  /** What was read from a picture is printed after the picture, so its pages must be drawn first. */
  async readyToPrint() {
    if (this.#result?.document?.from_picture) await this.#notePages?.drawAll();
  }

  #followChildren() {
    const text = childText(this);
    if (!this.#ready || text.trim() === this.#childText.trim()) return;
    this.text = this.#childText = text;
  }

  get #endpoint() {
    return this.getAttribute("endpoint");
  }

  /** A text in the units that the result's offsets count. */
  #units(text) {
    return this.#result?.offsets === "utf16" ? text.split("") : [...text];
  }

  #settle(result, failure) {
    this.#analysis.cancel();
    [this.#result, this.#failure] = [result, failure];
    this.#render();
    if (result || failure) this.dispatchEvent(new Event("medlens-settled", { bubbles: true }));
  }

  #render() {
    if (!this.#ready) return;
    const result = this.#result;
    const waiting = !result && !this.#failure && Boolean(this.#text.trim());
    this.#lookUp.cancel();
    this.#card.close();
    this.#pieces = [];
    this.#noteText?.stop();
    this.#notePages?.stop();
    this.#note = this.#noteText = this.#notePages = null;
    this.setAttribute("state", this.#failure ? "failed" : waiting ? "pending" : "done");
    this.#body.lang = result?.language ?? "";
    // Nothing is dimmed on the strength of highlights that are missing or unreliable.
    const trusted = Boolean(result?.spans) && result.language === "en";
    this.#body.classList.toggle("skimmable", trusted);
    const notices = result?.terms ? noticesOf(result, stringsFor(this)) : result?.view.notices;
    this.#notices.lang = result?.terms ? stringsFor(this).language : "en";
    fill(this.#notices, notices?.map((each) => h("p", { class: "notice" }, each)));
    let pieces;
    if (result?.terms) pieces = this.#explained(result);
    else pieces = result?.messages ? this.#conversation(result) : this.#highlighted(result);
    // In one wrapper, since dir="auto" is worked out afresh for each child that is added.
    fill(this.#body, h("div", {}, pieces));
    fill(this.#status, this.#failure ? this.#failed() : waiting && this.#pending());
    fill(this.#after, result?.terms && !this.hasAttribute("bare") && this.#endNotes(result));
  }

  #pending() {
    const spinner = h("span", { class: "spinner" });
    return h("p", { class: "pending" }, spinner, stringsFor(this).pending);
  }

  #failed() {
    const say = stringsFor(this);
    if (!this.#endpoint) return h("p", { class: "notice error" }, say.failed);
    const retry = h("button", { class: "link", onclick: () => this.analyse() }, say.retry);
    const word = this.getAttribute("job") === "explain" ? causeOf : explainFailure;
    const cause = `${say.failed} ${word(this.#failure, say)} `;
    return h("p", { class: "notice error", role: "alert" }, cause, retry);
  }

  #endNotes(result) {
    const { model_written, not_diagnoses } = result.view.phrases;
    const lang = result.language;
    return [
      h("p", { class: "footnote in-print", lang }, not_diagnoses),
      h("p", { class: "footnote", part: "footnote", lang }, model_written),
    ];
  }

  /** The whole text in order: `marked` shows what a mark covers, and `plain` what lies between. */
  #walk(marks, marked, plain) {
    const units = this.#units(this.#text);
    const piece = (start, end) => {
      const node = new Text(units.slice(start, end).join(""));
      this.#pieces.push({ start, node });
      return node;
    };
    let done = 0;
    const shown = marks.map((mark, number) => {
      const before = plain(piece(done, mark.start), done);
      done = mark.end;
      return [before, marked(piece(mark.start, mark.end), mark, number)];
    });
    return [shown, plain(piece(done), done)];
  }

  #highlighted(result) {
    const hidden = this.getAttribute("hide")?.split(" ") ?? [];
    const isShown = ({ category, of = [] }) =>
      category === "alert" ||
      (!hidden.includes(category) && !(of.length && of.every((each) => hidden.includes(each))));
    const unmarked = (node) => h("span", { class: "unmarked" }, node);
    const marked = (node, { category, status, label, weight, answer }) => {
      const said = label && h("small", {}, h("i", { class: "visually-hidden" }, ": "), label);
      if (!category) return h("b", { class: "cue" }, node, said);
      const kind = { "data-category": category, "data-status": status, class: weight, title: category };
      return h("mark", kind, h(answer ? "b" : "span", {}, node), said);
    };
    return this.#walk(result?.view.marks.filter(isShown) ?? [], marked, unmarked);
  }

  /** The summary, and then each message in an element of its own. */
  #conversation({ summary, messages, offsets, view }) {
    const turns = messages.map((message, number) => {
      const text = h("medlens-text", { hide: this.getAttribute("hide"), skim: this.hasAttribute("skim") });
      text.result = { ...message, offsets, view: view.messages[number] };
      return h("div", { class: "turn" }, h("p", { class: "role", lang: "en" }, message.role), text);
    });
    const caution = h("p", { class: "footnote", lang: "en" }, view.no_all_clear);
    return [h("div", { class: "summary", part: "summary" }, summary, caution), turns];
  }

  #explained(result) {
    const note = (this.#note = new Note(result, Boolean(this.#endpoint)));
    this.#noteText = new NoteText(note);
    const text = this.#noteText.element;
    const entrance = !text.querySelector(".stop") && text.querySelector(".word");
    if (entrance) asButton(entrance, 0).classList.add("stop");
    if (!this.file || !this.#endpoint || !result.view.pages.length) return text;
    this.#notePages = new NotePages(note, this.file, this.#endpoint, stringsFor(this));
    this.#notePages.element.classList.toggle("in-print", Boolean(result.document?.from_picture));
    return [this.#notePages.element, text];
  }

  #onKey(event) {
    const { target, key } = event;
    if (!this.#note?.openedBy(target) || event.altKey || event.ctrlKey || event.metaKey) return;
    const step = { ArrowLeft: "previousNode", ArrowRight: "nextNode" }[key];
    if (step) {
      const view = target.closest(".pages, .blocks");
      const words = document.createTreeWalker(view, NodeFilter.SHOW_ELEMENT);
      words.currentNode = target;
      let word = words[step]();
      while (word && !word.matches(".term, .reading, .word")) word = words[step]();
      if (word) asButton(word).focus();
    } else if (key === "Enter" || key === " ") {
      this.#open(target);
    } else {
      return;
    }
    event.preventDefault();
  }

  #open(word) {
    const opened = this.#note?.openedBy(word);
    if (!opened) return;
    const { start, term, reading, direction } = opened;
    const [result, say] = [this.#result, stringsFor(this)];
    this.#lookUp.cancel();
    asButton(word);
    if (!term && !reading && !direction) return this.#lookUpAt(word, start, say);
    const value = reading && `${reading.test} ${reading.text} ${reading.unit ?? ""}`.trim();
    this.#card.open(
      word,
      say,
      value ?? term?.text ?? say.prescription,
      reading && ofReading(reading, result, say),
      term && ofTerm(term.card, result),
      direction && ofDirection(direction, result, say),
      (reading || direction) && result.document?.from_picture && h("p", { class: "notice" }, say.checkPicture),
    );
  }

  #lookUpAt(word, offset, say) {
    const { text, language, offsets, supported } = this.#result;
    const [title, noEntry] = [word.textContent, h("p", {}, say.noEntry)];
    if (!supported) return this.#card.open(word, say, title, noEntry);
    this.#card.open(word, say, title, h("p", {}, h("span", { class: "spinner" }), say.looking));
    this.#lookUp.post(this.#endpoint, "look-up", { text, offset, language, offsets, view: true }, {
      done: ({ term, view }) =>
        this.#card.show(term?.text ?? title, term ? ofTerm(view, this.#result) : noEntry),
      failed: (failure) =>
        this.#card.show(title, h("p", { class: "notice error" }, causeOf(failure, say))),
    });
  }
}

/** A template with no reply to give leaves the attribute empty. */
function parsed(attribute) {
  try {
    return attribute?.trim() ? JSON.parse(attribute) : null;
  } catch {
    return {}; // shown as a result that cannot be used
  }
}

customElements.define("medlens-text", MedlensText);
