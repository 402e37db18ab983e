// The view in which a picture is chosen: to see what recurs in it, to search from, or to inspect.

import { resumeButton, shortfall, start } from "./activity.js";
import { address, memory, note } from "./address.js";
import { latestOnly } from "./api.js";
import { button, el, fileButton, heading, part } from "./dom.js";
import { openFile } from "./dropping.js";
import { filter } from "./fields.js";
import { loading, notice } from "./notices.js";
import { listing } from "./paging.js";
import { tile } from "./plate.js";
import { status, working } from "./status.js";

const PAGE = 24;
const WORDS = {
  pictures: ["What recurs in it?", "Choose a picture to see its patterns, and the parts that it repeats itself."],
  search: ["Where else is it?", "Choose a picture, then drag a box round the object."],
  irregularity: ["What is odd?", "Choose a picture of something repetitive, or one to compare with good pictures."],
};

const rescanButton = (kind) => button("Look for new pictures", () => start("update"), kind);

export function emptyCollection() {
  if (shortfall()) return notice("No pictures yet", "Reading them was stopped.", resumeButton());
  const folder = status.folders[0] ?? "a folder and give it to “motifind serve”";
  return notice("No pictures yet", `Put some in ${folder}, then look again.`, rescanButton("primary"));
}

export async function chooserView({ section, options }) {
  const [list, blank, fetchLatest] = [el("div.figures.tiles"), part(), latestOnly()];
  const pictures = listing(list, {
    size: PAGE,
    keyOf: (picture) => picture.id,
    draw: (picture) => tile(picture, address(section, picture.id)),
    onpaint: (shown) => list.isConnected && (memory().shown = shown),
  });
  let { text } = options;

  async function show(shown) {
    const asked = text;
    const { total } = await pictures.load(async (offset, limit) => {
      const found = await fetchLatest("pictures", { text: asked, offset, limit });
      return { items: found.pictures, total: found.total };
    }, shown);
    blank.show([!total, !text, !working(), shortfall()], () => !total && nothing());
  }

  function nothing() {
    if (text) return notice("No picture has that name", "Try fewer letters.");
    return working() ? loading("The pictures are being read.") : emptyCollection();
  }

  await show(memory().shown);
  const narrow = filter("Filter by name", text, (typed) => (note({ text: (text = typed) }), show(0)));
  const zone = el(
    "div.dropzone",
    {},
    "Drop or paste any picture, or",
    fileButton("Choose a file", openFile, "primary"),
  );
  return {
    content: [heading(...WORDS[section], narrow, rescanButton()), zone, list, blank.node],
    update: () => show(),
  };
}
