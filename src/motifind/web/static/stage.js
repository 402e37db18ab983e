// A large picture on which a box is drawn, with a pointer or the keyboard. Boxes are in the picture's own coordinates.

import { button, clamp, el } from "./dom.js";
import { toast } from "./notices.js";
import { LARGE, plate } from "./plate.js";
import { zoomable } from "./zoom.js";

const LEAST_BOX = 6; // screen pixels on each side
const CLICK = 1; // screen pixels that a pointer may slip in a click
const STEP = 0.025; // of the part in sight, for one key press
const MIDDLE_BUTTON = 1;
const ARROWS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [1, -1], ArrowDown: [1, 1] };
const BOX_HELP = "Arrow keys move the box, Shift and arrow keys resize it, and Enter uses it.";
const ZOOM_HELP = "Plus and minus zoom.";

/**
 * Calls `onbox` when a box is finished; without one, dragging pans. Returns its plate as `sheet`, `show`, which sets
 * the box, and `node`, which makes the element with some further controls.
 */
export function stage(picture, initial, onbox) {
  const sides = [picture.width, picture.height];
  const [sheet, frame] = [plate(picture, LARGE), el("div.frame")];
  const { viewport, buttons, zoomBy, panBy, inSight } = zoomable(picture, sheet);
  const hand = button("Move", () => setPanning(!panning), "repeats");
  const pointers = new Map(); // where each that is down was last seen
  let box, drag, panning;

  function setPanning(on) {
    hand.ariaPressed = sheet.dataset.panning = `${(panning = on)}`;
  }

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
    if (event.button > MIDDLE_BUTTON) return;
    if (event.button === MIDDLE_BUTTON) event.preventDefault();
    pointers.set(event.pointerId, [event.clientX, event.clientY]);
    sheet.setPointerCapture(event.pointerId);
    if (drag)
      abandon(); // a second finger
    else if (!panning && !event.button && pointers.size === 1)
      drag = { from: pointOf(event), x: event.clientX, y: event.clientY, before: box };
  }

  function move(event) {
    if (!pointers.has(event.pointerId)) return;
    const [last, now] = [pointers.get(event.pointerId), [event.clientX, event.clientY]];
    const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
    pointers.set(event.pointerId, now);
    if (drag) {
      const [[x0, y0], [x1, y1]] = [drag.from, pointOf(event)];
      show([Math.min(x0, x1), Math.min(y0, y1), Math.max(x0, x1), Math.max(y0, y1)]);
    } else if (other) {
      const [spread, before] = [now, last].map(([x, y]) => Math.hypot(x - other[0], y - other[1]) || 1);
      zoomBy(spread / before, (now[0] + other[0]) / 2, (now[1] + other[1]) / 2);
      panBy((now[0] - last[0]) / 2, (now[1] - last[1]) / 2);
    } else panBy(now[0] - last[0], now[1] - last[1]);
  }

  function release(event) {
    if (drag && event.type === "pointerup") {
      const extents = [event.clientX - drag.x, event.clientY - drag.y].map(Math.abs);
      if (Math.min(...extents) >= LEAST_BOX) {
        move(event);
        drag = null;
        onbox(box);
      } else if (Math.max(...extents) > CLICK) toast("That box is too small. Zoom in, or draw a larger one.");
    }
    if (drag) abandon();
    pointers.delete(event.pointerId);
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
    const sight = inSight();
    const span = (axis) => sight[axis + 2] - sight[axis];
    if (!box) return show([0.35, 0.35, 0.65, 0.65].map((share, n) => sight[n % 2] + share * span(n % 2)));
    const [[axis, sign], next] = [ARROWS[event.key], [...box]];
    const [low, high, step] = [box[axis], box[axis + 2], STEP * span(axis)];
    const shift = clamp(sign * step, event.shiftKey ? low + step - high : -low, sides[axis] - high);
    next[axis + 2] += shift;
    if (!event.shiftKey) next[axis] += shift;
    show(next);
    if (viewport.matches(".zoomed")) frame.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  const handlers = { pointerdown: press, pointermove: move, pointerup: release, pointercancel: release };
  for (const [name, handler] of Object.entries(handlers)) sheet.addEventListener(name, handler);
  if (onbox) sheet.addEventListener("keydown", key);
  const help = onbox ? `${BOX_HELP} ${ZOOM_HELP}` : ZOOM_HELP;
  Object.assign(sheet, { tabIndex: 0, role: "application", ariaLabel: `${picture.name}. ${help}` });
  sheet.append(frame);
  setPanning(!onbox);
  show(initial);
  const controls = (further) => el("div.under", {}, el("div.controls", {}, buttons, onbox && hand), further);
  return {
    node: (further) => el("div.stage", {}, viewport, controls(further), el("p.keys.quiet", {}, help)),
    sheet,
    show,
  };
}
