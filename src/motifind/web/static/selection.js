// A listing whose items are stepped through and selected, by pointer or keys, for acts on many at once.

import { button, el, fill, number } from "./dom.js";
import { told } from "./notices.js";
import { listing } from "./paging.js";

/**
 * As `listing`, from a source that also gives the `keys` of all its items, drawn or not.
 * Each of `actions` has a `label`, a `run` for the selected keys, and perhaps `shortcuts` and the `least` that it needs.
 * `onstep` is given the key of the item that the arrow keys reach. Also returns the `bar` with the actions' buttons.
 */
export function selection(list, { draw, keyOf, actions, onstep, onpaint, size, initial = [] }) {
  const [chosen, count] = [new Set(initial), el("span.quiet", { role: "status" })];
  const all = el("input", { type: "checkbox", onchange: () => select(keys, all.checked) });
  const buttons = actions.map(({ label, shortcuts, run }) => {
    const node = button(label, () => run(selected()));
    if (shortcuts) node.title = node.ariaKeyShortcuts = shortcuts.join(" ");
    return node;
  });
  const bar = el("div.selection", {}, el("label", {}, all, "Select all"), count, el("div.controls", {}, buttons));
  const items = listing(list, { size, keyOf, draw: item, onpaint: (shown) => (mark(), onpaint?.(shown)) });
  let [keys, cursor, pivot] = [[], null, null];

  const selected = () => keys.filter((key) => chosen.has(key));

  function item(value) {
    const [key, card] = [`${keyOf(value)}`, draw(value)];
    const label = `Select ${card.ariaLabel ?? card.title}`;
    const box = el("input", { type: "checkbox", tabindex: -1, "aria-label": label });
    const onclick = (event) => {
      if (event.target !== box && !event.shiftKey) return;
      if (event.target !== box) event.preventDefault();
      select(event.shiftKey ? between(pivot ?? cursor ?? key, key) : [key], event.shiftKey || !chosen.has(key));
      pivot = key;
      card.focus({ preventScroll: true });
    };
    card.addEventListener("focus", () => point(key));
    card.addEventListener("keydown", (event) => event.target === card && onkey(event, key));
    card.addEventListener("keyup", (event) => event.target === card && event.key === " " && event.preventDefault()); // or a button is pressed
    return el("div.item", { onclick }, card, el("label.tick", {}, box));
  }

  function between(first, second) {
    const [from, to] = [first, second].map((key) => Math.max(keys.indexOf(key), 0)).sort((a, b) => a - b);
    return keys.slice(from, to + 1);
  }

  function select(some, on) {
    for (const key of some) chosen[on ? "add" : "delete"](key);
    mark();
  }

  /** Make an item the one that Tab reaches. */
  function point(key) {
    cursor = key;
    const rows = items.rows();
    const reached = rows.find((row) => row.key === cursor) ?? rows[0];
    for (const row of rows) row.node.firstChild.tabIndex = row === reached ? 0 : -1;
  }

  function mark() {
    const { length } = selected();
    for (const { key, node } of items.rows()) node.querySelector(".tick input").checked = chosen.has(key);
    point(cursor);
    Object.assign(all, { checked: length > 0 && length === keys.length, indeterminate: length % keys.length > 0 });
    fill(count, length > 0 && `${number(length)} selected`);
    actions.forEach(({ least = 1 }, n) => (buttons[n].disabled = length < least));
    bar.hidden = !keys.length;
  }

  function onkey(event, key) {
    const columns = getComputedStyle(list).gridTemplateColumns.split(" ").length;
    const row = columns < items.rows().length ? columns : 1;
    const steps = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -row, ArrowDown: row, Home: -Infinity, End: Infinity };
    const name = event.key.length === 1 ? event.key.toUpperCase() : event.key;
    const action = actions.find(({ shortcuts }) => shortcuts?.includes(name));
    if (event.altKey) return;
    if (event.ctrlKey || event.metaKey) {
      if (name !== "A") return;
      select(keys, true);
    } else if (name in steps) step(steps[name], event.shiftKey);
    else if (name === " ") select([(pivot = key)], !chosen.has(key));
    else if (name === "Escape" && selected().length) select(keys, false);
    else if (action) action.run(selected().length ? selected() : [key]);
    else return;
    event.preventDefault();
  }

  const step = told(async (distance, extending) => {
    const place = Math.min(Math.max(keys.indexOf(cursor) + distance, 0), keys.length - 1);
    const key = keys[place];
    if (extending) select(between(cursor, key), true);
    cursor = key;
    await items.reach(place);
    if (cursor !== key) return;
    items.rows()[place]?.node.firstChild.focus();
    onstep?.(key);
  });

  /** A source whose answers also bring the keys up to date. What has left the list is no longer selected. */
  const noted = (source) => async (offset, limit) => {
    const page = await source(offset, limit);
    const present = new Set((keys = page.keys.map(String)));
    for (const key of chosen) if (!present.has(key)) chosen.delete(key);
    return page;
  };

  return {
    ...items,
    bar,
    point,
    selected,
    clear: () => select(keys, false),
    load: (source, shown) => items.load(noted(source), shown),
  };
}
