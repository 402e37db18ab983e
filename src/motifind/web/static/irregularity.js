// The view of one picture under its heat map.

import { boxIn, boxText, note } from "./address.js";
import { latestOnly } from "./api.js";
import { button, counted, el, fill } from "./dom.js";
import { failure, loading, told } from "./notices.js";
import { pickPictures } from "./picking.js";
import { heat, outline } from "./plate.js";
import { stage } from "./stage.js";
import { status } from "./status.js";
import { subject } from "./subject.js";

const OCTAVES = 2; // the sensitivity runs from a quarter to four times the usual
const OUTLINE_TONE = 2;

let lastReference = null; // good pictures stay chosen from one picture to the next

export async function irregularityView({ id, options }) {
  const { picture, head, check } = await subject("irregularity", id);
  const [verdict, fetchLatest] = [el("div.verdict", { role: "status" }), latestOnly()];
  const state = {
    box: boxText(boxIn(options.box)),
    sensitivity: Number(options.sensitivity) > 0 ? Number(options.sensitivity) : 1,
    reference: (lastReference = options.reference ?? lastReference),
  };
  const board = stage(picture, boxIn(options.box), (box) => inspectPart(box));
  const everything = button("Inspect the whole picture", () => inspectPart(null));
  const advice = el("p.quiet");
  const choose = button(
    "Choose good pictures…",
    told(async () => {
      const ids = await pickPictures("Choose good pictures: three or more are best", state.reference?.split(","));
      if (ids) compareWith(spaced(ids, status.most_references).join());
    }),
  );
  const alone = button("Compare it with itself", () => compareWith(null));
  let [running, failed] = [false, false];

  function inspectPart(box) {
    board.show(box);
    restart({ box: boxText(box) });
  }

  function compareWith(reference) {
    restart({ reference: (lastReference = reference) });
  }

  function restart(change) {
    Object.assign(state, change);
    fill(verdict, loading("Inspecting…"));
    inspect();
  }

  // One request at a time; a slider that has moved on meanwhile is caught up with.
  async function inspect() {
    const good = state.reference?.split(",").filter((other) => other !== picture.id).length;
    const basis = state.reference ? counted(good, "good picture") : "itself only";
    fill(advice, `The picture is compared with ${basis}. Drag a box to inspect just one part.`);
    [everything.hidden, alone.hidden] = [!state.box, !state.reference];
    if (running) return;
    running = true;
    const asked = { ...state };
    let found;
    try {
      found = await fetchLatest(`pictures/${picture.id}/irregularity`, asked);
      fill(verdict, verdictOf(found));
    } catch (error) {
      fill(verdict, failure("Cannot inspect that", error));
    }
    heat(board.sheet, found?.heat);
    outline(board.sheet, found?.regions ?? [], OUTLINE_TONE);
    [running, failed] = [false, !found];
    if (!verdict.isConnected) return;
    if (found && found.src !== picture.src) told(check)();
    else if (JSON.stringify(asked) !== JSON.stringify(state)) inspect();
    else note({ ...state, sensitivity: state.sensitivity === 1 ? null : state.sensitivity });
  }

  const sensitivity = slider("Sensitivity", [-OCTAVES, OCTAVES], Math.log2(state.sensitivity), (octaves) => {
    state.sensitivity = Number((2 ** octaves).toFixed(2));
    inspect();
    return `× ${state.sensitivity.toFixed(2)}`;
  });
  const opacity = slider("Heat map", [0, 1], 0.6, (share) => {
    board.sheet.style.setProperty("--heat", share);
    return `${Math.round(100 * share)}%`;
  });
  fill(verdict, loading("Inspecting…"));
  const scale = el("div.ends.quiet", {}, el("span", {}, "usual"), el("span", {}, "odd"));
  const panel = el(
    "section.card.panel",
    {},
    verdict,
    sensitivity,
    opacity,
    el("div", {}, el("div.ramp"), scale),
    advice,
    choose,
    alone,
    everything,
  );
  return {
    content: [head, el("div.split.aside", {}, el("section.card.place", {}, board.node()), panel)],
    update: async () => (await check()) && (failed || state.reference) && inspect(),
  };
}

/** At most so many of a list, evenly spaced. */
const spaced = (items, most) => items.filter((_, n) => items.length <= most || (n * most) % items.length < most);

/** `onvalue` is called now and at every move, and gives the text for the value. */
function slider(label, [min, max], value, onvalue) {
  const [input, output] = [
    el("input", { type: "range", min, max, step: 0.05, value, "aria-label": label }),
    el("output"),
  ];
  const show = (number) => (input.ariaValueText = output.value = onvalue(number));
  input.addEventListener("input", () => show(input.valueAsNumber));
  show(value);
  return el("div.slider", {}, el("strong", {}, label), output, input);
}

function verdictOf({ reason, regions, score }) {
  const title = reason ? "Not judged" : regions.length ? counted(regions.length, "odd spot") : "Nothing odd";
  return [el("h2", {}, title), el("p.quiet", {}, reason ?? `Peak ${score.toFixed(2)}, threshold 1.`)];
}
