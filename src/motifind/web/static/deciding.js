// Taking review decisions, and taking them back.

import { go } from "./address.js";
import { post } from "./api.js";
import { button } from "./dom.js";
import { follow, settle } from "./following.js";
import { act, isTyping } from "./gestures.js";
import { toast } from "./notices.js";

export const titleOf = (pattern) => pattern.name ?? `Pattern ${pattern.id}`;

/**
 * Store what one gesture decided, and resolve once the page shows it. `confirm` gives the words for the first of the
 * decisions, and `leave` the address to go on to. The offer to undo them all returns to the present view.
 */
export async function decide(path, body, confirm, leave) {
  const back = location.hash;
  const decisions = [await post(path, body)].flat();
  const ids = decisions.map((decision) => decision.id);
  await (leave ? depart(leave(decisions[0])) : settle());
  toast(
    confirm(decisions[0]),
    button("Undo", () => undo(ids, leave && back), "undo"),
  );
}

export const undo = act(async (decisions, back) => {
  await post("decisions/undo", { decisions });
  await (back ? depart(back) : settle());
  toast("Undone.");
});

addEventListener("keydown", (event) => {
  const pressed = event.key === "z" && (event.ctrlKey || event.metaKey) && !isTyping(event);
  if (pressed) document.querySelector("#toast .undo")?.click();
});

async function depart(next) {
  follow(null); // what the present view shows may be gone
  await settle();
  await go(next);
}
