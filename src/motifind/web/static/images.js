// Pictures that did not load: each says why, and is tried again when something has changed.

import { faultOf, Silence } from "./api.js";
import { el } from "./dom.js";
import { signature, trouble } from "./status.js";

export function watchImages() {
  addEventListener("error", ({ target }) => target instanceof HTMLImageElement && explain(target), true);
  addEventListener("status", () => {
    for (const image of trouble ? [] : document.querySelectorAll("img[data-failed]"))
      if (image.dataset.failed !== signature()) retry(image);
  });
}

async function explain(image) {
  const isCrop = !image.parentNode?.matches(".plate");
  image.dataset.failed = signature();
  const label = isCrop ? el("span") : image.parentNode.appendChild(el("span.missing", {}, "Not loaded."));
  try {
    await faultOf(image.src);
    image.dataset.failed = image.dataset.retried ? signature() : ""; // it was a passing fault, unless it recurs
  } catch (error) {
    if (error instanceof Silence) image.dataset.failed = "";
    else label.textContent = image.title = error.message;
  }
}

function retry(image) {
  image.parentNode.querySelector(":scope > .missing")?.remove();
  delete image.dataset.failed;
  image.removeAttribute("title");
  image.dataset.retried = "yes";
  image.setAttribute("src", image.getAttribute("src"));
}
