// One gesture is one act: the second click of a double click, and a held key, would meet whatever came next.

import { told } from "./notices.js";

const REPEATING = /^(Arrow|Page|Tab$|[-+=]$)/; // keys that only move

let busy = false;

export const isTyping = (event) => event.target.matches?.("input:not([type=checkbox]), select");

export function guardGestures() {
  const swallow = (event) => (event.preventDefault(), event.stopPropagation());
  const pressesAgain = (event) => event.detail > 1 && event.target.closest(":is(a, button):not(.repeats)");
  const isHeld = (event) => event.repeat && (event.key === "Enter" || !(isTyping(event) || REPEATING.test(event.key)));
  addEventListener("click", (event) => pressesAgain(event) && swallow(event), true);
  addEventListener("keydown", (event) => isHeld(event) && swallow(event), true);
}

/** A handler that changes the index. While one is under way, what is on screen is out of date, so no other starts. */
export function act(work) {
  return told(async (...values) => {
    if (busy) return;
    busy = true;
    try {
      return await work(...values);
    } finally {
      busy = false;
    }
  });
}
