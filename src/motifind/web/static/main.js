// Draws the view that the address names. A view gives its `content`, and an `update` that follows the index.

import { showActivity } from "./activity.js";
import { address, here, memory, refresh, route } from "./address.js";
import { chooserView } from "./chooser.js";
import { button, fill, link } from "./dom.js";
import { acceptDrops } from "./dropping.js";
import { follow } from "./following.js";
import { galleryView } from "./gallery.js";
import { guardGestures } from "./gestures.js";
import { watchImages } from "./images.js";
import { irregularityView } from "./irregularity.js";
import { failure, loading } from "./notices.js";
import { patternView } from "./pattern.js";
import { pictureView } from "./picture.js";
import { reviewView } from "./review.js";
import { searchView } from "./search.js";
import { poll, signature, status, trouble } from "./status.js";

const PATIENCE_MS = 200; // before the last view gives way to a spinner
const VIEWS = new Map([
  ["patterns", [galleryView, patternView]],
  ["pictures", [chooserView, pictureView]],
  ["search", [chooserView, searchView]],
  ["irregularity", [chooserView, irregularityView]],
  ["review", [reviewView]],
]);

const [main, header] = ["main", ".top"].map((selector) => document.querySelector(selector));
let [turn, drawn] = [0, 0];

async function viewOf(place) {
  try {
    if (!status) throw trouble;
    const view = VIEWS.get(place.section)?.[place.id ? 1 : 0];
    if (!view) throw new Error("This address names no view of the app.");
    return await view({ ...place, id: place.id && encodeURIComponent(place.id) });
  } catch (error) {
    const home = address(VIEWS.has(place.section) ? place.section : "patterns");
    const actions = [button("Try again", refresh, "primary"), link("Back to the list", home)];
    return { content: failure("Cannot show this", error, ...actions), update: refresh };
  }
}

async function draw({ moved }) {
  const [own, place, top] = [++turn, here(), moved ? (memory().top ?? 0) : scrollY];
  const focused = main.contains(document.activeElement);
  follow(null);
  for (const tab of document.querySelectorAll("nav a"))
    tab.ariaCurrent = tab.hash === address(place.section) ? "page" : null;
  const waiting = moved && setTimeout(() => own === turn && fill(main, loading("Loading…")), PATIENCE_MS);
  if (!status) await poll();
  const seen = signature();
  const { content, update, onshown } = await viewOf(place);
  clearTimeout(waiting);
  if (own !== turn) return;
  fill(main, content);
  entitle();
  onshown?.();
  scrollTo(0, top);
  if (focused || (moved && own > 1)) main.focus({ preventScroll: true });
  drawn = own;
  follow(() => update().then(entitle), seen);
}

function entitle() {
  const title = main.querySelector("h1, h2");
  if (title) document.title = `${title.dataset.title ?? title.textContent} · motifind`;
}

history.scrollRestoration = "manual";
addEventListener("scroll", () => drawn === turn && (memory().top = scrollY));
new ResizeObserver(() => document.documentElement.style.setProperty("--top", `${header.offsetHeight}px`)).observe(
  header,
);
guardGestures();
watchImages();
showActivity();
acceptDrops();
route(draw);
