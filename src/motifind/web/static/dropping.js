// A picture from outside the collection: dropped, pasted or chosen.

import { progressBar } from "./activity.js";
import { address, go, here } from "./address.js";
import { upload } from "./api.js";
import { fill } from "./dom.js";
import { toast, told } from "./notices.js";
import { status } from "./status.js";

/** Open a file for the job in view; for search, if that has no use for one. */
export const openFile = told(async (file) => {
  if (file.size > status.largest_upload) {
    throw new Error(
      `${file.name} is larger than ${status.largest_upload / 1e6} MB; reduce it, or put it in an indexed folder.`,
    );
  }
  await file
    .slice(0, 1)
    .arrayBuffer()
    .catch(() => Promise.reject(new Error(`The browser cannot read ${file.name}; choose it again.`)));
  const picture = await sent(file);
  const { section } = here();
  await go(address(["irregularity", "pictures"].includes(section) ? section : "search", picture.id));
});

async function sent(file) {
  const sending = new AbortController();
  const bar = document
    .getElementById("activity")
    .appendChild(progressBar(`Sending ${file.name}`, () => sending.abort()));
  const advance = (share) => {
    bar.querySelector("progress").value = share;
    fill(bar.querySelector("span"), share < 1 ? `${Math.floor(100 * share)}%` : "Reading it…");
  };
  return upload(file, advance, sending.signal).finally(() => bar.remove());
}

export function acceptDrops() {
  const veil = document.getElementById("veil");
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    veil.hidden = false;
  });
  addEventListener("dragleave", (event) => (veil.hidden ||= !event.relatedTarget));
  addEventListener("drop", (event) => {
    veil.hidden = true;
    take(event, event.dataTransfer);
  });
  addEventListener("paste", (event) => take(event, event.clipboardData));
}

function take(event, { files, items }) {
  if (!files.length) return;
  event.preventDefault();
  const { name } = files[0];
  if ([...items].find((item) => item.kind === "file").webkitGetAsEntry()?.isDirectory)
    return toast(`${name} is a folder. To index it, give it to “motifind serve”, or move it into an indexed folder.`);
  if (files.length > 1) toast(`One picture at a time: using ${name}.`);
  openFile(files[0]);
}
