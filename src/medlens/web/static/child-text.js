/** The text of an element's children, as a person would read it. */

const UNSEEN = "script, style, template, noscript, [hidden]";
const LINES = "p, div, li, dt, dd, tr, caption, h1, h2, h3, h4, h5, h6, pre, blockquote, section, hr";

/** Not textContent, which makes "Take 12 tablets" of `Take 1<br>2 tablets`. */
export function childText(element) {
  const parts = [];
  let lineEnded = false; // and nothing has been written since
  const write = (text) => {
    if (!text || (lineEnded && !text.trim())) return;
    if (lineEnded && parts.length && !/\n\s*$/.test(parts.at(-1))) parts.push("\n");
    lineEnded = false;
    parts.push(text);
  };
  const visit = (node) => {
    if (node instanceof Text) return write(node.data);
    if (!(node instanceof Element) || node.matches(UNSEEN)) return;
    if (node.matches("s, del, strike")) return write("[struck out]");
    if (node.matches("br")) return write("\n");
    if (node.matches(":is(td, th):not(:first-child)")) write(" | ");
    if (node.matches("sup") && /\d$/.test(parts.at(-1)) && /^[-−]?\d+$/.test(node.textContent)) write("^");
    else if (node.matches("sup") && /^\d/.test(node.textContent)) write(" ");
    lineEnded ||= node.matches(LINES);
    node.childNodes.forEach(visit);
    lineEnded ||= node.matches(LINES);
  };
  element.childNodes.forEach(visit);
  return parts.join("");
}
