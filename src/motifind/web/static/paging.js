// Long lists, drawn a page at a time as their end comes into sight.

import { button, el, fill } from "./dom.js";
import { told } from "./notices.js";

const MOST_AT_ONCE = 500; // that the API gives

/**
 * Fills `list` from `fetchPage(offset, limit)`, which gives `{nodes, total}`, and returns the total.
 * `memory.shown` keeps how far the list had come, for a return to it.
 */
export async function paged(list, size, fetchPage, memory = {}, most = MOST_AT_ONCE) {
  let shown = 0;
  let busy = false;
  const more = button(
    "Show more",
    told(() => extend(size)),
  );
  const end = el("div.end", {}, more);
  const sight = new IntersectionObserver((seen) => seen.at(-1).isIntersecting && more.click(), { rootMargin: "300px" });

  async function extend(limit) {
    if (busy) return;
    busy = true;
    const { nodes, total } = await fetchPage(shown, limit).finally(() => (busy = false));
    if (shown && !end.parentNode) return; // another listing has taken the list over
    if (shown) end.before(...nodes);
    else fill(list, nodes, end);
    memory.shown = shown += nodes.length;
    sight.disconnect();
    if (shown < total && nodes.length) sight.observe(end);
    else end.remove();
    return total;
  }

  return extend(Math.min(Math.max(size, memory.shown ?? 0), most));
}

/** The same for items that are all at hand. */
export function unrolled(list, size, items, draw, memory) {
  const slice = async (offset, limit) => ({
    nodes: items.slice(offset, offset + limit).map((item, n) => draw(item, offset + n)),
    total: items.length,
  });
  return paged(list, size, slice, memory, Infinity);
}

/** A box that narrows a list as one types. */
export function filter(label, value, ontext) {
  const oninput = told((event) => ontext(event.target.value.trim()));
  return el("input.field", { type: "search", placeholder: label, "aria-label": label, value, oninput });
}
