// One gesture is one act: the second click of a double click, and a held key, would meet whatever came next.

import { told } from "./notices.js";

const REPEATING = /^(Arrow|Page|Tab$|[-+=]$)/; // keys that only move

const DOUBLE_MS = 400; // between two taps, where the browser does not count them
const DOUBLE_PIXELS = 8;

let busy = false;
let lastClick = null;

function isSecondClick(event) {
  if (!event.detail) return false; // it came from a key
  const before = lastClick;
  lastClick = event;
  const soon = before && event.timeStamp - before.timeStamp < DOUBLE_MS;
  return event.detail > 1 || (soon && Math.hypot(event.x - before.x, event.y - before.y) < DOUBLE_PIXELS);
}

export const isTyping = (event) => event.target.matches?.("input:not([type=checkbox]), select");

export function guardGestures() {
  const swallow = (event) => (event.preventDefault(), event.stopPropagation());
  const pressesAgain = (event) => isSecondClick(event) && event.target.closest(":is(a, button):not(.repeats)");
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
