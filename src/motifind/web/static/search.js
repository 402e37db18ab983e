// The view in which a box is drawn on a picture, beside the hits for it.

import { address, boxIn, boxText, note } from "./address.js";
import { get, latestOnly } from "./api.js";
import { badge, button, counted, el, fill } from "./dom.js";
import { failure, loading, notice } from "./notices.js";
import { unrolled } from "./paging.js";
import { tile } from "./plate.js";
import { stage } from "./stage.js";
import { isUpload, subject } from "./subject.js";

const PAGE = 24;

export async function searchView({ id, options }) {
  const picture = await get(`pictures/${id}`);
  const [results, fetchLatest] = [el("section.results", { "aria-label": "Hits" }), latestOnly()];
  const whole = [0, 0, picture.width, picture.height];
  const initial = boxIn(options.box) ?? (isUpload(picture) ? whole : null);
  const board = stage(picture, initial, ask);

  function ask(box) {
    note({ box: boxText(box) }, { step: true });
    board.show(box);
    search(box);
  }

  async function search(box) {
    fill(results, loading("Searching…"));
    try {
      fill(results, await hitsOf(await fetchLatest(`pictures/${id}/hits`, { box: boxText(box) }), picture));
    } catch (error) {
      if (error.name !== "AbortError") fill(results, failure("Cannot search for that", error));
    }
  }

  if (initial) search(initial);
  else fill(results, notice("Drag a box round an object", "The pictures that show it will appear here, outlined."));
  const under = el(
    "div.under",
    {},
    el("span.quiet", {}, "Drag to draw a box."),
    button("Use the whole picture", () => ask(whole)),
  );
  return [
    subject("search", picture),
    el("div.split.even", {}, el("section.card.place", {}, board.node, under), results),
  ];
}

async function hitsOf(hits, query) {
  const [confirmed, guesses] = [true, false].map((sure) => hits.filter((hit) => hit.instances.length > 0 === sure));
  const draw = ({ picture, instances }) =>
    tile(
      picture,
      address("search", picture.id, { box: boxText(instances[0]?.box) }),
      instances,
      picture.id === query.id && badge("query"),
      instances.length > 1 && badge(`× ${instances.length}`),
      instances.some((instance) => instance.mirrored) && badge("mirrored"),
      !instances.length && badge("guess"),
    );
  const group = async (kind, members, title, aside) => {
    const list = el(`div.figures.tiles.${kind}`);
    await unrolled(list, PAGE, members, draw);
    return [el("h2", { role: "status" }, `${title} `, el("span.quiet", {}, aside)), list];
  };
  const found = confirmed.length
    ? await group(
        "confirmed",
        confirmed,
        `Found in ${counted(confirmed.length, "picture")}`,
        "choose one to search from it",
      )
    : [notice("Not found", "Try a tighter box, round the part that has the most detail.")];
  return guesses.length
    ? [...found, ...(await group("guesses", guesses, "Guesses", "alike, but not confirmed"))]
    : found;
}
