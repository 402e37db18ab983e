// The app's status, fetched again and again. Each answer, and each failure, is announced as "status".

import { get } from "./api.js";

const BUSY_MS = 400;
const RETRY_MS = 1000;
const IDLE_MS = 2000;
const PATIENCE_MS = 15000; // for an answer, before the app counts as not answering
const GROWTH_MS = 3000; // between the times that views catch up with a collection that is being read

export let status;
/** Why there is no fresh status, if there is none. */
export let trouble;
/** Changes when the pictures have, but not at every step of an update. */
export let picturesState;

let polling = Promise.resolve();
let [timer, grownAt, absences] = [null, 0, 0];

export const isActive = (job) => job.state === "running" || job.state === "cancelling";

/** The job that is changing the index, if any. */
export const working = () => status.jobs.find((job) => job.kind !== "export" && isActive(job));

/** Differs whenever something that a view shows may have changed. */
export const signature = () =>
  status && JSON.stringify([status.run, picturesState, status.patterns_state, status.unfinished, !working(), absences]);

/** Fetch the status now, and again in a while. */
export function poll() {
  polling = polling.then(async () => {
    clearTimeout(timer);
    try {
      take(await get("status", {}, AbortSignal.timeout(PATIENCE_MS)));
    } catch (error) {
      trouble = error;
    }
    timer = setTimeout(poll, trouble ? RETRY_MS : status.jobs.some(isActive) ? BUSY_MS : IDLE_MS);
    dispatchEvent(new Event("status"));
  });
  return polling;
}

function take(next) {
  if (status && status.index !== next.index) location.reload(); // the page's ids mean other things there
  if (trouble) absences++;
  [status, trouble] = [next, null];
  if (!working() || Date.now() - grownAt > GROWTH_MS) [picturesState, grownAt] = [status.pictures_state, Date.now()];
}

/** A request went unanswered, or the user was in another window, where files may have changed. */
function doubt() {
  if (trouble) return;
  absences++;
  poll();
}

addEventListener("silence", () => trouble || poll());
addEventListener("focus", doubt);
