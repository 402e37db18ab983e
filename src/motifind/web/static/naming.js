// The field that holds a pattern's name, and says so when what it shows is not what is stored.

import { Silence } from "./api.js";
import { decide } from "./deciding.js";
import { el, fill } from "./dom.js";

export function nameField(id) {
  const attributes = { placeholder: `Pattern ${id}`, maxlength: 200, "aria-label": "The pattern's name" };
  const input = el("input.title", { ...attributes, onchange: save, onkeydown });
  const warning = el("p.unsaved", { role: "alert" });
  let [stored, sending, failure] = ["", null, null];

  function mark(error) {
    failure = error;
    input.ariaInvalid = error && "true";
    fill(warning, error && `Not saved. ${error.message} Enter tries again, and Escape gives up.`);
  }

  function onkeydown({ key, isComposing }) {
    if (key === "Enter" && !isComposing) save();
    if (key === "Escape" && !isComposing) ((input.value = stored), mark(null));
  }

  async function save() {
    const name = input.value.trim();
    if (name === sending) return;
    if (name === stored && sending == null) return mark(null);
    try {
      sending = name;
      await decide(`patterns/${id}/name`, { name }, (made) =>
        made.name ? `Named “${made.name}”.` : "The name is gone.",
      );
      mark(null);
    } catch (error) {
      mark(error);
    } finally {
      if (sending === name) sending = null;
    }
  }

  /** Show the stored name, unless another is being typed or waits to be saved. */
  function show(name) {
    if (input.value === stored || input.value.trim() === sending) input.value = name ?? "";
    stored = name ?? "";
    if (failure instanceof Silence) save();
  }

  return { input, warning, show };
}
