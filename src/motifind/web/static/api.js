// Calling the JSON API. A failure is an Error whose message can be shown as it is.

const UNEXPECTED = "This failed unexpectedly; the terminal has the details.";

/** The failure of a request that got no answer. It is announced, so that the page looks into it at once. */
export class Silence extends Error {
  constructor() {
    super("The app is not answering.");
    dispatchEvent(new Event("silence"));
  }
}

/** A query string of the values that are set, with its question mark. */
export function queryOf(values = {}) {
  const stated = Object.entries(values).filter(([, value]) => value != null && value !== "");
  return stated.length ? `?${new URLSearchParams(stated)}`.replaceAll("%2C", ",") : "";
}

function answer(status, text) {
  if (status < 400) return text ? JSON.parse(text) : null;
  throw new Error(text.startsWith("{") ? JSON.parse(text).detail : UNEXPECTED);
}

async function call(address, options) {
  const [status, text] = await fetch(address, options)
    .then(async (response) => [response.status, await response.text()])
    .catch((error) => Promise.reject(error.name === "AbortError" ? error : new Silence()));
  return answer(status, text);
}

export const get = (path, query, signal) => call(`api/${path}${queryOf(query)}`, { signal });

export const remove = (path) => call(`api/${path}`, { method: "DELETE" });

export const post = (path, body = {}) =>
  call(`api/${path}`, { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) });

/** Why a picture's address gave no picture. Nothing, if it gives one now. */
export const faultOf = (src) =>
  fetch(src).then(
    async (response) => void (response.ok || answer(response.status, await response.text())),
    () => Promise.reject(new Silence()),
  );

/** Send a file. `fetch` cannot tell `onprogress` how much of it has gone. */
export async function upload(file, onprogress, signal) {
  const request = new XMLHttpRequest();
  await new Promise((resolve, reject) => {
    request.upload.onprogress = ({ loaded, total }) => onprogress(loaded / total);
    Object.assign(request, { onload: resolve, onerror: () => reject(new Silence()) });
    signal.onabort = () => (request.abort(), reject(signal.reason));
    request.open("POST", `api/pictures${queryOf({ name: file.name })}`);
    request.send(file);
  });
  return answer(request.status, request.responseText);
}

/** A `get` of which only the latest call matters: each one aborts the one before. */
export function latestOnly() {
  let controller;
  return (path, query) => {
    controller?.abort();
    controller = new AbortController();
    return get(path, query, controller.signal);
  };
}
