// An instance against its pattern's exemplar: side by side, or flickering in one place so that differences move.

import { badge, button, el, part } from "./dom.js";

const MODES = { beside: "Side by side", flicker: "Flicker" };
let mode = "beside"; // lasts from one pattern to the next

export function comparison() {
  const side = ({ crop, picture }, label) => el("div", {}, el("img", { src: crop, alt: picture.name }), badge(label));
  const sides = part("div.pair.comparison");
  const pair = sides.node;
  const switches = Object.entries(MODES).map(([name, label]) => button(label, () => use(name), "bare"));

  function use(name) {
    mode = pair.dataset.mode = name;
    switches.forEach((node) => (node.ariaPressed = `${node.textContent === MODES[name]}`));
  }

  use(mode);
  const head = el("div.over", {}, el("h2", {}, "Against the exemplar"), el("div.switch", {}, switches));
  return {
    node: el("section.card", {}, head, pair),
    show: (exemplar, chosen) =>
      sides.show([exemplar.crop, chosen.crop], () => [side(exemplar, "exemplar"), side(chosen, "chosen")]),
  };
}
