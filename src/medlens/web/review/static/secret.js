// The link's secret leaves the address bar, and is kept for as long as the tab is open.
const KEPT = "medlens-review";

export const secret = () => sessionStorage.getItem(KEPT);
export const linkedSecret = () => location.hash.match(/^#key=([\w-]+)/)?.[1];

if (linkedSecret()) {
  sessionStorage.setItem(KEPT, linkedSecret());
  history.replaceState(null, "", location.pathname);
}

// A link opened in a new tab starts with no secret, so it asks the tab in which it was clicked.
const tabs = new BroadcastChannel(KEPT);
let clicked = null;

for (const type of ["click", "auxclick", "contextmenu"]) {
  addEventListener(type, (event) => {
    const opensHere = type === "click" && !(event.ctrlKey || event.metaKey || event.shiftKey);
    if (!opensHere) clicked = event.target.closest("a")?.href;
  });
}
tabs.onmessage = ({ data: { address, key } }) => {
  if (!key && secret() && address === clicked) {
    tabs.postMessage({ address, key: secret() });
    clicked = null;
  } else if (key && !secret() && address === location.href) {
    sessionStorage.setItem(KEPT, key);
    location.reload();
  }
};
if (!secret()) tabs.postMessage({ address: location.href });
