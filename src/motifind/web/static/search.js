// The view in which a box is drawn on a picture, beside the hits for it.

import { boxIn, boxText, memory, note, numbersText, outlineIn } from "./address.js";
import { get, latestOnly } from "./api.js";
import { button, el } from "./dom.js";
import { hitList } from "./hits.js";
import { failure, loading, notice } from "./notices.js";
import { outline } from "./plate.js";
import { stage } from "./stage.js";
import { picturesState } from "./status.js";
import { isUpload, subject } from "./subject.js";

const OUTLINE_TONE = 1;

function boundsOf(polygon) {
  const [xs, ys] = [0, 1].map((axis) => polygon.map((corner) => corner[axis]));
  return [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)];
}

export async function searchView({ id, options }) {
  const { picture, head, check } = await subject("search", id);
  const pattern = options.pattern && (await get(`patterns/${Number(options.pattern)}`).catch(() => null));
  const [hits, fetchLatest, whole] = [hitList(picture, pattern), latestOnly(), [0, 0, picture.width, picture.height]];
  let polygon = outlineIn(options.outline);
  let box = polygon ? boundsOf(polygon) : (boxIn(options.box) ?? (isUpload(picture) ? whole : null));
  const board = stage(picture, polygon ? null : box, ask);

  function ask(drawn) {
    [box, polygon] = [drawn, null];
    note({ box: boxText(box), outline: null }, { step: true });
    outline(board.sheet, []);
    board.show(box);
    hits.say(loading("Searching…"));
    search();
  }

  /** An answer is kept with its address, so that Back shows it at once, for as long as the pictures stay the same. */
  const state = () => `${picturesState} ${picture.src}`;

  async function search() {
    const [kept, asked, query] = [
      memory(),
      state(),
      polygon ? { outline: numbersText(polygon) } : { box: boxText(box) },
    ];
    try {
      if (kept.state !== asked) kept.hits = await fetchLatest(`pictures/${picture.id}/hits`, query);
      kept.state = asked;
      await hits.show(kept, box);
    } catch (error) {
      if (error.name !== "AbortError") hits.say(failure("Cannot search for that", error));
    }
  }

  if (polygon) outline(board.sheet, [{ polygon }], OUTLINE_TONE);
  if (!box) hits.say(notice("Drag a box round an object", "The pictures that show it will appear here, outlined."));
  else if (memory().hits) await hits.show(memory(), box);
  else hits.say(loading("Searching…"));
  const everything = button("Use the whole picture", () => ask(whole));
  return {
    content: [head, el("div.split.even", {}, el("section.card.place", {}, board.node(everything)), hits.node)],
    onshown: () => box && search(),
    update: async () => (await check()) && box && search(),
  };
}
