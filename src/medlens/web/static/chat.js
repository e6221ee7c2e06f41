/** One conversation, and what the service last said of it. */
import { Failure } from "./service.js";

export class Chat {
  /** Each has `role`, `text` and `result`; `isUnsplit` while it may be a transcript; and `edit`. */
  messages = [];
  /** It outlives a change, so that an outage loses nothing. `read` has the messages that it is of. */
  reply = null;
  read = [];
  threshold = null; // that of the reply
  failure = null;
  attempts = 0; // that have failed since the last change
  failedAt = 0;
  notices = []; // what its file said must be known
  draft = "";
  author = "patient";
  scrolled = 0;
  isExample = false; // and untouched, so that nothing is lost with it

  constructor(title, messages = []) {
    this.title = title;
    this.messages = messages.map(({ role, text }) => ({ role, text }));
  }

  /** The reply is of a message that has since been corrected or removed. */
  get isOutdated() {
    return this.read.some((message, number) => message !== this.messages[number]);
  }

  get isWhole() {
    return this.read.length === this.messages.length && !this.isOutdated;
  }

  get hasWork() {
    return Boolean(this.draft) || this.messages.some((message) => message.edit || !this.isExample);
  }

  /** The items of the glance under one heading. */
  under(heading) {
    return this.reply?.view.glance.find((line) => line.heading === heading)?.items ?? [];
  }

  add(role, text) {
    this.messages.push({ role, text, isUnsplit: true });
    this.#changed();
  }

  /** Put none, one or several messages in the place of one. */
  replace(message, others) {
    const fresh = others.map(({ role, text }) => ({ role, text }));
    this.messages = this.messages.flatMap((each) => (each === message ? fresh : each));
    if (!this.messages.length) [this.reply, this.read, this.notices] = [null, [], []];
    this.#changed();
  }

  /** Take the service's word on whether a message is a transcript. */
  split(message, { messages, view }) {
    message.isUnsplit = false;
    // What is being corrected stays as the doctor leaves it.
    if (messages.length < 2 || message.edit) return;
    this.replace(message, messages);
    if (view.notices.length) this.notices.push("Check the roles: a speaker’s side was not clear.");
  }

  accept(reply, threshold) {
    const isOurs = ({ text }, number) => text === reply.messages[number].text;
    if (reply.messages.length !== this.messages.length || !this.messages.every(isOurs)) {
      throw new Failure("garbled");
    }
    Object.assign(this, { reply, threshold, read: [...this.messages], failure: null, attempts: 0 });
    this.messages.forEach((message, number) => {
      const { text, language, spans } = reply.messages[number];
      const result = { text, language, spans, offsets: reply.offsets, view: reply.view.messages[number] };
      // Keeping the same object tells the page that there is nothing to draw again.
      if (JSON.stringify(result) !== JSON.stringify(message.result)) message.result = result;
    });
  }

  #changed() {
    Object.assign(this, { isExample: false, failure: null, attempts: 0 });
  }
}
