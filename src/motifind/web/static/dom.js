// Building elements. Strings only ever become text nodes or attribute values, so no name can become markup.

/** `el("a.card.wide", {href, onclick, "--x": "3%"}, ...children)`. What is null or false is left out. */
export function el(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  if (classes.length) node.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (value == null || value === false) continue;
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) node.style.setProperty(name, value);
    else node.setAttribute(name, value === true ? "" : value);
  }
  return fill(node, ...children);
}

/** Replace a node's children. */
export function fill(node, ...children) {
  node.replaceChildren(...children.flat().filter(Boolean));
  return node;
}

export const button = (label, onclick, kind = "plain") =>
  el(`button.button.${kind}`, { type: "button", onclick }, label);

export const link = (label, href, kind = "plain") => el(`a.button.${kind}`, { href }, label);

export const badge = (text) => el("em.badge", {}, text);

/** A button that asks for a file. */
export function fileButton(label, onfile, kind) {
  const input = el("input", { type: "file", hidden: true });
  input.addEventListener("change", () => {
    const [file] = input.files;
    input.value = "";
    if (file) onfile(file);
  });
  return el(
    "span",
    {},
    button(label, () => input.click(), kind),
    input,
  );
}

/** A view's title, with a line below it and its controls beside it. */
export function heading(title, summary, ...controls) {
  const words = el("div", {}, el("h1", {}, title), summary && el("p.quiet", {}, summary));
  return el("header.masthead", {}, words, el("div.controls", {}, ...controls));
}

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
