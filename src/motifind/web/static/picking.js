// Dialogs that pick a pattern, or some pictures. Each resolves with the choice, or with nothing if it is cancelled.

import { latestOnly } from "./api.js";
import { patternCard } from "./cards.js";
import { button, el, fill } from "./dom.js";
import { filter } from "./fields.js";
import { notice } from "./notices.js";
import { listing } from "./paging.js";
import { tile } from "./plate.js";
import { selection } from "./selection.js";

const PAGE = 12;

/** `prepare` is given the function that ends the dialog, and gives its `content` and a `show` for the filter's text. */
async function ask(title, prepare) {
  const { promise, resolve } = Promise.withResolvers();
  const dialog = el("dialog.card", { "aria-label": title, onclose: () => (dialog.remove(), resolve()) });
  const [blank, { content, show }] = [el("div"), prepare((picked) => (resolve(picked), dialog.close()))];
  const narrow = async (text) => {
    const advice = text ? "Try fewer letters." : "There is none to choose from.";
    fill(blank, !(await show(text)) && notice("Nothing here", advice));
  };
  await narrow("");
  const controls = [filter("Filter by name", "", narrow), button("Cancel", () => dialog.close())];
  const head = el("div.over", {}, el("h2", {}, title), el("div.controls", {}, controls));
  document.querySelector("main").append(fill(dialog, head, content, blank));
  dialog.showModal();
  return promise;
}

/** Any pattern but the one with the id `except`. */
export const pickPattern = (title, except) =>
  ask(title, (pick) => {
    const [list, fetchLatest] = [el("div.figures.gallery"), latestOnly()];
    const draw = (pattern) =>
      patternCard(el("button.card.pattern", { hidden: pattern.id === except, onclick: () => pick(pattern) }), pattern);
    const patterns = listing(list, { size: PAGE, draw, keyOf: (pattern) => pattern.id });
    const source = (text) => async (offset, limit) => {
      const found = await fetchLatest("patterns", { text, offset, limit });
      return { ...found, items: found.patterns };
    };
    return {
      content: list,
      show: async (text) => (await patterns.load(source(text), 0)).ids.some((id) => id !== except),
    };
  });

/** Gives their ids. */
export const pickPictures = (title, initial) =>
  ask(title, (pick) => {
    const [list, fetchLatest] = [el("div.figures.tiles"), latestOnly()];
    const draw = (picture) => {
      const node = tile(picture, null);
      node.addEventListener("click", (event) => event.shiftKey || node.nextSibling.click());
      return node;
    };
    const actions = [{ label: "Use these", shortcuts: ["Enter"], run: pick }];
    const pictures = selection(list, { size: 2 * PAGE, draw, keyOf: (picture) => picture.id, actions, initial });
    const source = (text) => async (offset, limit) => {
      const found = await fetchLatest("pictures", { text, offset, limit, ids: true });
      return { items: found.pictures, total: found.total, keys: found.ids };
    };
    return { content: [pictures.bar, list], show: async (text) => (await pictures.load(source(text), 0)).total };
  });
