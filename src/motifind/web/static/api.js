// Calling the JSON API. A failure is an Error whose message can be shown as it is.

/** A query string of the values that are set, with its question mark. */
export function queryOf(values = {}) {
  const stated = Object.entries(values).filter(([, value]) => value != null && value !== "");
  return stated.length ? `?${new URLSearchParams(stated)}`.replaceAll("%2C", ",") : "";
}

async function call(path, options) {
  const response = await fetch(`api/${path}`, options).catch((error) => {
    if (error.name === "AbortError") throw error;
    throw new Error("The app is not answering; start “motifind serve” again, then try once more.");
  });
  if (response.ok) return response.status === 204 ? null : response.json();
  const { detail } = await response.json().catch(() => ({}));
  throw new Error(detail ?? "This failed unexpectedly; the terminal has the details.");
}

export const get = (path, query, signal) => call(path + queryOf(query), { signal });

export const remove = (path) => call(path, { method: "DELETE" });

export const post = (path, body = {}) =>
  call(path, { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) });

export const upload = (file) => call(`pictures${queryOf({ name: file.name })}`, { method: "POST", body: file });

/** A `get` of which only the latest call matters: each one aborts the one before. */
export function latestOnly() {
  let controller;
  return (path, query) => {
    controller?.abort();
    controller = new AbortController();
    return get(path, query, controller.signal);
  };
}
