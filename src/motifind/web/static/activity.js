// The app's status, and the bars of the work that runs in the background.

import { get, post, remove } from "./api.js";
import { button, counted, el, fill } from "./dom.js";
import { toast, told } from "./notices.js";

const BUSY_MS = 400;
const IDLE_MS = 5000;
const LISTED_FILES = 200;
const TITLES = { update: "Updating the collection", discover: "Finding patterns", export: "Preparing the download" };

export let status;
const bars = new Map(); // by job id
const awaited = new Set(); // jobs that this page has seen unfinished
const asked = new Set(); // jobs that this page started
let timer;
let polling = Promise.resolve();

const doublings = (count) => Math.ceil(Math.log2(count + 1));
const noteOf = (job) => `dismissed ${job.id} ${job.skipped.length} ${job.message}`;
const isActive = (job) => job.state === "running" || job.state === "cancelling";

/** The job that is changing the index, if any. */
export const working = () => status.jobs.find((job) => job.kind !== "export" && isActive(job));

/** Start a job. Gives its id, or nothing if it was refused. */
export const start = told(async (kind, body) => {
  const { id } = await post(`jobs/${kind}`, body);
  awaited.add(id);
  asked.add(id);
  await poll();
  return id;
});

/** Fetch the status now, and again in a while. "changed" is announced as the index grows, and when its job ends. */
export function poll() {
  polling = polling
    .catch(() => {})
    .then(async () => {
      clearTimeout(timer);
      try {
        update(await get("status"));
      } finally {
        timer = setTimeout(() => poll().catch(() => {}), status?.jobs.some(isActive) ? BUSY_MS : IDLE_MS);
      }
    });
  return polling;
}

function update(next) {
  const phase = () => status && (working() ? `working, ${doublings(status.pictures)}` : `${status.pictures}`);
  const before = phase();
  status = next;
  const holdings = fill(document.getElementById("holdings"), counted(status.pictures, "picture"));
  holdings.title = `${status.folders.slice(0, 10).join("\n")}\nIndex: ${status.index}`;
  const ended = status.jobs.filter((job) => !isActive(job) && awaited.delete(job.id));
  ended.forEach(announce);
  for (const job of status.jobs.filter(isActive)) awaited.add(job.id);
  draw();
  if ((before && before !== phase()) || ended.some((job) => job.kind !== "export")) dispatchEvent(new Event("changed"));
}

function announce(job) {
  if (job.download && asked.has(job.id)) el("a", { href: job.download, download: "" }).click();
  if (job.state !== "failed" && !job.skipped.length) toast(job.message);
}

function draw() {
  const wanted = (job) =>
    isActive(job) || ((job.state === "failed" || job.skipped.length) && !sessionStorage.getItem(noteOf(job)));
  const jobs = status.jobs.filter(wanted);
  for (const [id, bar] of bars) {
    if (jobs.some((job) => job.id === id && job.state === bar.dataset.state)) continue;
    bar.remove();
    bars.delete(id);
  }
  for (const job of jobs) {
    if (!bars.has(job.id)) bars.set(job.id, document.getElementById("activity").appendChild(barOf(job)));
    if (isActive(job)) advance(bars.get(job.id), job);
  }
}

function barOf(job) {
  const bar = el("div.job", { "data-state": job.state, role: job.state === "failed" && "alert" });
  if (isActive(job)) {
    const cancel = button(
      "Cancel",
      told(() => remove(`jobs/${job.id}`).then(poll)),
    );
    cancel.disabled = job.state === "cancelling";
    const title = TITLES[job.kind];
    return fill(bar, el("strong", {}, title), el("progress", { "aria-label": title }), el("span.quiet"), cancel);
  }
  const files = job.skipped.slice(0, LISTED_FILES).map((file) => el("li", {}, `${file.path}: ${file.reason}`));
  const skipped = el(
    "details",
    {},
    el("summary", {}, `${counted(job.skipped.length, "file")} skipped`),
    el("ul", {}, files),
  );
  const dismiss = button("Dismiss", () => {
    sessionStorage.setItem(noteOf(job), "yes");
    draw();
  });
  return fill(bar, el("div.outcome", {}, job.message, files.length > 0 && skipped), dismiss);
}

function advance(bar, job) {
  const meter = bar.querySelector("progress");
  if (job.done) meter.value = job.done / job.total;
  else meter.removeAttribute("value");
  const steps = job.total ? ` ${job.done.toLocaleString("en")} of ${job.total.toLocaleString("en")}` : "";
  fill(bar.querySelector("span"), job.state === "cancelling" ? "Stopping…" : job.stage + steps);
}
