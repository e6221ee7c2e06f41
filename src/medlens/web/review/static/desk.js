import { byId, fill, h } from "../../static/dom.js";
import { RETRY, ask, isOutage, outbox, trouble } from "./server.js";

const BLANK = "medlens-review-blank";
const STATES = { open: "In progress", finished: "Finished", skipped: "Skipped" };

const gist = ({ state, spans, choices }) =>
  JSON.stringify([state, spans, choices], ["start", "end", "category", "status", "kind", "wording", "lacks_sense"]);
const answersOf = ({ version, state, spans, choices }) => structuredClone({ version, state, spans, choices });
const newVersion = () => crypto.getRandomValues(new Uint32Array(3)).join("-");

let notice = null; // to be shown once the next document is open

export const say = (words) => (byId("said").textContent = words);

/**
 * What both jobs share: the reviewer's documents, saving, undoing and finishing.
 *
 * An editor draws one document. It has `keys`, `press(event)`, `draw()` and `focus()`, and hands
 * each change to `save`. It may have `flush()`, which saves what is being typed, and
 * `isComplete()`, which shows an answer that is half made.
 * A change has its `path` and `body`, `apply(review)` and `inverse()`.
 */
export class Desk {
  #closed = new AbortController();
  #done = [];
  #undone = [];
  #confirmed = null; // the answers as the server last gave them
  #listed = "";
  #leaving = false;

  constructor(job, newEditor) {
    Object.assign(this, { job, newEditor });
    byId("start").hidden = job !== "highlight";
    byId("assisted").checked = !localStorage.getItem(BLANK);
    this.on(byId("assisted"), "change", ({ target }) => localStorage.setItem(BLANK, target.checked ? "" : "yes"));
    this.on(byId("undo"), "click", () => (this.editor.flush?.(), this.#revert(this.#done, this.#undone)));
    this.on(byId("redo"), "click", () => (this.editor.flush?.(), this.#revert(this.#undone, this.#done)));
    // A double click must not pass the next document unread.
    this.on(byId("skip"), "click", ({ detail }) => detail > 1 || this.#leave("skipped"));
    this.on(byId("finish"), "click", ({ detail }) => detail > 1 || this.#leave("finished"));
    this.on(document, "keydown", (event) => this.#press(event) && event.preventDefault());
    this.on(window, "beforeunload", () => this.editor?.flush?.());
  }

  /** Listen until this desk is closed. */
  on(target, type, listener) {
    target.addEventListener(type, listener, { signal: this.#closed.signal });
  }

  close() {
    if (this.isClosed) return;
    this.editor?.flush?.();
    this.#closed.abort();
    for (const part of ["text", "tools", "said"]) fill(byId(part));
    byId("sheet").hidden = byId("side").hidden = true;
  }

  get isClosed() {
    return this.#closed.signal.aborted;
  }

  /** That document, or else the one in progress. */
  async open(number) {
    fill(byId("idle"), h("p", {}, "Opening…"));
    byId("idle").hidden = false;
    await outbox.drained; // or the server's answers would lack the changes that are on their way
    const { documents, waiting } = await ask(this.job);
    number = (documents.find((it) => it.document === number) ?? documents.find((it) => it.state === "open"))?.document;
    const review = number && (await ask(`${this.job}/${number}`));
    if (this.isClosed) return;
    history.replaceState(null, "", `#${this.job}${number ? `/${number}` : ""}`);
    if (!outbox.wasRefused) trouble(notice);
    notice = null;
    this.#list(documents, waiting, number);
    byId("desk").hidden = false;
    byId("idle").hidden = Boolean(review);
    byId("sheet").hidden = byId("side").hidden = !review;
    if (!review) return this.#idle(waiting, documents.length);
    this.review = review;
    this.#confirmed = answersOf(review);
    this.editor = this.newEditor(this, review);
    byId("title").textContent = `Document ${number}`;
    fill(byId("keys"), Object.entries(this.editor.keys).map(([keys, does]) => [
      h("dt", {}, keys.split(" ").map((key) => h("kbd", {}, key))),
      h("dd", {}, does),
    ]));
    this.#draw();
    this.editor.focus();
  }

  /** If the last change is `replaced`, the two are undone as one. */
  save(change, replaced) {
    if (replaced && this.#done.at(-1) === replaced) this.#done.pop();
    this.#done.push(change);
    this.#undone = [];
    this.#send(change);
  }

  #revert(from, to) {
    if (!from.length) return;
    to.push(from.pop().inverse());
    this.#send(to.at(-1));
    say(to === this.#undone ? "Undone" : "Redone");
  }

  /** Resolves to whether the change was saved. */
  async #send(change) {
    const { review } = this;
    const step = { on: review.version, makes: (review.version = newVersion()) };
    change.apply(review);
    this.#draw();
    const reply = await outbox.send(`${this.job}/${review.document}/${change.path}`, { ...change.body, ...step });
    if (reply) this.#confirmed = reply;
    if (outbox.isEmpty) this.#take(this.#confirmed);
    if (!reply) await this.refresh().catch(() => {}); // the next look tries again
    return Boolean(reply);
  }

  /** Take in what was done elsewhere: in another window, or by the workspace's owner. */
  async refresh() {
    if (this.isClosed || !this.#listed || !outbox.isEmpty) return;
    const { document, version } = this.review ?? {};
    const { documents, waiting } = await ask(this.job);
    if (this.isClosed) return;
    if (document && !documents.some((it) => it.document === document)) {
      notice = `Document ${document} was deleted.`;
      this.editor.discard?.();
      return this.#go(null);
    }
    if (this.#list(documents, waiting, document) && !document) this.#idle(waiting, documents.length);
    const answers = document && (await ask(`${this.job}/${document}/answers`));
    if (answers && outbox.isEmpty && version === this.review.version) this.#take((this.#confirmed = answers));
  }

  /** Show the server's answers. Changes to any version but the one on show cannot be undone. */
  #take(answers) {
    if (this.isClosed) return;
    const [before, isOurs] = [gist(this.review), answers.version === this.review.version];
    if (!isOurs) [this.#done, this.#undone] = [[], []];
    Object.assign(this.review, answersOf(answers));
    if (!isOurs || gist(this.review) !== before) this.#draw(); // drawing in mid-click would lose the click
  }

  #draw() {
    byId("state").textContent = STATES[this.review.state];
    byId("skip").hidden = this.review.state === "finished";
    // Not `disabled`, which would drop the focus on the last undo.
    byId("undo").ariaDisabled = String(!this.#done.length);
    byId("redo").ariaDisabled = String(!this.#undone.length);
    this.editor.draw();
  }

  #press(event) {
    if (!this.editor || event.altKey) return false;
    const typing = event.target.matches("[type=text], select");
    if (!event.ctrlKey && !event.metaKey) {
      return event.target.closest("#sheet, #side") && (!typing || event.key === "Escape") && this.editor.press(event);
    }
    const key = event.key.toLowerCase();
    const button = { enter: "finish", z: event.shiftKey ? "redo" : "undo", y: "redo" }[key];
    if (!button || typing || (event.repeat && key === "enter")) return false;
    byId(button).click();
    return true;
  }

  async #leave(state) {
    this.editor.flush?.();
    if (this.#leaving || (state === "finished" && this.editor.isComplete?.() === false)) return;
    this.#leaving = true;
    const wasReopened = this.review.state !== "open";
    // It shows as finished only once it is, so there is nothing to apply.
    if (await this.#send({ path: "state", body: { state }, apply() {} })) await (wasReopened ? this.#go(null) : this.#next());
    this.#leaving = false;
  }

  /** To that document, or else to the one in progress. */
  #go(document) {
    if (this.isClosed) return;
    history.pushState(null, "", `#${this.job}/${document ?? ""}`);
    dispatchEvent(new HashChangeEvent("hashchange"));
  }

  async #next() {
    if (this.isClosed) return;
    try {
      this.#go((await ask(`${this.job}/next`, { assisted: byId("assisted").checked })).document);
    } catch (error) {
      if (this.isClosed) return;
      trouble(`The next document could not be opened: ${error.message}.`, () => this.#next());
      if (isOutage(error)) setTimeout(() => this.#next(), RETRY);
    }
  }

  #idle(waiting, begun) {
    const start = ({ target }) => {
      if (target.firstElementChild) return;
      target.prepend(h("span", { class: "spinner" }));
      this.#next().then(() => target.firstElementChild.remove());
    };
    fill(byId("idle"), waiting
      ? [
          h("strong", {}, `${plural(waiting, "document")} ${waiting === 1 ? "is" : "are"} waiting`),
          h("p", {}, "Each change is saved as you make it."),
          h("button", { class: "button primary", onclick: start }, "Start reviewing"),
        ]
      : [h("strong", {}, "Nothing is waiting"), h("p", {}, begun ? "Thank you. You can still reopen any of your documents." : "No document has been added for this job.")]);
  }

  /** Whether the list has changed. */
  #list(documents, waiting, current) {
    const listed = JSON.stringify([documents, waiting]);
    if (listed === this.#listed) return false;
    this.#listed = listed;
    const finished = documents.filter(({ state }) => state === "finished").length;
    byId("progress").textContent = `${finished} finished, ${waiting} waiting`;
    fill(byId("documents"), documents.map(({ document, state, opening }) =>
      h("li", {}, h("a", { href: `#${this.job}/${document}`, "aria-current": document === current && "true" },
        h("span", { class: "row" }, h("strong", {}, `Document ${document}`), h("span", { class: `badge push ${state}` }, STATES[state])),
        h("span", { class: "line" }, opening),
      )),
    ));
    return true;
  }
}

export const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
