// A picture from outside the collection: dropped, pasted or chosen.

import { status } from "./activity.js";
import { address, go, here } from "./address.js";
import { upload } from "./api.js";
import { toast, told } from "./notices.js";

/** Open a file for the job in view; for search, unless that is irregularity. */
export const openFile = told(async (file) => {
  if (file.size > status.largest_upload) {
    throw new Error(
      `${file.name} is larger than ${status.largest_upload / 1e6} MB; reduce it, or put it in an indexed folder.`,
    );
  }
  const picture = await upload(file);
  if (here().section === "irregularity") go(address("irregularity", picture.id));
  else go(address("search", picture.id));
});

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
    take(event, event.dataTransfer.files);
  });
  addEventListener("paste", (event) => take(event, event.clipboardData.files));
}

function take(event, files) {
  if (!files.length) return;
  event.preventDefault();
  if (files.length > 1) toast(`One picture at a time: using ${files[0].name}.`);
  openFile(files[0]);
}
