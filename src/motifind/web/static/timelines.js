// When a pattern is on screen: one track for each video.

import { el, pathLabel } from "./dom.js";

function clock(seconds) {
  const whole = Math.round(seconds);
  return `${Math.floor(whole / 60)}:${`${whole % 60}`.padStart(2, "0")}`;
}

/** `onpick` is given the instance at which a chosen span starts. */
export function timelines(videos, tone, onpick) {
  const track = ({ name, duration, spans }) => {
    const marks = spans.map(({ start, end, instance }) => {
      const title = `${clock(start)} to ${clock(end)}`;
      const place = { "--from": start / (duration || 1), "--to": end / (duration || 1) };
      return el(`button.tone-${tone % 8}`, {
        title,
        "aria-label": `${name}, ${title}`,
        ...place,
        onclick: () => onpick(instance),
      });
    });
    const ends = el("div.ends.quiet", {}, el("span", {}, clock(0)), pathLabel(name), el("span", {}, clock(duration)));
    return el("div", {}, el("div.track", {}, marks), ends);
  };
  return videos.length > 0 && el("section.card.timelines", {}, el("h2", {}, "On screen"), videos.map(track));
}
