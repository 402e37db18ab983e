// Building elements. Strings only ever become text nodes or attribute values, so no name can become markup.

const KEPT_LETTERS = 12; // at the end of a name, where files of one folder differ, and pages and times stand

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
  node.replaceChildren(...children.flat(2).filter(Boolean));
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

/** An element that `show` fills from `draw` only when the `facts` differ from last time, so that it keeps the focus. */
export function part(selector = "div") {
  const node = el(selector);
  let shown;
  return { node, show: (facts, draw) => shown !== (shown = JSON.stringify(facts)) && fill(node, draw()) };
}

/** A path on one line. What does not fit is cut from its folders, then from the middle of the file's name. */
export function pathLabel(path) {
  const [, folders, file] = path.match(/^(.*[\\/])?(.*)$/s);
  const letters = file.match(/\P{M}\p{M}*/gu) ?? [];
  const cut = letters.length < 1.5 * KEPT_LETTERS ? 0 : -KEPT_LETTERS;
  const pieces = [letters.slice(0, cut), letters.slice(cut)].map((own) => own.join(""));
  const folder = folders && el("span.folders", {}, el("bdi", {}, folders));
  return el(
    "span.name.path",
    { title: path },
    folder,
    el("span", {}, pieces[0]),
    el("span.ending", {}, el("bdi", {}, pieces[1])),
  );
}

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

export const number = (value) => value.toLocaleString("en");

export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
