// The dialog that picks a pattern to merge into the one in view.

import { refresh } from "./address.js";
import { decide, titleOf } from "./deciding.js";
import { button, el, fill } from "./dom.js";
import { patternCard, patternList } from "./gallery.js";
import { notice, told } from "./notices.js";
import { filter } from "./paging.js";

export async function askToMerge(pattern) {
  const title = `Merge another pattern into ${titleOf(pattern)}`;
  const dialog = el("dialog.card", { "aria-label": title, onclose: () => dialog.remove() });
  const merge = told(async (other) => {
    dialog.close();
    await decide(pattern, "merge", { other: other.id }, `${titleOf(other)} is now part of ${titleOf(pattern)}.`);
    refresh();
  });
  const choice = (other) =>
    patternCard(el("button.card.pattern", { hidden: other.id === pattern.id, onclick: () => merge(other) }), other);
  const list = el("div.figures.gallery");
  const show = patternList(list, choice);
  if ((await show("")).total < 2)
    fill(list, notice("There is no other pattern", "Add pictures, and more may be found."));
  const controls = el(
    "div.controls",
    {},
    filter("Filter by name", "", show),
    button("Cancel", () => dialog.close()),
  );
  document.querySelector("main").append(fill(dialog, el("div.over", {}, el("h2", {}, title), controls), list));
  dialog.showModal();
}
