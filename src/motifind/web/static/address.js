// A view's address, #/section/id?option=value, and what is remembered about each address.

import { queryOf } from "./api.js";

const memories = new Map();
let drawView;

export const address = (section, id, options) => `#/${section}${id == null ? "" : `/${id}`}${queryOf(options)}`;

export function here() {
  const [path, query] = location.hash.slice(2).split("?");
  const [section, id] = path.split("/");
  return { section: section || "patterns", id: id || null, options: Object.fromEntries(new URLSearchParams(query)) };
}

/** How far the view at the present address was unrolled and scrolled, for a return to it. */
export function memory() {
  if (!memories.has(location.hash)) memories.set(location.hash, {});
  return memories.get(location.hash);
}

/** Put a view's state into its address without drawing it again. With `step`, Back returns to the state before. */
export function note(options, { step = false, id = here().id } = {}) {
  const [now, kept] = [here(), memory()];
  const next = address(now.section, id, { ...now.options, ...options });
  if (next === location.hash) return;
  history[step ? "pushState" : "replaceState"](null, "", next);
  memories.set(location.hash, step ? {} : { ...kept });
}

/** `draw` is called whenever the address changes, and now. */
export function route(draw) {
  drawView = draw;
  addEventListener("hashchange", () => draw({ moved: true }));
  draw({ moved: true });
}

/** Draw the current view again. Like `go`, it resolves once the view is on screen. */
export const refresh = () => drawView({ moved: false });

export function go(next) {
  const moved = next !== location.hash;
  if (moved) history.pushState(null, "", next);
  return drawView({ moved });
}

/** A box or an outline, as an address holds it. */
export const numbersText = (values) =>
  values
    ?.flat()
    .map((value) => Math.round(value * 10) / 10)
    .join(",");

export const boxText = (box) => numbersText(box?.map(Math.round));

function numbersIn(text) {
  const values = text?.split(",").map(Number);
  return values?.every(Number.isFinite) ? values : [];
}

export const boxIn = (text) => (numbersIn(text).length === 4 ? numbersIn(text) : null);

export function outlineIn(text) {
  const values = numbersIn(text);
  return values.length < 6 || values.length % 2 ? null : values.flatMap((x, n) => (n % 2 ? [] : [[x, values[n + 1]]]));
}
