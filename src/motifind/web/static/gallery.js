// The view of all patterns: one kind at a time, narrowed by filters, and hidden or merged many at once.

import { resumeButton, shortfall, start } from "./activity.js";
import { address, memory, note } from "./address.js";
import { get } from "./api.js";
import { KINDS, patternCard } from "./cards.js";
import { emptyCollection } from "./chooser.js";
import { decide } from "./deciding.js";
import { button, counted, el, fill, link, number, part } from "./dom.js";
import { amount, choice, filter } from "./fields.js";
import { act } from "./gestures.js";
import { loading, notice, told } from "./notices.js";
import { selection } from "./selection.js";
import { status, working } from "./status.js";

const PAGE = 12;
const ORDERS = { "": "Best first", weakest: "Weakest first", most: "Most instances", largest: "Largest" };
const SCOPES = { pictures: "across pictures", files: "across files", within: "within each picture" };

/** The list as it was last seen, which a pattern's view returns to and steps through. */
export const lastList = { address: address("patterns"), ids: [] };

export async function galleryView({ options }) {
  const { text, kind, score, size, against, order } = options;
  const filters = { text, kind, score, size, against, order };
  const [list, title, meaning] = [el("div.figures.gallery"), el("h1"), el("p.quiet")];
  const [advice, blank] = [part(), part()];
  const patterns = selection(list, {
    size: PAGE,
    keyOf: (pattern) => pattern.id,
    draw: (pattern) => patternCard(el("a.card.pattern", { href: address("patterns", pattern.id) }), pattern),
    onpaint: (shown) => list.isConnected && (memory().shown = shown),
    actions: [
      { label: "Hide", shortcuts: ["H", "Delete"], run: hide },
      { label: "Merge", shortcuts: ["M"], least: 2, run: (ids) => merge(ids, patterns.clear) },
    ],
  });
  const narrow = (name) => (value) => ((filters[name] = value), note(filters), show(0));
  const tabs = Object.keys(KINDS).map((own) => button("", told(narrow("kind")).bind(null, own), "bare"));
  const sides = choice("Shared by", { "": "any pictures" }, "", narrow("against"));
  const scope = choice("Repeats", SCOPES, "", (value) => start("discover", { scope: value }).then(() => show()));
  const narrowing = el(
    "div.filters",
    {},
    el("div.switch", { role: "group", "aria-label": "Kinds" }, tabs),
    filter("Filter by name", text, narrow("text")),
    amount("Score from", score, { max: 1, step: 0.05 }, narrow("score")),
    amount("Pixels from", size, { step: 10 }, narrow("size")),
    choice("Order", ORDERS, order, narrow("order")),
    sides,
  );
  const menu = downloads();
  let turn = 0;

  async function show(shown) {
    const [own, asked] = [++turn, { ...filters }];
    const source = async (offset, limit) => {
      let found = await get("patterns", { ...asked, kind: asked.kind || "object", offset, limit });
      const other = !asked.kind && !found.total && Object.keys(KINDS).find((name) => found.kinds[name]);
      if (other) found = await get("patterns", { ...asked, kind: (asked.kind = other), offset, limit });
      if (own !== turn) throw new DOMException("", "AbortError");
      return { ...found, items: found.patterns, keys: found.ids };
    };
    describe(await patterns.load(source, shown), asked.kind || "object");
  }

  function describe(found, shownKind) {
    Object.assign(lastList, { address: address("patterns", null, filters), ids: found.ids });
    fill(title, found.unfiltered ? counted(found.unfiltered, "pattern") : "Patterns");
    fill(meaning, found.unfiltered > 0 && KINDS[shownKind][1]);
    Object.entries(KINDS).forEach(([own, [plural]], n) => {
      fill(tabs[n], `${plural} ${number(found.kinds[own])}`).ariaPressed = `${own === shownKind}`;
      tabs[n].hidden = !found.kinds[own] && own !== shownKind;
    });
    narrowing.hidden = menu.hidden = !found.unfiltered;
    scope.hidden = !status.pictures || Boolean(working());
    scope.offer(SCOPES, found.scope);
    const unexamined = found.unfiltered && !working() ? found.unexamined : 0;
    advice.show(unexamined, () => unexamined > 0 && unexaminedCard(unexamined));
    const emptiness = [found.total, found.unfiltered, found.unexamined, status.pictures, !working(), shortfall()];
    blank.show(emptiness, () => !found.total && (found.unfiltered ? noMatch() : nothingYet(found)));
  }

  async function offerFolders() {
    const folders = await get("folders");
    const others = folders.map((folder) => [folder, `${folder} and the rest`]);
    sides.offer(new Map([["", "any pictures"], ...others]), filters.against);
    sides.hidden = !folders.length && !filters.against;
  }

  sides.hidden = true;
  await show(memory().shown);
  const head = el("header.masthead", {}, el("div", {}, title, meaning), el("div.controls", {}, scope, menu));
  return {
    content: [head, advice.node, narrowing, patterns.bar, list, blank.node],
    onshown: told(offerFolders),
    update: () => show().then(offerFolders),
  };
}

const hide = act((patterns) =>
  decide("patterns/hide", { patterns }, () => `${counted(patterns.length, "pattern")} hidden.`),
);

const merge = act(async (patterns, done) => {
  await decide("patterns/merge", { patterns }, ({ title }) => `${patterns.length} patterns are now one: ${title}.`);
  done();
});

export const findButton = () => button("Find patterns", () => start("discover"), "primary");

const unexaminedCard = (count) =>
  el("p.card.advice", {}, `${counted(count, "picture")} not examined yet.`, findButton());

const noMatch = () =>
  notice(
    "No pattern passes these filters",
    "Loosen them, or choose another kind.",
    link("Show all", address("patterns")),
  );

function nothingYet(found) {
  if (working()) return loading("Patterns will appear here. You can already search the pictures that have been read.");
  const examine = found.unexamined > 0 && findButton();
  if (shortfall()) return notice(`Only ${shortfall()}`, "Patterns may lie in the others.", resumeButton(), examine);
  if (!status.pictures) return emptyCollection();
  if (examine) {
    const text = "It runs in the background, and you can search meanwhile.";
    return notice(`Find what recurs in ${counted(status.pictures, "picture")}`, text, examine);
  }
  return notice(
    "No patterns to show",
    `Nothing was found to repeat ${SCOPES[found.scope ?? "pictures"]}, or all of it is hidden. A search can find fainter copies.`,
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
