// A view's address: #/section/id?option=value.

import { queryOf } from "./api.js";

export const address = (section, id, options) => `#/${section}${id == null ? "" : `/${id}`}${queryOf(options)}`;

export function here() {
  const [path, query] = location.hash.slice(2).split("?");
  const [section, id] = path.split("/");
  return { section: section || "patterns", id: id || null, options: Object.fromEntries(new URLSearchParams(query)) };
}

/** Put a view's state into its address without drawing it again. With `step`, Back returns to the state before. */
export function note(options, { step = false } = {}) {
  const now = here();
  const next = address(now.section, now.id, { ...now.options, ...options });
  if (next !== location.hash) history[step ? "pushState" : "replaceState"](null, "", next);
}

/** Draw the current view again. */
export const refresh = () => dispatchEvent(new Event("refresh"));

export function go(next) {
  if (next === location.hash) refresh();
  else location.hash = next;
}

export const boxText = (box) => box?.map((value) => Math.round(value)).join(",");

export function boxIn(text) {
  const box = text?.split(",").map(Number);
  return box?.length === 4 && box.every(Number.isFinite) ? box : null;
}
