// Controls that narrow or order a list.

import { el, fill } from "./dom.js";
import { told } from "./notices.js";

/** A box that narrows a list as one types. */
export function filter(label, value, ontext) {
  const oninput = told((event) => ontext(event.target.value.trim()));
  return el("input.field", { type: "search", placeholder: label, "aria-label": label, value, oninput });
}

/** A number with its label. `onvalue` is given it as text, or "" while it is blank or out of range. */
export function amount(label, value, range, onvalue) {
  const oninput = told(({ target }) => onvalue(target.validity.rangeUnderflow ? "" : target.value));
  return el("label.labelled", {}, label, el("input.field", { type: "number", min: 0, ...range, value, oninput }));
}

/** One of `choices`, which maps values to their words. */
export function choice(label, choices, value, onvalue) {
  const menu = el("select.field", { onchange: told(() => onvalue(menu.value)) });
  const node = el("label.labelled", {}, el("span", {}, label), menu);
  let offered;
  node.offer = (next, chosen) => {
    const entries = next instanceof Map ? [...next] : Object.entries(next);
    if (offered !== (offered = JSON.stringify(entries)))
      fill(
        menu,
        entries.map(([own, words]) => el("option", { value: own }, words)),
      );
    menu.value = entries.some(([own]) => own === chosen) ? chosen : entries[0][0];
  };
  node.offer(choices, value);
  return node;
}
