// The view of the decisions that were taken, where they are undone, exported and imported.

import { address, memory } from "./address.js";
import { get, post } from "./api.js";
import { undo } from "./deciding.js";
import { button, counted, el, fileButton, fill, heading, link } from "./dom.js";
import { settle } from "./following.js";
import { notice, toast, told } from "./notices.js";
import { slices } from "./paging.js";
import { selection } from "./selection.js";

const PAGE = 50;
const instances = (count) => (count === 1 ? "an instance" : counted(count, "instance"));
const DEEDS = {
  name: ({ name }) => (name ? `Named “${name}”` : "Took a name away"),
  hide: () => "Hid a pattern",
  merge: () => "Merged two patterns",
  reject: ({ count }) => `Rejected ${instances(count)}`,
  split: ({ count }) => `Split off ${instances(count)}`,
  create: ({ count }) => `Made a pattern of ${instances(count)}`,
  add: ({ count }) => `Added ${instances(count)}`,
};

const importFile = told(async (file) => {
  const content = await new Response(file).json().catch(() => {
    throw new Error(`${file.name} is not JSON; choose a file that motifind exported.`);
  });
  const imported = await post("decisions/import", content ?? {});
  await settle();
  toast(`Imported ${counted(imported.new, "new decision")}.`);
});

export async function reviewView() {
  const [list, keyOf] = [el("div.decisions"), (decision) => decision.id];
  const exporting = link("Export", "api/decisions/export");
  const summary = "Decisions are kept with the index, and apply to every later discovery and download.";
  const head = heading("", summary, fileButton("Import", importFile), exporting);
  const text = "Open a pattern to name it, hide it, merge it with another, or reject or split off its instances.";
  const blank = notice("No decisions yet", text, link("See the patterns", address("patterns"), "primary"));
  const rows = selection(list, {
    size: PAGE,
    keyOf,
    draw: row,
    onpaint: (shown) => list.isConnected && (memory().shown = shown),
    actions: [{ label: "Undo selected", shortcuts: ["U"], run: (ids) => undo(ids) }],
  });

  async function show(shown) {
    const { total } = await rows.load(slices(await get("decisions"), keyOf), shown);
    fill(head.querySelector("h1"), total ? counted(total, "decision") : "Review");
    [exporting.hidden, blank.hidden] = [!total, total > 0];
  }

  await show(memory().shown);
  return { content: [head, rows.bar, list, blank], update: () => show() };
}

function row(decision) {
  const { id, action, pattern, title, crops } = decision;
  const deed = DEEDS[action](decision);
  const target = title
    ? el("a", { href: address("patterns", pattern) }, title)
    : `Pattern ${pattern}, which is left out`;
  const where = pattern == null ? "No pattern lies on its places now. It is kept for later runs." : target;
  const back = button("Undo", () => undo([id]));
  back.ariaLabel = `Undo: ${deed}`;
  const images = crops.map((src) => el("img", { src, alt: "", loading: "lazy" }));
  return el(
    "article.card.decision",
    { "data-action": action, "aria-label": deed },
    el("div.places", {}, images),
    el("div", {}, el("h2", {}, deed), el("p.quiet", {}, where)),
    back,
  );
}
