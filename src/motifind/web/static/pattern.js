// The view of one pattern: its aligned crops, and the chosen one in its picture.

import { address, note, numbersText } from "./address.js";
import { get } from "./api.js";
import { extent, kindBadge, marks, measures, tag } from "./cards.js";
import { comparison } from "./comparison.js";
import { decide, titleOf } from "./deciding.js";
import { badge, button, counted, el, fill, link, part, pathLabel } from "./dom.js";
import { choice } from "./fields.js";
import { lastList } from "./gallery.js";
import { act } from "./gestures.js";
import { nameField } from "./naming.js";
import { told } from "./notices.js";
import { slices } from "./paging.js";
import { pickPattern } from "./picking.js";
import { LARGE, plate } from "./plate.js";
import { selection } from "./selection.js";
import { timelines } from "./timelines.js";

const PAGE = 60;
const ORDERS = { best: "Best first", weakest: "Weakest first", name: "By name and time" };
const names = new Intl.Collator("en", { numeric: true });
const SORTS = {
  best: () => 0,
  weakest: (a, b) => a.score - b.score,
  name: (a, b) => names.compare(a.picture.name, b.picture.name),
};

const keyOf = ({ picture, box }) => `${picture.id} ${box}`;

export async function patternView({ id, options }) {
  const [head, place, videos, compare] = [header(id, () => pattern), part("section.card.place"), part(), comparison()];
  const list = el("div.instances", { role: "group", "aria-label": "Instances. Arrow keys step through them." });
  const instancesOf = (keys) => keys.map((key) => byKey.get(key));
  const crops = selection(list, {
    size: PAGE,
    keyOf,
    draw: (instance) => cropButton(instance, () => pick(keyOf(instance))),
    onstep: pick,
    onpaint: highlight,
    actions: [
      { label: "Reject", shortcuts: ["Delete"], run: (keys) => reject(pattern, instancesOf(keys)) },
      { label: "Split off", shortcuts: ["S"], least: 2, run: (keys) => split(pattern, instancesOf(keys)) },
    ],
  });
  let pattern, byKey, chosen;
  let [order, keys] = [Object.hasOwn(ORDERS, options.order) ? options.order : null, []];

  async function update() {
    const [found, lines] = await Promise.all([get(`patterns/${id}`), get(`patterns/${id}/timelines`)]);
    pattern = found;
    pattern.instances[0].exemplar = true;
    byKey = new Map(pattern.instances.map((instance) => [keyOf(instance), instance]));
    order ??= lines.length ? "name" : "best";
    head.show();
    videos.show(lines, () => timelines(lines, pattern.id, (number) => pick(keyOf(pattern.instances[number]))));
    await arrange();
  }

  /** List the instances in order. If the chosen one has gone, the next that is left takes its place. */
  async function arrange() {
    const [instances, onward] = [pattern.instances.toSorted(SORTS[order]), keys.slice(keys.indexOf(chosen))];
    const shown = options.instance == null && pattern.instances.find(({ picture }) => picture.id === options.picture);
    const asked = shown || (pattern.instances[Math.trunc(options.instance ?? 1)] ?? pattern.instances.at(-1));
    const before = chosen;
    keys = instances.map(keyOf);
    chosen = chosen ? (onward.find((key) => byKey.has(key)) ?? keys.at(-1)) : keyOf(asked);
    await crops.load(slices(instances, keyOf));
    await show(chosen);
    if (chosen !== before) reveal();
  }

  function pick(key) {
    return show(key).then(reveal);
  }

  async function show(key) {
    const instance = byKey.get((chosen = key));
    const others = pattern.instances.filter((other) => other.picture.id === instance.picture.id && other !== instance);
    place.show([instance, others], () => inPlace(pattern.id, instance, others, () => reject(pattern, [instance])));
    compare.show(pattern.instances[0], instance);
    if (list.isConnected) note({ instance: pattern.instances.indexOf(instance), picture: null });
    await crops.reach(keys.indexOf(key));
    highlight();
  }

  function highlight() {
    for (const { key, node } of crops.rows()) node.firstChild.ariaPressed = `${key === chosen}`;
  }

  /** Bring the chosen crop into sight within its list, and leave the page where it is. */
  function reveal() {
    const [node, top] = [list.querySelector("[aria-pressed=true]"), scrollY];
    crops.point(chosen);
    if (list.contains(document.activeElement)) node?.focus({ preventScroll: true });
    node?.scrollIntoView({ block: "nearest", inline: "nearest" });
    scrollTo(0, top);
  }

  await update();
  const sorter = choice(
    "Order",
    ORDERS,
    order,
    (value) => (note({ order: (order = value) }), arrange().then(() => list.scrollTo(0, 0))),
  );
  const title = el("h2", {}, "Instances ", el("span.quiet", {}, "straightened to line up"));
  const aligned = el("section.card", {}, el("div.over", {}, title, sorter), list, crops.bar);
  const columns = el("div.split", {}, el("div.stack", {}, aligned, compare.node), place.node);
  return { content: [head.node, videos.node, columns], update, onshown: reveal };
}

function header(id, current) {
  const [name, title, facts] = [nameField(id), el("h1"), el("p.quiet")];
  const hide = act(() => {
    const words = `${titleOf(current())} is hidden.`;
    return decide(
      `patterns/${id}/hide`,
      {},
      () => words,
      () => lastList.address,
    );
  });
  const merge = told(async () => {
    const other = await pickPattern(`Merge another pattern into ${titleOf(current())}`, current().id);
    const confirm = ({ title }) => `${titleOf(other)} and this pattern are now one: ${title}.`;
    if (other) await act(decide)(`patterns/${id}/merge`, { other: other.id }, confirm);
  });
  const rename = button("Rename", () => name.input.select(name.input.focus()));
  const words = el("div", {}, el("a.back", { href: lastList.address }, "All patterns"), title, name.warning, facts);
  const controls = el("div.controls", {}, rename, button("Merge with…", merge), button("Hide", hide), neighbours(id));

  function show() {
    const pattern = current();
    if (!title.firstChild) fill(title, tag(pattern), name.input);
    title.dataset.title = titleOf(pattern);
    name.show(pattern.name);
    fill(facts, kindBadge(pattern), ` ${extent(pattern)} · ${measures(pattern)}`);
  }

  return { node: el("header.masthead", {}, words, controls), show };
}

/** Links to the patterns on either side of this one, in the list that it was opened from. */
function neighbours(id) {
  const place = lastList.ids.indexOf(Number(id));
  const sides = place < 0 ? [] : Object.entries({ Previous: lastList.ids[place - 1], Next: lastList.ids[place + 1] });
  return sides.map(([label, other]) => other && link(label, address("patterns", other), "repeats"));
}

function cropButton(instance, onchoose) {
  const { picture, crop, score, exemplar } = instance;
  return el(
    "button.crop",
    { type: "button", title: picture.name, "aria-label": shortName(picture), onclick: onchoose },
    el("img", { src: crop, alt: "", loading: "lazy" }),
    pathLabel(shortName(picture)),
    el("div.marks", {}, exemplar ? badge("exemplar") : badge(score.toFixed(2)), marks(instance)),
  );
}

/** What tells one picture from its neighbours. */
const shortName = ({ name }) => name.split(/[\\/]/).at(-1);

function inPlace(id, instance, others, onreject) {
  const { picture } = instance;
  const search = address("search", picture.id, { outline: numbersText(instance.polygon), pattern: id });
  const actions = [
    link("Search for this", search),
    link("All that recurs here", address("pictures", picture.id)),
    button("Reject instance", onreject),
  ];
  const caption = el("div.under", {}, pathLabel(picture.name), el("div.controls", {}, actions));
  return [plate(picture, LARGE, [instance, ...others], id), caption];
}

const placesOf = (instances) => instances.map(({ picture, box }) => ({ picture: picture.id, box }));

const reject = act((pattern, instances) => {
  const gone = pattern.count - instances.length < 2;
  const what = instances.length > 1 ? counted(instances.length, "instance") : `in ${instances[0].picture.name}`;
  const words = gone ? "Rejected. Fewer than two instances are no pattern, so this one is gone." : `Rejected ${what}.`;
  return decide(`patterns/${pattern.id}/reject`, placesOf(instances), () => words, gone && (() => lastList.address));
});

const split = act((pattern, instances) =>
  decide(
    `patterns/${pattern.id}/split`,
    placesOf(instances),
    () => `${counted(instances.length, "instance")} split off from ${titleOf(pattern)}.`,
    (made) => address("patterns", made.pattern),
  ),
);
