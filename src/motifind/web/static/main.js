// Draws the view that the address names.

import { poll, status } from "./activity.js";
import { address, here, refresh } from "./address.js";
import { chooserView } from "./chooser.js";
import { button, fill, link } from "./dom.js";
import { acceptDrops } from "./dropping.js";
import { galleryView } from "./gallery.js";
import { irregularityView } from "./irregularity.js";
import { failure, loading } from "./notices.js";
import { patternView } from "./pattern.js";
import { reviewView } from "./review.js";
import { searchView } from "./search.js";

const PATIENCE_MS = 200; // before the last view gives way to a spinner
const VIEWS = new Map([
  ["patterns", [galleryView, patternView]],
  ["search", [chooserView, searchView]],
  ["irregularity", [chooserView, irregularityView]],
  ["review", [reviewView]],
]);

const main = document.querySelector("main");
const memories = new Map(); // for each list, how far it was unrolled and scrolled
let turn = 0;

function memoryOf(hash) {
  if (!memories.has(hash)) memories.set(hash, {});
  return memories.get(hash);
}

async function contentOf(place) {
  try {
    if (!status) await poll();
    const view = VIEWS.get(place.section)?.[place.id ? 1 : 0];
    if (!view) throw new Error("This address names no view of the app.");
    return await view({ ...place, id: place.id && encodeURIComponent(place.id) });
  } catch (error) {
    const home = address(VIEWS.has(place.section) ? place.section : "patterns");
    return failure("Cannot show this", error, button("Try again", refresh, "primary"), link("Back to the list", home));
  }
}

async function draw({ moved }) {
  const [own, place] = [++turn, { ...here(), memory: memoryOf(location.hash) }];
  const top = moved ? (!place.id && place.memory.top) || 0 : scrollY;
  const focused = main.contains(document.activeElement) && document.activeElement;
  for (const tab of document.querySelectorAll("nav a"))
    tab.ariaCurrent = tab.hash === address(place.section) ? "page" : null;
  const waiting = moved && setTimeout(() => own === turn && fill(main, loading("Loading…")), PATIENCE_MS);
  const content = await contentOf(place);
  clearTimeout(waiting);
  if (own !== turn) return;
  fill(main, content);
  const title = main.querySelector("h1, h2");
  document.title = `${title.dataset.title ?? title.textContent} · motifind`;
  const chosen = main.querySelector(".crop[aria-pressed=true]");
  chosen?.scrollIntoView({ block: "nearest", inline: "nearest" });
  scrollTo(0, top);
  const target = focused && !moved && focused.matches(".crop") ? chosen : main;
  if (focused || (moved && own > 1)) target?.focus({ preventScroll: true });
}

history.scrollRestoration = "manual";
addEventListener("scroll", () => (memoryOf(location.hash).top = scrollY));
addEventListener("hashchange", () => draw({ moved: true }));
addEventListener("refresh", () => draw({ moved: false }));
// Lists follow the index. Work on one picture or pattern, or a filter being typed, is left undisturbed.
addEventListener("changed", () => here().id || document.activeElement.matches("input") || refresh());
acceptDrops();
draw({ moved: true });
