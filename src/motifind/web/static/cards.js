// A pattern in a list.

import { titleOf } from "./deciding.js";
import { badge, counted, el, fill, number } from "./dom.js";

const MOSAIC = 4; // cells

/** Each kind in the order of listing, with its plural and what it means. */
export const KINDS = {
  object: ["Objects", "Things with an edge of their own, such as logos, stamps and products."],
  text: ["Text", "Passages in ordinary type that come up again, such as an address or a footer."],
  scene: ["Scenes", "Places and backgrounds that several pictures share."],
  duplicate: ["Duplicates", "Pictures that are nearly the same: copies, rescans, or frames of a burst."],
};

export const tag = ({ id, tone = id }) => el(`span.tag.tone-${tone % 8}`, {}, `${id}`);

export const kindBadge = ({ kind }) => kind !== "object" && badge(kind);

export const extent = ({ kind, count, pictures }) =>
  kind === "duplicate" && count === pictures
    ? `${number(count)} copies`
    : `${counted(count, "instance")} in ${counted(pictures, "picture")}`;

export const measures = ({ sureness, size }) =>
  `score\u00a0${sureness.toFixed(2)} · ${number(Math.round(size))}\u00a0px`;

/** What sets an instance apart from the others. */
export const marks = ({ mirrored, exact, side }) =>
  [mirrored && "mirrored", exact != null && (exact ? "exact copy" : "look-alike"), side === "against" && "other side"]
    .filter(Boolean)
    .map(badge);

/** A pattern's exemplar beside its next instances. `holder` is the link or button that it fills. */
export function patternCard(holder, pattern) {
  const crops = pattern.instances.map((instance) => el("img", { src: instance.crop, alt: "", loading: "lazy" }));
  const cells = Array.from({ length: MOSAIC }, (_, n) => crops[n] ?? el("i"));
  const title = el("h2", {}, tag(pattern), el("span.name", {}, titleOf(pattern)), kindBadge(pattern));
  const facts = el("p.quiet", {}, el("span.extent", {}, extent(pattern)), el("span", {}, measures(pattern)));
  holder.title = titleOf(pattern);
  return fill(holder, el("div.mosaic", {}, cells), title, facts);
}
