// The view of one picture with everything that recurs in it: its patterns, and the parts that it repeats itself.

import { address } from "./address.js";
import { get } from "./api.js";
import { extent, kindBadge, tag } from "./cards.js";
import { titleOf } from "./deciding.js";
import { button, counted, el, fill, part } from "./dom.js";
import { findButton } from "./gallery.js";
import { failure, loading } from "./notices.js";
import { outline } from "./plate.js";
import { stage } from "./stage.js";
import { working } from "./status.js";
import { isUpload, subject } from "./subject.js";

const TONES = 8;

/** Give each entry the tone of its id, or the next that no other has, for as long as one is free. */
function toned(entries, others = []) {
  const taken = new Set(others.map(({ tone }) => tone));
  return entries.map((entry, n) => {
    const onward = Array.from({ length: TONES }, (_, step) => ((entry.id ?? n + 1) + step) % TONES);
    const tone = onward.find((own) => !taken.has(own)) ?? onward[0];
    taken.add(tone);
    return { ...entry, tone };
  });
}

export async function pictureView({ id }) {
  const { picture, head, check } = await subject("pictures", id);
  const [board, recurring, repeats] = [
    stage(picture),
    part("section.card.panel"),
    el("div.entries", { role: "status" }),
  ];
  let [patterns, clones] = [[], []];

  /** Outline everything, or only the one entry that has the pointer or the focus. */
  function show(only) {
    const entries = only ? [only] : [...patterns, ...clones];
    outline(
      board.sheet,
      entries.flatMap(({ tone, instances }) => instances.map((instance) => ({ ...instance, tone }))),
    );
  }

  function entry(node, own, crop, ...words) {
    for (const name of ["pointerenter", "focus"]) node.addEventListener(name, () => show(own));
    for (const name of ["pointerleave", "blur"]) node.addEventListener(name, () => show());
    return fill(node, el("img", { src: crop, alt: "", loading: "lazy" }), el("div", {}, ...words));
  }

  function patternEntry(pattern) {
    const { id: number, instances } = pattern;
    const node = el("a.entry", { href: address("patterns", number, { picture: picture.id }) });
    const title = el("h3", {}, tag(pattern), el("span.name", {}, titleOf(pattern)), kindBadge(pattern));
    const facts = `${extent(pattern)}${instances.length > 1 ? `, ${instances.length} here` : ""}`;
    return entry(node, pattern, instances[0].crop, title, el("p.quiet", {}, facts));
  }

  function cloneEntry(group) {
    const { tone, crop, instances } = group;
    const [copies, alike] = [true, false].map((exact) => instances.some((instance) => instance.exact === exact));
    const words = [copies && "exact copies", alike && "look-alikes"].filter(Boolean).join(" and ");
    const title = el("h3", {}, el(`span.tag.tone-${tone % 8}`, {}, "×"), counted(instances.length, "place"));
    return entry(el("div.entry", { tabindex: 0 }), group, crop, title, words && el("p.quiet", {}, words));
  }

  async function list() {
    if (isUpload(picture))
      return recurring.show(0, () => el("p.quiet", {}, "Only the collection's pictures have patterns."));
    const [found, { unexamined }] = await Promise.all([
      get(`pictures/${picture.id}/patterns`),
      get("patterns", { limit: 1 }),
    ]);
    patterns = toned(found);
    recurring.show([patterns, unexamined, !working()], () => [
      el(
        "h2",
        {},
        patterns.length ? `${counted(patterns.length, "pattern")} in this picture` : "No pattern in this picture",
      ),
      el("div.entries", {}, patterns.map(patternEntry)),
      unexamined > 0 && el("p.quiet", {}, `${counted(unexamined, "picture")} not examined yet.`),
      unexamined > 0 && !working() && findButton(),
    ]);
    show();
  }

  async function findClones() {
    fill(repeats, loading("Comparing the picture with itself…"));
    try {
      clones = toned(await get(`pictures/${picture.id}/clones`), patterns);
      fill(repeats, clones.length ? clones.map(cloneEntry) : el("p.quiet", {}, "No part of it repeats another."));
      show();
    } catch (error) {
      fill(repeats, failure("Cannot look for clones", error, button("Try again", findClones)));
    }
  }

  await list();
  fill(repeats, el("p.quiet", {}, "Parts that were copied, or that look alike."), button("Find clones", findClones));
  const within = el("section.card.panel", {}, el("h2", {}, "Clones within it"), repeats);
  const place = el("section.card.place", {}, board.node());
  return {
    content: [head, el("div.split.aside", {}, place, el("div.stack", {}, recurring.node, within))],
    update: async () => (await check()) && list(),
  };
}
