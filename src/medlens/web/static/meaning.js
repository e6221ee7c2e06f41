/** What a card says of a term, a result and a prescription. */
import { h } from "./dom.js";

const percent = (share) => `${100 * share}%`;

/** `card` is a term's entry in a view's `cards`, or a look-up's view. */
export function ofTerm(card, { language, view: { phrases } }) {
  const { gloss, full_form, other, definition, senses } = card;
  const sense = ({ text, full_form }) => h("li", {}, h("b", {}, text), full_form && ` (${full_form})`);
  const wordings = senses
    ? [
        h("p", {}, `${phrases.could_mean}:`),
        h("ul", {}, senses.map(sense)),
        h("p", { class: "definition" }, phrases.ask),
      ]
    : [h("p", { class: "first" }, gloss), other && h("p", {}, `${phrases.or} `, h("b", {}, other))];
  return h(
    "div",
    { class: "part", lang: language },
    full_form && h("p", { class: "expansion" }, full_form),
    wordings,
    definition && h("p", { class: "definition" }, definition),
  );
}

export function ofReading(reading, { language }, say) {
  const { plain, measures, scale } = reading;
  return h(
    "div",
    { class: "part" },
    plain ? h("p", { class: "first", lang: language }, plain) : h("p", {}, say.unplaced),
    scale && scaleOf(reading, say),
    measures && h("p", { class: "definition" }, `${say.measures} `, h("span", { lang: language }, measures)),
  );
}

/** The sentence above it says the same in words, so a screen reader can pass it by. */
function scaleOf({ text, range, scale: { low, high, value } }, say) {
  const pointer = h("span", { class: "pointer" }, h("b", {}, text));
  const band = h("span", { class: "band" });
  pointer.style.setProperty("--at", percent(value));
  Object.assign(band.style, { left: percent(low), width: percent(high - low) });
  const ends = [low > 0 && say.below, range, high < 1 && say.above].map((end) => h("span", {}, end));
  return h(
    "div",
    { class: "scale", "aria-hidden": "true" },
    pointer,
    h("div", { class: "track" }, band),
    h("div", { class: "ends" }, ends),
  );
}

export function ofDirection({ text, plain }, { language }, say) {
  return h(
    "div",
    { class: "part" },
    h("p", { class: "first", lang: language }, plain),
    h("p", { class: "original" }, `${say.asWritten} `, h("q", { lang: language, translate: "no" }, text)),
  );
}
