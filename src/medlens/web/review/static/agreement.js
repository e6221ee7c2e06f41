import { byId, fill, h } from "../../static/dom.js";
import { plural } from "./desk.js";
import { mark } from "./highlights.js";
import { ask, outbox, trouble } from "./server.js";

const PAGE = 50; // rows of a list that are shown before "Show more"

const shown = new Map(); // each list's length, once it is more than a page
const wasOpen = new Set(); // these come first, and do not jump away as they are settled
const ticked = new Set(); // the names of the wordings to approve or withdraw together
let drawn = null; // the report on show

const isOpen = ({ standing, challenged }) => standing !== "settled" || challenged;
const fixed = (value) => value.toFixed(2).replace("-", "−");
const percent = (share) => (share === null ? "–" : `${(100 * share).toFixed(1)}%`);
const interval = ({ low, high }) => `${fixed(low)} to ${fixed(high)}`;
const quote = ([before, within, after]) => h("q", {}, before, h("b", {}, within), after);

export async function showAgreement() {
  draw(await ask("agreement"));
  byId("report").hidden = false;
  if (outbox.isEmpty && !outbox.wasRefused) trouble();
}

/** The report is slow to make, so it is asked for only once the workspace's counts have changed. */
export async function checkAgreement() {
  const status = await ask("status");
  if (drawn && outbox.isEmpty && JSON.stringify(status) !== JSON.stringify(drawn.status)) await showAgreement();
}

function draw(report) {
  const { highlights, lay_words: words, status } = (drawn = report);
  const [wordings, disputes] = [[...words.inherited, ...words.disagreements], [...highlights.disagreements]];
  for (const rows of [wordings, disputes]) {
    for (const row of rows) if (isOpen(row)) wasOpen.add(row.name);
    rows.sort((one, other) => wasOpen.has(other.name) - wasOpen.has(one.name) || (one.term ?? "").localeCompare(other.term ?? ""));
  }
  const focused = document.activeElement?.id;
  const list = (title, about, items, row, none, tools) => {
    const length = shown.get(title) ?? PAGE;
    const more = () => (shown.set(title, length + PAGE), draw(report));
    return h("section", { class: "card wide", "aria-label": title },
      h("div", { class: "row" }, h("h2", {}, title), h("span", { class: "aside push" }, about)),
      items.length > 0 && tools?.(items.slice(0, length)),
      items.length ? h("ul", {}, items.slice(0, length).map(row)) : h("p", { class: "aside" }, none),
      items.length > length && h("button", { id: `more-${title.split(" ")[0]}`, class: "button", onclick: more }, `Show more of the ${items.length}`),
    );
  };
  const toSettle = (rows) => rows.length > 0 && `Choose what is right. ${rows.filter(isOpen).length} left`;
  fill(
    byId("report"),
    progressCard(status),
    alphaCard(highlights),
    kappaCard(words),
    list("Wordings for patients", toSettle(wordings), wordings, disagreement, "No wording is proposed, and none is live.", together),
    list("Highlights to settle", toSettle(disputes), disputes, disagreement, "Reviewers differ on no span."),
    list("Labelled one way here, another there", plural(highlights.inconsistent.length, "phrase"), highlights.inconsistent, phrase, "Each phrase is labelled in one way throughout."),
  );
  if (focused) byId(focused)?.focus();
}

function table(heads, rows) {
  return h("table", {},
    h("thead", {}, h("tr", {}, heads.map((head) => h("th", { scope: "col" }, head)))),
    h("tbody", {}, rows.map(([name, ...cells]) => h("tr", {}, h("th", { scope: "row" }, name), cells.map((cell) => h("td", {}, `${cell}`))))),
  );
}

const card = (title, figure, about, ...rest) =>
  h("section", { class: "card", "aria-label": title },
    h("h2", {}, title), h("div", {}, h("p", { class: "figure" }, figure), h("p", { class: "aside" }, about)), rest);

function progressCard({ documents, shared, jobs, reviewers, learned }) {
  const rows = reviewers.filter(({ lead }) => !lead).map(({ name, revoked, highlight, explain }) =>
    [revoked ? `${name} (revoked)` : name, highlight.finished, explain.finished]);
  const inPlace = [learned.highlighter && "a highlighter", learned.ranker && "a ranker", plural(learned.wordings, "wording")];
  return card("Progress", documents.toLocaleString("en"), `documents, of which ${shared} go to every reviewer`,
    table(["Finished", "Highlights", "Lay words"], [...rows, ["By anyone", ...[jobs.highlight, jobs.explain].map((job) => `${job.finished} of ${job.documents}`)]]),
    h("p", { class: "aside" }, `In place: ${inPlace.filter(Boolean).join(", ")}. What you approve reaches patients after the next `, h("code", {}, "medlens review learn"), ". What you withdraw leaves them at once."),
  );
}

function alphaCard({ alpha, documents, assisted, reviews }) {
  const names = { highlighted: "Highlighted or not", category: "Category", status: "Status" };
  const rows = Object.entries(alpha).filter(([, found]) => found).map(([name, found]) => [names[name], fixed(found.value), interval(found)]);
  return card("Highlights", alpha.highlighted ? fixed(alpha.highlighted.value) : "–",
    documents ? `Krippendorff’s alpha, on ${plural(documents, "shared document")}` : "Krippendorff’s alpha needs a document that two reviewers have finished.",
    rows.length > 0 && table(["By word", "Alpha", "95% interval"], rows),
    assisted > 0 && h("p", { class: "aside" }, `${assisted} of ${reviews} reviews began from the model’s spans, which raises agreement.`),
  );
}

function kappaCard({ kappa, pairs, documents, classes }) {
  return card("Lay words", kappa === null ? "–" : fixed(kappa),
    documents ? `Cohen’s kappa${pairs.length > 1 ? ", mean of the pairs" : ""}, on ${plural(documents, "shared document")}` : "Cohen’s kappa needs a document that two reviewers have finished.",
    pairs.length > 0 && table(["On the four classes", "Kappa", "95% interval"], pairs.map(({ raters, kappa }) => [raters.join(" and "), fixed(kappa.value), interval(kappa)])),
    table(["Wording chosen", "Count", "Share", "Paper"], classes.map((row) => [`${row.class}. ${row.meaning}`, row.count, percent(row.share), percent(row.paper)])),
  );
}

/** Each ruling is a row and the option to choose. It names the one that was on show as chosen. */
async function settle(rulings) {
  const body = rulings.map(([{ name, options }, option]) =>
    ({ name, option: options.indexOf(option) + 1, was: options.findIndex(({ chosen }) => chosen) + 1 }));
  for (const [{ options }, option] of rulings) for (const each of options) each.chosen = each === option;
  const report = await outbox.send("agreement", body);
  if (!outbox.isEmpty) return;
  if (report) return draw(report);
  drawn.status = null; // so the next look asks for the report again, if this one fails
  await showAgreement().catch(() => {});
}

function tick(name, isTicked) {
  isTicked ? ticked.add(name) : ticked.delete(name);
}

/** Only rows on show can be ruled on together, and a disputed one is approved only by its own option. */
function together(rows) {
  const chosen = rows.filter(({ name }) => ticked.has(name));
  const approvable = chosen.filter(({ obvious }) => obvious);
  const button = (id, title, own, pick) => {
    const onclick = () => {
      for (const { name } of own) ticked.delete(name);
      if (own.length) settle(own.map((row) => [row, row.options.find(({ wording }) => wording === pick(row))]));
    };
    return h("button", { id, class: "button", "aria-disabled": String(!own.length), onclick }, `${title} ${plural(own.length, "wording")}`);
  };
  const onchange = ({ target }) => (rows.forEach(({ name }) => tick(name, target.checked)), draw(drawn));
  return h("div", { class: "row" },
    h("label", { class: "tick" }, h("input", { id: "tick-all", type: "checkbox", checked: chosen.length === rows.length, onchange }), "Select all shown"),
    button("approve", "Approve", approvable, ({ obvious }) => obvious),
    button("withdraw", "Withdraw", chosen, () => null),
    approvable.length < chosen.length && h("span", { class: "aside" }, "Where reviewers differ, approve by choosing the wording itself."),
  );
}

function stateOf({ standing, term, approved, live, withheld }) {
  if (withheld) return ["Cannot be applied", "warn"];
  if (standing === "inherited") return ["Live, never approved", "warn"];
  if (standing !== "settled") return [standing === "disputed" ? "Disputed" : "Needs approval", "warn"];
  if (!term) return ["Settled", ""];
  if (!approved) return ["Withdrawn", ""];
  return live ? ["Live", "open"] : ["Approved", "open"];
}

function disagreement(row) {
  const { name, term, sense, document, context, options, rivals = [], challenged, withheld } = row;
  const [title, tone] = stateOf(row);
  const buttons = options.map((option, index) => {
    const { text, spans, wording, typed, reviewers, chosen } = option;
    return h("button", { id: `${name}-${index}`, class: "option", "aria-pressed": String(chosen), onclick: () => settle([[row, option]]) },
      h("span", {},
        spans?.length ? spans.map((span) => [mark(span, span.text), " "]) : wording ?? h("i", {}, text),
        reviewers.length > 0 && h("small", {}, `${typed ? "typed by " : ""}${reviewers.join(", ")}`),
      ));
  });
  const onchange = ({ target }) => (tick(name, target.checked), draw(drawn));
  return h("li", {},
    h("div", { class: "stack" },
      h("div", { class: "row" },
        term && h("label", { class: "tick" }, h("input", { id: `tick-${name}`, type: "checkbox", checked: ticked.has(name), onchange }), h("strong", {}, term)),
        sense && h("span", { class: "aside" }, `as ${sense}`),
        h("span", { class: `badge ${tone}` }, title),
        challenged && h("span", { class: "badge warn" }, "A later answer differs"),
        document && h("span", { class: "aside" }, `Document ${document}`),
      ),
      context && quote(context),
      rivals.map((rival) => h("p", {}, `${rival.reviewer} took it as ${rival.sense ?? "something else"}.`)),
      withheld && h("p", {}, `Patients do not see it, since ${withheld}.`),
    ),
    h("div", { class: "versions", role: "group", "aria-label": `What is right for “${term ?? context[1]}”` }, buttons),
  );
}

function phrase({ phrase, ways }) {
  return h("li", {},
    h("strong", {}, `“${phrase}”`),
    h("div", { class: "stack" }, ways.map(({ category, count, documents, context }) =>
      h("p", {},
        h("span", { class: "badge", "data-category": category }, `${count} × ${category ?? "no highlight"}`), " ", quote(context), " ",
        h("span", { class: "aside" }, `Document ${documents.slice(0, 8).join(", ")}${documents.length > 8 ? "…" : ""}`),
      ))),
  );
}
