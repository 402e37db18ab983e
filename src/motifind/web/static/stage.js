// A large picture on which a box is drawn, with a pointer or the keyboard. Boxes are in the picture's own coordinates.

import { el } from "./dom.js";
import { LARGE, plate } from "./plate.js";

const LEAST_DRAG = 6; // screen pixels: less is a click
const STEP = 0.025; // of the picture's side, for one key press
const ARROWS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [1, -1], ArrowDown: [1, 1] };
const HELP = "Arrow keys move the box, Shift and arrow keys resize it, and Enter uses it.";

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** Calls `onbox` when a box is finished. Returns the element, its plate, and `show`, which sets the box. */
export function stage(picture, initial, onbox) {
  const sides = [picture.width, picture.height];
  const [sheet, frame] = [plate(picture, LARGE), el("div.frame")];
  let box, drag;

  function show(next) {
    box = next;
    frame.hidden = !box;
    box?.forEach((value, n) => frame.style.setProperty(["--x0", "--y0", "--x1", "--y1"][n], value / sides[n % 2]));
  }

  function pointOf(event) {
    const { left, top, width, height } = sheet.getBoundingClientRect();
    const shares = [(event.clientX - left) / width, (event.clientY - top) / height];
    return shares.map((share, axis) => clamp(share, 0, 1) * sides[axis]);
  }

  function press(event) {
    if (event.button !== 0) return;
    drag = { from: pointOf(event), x: event.clientX, y: event.clientY, before: box };
    sheet.setPointerCapture(event.pointerId);
  }

  function move(event) {
    if (!drag) return;
    const [[x0, y0], [x1, y1]] = [drag.from, pointOf(event)];
    show([Math.min(x0, x1), Math.min(y0, y1), Math.max(x0, x1), Math.max(y0, y1)]);
  }

  function release(event) {
    if (!drag) return;
    const extent = Math.min(Math.abs(event.clientX - drag.x), Math.abs(event.clientY - drag.y));
    if (event.type !== "pointerup" || extent < LEAST_DRAG) return abandon();
    move(event);
    drag = null;
    onbox(box);
  }

  function abandon() {
    show(drag.before);
    drag = null;
  }

  function key(event) {
    if (event.key === "Escape" && drag) return abandon();
    if (event.key === "Enter") return onbox(box ?? [0, 0, ...sides]);
    if (!ARROWS[event.key] || event.altKey || event.metaKey) return;
    event.preventDefault();
    if (!box) return show([0.35, 0.35, 0.65, 0.65].map((share, n) => share * sides[n % 2]));
    const [[axis, sign], next] = [ARROWS[event.key], [...box]];
    const [low, high, step] = [box[axis], box[axis + 2], STEP * sides[axis]];
    const shift = clamp(sign * step, event.shiftKey ? low + step - high : -low, sides[axis] - high);
    next[axis + 2] += shift;
    if (!event.shiftKey) next[axis] += shift;
    show(next);
  }

  const handlers = { pointerdown: press, pointermove: move, pointerup: release, pointercancel: release, keydown: key };
  for (const [name, handler] of Object.entries(handlers)) sheet.addEventListener(name, handler);
  Object.assign(sheet, { tabIndex: 0, role: "application", ariaLabel: `${picture.name}. ${HELP}` });
  sheet.append(frame);
  show(initial);
  return { node: el("div.stage", {}, sheet, el("p.keys.quiet", {}, HELP)), sheet, show };
}
