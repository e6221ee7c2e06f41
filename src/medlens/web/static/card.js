/** The card that opens at a word. It never cuts its content: the page scrolls, not the card. */
import { fill, h } from "./dom.js";

const GAP = 8;

export class Card {
  element = h("div", { class: "meaning", popover: "auto", role: "dialog", tabindex: "-1" });
  word = null;
  #body = h("div", { "aria-live": "polite" });
  #title = h("p", { class: "title" });
  // It moves with the page by itself, but not with a part of the page that scrolls on its own.
  // One that is taller than the screen stays put, or a phone's address bar would make it jump.
  #follow = ({ target }) => {
    if (target !== document && this.element.offsetHeight < innerHeight) this.#place();
  };

  constructor() {
    this.element.addEventListener("beforetoggle", ({ newState }) => {
      const listen = newState === "open" ? "addEventListener" : "removeEventListener";
      window[listen]("resize", this.#follow);
      for (const root of [window, this.element.getRootNode()]) root[listen]("scroll", this.#follow, true);
      this.word.setAttribute("aria-expanded", newState === "open");
      if (newState === "closed" && this.element.matches(":focus-within")) {
        this.word.focus({ preventScroll: true });
      }
    });
    // Tab goes on from the word, as if the card stood there in the text.
    this.element.addEventListener("keydown", (event) => {
      if (event.key === "Tab" && (event.shiftKey || event.target !== this.element)) this.close();
    });
  }

  open(word, say, title, ...content) {
    this.close();
    this.word = word;
    const close = { class: "close", "aria-label": say.close, onclick: () => this.close() };
    fill(this.element, this.#title, this.#body, h("button", close, "×"));
    this.element.showPopover();
    this.show(title, ...content);
    this.element.focus({ preventScroll: true });
  }

  show(title, ...content) {
    this.element.setAttribute("aria-label", title);
    fill(this.#title, title);
    fill(this.#body, content);
    if (!this.element.matches(":popover-open") || this.#place()) return;
    // Scroll the word up, as far as is needed to make room below it.
    const word = this.word.getBoundingClientRect();
    const lacking = word.bottom + this.element.offsetHeight + 2 * GAP - innerHeight;
    if (lacking < word.top) {
      this.#moveTo(word.bottom + GAP);
      scrollBy({ top: Math.ceil(lacking), behavior: "instant" });
      this.#place();
    }
  }

  close() {
    if (this.element.matches(":popover-open")) this.element.hidePopover();
  }

  /** Under the word or over it. Where neither has room, it covers the word and returns false. */
  #place() {
    const word = this.word.getBoundingClientRect();
    const { offsetWidth, offsetHeight } = this.element;
    const rightmost = document.documentElement.clientWidth - offsetWidth - GAP;
    this.element.style.left = `${scrollX + Math.max(GAP, Math.min(word.left - 16, rightmost))}px`;
    const lowest = innerHeight - offsetHeight - GAP;
    const beside = [word.bottom + GAP, word.top - GAP - offsetHeight];
    const top = beside.find((each) => each >= GAP && each <= lowest);
    this.#moveTo(top ?? Math.max(GAP, lowest));
    return top !== undefined;
  }

  #moveTo(top) {
    this.element.style.top = `${scrollY + top}px`;
  }
}
