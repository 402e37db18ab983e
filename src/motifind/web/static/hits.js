// The answer to a search, and the decisions that make a pattern of it.

import { shortfall } from "./activity.js";
import { address, numbersText } from "./address.js";
import { decide, titleOf } from "./deciding.js";
import { badge, counted, el, fill } from "./dom.js";
import { act } from "./gestures.js";
import { notice, told } from "./notices.js";
import { listing, slices } from "./paging.js";
import { pickPattern } from "./picking.js";
import { tile } from "./plate.js";
import { selection } from "./selection.js";
import { working } from "./status.js";
import { isUpload } from "./subject.js";

const PAGE = 24;
const SMALL_BOX = 48; // pixels of the picture along a box's shorter side, below which it holds too little
const LOOSE_BOX = 0.25; // of the picture's area, above which a box probably holds more than one thing
const SAME_PLACE = 0.5; // intersection over union

const keyOf = (hit) => hit.picture.id;
const area = ([x0, y0, x1, y1]) => Math.max(x1 - x0, 0) * Math.max(y1 - y0, 0);

function overlap(a, b) {
  const shared = area(a.map((edge, n) => (n < 2 ? Math.max : Math.min)(edge, b[n])));
  return shared / (area(a) + area(b) - shared);
}

/** `pattern` is the one that the search set out from, if any. `say` puts a notice in place of the hits. */
export function hitList(query, pattern) {
  const [message, title] = [el("div"), el("h2", { role: "status" })];
  const [sure, unsure] = [el("div.figures.tiles.confirmed"), el("div.figures.tiles.guesses")];
  let [confirmed, box, kept] = [[], null, {}];

  const elsewhere = (hit) => hit.instances.filter((i) => keyOf(hit) !== query.id || overlap(i.box, box) < SAME_PLACE);

  /** The instances of the selected hits, or of all if none is, with the query's own first. */
  const found = (keys) =>
    confirmed
      .filter((hit) => !keys.length || keys.includes(keyOf(hit)))
      .toSorted((a, b) => (keyOf(b) === query.id) - (keyOf(a) === query.id))
      .flatMap((hit) => hit.instances.map((instance) => ({ ...instance, picture: keyOf(hit) })));

  function draw(hit) {
    const { picture, instances } = hit;
    const onward = elsewhere(hit)[0] ?? instances[0];
    return tile(
      picture,
      address("search", picture.id, { outline: numbersText(onward?.polygon), pattern: pattern?.id }),
      instances,
      [
        picture.id === query.id && badge("query"),
        instances.length > 1 && badge(`× ${instances.length}`),
        instances.some((instance) => instance.mirrored) && badge("mirrored"),
        onward ? badge(onward.score.toFixed(2)) : badge("guess"),
      ],
    );
  }

  const actions = [
    { label: "Make a pattern", shortcuts: ["N"], least: 0, run: (keys) => create(found(keys)) },
    pattern && { label: `Add to ${titleOf(pattern)}`, least: 0, run: (keys) => add(pattern, found(keys)) },
    { label: pattern ? "Add to another…" : "Add to a pattern…", least: 0, run: (keys) => pickAndAdd(found(keys)) },
  ].filter(Boolean);
  const hits = selection(sure, { size: PAGE, keyOf, draw, actions, onpaint: (shown) => (kept.shown = shown) });
  const guesses = listing(unsure, { size: PAGE, keyOf, draw });
  const guessTitle = el("h2", {}, "Guesses ", el("span.quiet", {}, "alike, but not confirmed"));
  const answer = el("div.answered", {}, title, hits.bar, sure, guessTitle, unsure);

  async function show(memory, searched) {
    [kept, box] = [memory, searched];
    const others = kept.hits.filter((hit) => keyOf(hit) !== query.id);
    const pictures = others.filter((hit) => hit.instances.length).length;
    const again = kept.hits.filter((hit) => keyOf(hit) === query.id).flatMap(elsewhere).length;
    const alike = others.filter((hit) => !hit.instances.length);
    confirmed = pictures + again ? kept.hits.filter((hit) => hit.instances.length) : [];
    await Promise.all([hits.load(slices(confirmed, keyOf), kept.shown ?? 0), guesses.load(slices(alike))]);
    fill(title, `${tally(query, pictures, again)} `, el("span.quiet", {}, caveat() ?? "choose one to search from it"));
    fill(message, !confirmed.length && notice(tally(query, 0, 0), caveat() ?? advice(query, box)));
    [title.hidden, guessTitle.hidden, answer.hidden] = [!confirmed.length, !alike.length, false];
  }

  function say(words) {
    fill(message, words);
    answer.hidden = true;
    hits.load(slices([], keyOf), 0);
    guesses.load(slices([]), 0);
  }

  return { node: el("section.results", { "aria-label": "Hits" }, message, answer), show, say };
}

function tally(query, pictures, again) {
  if (isUpload(query)) return pictures ? `Found in ${counted(pictures, "picture")}` : "Not found in the collection";
  const here = `${counted(again, "more time")} in this`;
  if (!pictures) return again ? `Found ${here} picture, and in no other` : "Found nowhere else";
  return `Found in ${counted(pictures, "other picture")}${again ? `, and ${here} one` : ""}`;
}

function caveat() {
  if (working()?.stage === "Indexing") return "So far: pictures are still being read.";
  return shortfall() ? `So far: only ${shortfall()}.` : null;
}

function advice({ width, height }, box) {
  const sides = [box[2] - box[0], box[3] - box[1]].map(Math.round);
  if (Math.min(...sides) < SMALL_BOX)
    return `The box is only ${sides.join(" × ")} pixels. Draw a larger one, round the whole object.`;
  if (area(box) > LOOSE_BOX * width * height) return "If you mean one thing in it, draw a tighter box round that.";
  return "No other copy of it was confirmed.";
}

const toPattern = (decision) => address("patterns", decision.pattern);

const create = act((instances) =>
  decide("patterns", instances, () => `Made a pattern of ${counted(instances.length, "instance")}.`, toPattern),
);

const add = act((pattern, instances) =>
  decide(`patterns/${pattern.id}/add`, instances, ({ title }) => `The hits are now part of ${title}.`, toPattern),
);

const pickAndAdd = told(async (instances) => {
  const pattern = await pickPattern(`Add ${counted(instances.length, "instance")} to a pattern`);
  if (pattern) await add(pattern, instances);
});
