// Keeping the view that is on screen up to date with the index.

import { refresh } from "./address.js";
import { Silence } from "./api.js";
import { poll, signature, trouble } from "./status.js";

let view = null;

/** From now on, call `update` whenever the status differs from `seen`. Without one, call nothing. */
export function follow(update, seen) {
  view = update && { update, seen, queue: Promise.resolve() };
  catchUp();
}

/** Resolves once the view shows what the index holds now. */
export const settle = () => poll().then(catchUp);

function catchUp() {
  const own = view;
  if (!own) return;
  own.queue = own.queue.then(async () => {
    if (own !== view || trouble || own.seen === signature()) return;
    own.seen = signature();
    try {
      await own.update();
    } catch (error) {
      if (error instanceof Silence) own.seen = null;
      else if (error.name !== "AbortError" && own === view) await refresh(); // which then says what is wrong
    }
  });
  return own.queue;
}

addEventListener("status", catchUp);
