/** A PDF or a photo as its own pages, with each word laid, unseen, over its place. */
import { fill, h } from "./dom.js";
import { canvasOf, fetchPictures, pictureOf } from "./pictures.js";
import { causeOf } from "./problems.js";
import { Latest } from "./service.js";

const ALWAYS_KEPT = 8; // pages; in a longer file, one that is far from view gives its memory back
const percent = (share) => `${(100 * share).toFixed(2)}%`;

export class NotePages {
  element = h("div", { class: "pages" });
  #note;
  #file;
  #endpoint;
  #say;
  #pages;
  #sheets;
  #wanted = new Set(); // the numbers of the pages that are near the view
  #failed = new Set();
  #request = new Latest();
  #fetching = false;
  #whenDrawn = null;
  #watcher = new IntersectionObserver((changes) => this.#follow(changes), { rootMargin: "100% 0px" });

  constructor(note, file, endpoint, say) {
    [this.#note, this.#file, this.#endpoint, this.#say] = [note, file, endpoint, say];
    this.#pages = note.result.view.pages;
    this.#sheets = this.#pages.map(({ width, height, from_picture }, index) => {
      const [picture, words] = ["picture", "words"].map((name) => h("div", { class: name }));
      const sheet = h("div", { class: "sheet", "data-index": index }, picture, words);
      sheet.classList.toggle("photographed", from_picture);
      sheet.style.aspectRatio = `${width} / ${height}`;
      const number = h("p", { class: "page-number" }, this.#name(index));
      this.element.append(h("div", { class: "sheet-frame" }, sheet), this.#pages.length > 1 ? number : "");
      this.#watcher.observe(sheet);
      return { picture, words, painting: null };
    });
  }

  /** Resolves once every page is drawn, or has failed. */
  async drawAll() {
    this.#watcher.disconnect();
    this.#pages.forEach((_, index) => this.#wanted.add(index));
    await new Promise((done) => {
      this.#whenDrawn = done;
      this.#draw();
    });
    await Promise.all(this.#sheets.map(({ painting }) => painting));
  }

  /** A request under way is left to finish: giving it up would cost the service a helper process. */
  stop() {
    this.#watcher.disconnect();
    this.#wanted.clear();
  }

  #name(index) {
    return `${this.#say.page} ${index + 1} / ${this.#pages.length}`;
  }

  #follow(changes) {
    for (const { target, isIntersecting } of changes) {
      const index = Number(target.dataset.index);
      this.#wanted[isIntersecting ? "add" : "delete"](index);
      if (!isIntersecting && this.#pages.length > ALWAYS_KEPT && !this.#failed.has(index)) {
        this.#sheets[index].painting = null;
        fill(this.#sheets[index].picture);
      }
    }
    this.#draw();
  }

  #draw() {
    const missing = [];
    for (const index of [...this.#wanted].sort((a, b) => a - b)) {
      const picture = pictureOf(this.#file, this.#pages, index);
      if (picture) this.#sheets[index].painting ??= this.#paint(index, picture);
      else if (!this.#failed.has(index)) missing.push(index);
    }
    if (!missing.length) return this.#whenDrawn?.();
    if (this.#fetching) return;
    this.#fetching = true;
    const next = () => {
      this.#fetching = false;
      this.#draw();
    };
    fetchPictures(this.#request, this.#endpoint, this.#file, this.#pages, missing[0], {
      done: next,
      failed: (failure) => {
        this.#fail(missing[0], failure);
        next();
      },
    });
  }

  async #paint(index, picture) {
    const sheet = this.#sheets[index];
    const canvas = await canvasOf(picture, this.#name(index));
    if (!sheet.painting) return; // it left the view meanwhile
    fill(sheet.picture, canvas);
    if (!sheet.words.hasChildNodes()) {
      fill(sheet.words, this.#pages[index].words.map((word) => this.#laid(word)));
    }
  }

  #fail(index, failure) {
    const onclick = () => {
      this.#failed.delete(index);
      fill(this.#sheets[index].picture);
      this.#draw();
    };
    const cause = failure.code && failure.code !== "busy" ? "" : causeOf(failure, this.#say);
    const retry = h("button", { class: "link", onclick }, this.#say.retry);
    this.#failed.add(index);
    fill(this.#sheets[index].picture, h("p", { class: "notice error" }, `${this.#say.undrawn} ${cause} `, retry));
  }

  /** "edema/ascites" is one word on the page: its pieces share its box by their lengths. */
  #laid({ start, end, box: [left, top, right, bottom], doubtful }) {
    const drawnEnd = this.#note.slice(start, end).endsWith("[?]") ? end - 3 : end;
    const across = (offset) => left + ((right - left) * (offset - start)) / (drawnEnd - start);
    return Array.from(this.#note.pieces(start, drawnEnd), (piece) => {
      const element = this.#note.element(piece);
      if (!element) return null;
      element.classList.toggle("doubtful", Boolean(doubtful));
      Object.assign(element.style, {
        left: percent(across(piece.start)),
        top: percent(top),
        width: percent(across(piece.end) - across(piece.start)),
        height: percent(bottom - top),
      });
      return element;
    });
  }
}
