// A picture under its outlines. The markup is the static reports' own, which the page holds as a template.

import { el, fill, pathLabel } from "./dom.js";

const part = (selector) => document.importNode(document.getElementById("plate").content.querySelector(selector), true);

export const THUMBNAIL = 480;
export const LARGE = 1600;
const INSET = 240;
const FAINT = 0.04; // of a picture's area

export function plate(picture, size, regions = [], tone = 1) {
  const node = part(".plate");
  const [image, drawing] = [node.querySelector("img"), node.querySelector("svg")];
  node.style.setProperty("--aspect", picture.width / picture.height);
  drawing.setAttribute("viewBox", `0 0 ${picture.width} ${picture.height}`);
  Object.assign(image, { src: `${picture.src}&size=${size}`, alt: picture.name, draggable: false });
  outline(fill(node, image, drawing), regions, tone);
  return node;
}

/** Replace a plate's outlines. A region may have a `tone` of its own. */
export function outline(node, regions, tone = 1) {
  const polygons = regions.map((region) => {
    const polygon = part("polygon");
    polygon.setAttribute("class", `tone-${(region.tone ?? tone) % 8}`);
    polygon.setAttribute("points", region.polygon.join(" "));
    return polygon;
  });
  fill(node.querySelector("svg"), polygons);
}

/** Lay a heat map over a plate's picture, or take it off. */
export function heat(node, source) {
  const layer = node.querySelector(".heat") ?? part(".heat");
  if (!source) return layer.remove();
  Object.assign(layer, { src: source, draggable: false });
  node.querySelector("svg").before(layer);
}

/** The address of four corners of a picture, warped to `size`. */
export const cropOf = (picture, quad, [width, height]) =>
  `${picture.src.replace("/image?", "/crop?")}&quad=${quad}&width=${width}&height=${height}`;

/** A close-up of a region that is too small to make out on a tile. */
function inset(picture, region) {
  if (!region?.quad) return null;
  const sides = [1, 3].map((n) => Math.hypot(...region.quad[n].map((value, axis) => value - region.quad[0][axis])));
  if (sides[0] * sides[1] > FAINT * picture.width * picture.height) return null;
  const size = sides.map((side) => Math.max(Math.round((INSET * side) / Math.max(...sides)), 1));
  return el("img.inset", { src: cropOf(picture, region.quad, size), alt: "", loading: "lazy" });
}

/** A small plate that leads to `href`, if there is one. */
export function tile(picture, href, regions = [], badges = []) {
  const mount = el("div.mount", {}, plate(picture, THUMBNAIL, regions), inset(picture, regions[0]));
  const figure = el("figure", {}, mount, el("figcaption", {}, pathLabel(picture.name), badges));
  return el("a.card.tile", { href, tabindex: 0, "aria-label": picture.name }, figure);
}
