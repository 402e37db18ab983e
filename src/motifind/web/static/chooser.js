// The view in which a picture is chosen, to search from or to inspect.

import { start, working } from "./activity.js";
import { address, note } from "./address.js";
import { latestOnly } from "./api.js";
import { button, el, fileButton, fill, heading } from "./dom.js";
import { openFile } from "./dropping.js";
import { emptyCollection } from "./gallery.js";
import { loading, notice } from "./notices.js";
import { filter, paged } from "./paging.js";
import { tile } from "./plate.js";

const PAGE = 24;
const WORDS = {
  search: ["Where else is it?", "Choose a picture, then drag a box round the object."],
  irregularity: [
    "What is odd?",
    "Choose a picture of something repetitive, such as a fabric or a tray of like objects.",
  ],
};

export async function chooserView({ section, options, memory }) {
  const [list, fetchLatest] = [el("div.figures.tiles"), latestOnly()];

  async function show(text, remembered) {
    const fetchPage = async (offset, limit) => {
      const { pictures, total } = await fetchLatest("pictures", { text, offset, limit });
      return { nodes: pictures.map((picture) => tile(picture, address(section, picture.id))), total };
    };
    if (await paged(list, PAGE, fetchPage, remembered)) return;
    if (text) fill(list, notice("No picture has that name", "Try fewer letters."));
    else fill(list, working() ? loading("The pictures are being read.") : emptyCollection());
  }

  await show(options.text, memory);
  const narrow = filter("Filter by name", options.text, (text) => (note({ text }), show(text)));
  const rescan = button("Look for new pictures", () => start("update"));
  const zone = el(
    "div.dropzone",
    {},
    "Drop or paste any picture, or",
    fileButton("Choose a file", openFile, "primary"),
  );
  return [heading(...WORDS[section], narrow, rescan), zone, list];
}
