// The view of one pattern: its aligned crops, and the chosen one in its picture.

import { address, boxText, go, note, refresh } from "./address.js";
import { get } from "./api.js";
import { comparison } from "./comparison.js";
import { decide, titleOf } from "./deciding.js";
import { badge, button, el, fill, link } from "./dom.js";
import { extent, tag } from "./gallery.js";
import { askToMerge } from "./merging.js";
import { told } from "./notices.js";
import { unrolled } from "./paging.js";
import { LARGE, plate } from "./plate.js";
import { timelines } from "./timelines.js";

const PAGE = 60;
const STEPS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };

export async function patternView({ id, options }) {
  const [pattern, videos] = await Promise.all([get(`patterns/${id}`), get(`patterns/${id}/timelines`)]);
  const { instances } = pattern;
  const [place, compare] = [el("section.card.place"), comparison(instances[0])];
  const crops = el("div.instances", { role: "group", "aria-label": "Instances. Arrow keys step through them." });
  let chosen = Math.min(Math.max(Math.trunc(options.instance ?? 1) || 0, 0), instances.length - 1);

  function choose(number) {
    const [before, after] = [chosen, number].map((n) => crops.querySelectorAll(".crop")[n]);
    if (before) Object.assign(before, { ariaPressed: "false", tabIndex: after ? -1 : 0 });
    if (after) Object.assign(after, { ariaPressed: "true", tabIndex: 0 });
    chosen = number;
    fill(place, inPlace(pattern, instances[number]));
    compare.show(instances[number]);
    return after;
  }

  function pick(number) {
    note({ instance: number });
    return choose(number);
  }

  crops.addEventListener("keydown", (event) => {
    if (!event.target.matches(".crop") || event.altKey || event.metaKey) return;
    if (event.key === "Delete") return reject(pattern, instances[chosen]);
    if (!STEPS[event.key]) return;
    event.preventDefault();
    if (instances[chosen + STEPS[event.key]]) pick(chosen + STEPS[event.key])?.focus();
  });
  await unrolled(crops, PAGE, instances, (instance, n) => cropButton(instance, n, () => pick(n)), {
    shown: chosen + 1,
  });
  choose(chosen);
  const aligned = el(
    "section.card",
    {},
    el("h2", {}, "Instances ", el("span.quiet", {}, "straightened to line up")),
    crops,
  );
  const columns = el("div.split", {}, el("div.stack", {}, aligned, compare.node), place);
  return [header(pattern), timelines(videos, pattern.id, pick), columns];
}

function header(pattern) {
  const placeholder = `Pattern ${pattern.id}`;
  const name = el("input.title", {
    value: pattern.name,
    placeholder,
    maxlength: 200,
    "aria-label": "The pattern's name",
  });
  const rename = told(async () => {
    const text = name.value.trim();
    await decide(pattern, "name", { name: text }, text ? `Named “${text}”.` : "The name is gone.");
    pattern.name = text || null;
  });
  name.addEventListener("change", rename);
  name.addEventListener("keydown", (event) => event.key === "Escape" && (name.value = pattern.name ?? ""));
  const hide = told(async () => {
    await decide(pattern, "hide", {}, `${titleOf(pattern)} is hidden.`);
    go(address("patterns"));
  });
  const words = el(
    "div",
    {},
    el("a.back", { href: address("patterns") }, "All patterns"),
    el("h1", { "data-title": titleOf(pattern) }, tag(pattern), name),
    el("p.quiet", {}, extent(pattern)),
  );
  const controls = [
    button("Rename", () => name.select(name.focus())),
    button(
      "Merge with…",
      told(() => askToMerge(pattern)),
    ),
    button("Hide", hide),
  ];
  return el("header.masthead", {}, words, el("div.controls", {}, controls));
}

function cropButton({ picture, crop, mirrored }, number, onclick) {
  return el(
    "button.crop",
    { type: "button", title: picture.name, tabindex: -1, "aria-pressed": "false", onclick },
    el("img", { src: crop, alt: "", loading: "lazy" }),
    el("span", {}, shortName(picture)),
    number ? mirrored && badge("mirrored") : badge("exemplar"),
  );
}

/** What tells one picture from its neighbours: the page or the time comes first, since a long name is cut. */
function shortName({ name, page, time }) {
  const file = name.split(/[\\/]/).at(-1);
  return page == null && time == null ? file : file.replace(/(.*)(?:, | at )(.*)/, "$2 · $1");
}

function inPlace(pattern, instance) {
  const { picture } = instance;
  const others = pattern.instances.filter((other) => other.picture.id === picture.id && other !== instance);
  const sheet = plate(picture, LARGE, [instance, ...others], pattern.id);
  const search = link("Search for this", address("search", picture.id, { box: boxText(instance.box) }));
  const actions = el(
    "div.controls",
    {},
    search,
    button("Reject instance", () => reject(pattern, instance)),
  );
  return [sheet, el("div.under", {}, el("span.name", { title: picture.name }, picture.name), actions)];
}

const reject = told(async (pattern, { picture, box }) => {
  const last = pattern.count <= 2;
  const outcome = last
    ? "Rejected. One instance alone is no pattern, so this one is gone."
    : `Rejected in ${picture.name}.`;
  await decide(pattern, "reject", { picture: picture.id, box }, outcome);
  if (last) go(address("patterns"));
  else refresh();
});
