// The bars under the header: a lost connection, work in the background, its outcome, and an update that is unfinished.

import { post, remove, Silence } from "./api.js";
import { button, counted, el, fill, number } from "./dom.js";
import { settle } from "./following.js";
import { toast, told } from "./notices.js";
import { listing, slices } from "./paging.js";
import { isActive, poll, status, trouble, working } from "./status.js";

const FILES_AT_ONCE = 100;
const TITLES = { update: "Updating the collection", discover: "Finding patterns", export: "Preparing the download" };
const SILENT = "The app is not answering. Start “motifind serve” again, and this page will carry on.";

const bars = new Map(); // by what each stands for, so that one is drawn anew only when that changes
const awaited = new Set(); // jobs that this page has seen unfinished
const asked = new Set(); // jobs that this page started

const keyOf = (job) => `${status.run} ${job.id}`;
const lasts = (job) => job.state === "failed" || job.skipped.length > 0 || job.lost > 0;

/** Start a job. Gives it, or nothing if it was refused. */
export const start = told(async (kind, body) => {
  const job = await post(`jobs/${kind}`, body);
  for (const jobs of [awaited, asked]) jobs.add(keyOf(job));
  await settle();
  return job;
});

/** How much of the collection has been read, if an update was cut short. */
export function shortfall() {
  if (!status.unfinished || working()) return null;
  const { read, total } = status.unfinished;
  return total ? `${number(read)} of ${counted(total, "file")} read` : `${counted(read, "file")} read so far`;
}

export const resumeButton = () => button("Resume", () => start("update"), "primary");

export function showActivity() {
  addEventListener("status", () => {
    if (!trouble) announce();
    draw();
  });
}

function announce() {
  const holdings = fill(document.getElementById("holdings"), counted(status.pictures, "picture"));
  holdings.title = `${status.folders.slice(0, 10).join("\n")}\nIndex: ${status.index}`;
  for (const job of status.jobs) {
    if (isActive(job)) awaited.add(keyOf(job));
    if (isActive(job) || !awaited.delete(keyOf(job))) continue;
    if (job.download && asked.has(keyOf(job))) el("a", { href: job.download, download: "" }).click();
    if (!lasts(job)) toast(job.message);
  }
}

/** Each bar that is due: its key, how to make it, and how to bring it up to date. */
function* due() {
  if (trouble) {
    const message = trouble instanceof Silence ? SILENT : trouble.message;
    return yield [message, () => el("div.job.trouble", { role: "alert" }, el("div.outcome", {}, message))];
  }
  for (const job of status.jobs) {
    const key = `${keyOf(job)} ${job.state}`;
    if (isActive(job)) yield [key, () => runningBar(job), (bar) => advance(bar, job)];
    else if (lasts(job) && !sessionStorage.getItem(key)) yield [key, () => outcomeBar(job, key)];
  }
  const read = shortfall();
  if (read)
    yield [read, () => el("div.job.unfinished", {}, el("div.outcome", {}, `Stopped: ${read}.`), resumeButton())];
}

function draw() {
  const wanted = [...due()];
  for (const [key, bar] of bars) {
    if (wanted.some(([other]) => other === key)) continue;
    bar.remove();
    bars.delete(key);
  }
  for (const [key, make, update] of wanted) {
    if (!bars.has(key)) bars.set(key, document.getElementById("activity").appendChild(make()));
    update?.(bars.get(key));
  }
}

/** A bar with a meter, and a button that stops what it measures. */
export function progressBar(title, oncancel) {
  const meter = el("progress", { "aria-label": title });
  return el("div.job", {}, el("strong", {}, title), meter, el("span.quiet"), button("Cancel", oncancel));
}

function runningBar(job) {
  const bar = progressBar(
    TITLES[job.kind],
    told(() => remove(`jobs/${job.id}`).then(poll)),
  );
  bar.querySelector("button").disabled = job.state === "cancelling";
  return bar;
}

function advance(bar, job) {
  const meter = bar.querySelector("progress");
  if (job.done && job.total) meter.value = job.done / job.total;
  else meter.removeAttribute("value");
  const steps = job.total ? ` ${number(job.done)} of ${number(job.total)}` : "";
  fill(bar.querySelector("span"), job.state === "cancelling" ? "Stopping…" : job.stage + steps);
}

function outcomeBar(job, key) {
  const failed = job.state === "failed";
  const lost = job.lost > 0 && ` The collection still lists ${counted(job.lost, "file")} that cannot be found or read.`;
  const dismiss = button("Dismiss", () => {
    sessionStorage.setItem(key, "yes");
    draw();
  });
  return el(
    failed ? "div.job.trouble" : "div.job",
    { role: failed && "alert" },
    el("div.outcome", {}, job.message, lost, job.skipped.length > 0 && skippedFiles(job.skipped)),
    lost && button("Remove from the collection", () => start("drop")),
    dismiss,
  );
}

function skippedFiles(skipped) {
  const files = el("div.skipped", { role: "list", tabindex: 0, "aria-label": "Skipped files" });
  const draw = ({ path, reason }) => el("div", { role: "listitem" }, `${path}: ${reason}`);
  listing(files, { size: FILES_AT_ONCE, draw, keyOf: (file) => file.path }).load(slices(skipped));
  return el("details", {}, el("summary", {}, `${counted(skipped.length, "file")} skipped`), files);
}
