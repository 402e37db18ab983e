// Taking a review decision, and taking it back.

import { go } from "./address.js";
import { post, remove } from "./api.js";
import { button } from "./dom.js";
import { toast, told } from "./notices.js";

export const titleOf = (pattern) => pattern.name ?? `Pattern ${pattern.id}`;

/** Store a decision, and offer to undo it, which returns to the present view. */
export async function decide(pattern, action, body, confirmation) {
  const back = location.hash;
  const { id } = await post(`patterns/${pattern.id}/${action}`, body);
  toast(
    confirmation,
    button("Undo", () => undo(id, back), "bare"),
  );
}

export const undo = told(async (id, back = location.hash) => {
  await remove(`decisions/${id}`);
  toast("Undone.");
  go(back);
});
