// Zooming and panning a plate. It grows inside a scrolling viewport, and the part in sight is fetched in full detail.

import { button, clamp, el } from "./dom.js";
import { cropOf, LARGE } from "./plate.js";

const STEP = 2; // of a button or a key
const WHEEL = 1.004; // for each pixel of a wheel's travel
const MAGNIFICATION = 4; // screen pixels to one of the picture, at the most, unless that is less than LEAST_REACH
const [LEAST_REACH, MOST_REACH] = [8, 64];
const SETTLING_MS = 150; // before the detail is fetched
const LARGEST_CROP = 4096; // that the API draws

/** Gives the `viewport`, its `buttons`, `zoomBy`, `panBy`, and `inSight`, the box of the picture that can be seen. */
export function zoomable(picture, sheet) {
  const viewport = el(
    "div.viewport",
    { tabindex: -1, onscroll: settle, "--aspect": picture.width / picture.height },
    sheet,
  );
  const [less, more] = [
    ["−", 1 / STEP, "Zoom out"],
    ["+", STEP, "Zoom in"],
  ].map(([sign, factor, ariaLabel]) =>
    Object.assign(
      button(sign, () => zoomBy(factor), "repeats"),
      { ariaLabel },
    ),
  );
  const fit = button("Fit", () => zoomBy(0));
  let [zoom, timer, detail] = [1, null, null];

  /** The picture's point at `x`, `y` of the window stays there. By default, that in the middle. */
  function zoomBy(factor, x, y) {
    const [frame, before] = [viewport, sheet].map((node) => node.getBoundingClientRect());
    [x, y] = [x ?? frame.x + frame.width / 2, y ?? frame.y + frame.height / 2];
    const reach = clamp((MAGNIFICATION * picture.width * zoom) / before.width, LEAST_REACH, MOST_REACH);
    zoom = clamp(zoom * factor, 1, reach);
    sheet.style.setProperty("--zoom", zoom);
    viewport.classList.toggle("zoomed", zoom > 1);
    const after = sheet.getBoundingClientRect();
    const grown = after.width / before.width;
    panBy(x - after.x - (x - before.x) * grown, y - after.y - (y - before.y) * grown);
    settle();
  }

  const panBy = (x, y) => viewport.scrollBy(-x, -y);

  function inSight() {
    const [frame, { x, y, width }] = [viewport, sheet].map((node) => node.getBoundingClientRect());
    const edges = [frame.left - x, frame.top - y, frame.right - x, frame.bottom - y];
    return edges.map((edge, n) => clamp((edge * picture.width) / width, 0, n % 2 ? picture.height : picture.width));
  }

  function settle() {
    clearTimeout(timer);
    timer = setTimeout(sharpen, SETTLING_MS);
  }

  async function sharpen() {
    const pixels = (devicePixelRatio * sheet.offsetWidth) / picture.width;
    if (zoom === 1 || pixels * Math.max(picture.width, picture.height) <= LARGE) return detail?.remove();
    const [x0, y0, x1, y1] = inSight().map((edge, n) => (n < 2 ? Math.floor : Math.ceil)(edge));
    const [width, height] = [x1 - x0, y1 - y0].map((side) => clamp(Math.round(side * pixels), 1, LARGEST_CROP));
    const quad = [x0, y0, x1, y0, x1, y1, x0, y1];
    const src = `${cropOf(picture, quad, [width, height])}&detail=true`;
    const [own, next] = [timer, el("img.detail", { src, alt: "", draggable: "false" })];
    [x0, y0, x1, y1].forEach((edge, n) => {
      next.style.setProperty(["--x0", "--y0", "--x1", "--y1"][n], edge / (n % 2 ? picture.height : picture.width));
    });
    const loaded = await next.decode().then(
      () => true,
      () => false, // the coarser picture below remains
    );
    if (!loaded || own !== timer) return;
    detail?.remove();
    sheet.querySelector("img").after((detail = next));
  }

  function onwheel(event) {
    if (!event.ctrlKey && !event.metaKey) return; // a pinch on a trackpad comes as this too
    event.preventDefault();
    zoomBy(WHEEL ** -event.deltaY, event.clientX, event.clientY);
  }

  viewport.addEventListener("wheel", onwheel, { passive: false });
  sheet.addEventListener("keydown", (event) => {
    const factor = { "+": STEP, "=": STEP, "-": 1 / STEP, 0: 0 }[event.key];
    if (factor != null && !event.ctrlKey && !event.metaKey) zoomBy(factor);
  });
  return { viewport, buttons: [less, more, fit], zoomBy, panBy, inSight };
}
