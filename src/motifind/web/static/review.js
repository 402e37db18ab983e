// The view of the decisions that were taken, where they are undone, exported and imported.

import { address, refresh } from "./address.js";
import { get, post } from "./api.js";
import { undo } from "./deciding.js";
import { button, counted, el, fileButton, heading, link } from "./dom.js";
import { notice, toast, told } from "./notices.js";
import { unrolled } from "./paging.js";

const PAGE = 50;
const DEEDS = {
  name: ({ name }) => (name ? `Named “${name}”` : "Took a name away"),
  hide: () => "Hid a pattern",
  merge: () => "Merged two patterns",
  reject: () => "Rejected an instance",
};

const importFile = told(async (file) => {
  const content = await new Response(file).json().catch(() => {
    throw new Error(`${file.name} is not JSON; choose a file that motifind exported.`);
  });
  toast(`Imported ${counted((await post("decisions/import", content)).new, "new decision")}.`);
  refresh();
});

export async function reviewView({ memory }) {
  const decisions = await get("decisions");
  const importing = fileButton("Import", importFile);
  if (!decisions.length) {
    const text = "Open a pattern to name it, hide it, merge it with another, or reject one of its instances.";
    return [
      heading("Review", null, importing),
      notice("No decisions yet", text, link("See the patterns", address("patterns"), "primary")),
    ];
  }
  const list = el("div.decisions");
  await unrolled(list, PAGE, decisions, row, memory);
  const summary = "They are kept with the index, and apply to every later discovery and download.";
  return [
    heading(counted(decisions.length, "decision"), summary, importing, link("Export", "api/decisions/export")),
    list,
  ];
}

function row(decision) {
  const { id, action, pattern, crops } = decision;
  const deed = DEEDS[action](decision);
  const target =
    action === "hide" ? `Pattern ${pattern}` : el("a", { href: address("patterns", pattern) }, `Pattern ${pattern}`);
  const where = el(
    "p.quiet",
    {},
    pattern == null ? "No pattern lies on its places now. It is kept for later runs." : target,
  );
  const back = button("Undo", () => undo(id));
  back.ariaLabel = `Undo: ${deed}`;
  const images = crops.map((src) => el("img", { src, alt: "", loading: "lazy" }));
  return el(
    "article.card.decision",
    { "data-action": action },
    el("div.places", {}, images),
    el("div", {}, el("h2", {}, deed), where),
    back,
  );
}
