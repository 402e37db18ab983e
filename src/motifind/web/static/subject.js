// The picture that a view works on, with the head of that view.

import { start } from "./activity.js";
import { address, go, here, note, refresh } from "./address.js";
import { get, remove } from "./api.js";
import { button, el, link, part } from "./dom.js";
import { follow } from "./following.js";
import { act } from "./gestures.js";

const JOBS = { pictures: "See what recurs", search: "Search from it", irregularity: "Find what is odd" };

export const isUpload = (picture) => picture.id.startsWith("u");

/** Gives the `picture`, the `head`, and `check`, which says whether the view still shows the picture as it is. */
export async function subject(section, id) {
  const [picture, head, asked] = [await get(`pictures/${id}`), part(), location.hash];
  if (picture.id !== id && asked === location.hash) note({}, { id: picture.id });
  head.show(picture, () => headOf(section, picture));

  async function check() {
    const now = await get(`pictures/${picture.id}`);
    if (!head.node.isConnected) return false;
    if (now.src === picture.src) head.show(now, () => headOf(section, now));
    else await refresh();
    return now.src === picture.src;
  }

  return { picture, head: head.node, check };
}

function headOf(section, picture) {
  const { id, name, twin, added, changed } = picture;
  const back = el("a.back", { href: address(section) }, "All pictures");
  const held =
    twin && el("p.quiet", {}, "In the collection as ", el("a", { href: address(section, twin.id) }, twin.name));
  const others = Object.entries(JOBS).filter(([other]) => other !== section);
  const controls = [
    isUpload(picture) && !twin && button("Add to the collection", () => add(id)),
    isUpload(picture) && button("Discard", () => discard(id, section)),
    added && button("Remove from the collection", () => takeOut(id, section)),
    ...others.map(([other, label]) => link(label, address(other, id))),
  ];
  const stale = "This file has changed or gone since it was indexed.";
  return [
    el("header.masthead", {}, el("div", {}, back, el("h1", {}, name), held), el("div.controls", {}, controls)),
    changed &&
      el(
        "p.card.advice",
        {},
        stale,
        button("Update the collection", () => start("update"), "primary"),
      ),
  ];
}

const add = act((picture) => start("add", { picture }));

const discard = act(async (picture, section) => {
  await remove(`pictures/${picture}`);
  await go(address(section));
});

/** The picture stays on screen as an upload, so that it can be added again. */
const takeOut = act(async (picture, section) => {
  follow(null);
  const job = await start("remove", { picture });
  if (job) note({}, { id: job.upload });
  if (here().section === section) await refresh();
});
