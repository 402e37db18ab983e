// The view of all patterns, best first.

import { start, status, working } from "./activity.js";
import { address, note } from "./address.js";
import { latestOnly } from "./api.js";
import { titleOf } from "./deciding.js";
import { button, counted, el, fill, heading, link } from "./dom.js";
import { loading, notice } from "./notices.js";
import { filter, paged } from "./paging.js";

const PAGE = 12;
const MOSAIC = 4; // cells

export const tag = (pattern) => el(`span.tag.tone-${pattern.id % 8}`, {}, `${pattern.id}`);

export const extent = (pattern) => `${counted(pattern.count, "instance")} in ${counted(pattern.pictures, "picture")}`;

/** A pattern's exemplar beside its next instances. `holder` is the link or button that it fills. */
export function patternCard(holder, pattern) {
  const crops = pattern.instances.map((instance) => el("img", { src: instance.crop, alt: "", loading: "lazy" }));
  const cells = Array.from({ length: MOSAIC }, (_, n) => crops[n] ?? el("i"));
  const title = el("h2", {}, tag(pattern), el("span.name", {}, titleOf(pattern)));
  return fill(holder, el("div.mosaic", {}, cells), title, el("p.quiet", {}, extent(pattern)));
}

/** Returns a function that lists the patterns for some text, and gives the server's last answer. */
export function patternList(list, draw) {
  const fetchLatest = latestOnly();
  return async (text, memory) => {
    let found;
    const fetchPage = async (offset, limit) => {
      found = await fetchLatest("patterns", { text, offset, limit });
      return { nodes: found.patterns.map(draw), total: found.total };
    };
    if (!(await paged(list, PAGE, fetchPage, memory))) {
      fill(list, notice("No pattern has that name", "Try fewer letters, or a pattern's number."));
    }
    return found;
  };
}

export async function galleryView({ options, memory }) {
  const list = el("div.figures.gallery");
  const show = patternList(list, (p) => patternCard(el("a.card.pattern", { href: address("patterns", p.id) }), p));
  const found = await show(options.text, memory);
  if (!found.total && !options.text) return [heading("Patterns"), nothingYet(found)];
  const narrow = filter("Filter by name", options.text, (text) => (note({ text }), show(text)));
  const summary = "What recurs in the collection, best first. Open one to compare its instances.";
  const stale = found.unexamined > 0 && !working();
  return [
    heading(options.text ? "Patterns" : counted(found.total, "pattern"), summary, narrow, downloads()),
    stale && el("p.card.advice", {}, `${counted(found.unexamined, "picture")} not examined yet.`, findButton()),
    list,
  ];
}

const findButton = () => button("Find patterns", () => start("discover"), "primary");

export const emptyCollection = () =>
  notice(
    "No pictures yet",
    `Put some in ${status.folders[0] ?? "a folder and give it to “motifind serve”"}, then look again.`,
    button("Look for new pictures", () => start("update"), "primary"),
  );

function nothingYet(found) {
  if (working()) return loading("Patterns will appear here. You can already search the pictures that have been read.");
  if (!status.pictures) return emptyCollection();
  if (found.unexamined) {
    const text = "It runs in the background, and you can search meanwhile.";
    return notice(`Find what recurs in ${counted(status.pictures, "picture")}`, text, findButton());
  }
  return notice(
    "No patterns to show",
    "No part of one picture was found again in another, or all that was found is hidden. A search can find fainter copies.",
    link("Search for an object", address("search"), "primary"),
    link("See what is hidden", address("review")),
  );
}

function downloads() {
  const menu = el("details.menu", { onkeydown: (event) => event.key === "Escape" && (menu.open = false) });
  menu.addEventListener(
    "focusout",
    (event) => event.relatedTarget && !menu.contains(event.relatedTarget) && (menu.open = false),
  );
  const choices = Object.entries(status.exports).map(([format, title]) =>
    button(title, () => ((menu.open = false), start("export", { format })), "bare"),
  );
  return fill(menu, el("summary.button", {}, "Download"), el("div.card", {}, choices));
}
