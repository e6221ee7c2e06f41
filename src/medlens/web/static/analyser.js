/** Gets every conversation its glance: the open one first, the rest in batches, until all are done. */
import { Latest } from "./service.js";

// A batch takes well under a second, and is short enough to be answered without a helper process.
const MOST_MESSAGES = 24;
const MOST_CHARACTERS = 5_000;
const FIRST_WAIT = 1_000; // milliseconds after a failure; it doubles
const LONGEST_WAIT = 10_000;
const REST = 3_000; // after which the open conversation, having failed, is again the first
const MOST_SENSITIVE = 4; // the step at which the threshold would reach 0, or 1 on the other side
const UNUSABLE = [400, 413, 422]; // the statuses that asking again would not change

export const SHOWN = { view: true, offsets: "utf16" };

/** A failure that medlens will not try to get past unasked. */
export const isFinal = (chat) => UNUSABLE.includes(chat.failure?.status) && chat.attempts > 1;

export class Analyser {
  /** From -3 to 3, where 0 is the model's standard. It changes only the open one's marks. */
  sensitivity = 0;
  failure = null; // of the last request
  #standardThreshold = 0.5; // until a reply gives the model's own
  #request = new Latest();
  #wait = FIRST_WAIT;
  #inbox;
  #changed;

  constructor(inbox, changed) {
    this.#inbox = inbox;
    this.#changed = changed;
    addEventListener("online", () => this.run());
  }

  get threshold() {
    if (!this.sensitivity) return null;
    const standard = this.#standardThreshold;
    const room = this.sensitivity > 0 ? standard : 1 - standard;
    return standard - (room * this.sensitivity) / MOST_SENSITIVE;
  }

  /** Call it after any change. It gives up the request in hand, whose reply may no longer fit. */
  run(delay = 0) {
    this.#request.cancel();
    const batch = this.#nextBatch();
    if (!batch.length) return;
    const ask = (path, body, use) =>
      this.#request.post("./", path, { ...body, ...SHOWN }, {
        delay,
        done: (reply) => {
          use(reply);
          [this.failure, this.#wait] = [null, FIRST_WAIT];
          this.#changed(batch);
          this.run();
        },
        failed: (failure) => this.#failed(batch, failure),
      });
    const unsplit = batch[0].messages.find((message) => message.isUnsplit);
    if (unsplit) return ask("turns", { text: unsplit.text }, (reply) => batch[0].split(unsplit, reply));
    const { threshold } = this;
    const conversations = batch.map((chat) => chat.messages.map(({ role, text }) => ({ role, text })));
    ask("conversation/many", { conversations, threshold }, ({ results }) => {
      batch.forEach((chat, number) => chat.accept(results[number], threshold));
      this.#standardThreshold = results[0].view.standard_threshold;
    });
  }

  #nextBatch() {
    const { chats, current } = this.#inbox;
    const lacksMarks = (chat) => chat === current && chat.reply && chat.threshold !== this.threshold;
    // Those that have failed least go first, so that one which always fails holds up no other.
    const hasRested = (chat) => !chat.attempts || performance.now() - chat.failedAt > REST;
    const rank = (chat) => (chat === current && hasRested(chat) ? -1 : chat.attempts);
    const waiting = chats
      .filter((chat) => (!chat.isWhole || lacksMarks(chat)) && !isFinal(chat))
      .sort((one, other) => rank(one) - rank(other));
    const goesAlone = (chat) =>
      chat === current || chat.attempts > 0 || chat.messages.some((message) => message.isUnsplit);
    const batch = [];
    let [messages, characters] = [0, 0];
    for (const chat of waiting) {
      messages += chat.messages.length;
      characters += chat.messages.reduce((sum, { text }) => sum + text.length, 0);
      const isFull = messages > MOST_MESSAGES || characters > MOST_CHARACTERS;
      if (batch.length && (isFull || goesAlone(chat) || goesAlone(batch[0]))) break;
      batch.push(chat);
    }
    return batch;
  }

  #failed(batch, failure) {
    const failedAt = performance.now();
    for (const chat of batch) Object.assign(chat, { failure, failedAt, attempts: chat.attempts + 1 });
    const isOutage = !UNUSABLE.includes(failure.status);
    this.failure = isOutage ? failure : null;
    this.#changed(batch);
    this.run(isOutage ? this.#wait : 0);
    if (isOutage) this.#wait = Math.min(2 * this.#wait, LONGEST_WAIT);
  }
}
