import { byId, fill, h } from "../../static/dom.js";
import { checkAgreement, showAgreement } from "./agreement.js";
import { Desk } from "./desk.js";
import { Highlights } from "./highlights.js";
import { linkedSecret } from "./secret.js";
import { RETRY, ask, isOutage, trouble } from "./server.js";
import { Words } from "./words.js";

const JOBS = { highlight: ["Highlights", Highlights], explain: ["Lay words", Words] };

const CHECK = 5000; // milliseconds between looks for what has changed elsewhere

let me, desk, retry;

function showPages(pages, current) {
  const links = Object.entries(pages).map(([name, title]) =>
    h("a", { href: `#${name}`, "aria-current": name === current && "page" }, title),
  );
  const guideline = h("a", { href: "review/guideline", target: "_blank" }, "Guideline", h("span", { "aria-hidden": "true" }, "\u00a0↗"));
  fill(byId("pages"), links, guideline);
  byId("heading").textContent = pages[current];
  document.title = `${pages[current]} · medlens`;
}

/** The fragment names the job and the document, as in #explain/12. */
async function route() {
  if (linkedSecret()) return location.reload();
  if (!byId("locked").hidden) return;
  clearTimeout(retry);
  try {
    me ??= await ask("me");
    byId("name").textContent = me.name;
    byId("name").hidden = false;
    if (me.lead) {
      showPages({ agreement: "Agreement" }, "agreement");
      return await showAgreement();
    }
    let [job, number] = location.hash.slice(1).split("/");
    if (!Object.hasOwn(JOBS, job)) job = desk?.job ?? (await firstWithWork());
    showPages({ highlight: JOBS.highlight[0], explain: JOBS.explain[0] }, job);
    desk?.close();
    desk = new Desk(job, (...given) => new JOBS[job][1](...given, me.categories));
    await desk.open(Number(number) || null);
  } catch (error) {
    if (error.status === undefined) throw error;
    if (error.status === 401) return;
    trouble(`This could not be opened: ${error.message}.`, route);
    if (isOutage(error) || error.status === 404) retry = setTimeout(route, RETRY);
  }
}

/** The link is not valid, or is no longer, so no patient's text stays on the page. */
function lock() {
  desk?.close();
  for (const part of ["documents", "report", "pages"]) fill(byId(part));
  byId("desk").hidden = byId("report").hidden = byId("name").hidden = true;
  byId("locked").hidden = false;
  me = desk = null;
}

function check() {
  if (document.hidden || !me) return;
  (me.lead ? checkAgreement() : desk?.refresh())?.catch((error) => {
    if (error.status === undefined) throw error; // otherwise the next look tries again
  });
}

async function firstWithWork() {
  const { documents, waiting } = await ask("highlight");
  return waiting || documents.length ? "highlight" : "explain";
}

addEventListener("hashchange", route);
addEventListener("locked", lock);
document.addEventListener("visibilitychange", check);
setInterval(check, CHECK);
route();
