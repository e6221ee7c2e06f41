import { byId, fill, h } from "../../static/dom.js";
import { plural, say } from "./desk.js";
import { ask, outbox, trouble } from "./server.js";
import { Sheet, digitOf, overlap } from "./sheet.js";

const SOURCES = { space: "only similar", clinic: "your clinic’s", note: "from this note", parts: "from word parts", spelling: "as a misspelling" };
const ANOTHER = "another";
const UNDECIDED = ""; // the sense of a wording until the reviewer has chosen one
const PAUSE = 400; // milliseconds without a key, after which what is typed is saved

const glossOf = ({ kind, wording, lacks_sense }) => (lacks_sense ? `${wording}: which meaning?` : (wording ?? `${kind} word`));

/** A semicolon parts wordings in a glossary. Text with no letter or digit is no wording. */
const wordingOf = (typed) => (/[\p{L}\p{N}]/u.test(typed) ? typed.replace(/\s+/g, " ").replace(/\p{C}/gu, "").replaceAll(";", ",").trim() : "");

const change = ({ start, end }, previous, choice) => ({
  path: `words/${start}`,
  body: { choice },
  previous,
  apply(review) {
    review.choices = review.choices.filter((old) => !overlap(old, { start, end }));
    if (choice) review.choices.push({ ...choice, start, end });
    review.choices.sort((one, other) => one.start - other.start);
  },
  inverse: () => change({ start, end }, choice, previous),
});

const option = (key, kind, wording, onclick, ...content) =>
  h("button", { type: "button", class: "option", "data-key": key, "data-kind": kind, "data-wording": wording, onclick },
    h("kbd", { "aria-hidden": "true" }, key), content);

export class Words {
  keys = {
    "← → ↑ ↓": "Move",
    "N": "Next hard word",
    "Enter": "Show its options",
    "Delete": "Take your answer back",
    "Ctrl Z": "Undo",
    "Ctrl Enter": "Finish",
  };
  #place = null; // the word whose options are shown
  #options = [];
  #meaning = null; // the list of the word's senses, if it has any
  #pause = null; // a timer, while there is something in the box that is not sent
  #typedSoFar = null; // the change that saved the box, while the reviewer is still typing

  constructor(desk, review) {
    Object.assign(this, { desk, review });
    const sheet = (this.sheet = new Sheet(review.text));
    sheet.element.className = "words";
    desk.on(sheet.element, "click", ({ target }) => {
      const index = sheet.indexAt(target.matches(".gloss") ? target.previousSibling : target);
      if (index !== undefined) this.#open(index);
    });
    this.#close();
  }

  focus() {
    this.sheet.button().focus({ preventScroll: true });
  }

  /** Save what is in the box. Emptying it goes back to the answer before. */
  flush() {
    if (!this.#pause) return;
    const wording = wordingOf(this.typed.value);
    const previous = this.#typedSoFar ? this.#typedSoFar.previous : this.#answerAt(this.#place);
    const choice = wording ? this.#worded("other", wording) : previous?.kind === "other" ? null : previous;
    if (choice || this.#answerAt(this.#place)) {
      const made = change(this.#place, previous, choice);
      this.desk.save(made, this.#typedSoFar);
      this.#typedSoFar = made;
    }
    this.discard();
  }

  /** Stop waiting to save the box. */
  discard() {
    clearTimeout(this.#pause);
    this.#pause = null;
    outbox.typing = false;
  }

  isComplete() {
    const index = this.sheet.words.findIndex((word) => word.lacks_sense);
    if (index >= 0) this.#open(index).then(() => this.#meaning?.reportValidity());
    return index < 0;
  }

  press(event) {
    const [key, inText] = [event.key.toLowerCase(), event.target.closest("#text")];
    const index = inText ? this.sheet.destination(event.key) : undefined;
    const keyed = this.#options.find(({ dataset }) => dataset.key.toLowerCase() === (digitOf(event) ?? key));
    const step = { arrowup: -1, arrowdown: 1 }[key];
    if (index !== undefined) this.#close(index);
    else if (key === "n") this.#open(this.#nextHard());
    else if (inText && ["enter", " "].includes(key)) this.#open(this.sheet.at, true);
    else if (keyed) keyed.click();
    else if (key === "t") this.#open(this.sheet.at), this.typed.focus();
    else if (step && this.#options.includes(event.target)) this.#options[this.#options.indexOf(event.target) + step]?.focus();
    else if (["delete", "backspace"].includes(key)) this.#choose(this.sheet.words[this.sheet.at], null);
    else if (key === "escape") this.#close(this.sheet.at);
    else return false;
    return true;
  }

  draw() {
    const { sheet, review } = this;
    // A term of several words is one button. An answered one keeps the extent that it had then.
    const groups = [...review.hard, ...review.choices];
    const owners = [];
    for (const group of groups) for (let at = group.start; at < group.end; at++) owners[at] = group;
    const words = [];
    for (const [start, end] of review.words) {
      const [group, last] = [owners[start], words.at(-1)];
      const isWhole = group && owners[group.start] === group && owners[group.end - 1] === group;
      if (!last || last.end <= start) words.push(isWhole ? group : { start, end });
    }
    sheet.draw(words, words.filter((word) => word.kind || "worded" in word), (word, nodes) => {
      const button = nodes.find((node) => node.role);
      button.className = word.kind ? "answered" : word.worded ? "hard" : "hard unworded";
      button.ariaDescription = word.kind ? glossOf(word) : word.worded ? "hard word" : "hard word with no wording yet";
      return [nodes, word.kind && h("span", { class: `gloss ${word.lacks_sense ? "undecided" : word.kind}` }, glossOf(word))];
    });
    const left = words.filter((word) => "worded" in word).length;
    byId("tally").textContent = `${plural(review.choices.length, "answer")}; ${plural(left, "underlined word")} left`;
    this.#showAnswer();
  }

  #answerAt(place) {
    return this.review.choices.find((choice) => overlap(choice, place)) ?? null;
  }

  #nextHard() {
    const hard = this.sheet.words.flatMap((word, index) => ("worded" in word ? [index] : []));
    return hard.find((index) => index >= this.sheet.at + Boolean(this.#place)) ?? hard[0] ?? this.sheet.at;
  }

  #close(index) {
    this.flush();
    this.#place = this.#typedSoFar = null;
    this.#options = [];
    fill(byId("tools"), h("div", { class: "empty prompt" },
      h("strong", {}, "Choose any word"),
      h("p", {}, "Underlined words are likely to be hard. Those with dots have no wording yet."),
    ));
    if (index === undefined) return;
    this.sheet.moveTo(index);
    this.#showAnswer();
  }

  /** All but the candidates and senses is there at once, so no key waits on the server. */
  async #open(index, enter = false) {
    const { start, end } = this.sheet.words[index];
    this.flush();
    this.sheet.moveTo(this.sheet.words.findIndex((word) => word.end > start));
    const place = (this.#place = { start, end });
    const isCurrent = () => place === this.#place && !this.desk.isClosed;
    this.#addOptions(place);
    try {
      Object.assign(place, await ask(`explain/${this.review.document}/words/${start}`));
    } catch (error) {
      if (!isCurrent()) return;
      if (error.status === 404) return this.desk.refresh();
      fill(this.listed, h("p", { class: "aside" }, "The suggestions could not be opened.")).ariaBusy = "false";
      return trouble(`The suggestions could not be opened: ${error.message}.`, () => this.#open(index));
    }
    if (!isCurrent()) return;
    this.#addCandidates(place);
    if (enter && document.activeElement === this.sheet.button()) {
      (this.#options.find((option) => option.ariaPressed === "true") ?? this.#options[0]).focus();
    }
  }

  /** Only the reviewer can say which sense a wording from outside the glossary is for. */
  #worded(kind, wording, known) {
    const answer = this.#answerAt(this.#place);
    const chosen = this.#meaning?.value ?? (answer?.wording ? (answer.sense ?? ANOTHER) : UNDECIDED);
    const sense = known || (chosen === ANOTHER ? null : chosen);
    return { kind, wording, sense, lacks_sense: Boolean(this.#meaning) && sense === UNDECIDED };
  }

  #choose(place, choice) {
    const previous = this.#typedSoFar ? this.#typedSoFar.previous : this.#answerAt(place);
    if (choice || this.#answerAt(place)) this.desk.save(change(place, previous, choice), this.#typedSoFar);
    this.#typedSoFar = null;
    this.discard();
    if (choice?.kind !== "other" && this.#place) this.typed.value = "";
    if (choice?.lacks_sense) this.#meaning.reportValidity();
    else if (document.activeElement !== this.#meaning) this.focus();
    say(choice ? glossOf(choice) : "Answer taken back");
  }

  #addOptions(place) {
    const answer = this.#answerAt(place);
    const typed = h("input", { type: "text", required: true, maxlength: 200, "aria-label": "Your own wording", placeholder: "Your own wording", spellcheck: "false", autocomplete: "off" });
    typed.value = answer?.kind === "other" ? answer.wording : "";
    typed.oninput = () => {
      clearTimeout(this.#pause);
      this.#pause = setTimeout(() => this.flush(), PAUSE);
      outbox.typing = true;
    };
    const onsubmit = (event) => {
      event.preventDefault();
      if (wordingOf(typed.value)) this.#choose(place, this.#worded("other", wordingOf(typed.value)));
    };
    const plain = [["U", "unknown", "Unknown word"], ["O", "original", "Original word"]].map(([key, kind, title]) =>
      option(key, kind, null, () => this.#choose(place, { kind, wording: null }), title));
    this.#options = [...plain, option("T", "other", null, () => typed.focus(), "Other")];
    this.#meaning = this.#typedSoFar = null;
    this.typed = typed;
    this.title = h("h2", { class: "chosen" }, this.sheet.slice(place.start, place.end));
    this.takeBack = h("button", { class: "link push aside", onclick: () => this.#choose(place, null) }, "Take back");
    this.listed = h("div", { class: "listed", "aria-busy": "true" }, h("p", { class: "aside" }, "Looking for suggestions…"));
    this.form = h("form", { class: "options", onsubmit, novalidate: true, "aria-label": `Options for ${this.title.textContent}` },
      this.listed, h("hr"), this.#options, h("div", { class: "typed" }, typed, h("button", { class: "button" }, "Save")));
    fill(byId("tools"), h("div", { class: "row" }, this.title, this.takeBack), this.form);
    this.#showAnswer();
  }

  #addCandidates(place) {
    const { senses, candidates, term, read_as } = place;
    const written = (this.title.textContent = this.sheet.slice(place.start, place.end));
    const listed = candidates.map(({ text, source, score, sense }, index) => {
      const about = [senses.length > 1 && sense, senses.length > 1 && sense && sense === read_as && "as read here", SOURCES[source]].filter(Boolean).join(" · ");
      return option(`${(index + 1) % 10}`, "candidate", text, () => this.#choose(place, this.#worded("candidate", text, sense)),
        h("span", {}, text, " ", about && h("small", {}, about)),
        source === "space" && h("span", { class: "score" }, score.toFixed(0)));
    });
    const note = (shown, words) => shown && h("p", { class: "aside" }, words);
    fill(this.listed,
      note(term.toLowerCase() !== written.toLowerCase(), `A wording applies to “${term}”.`),
      note(!listed.length, "There is no suggestion for this word."),
      note(senses.length > 1 && !read_as, "The note does not show which meaning this is, so the order says nothing."),
      listed,
      note(candidates.some(({ source }) => source === "space"), "A higher number is a word that is used more like this one, and is plainer. It may not mean the same."),
    ).ariaBusy = "false";
    this.#options.unshift(...listed);
    if (senses.length) this.#addMeaning(place);
    this.#showAnswer();
  }

  #addMeaning(place) {
    const meaning = (this.#meaning = h("select", { required: true, name: "meaning" },
      place.senses.length > 1 && new Option("Choose…", UNDECIDED),
      place.senses.map((sense) => h("option", { value: sense }, sense)),
      h("option", { value: ANOTHER }, "None of these"),
    ));
    const answer = this.#answerAt(place);
    if (answer?.wording && answer.sense !== UNDECIDED) meaning.value = answer.sense ?? ANOTHER;
    meaning.onchange = () => {
      this.flush();
      const { kind, wording } = this.#answerAt(place) ?? {};
      if (wording && !place.candidates.find(({ text }) => text === wording)?.sense) this.#choose(place, this.#worded(kind, wording));
    };
    this.form.append(h("label", { class: "meaning aside" }, "Its meaning here", meaning));
  }

  #showAnswer() {
    const answer = this.#place && this.#answerAt(this.#place);
    this.sheet.select(this.#place ? [this.sheet.at] : []);
    if (!this.#place) return;
    this.takeBack.hidden = !answer;
    for (const option of this.#options) {
      const { kind, wording } = option.dataset;
      option.ariaPressed = String(kind === answer?.kind && (!wording || wording === answer.wording));
    }
  }
}
