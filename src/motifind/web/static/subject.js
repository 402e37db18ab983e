// The head of a view that works on one picture.

import { start } from "./activity.js";
import { address } from "./address.js";
import { button, el, link } from "./dom.js";

const OTHER_JOB = { search: ["irregularity", "Find what is odd"], irregularity: ["search", "Search from it"] };

export const isUpload = (picture) => picture.id.startsWith("u");

export function subject(section, picture, summary) {
  const [other, label] = OTHER_JOB[section];
  const add = button("Add to the collection", async () => {
    add.disabled = true;
    add.disabled = Boolean(await start("add", { picture: picture.id }));
  });
  const back = el("a.back", { href: address(section) }, "All pictures");
  const words = el("div", {}, back, el("h1", {}, picture.name), el("p.quiet", {}, summary));
  return el(
    "header.masthead",
    {},
    words,
    el("div.controls", {}, isUpload(picture) && add, link(label, address(other, picture.id))),
  );
}
