// What is shown in place of a result, or after an act.

import { Silence } from "./api.js";
import { button, el, fill } from "./dom.js";

const TOAST_MS = 9000;
let fading;

/** An empty or failed state: what happened, and what to do next. */
export function notice(title, text, ...actions) {
  return el("div.notice", {}, el("h2", {}, title), el("p.quiet", {}, text), el("div.controls", {}, ...actions));
}

export function failure(title, error, ...actions) {
  const node = notice(title, error.message, ...actions);
  node.setAttribute("role", "alert");
  return node;
}

export const loading = (text) => el("div.notice.loading", { role: "status" }, el("i.spinner"), el("p.quiet", {}, text));

/** A passing message. It stays for as long as it has the focus or the pointer. */
export function toast(text, action) {
  const node = document.getElementById("toast");
  const fade = () => (node.matches(":hover, :focus-within") ? (fading = setTimeout(fade, TOAST_MS)) : fill(node));
  const close = button("×", () => fill(node), "bare");
  close.setAttribute("aria-label", "Dismiss");
  fill(node, el("span", {}, text), action, close);
  clearTimeout(fading);
  fading = setTimeout(fade, TOAST_MS);
}

/** An event handler whose failure is told to the user. */
export function told(act) {
  return async (...values) => {
    try {
      return await act(...values);
    } catch (error) {
      if (error instanceof Silence) toast("That was not done: the app did not answer.");
      else if (error.name !== "AbortError") toast(error.message);
    }
  };
}
