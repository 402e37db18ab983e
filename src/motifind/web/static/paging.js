// Long lists, drawn a page at a time as their end comes into sight.

import { button, el, fill, number } from "./dom.js";
import { told } from "./notices.js";

const MOST_AT_ONCE = 500; // that the API gives

/** A source for a listing, of items that are all at hand. */
export const slices = (items, keyOf) => async (offset, limit) => ({
  items: items.slice(offset, offset + limit),
  total: items.length,
  keys: keyOf && items.map(keyOf),
});

/**
 * Fills `list` from a source: a function of an offset and a limit that gives `{items, total}`.
 * An item that is unchanged keeps its element. `onpaint` is called after each change, with the number of items shown.
 */
export function listing(list, { size, draw, keyOf, onpaint }) {
  const more = button("Show more", told(extend));
  const [count, sight] = [el("span.quiet"), new IntersectionObserver(sighted, { rootMargin: "300px" })];
  const end = el("div.end", {}, count, more);
  let [source, rows, total, queue] = [null, [], 0, Promise.resolve()];

  function sighted(seen) {
    if (seen.at(-1).isIntersecting) extend().catch(() => {}); // the button remains
  }

  function extend() {
    return reach(rows.length + size - 1);
  }

  async function gather(from, items, wanted) {
    let page;
    do {
      page = await from(items.length, Math.min(wanted - items.length, MOST_AT_ONCE));
      items = [...items, ...page.items];
    } while (page.items.length && items.length < Math.min(wanted, page.total));
    if (from === source) paint(items, page.total);
    return page;
  }

  function paint(items, all) {
    const known = new Map(rows.map((row) => [row.text, row.node]));
    const focus = rows.findIndex((row) => row.node.contains(document.activeElement));
    const [focused, focusKey] = [document.activeElement, rows[focus]?.key];
    const distinct = new Map(items.map((item) => [`${keyOf(item)}`, item])); // pages may shift while they are fetched
    total = all - (items.length - distinct.size);
    rows = [...distinct].map(([key, item]) => {
      const text = JSON.stringify(item);
      return { key, item, text, node: known.get(text) ?? draw(item) };
    });
    arrange(list, [...rows.map((row) => row.node), ...(rows.length < total ? [end] : [])]);
    fill(count, `${number(rows.length)} of ${number(total)}`);
    sight.disconnect();
    sight.observe(end);
    onpaint?.(rows.length);
    if (focus < 0 || focused === document.activeElement) return;
    const heir = rows.find((row) => row.key === focusKey) ?? rows[focus] ?? rows.at(-1);
    (focused.isConnected ? focused : heir?.node.querySelector("[tabindex]"))?.focus({ preventScroll: true });
  }

  /** Resolves once the item at this place, from 0, is drawn. */
  function reach(place) {
    const asked = source;
    const grow = () => {
      if (asked !== source) return;
      const items = rows.map((row) => row.item);
      return place >= rows.length && rows.length < total && gather(source, items, Math.max(place + 1, size));
    };
    return (queue = queue.then(grow, grow));
  }

  /** Show a source from its start, as far as `shown` items. Gives its last answer. */
  function load(next, shown = rows.length) {
    source = (...range) => next(...range); // a function of its own, by which a later load is told from this one
    return (queue = gather(source, [], Math.max(size, shown)));
  }

  return { load, reach, rows: () => rows };
}

/** Give `list` these children, and move as few as can be, since an element that moves loses the focus and its clicks. */
function arrange(list, nodes) {
  const kept = new Set(nodes);
  for (const node of [...list.children]) if (!kept.has(node)) node.remove();
  let next = list.firstElementChild;
  for (const node of nodes) {
    if (node === next) next = next.nextElementSibling;
    else list.insertBefore(node, next);
  }
}
