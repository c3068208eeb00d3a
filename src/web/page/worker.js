// Calls the worker, and shows a call while it runs.

import { button, byId, element, failure } from "./elements.js";

/** A worker that is busy still sends a space about once a second. */
const SILENT_SECONDS = 6;

let token = "";

/** False for a text that no token can be, since a header could not hold it. */
export function useToken(text) {
  if (!/^[ -~]+$/.test(text)) return false;
  token = text;
  return true;
}

/** Yields the text of a response as it comes. */
export async function* call(path, signal, request) {
  const headers = token ? { authorization: `Bearer ${token}` } : {};
  if (request) Object.assign(headers, { "content-type": "application/json", accept: "application/x-ndjson" });
  const silence = new AbortController();
  const heard = async (waiting) => {
    const timer = setTimeout(() => silence.abort(), 1000 * SILENT_SECONDS);
    try {
      return await waiting;
    } catch {
      const frozen = `The worker has not answered for ${SILENT_SECONDS} seconds. It may be frozen.`;
      throw new Error(silence.signal.aborted ? frozen : "The worker cannot be reached.");
    } finally {
      clearTimeout(timer);
    }
  };
  const [method, body] = [request ? "POST" : "GET", JSON.stringify(request)];
  const response = await heard(fetch(path, { method, body, headers, signal: AbortSignal.any([signal, silence.signal]) }));
  if (response.status === 401 && byId("access").hidden) {
    byId("access").hidden = false;
    byId("token").focus();
    byId("token").select();
  }
  if (!response.ok) {
    const problem = await heard(response.json()).catch(() => ({}));
    throw new Error(problem.detail ?? `The worker answered with status ${response.status}.`);
  }
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let part; !(part = await heard(reader.read())).done; ) yield part.value;
}

/** Yields each row of a request as soon as it is there. */
async function* rows(request, signal) {
  let rest = "";
  for await (const text of call("v1/evaluate", signal, request)) {
    const lines = (rest + text).split("\n");
    rest = lines.pop();
    for (const row of lines.map((line) => JSON.parse(line))) {
      if (row.detail) throw new Error(row.detail);
      yield row;
    }
  }
}

function command(request) {
  const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;
  const words = [
    `curl -s ${quoted(new URL("v1/evaluate", location).href)}`,
    "-H 'content-type: application/json'",
    ...(token ? ['-H "authorization: Bearer $TOKEN"'] : []),
    `-d ${quoted(JSON.stringify(request))}`,
  ];
  const text = element("pre", {}, words.join(" \\\n  "));
  const note = element("span", { role: "status" });
  const copy = button("Copy", async () => {
    getSelection().selectAllChildren(text);
    // Only a page from HTTPS or loopback has a clipboard, and it may be refused.
    const isCopied = await navigator.clipboard?.writeText(text.textContent).then(() => true, () => false);
    note.textContent = isCopied || document.execCommand("copy") ? " Copied." : " It is selected; copy it from there.";
  });
  return [text, copy, note];
}

/**
 * Makes a function that runs a job and shows it in `place`, with its time and a way to stop it. A newer job
 * cancels the one before. A job gets `ask`, which yields a request's rows, and `show`, which sets its answer.
 */
export function runner(place) {
  let latest;
  return async (job) => {
    latest?.abort();
    const own = (latest = new AbortController());
    const [answer, status, curl] = [0, 1, 2].map(() => element("div", {}));
    const [start, clock] = [performance.now(), element("span", { role: "timer" }, "Working…")];
    const time = () => `${Math.round((performance.now() - start) / 1000)} s`;
    const ticks = setInterval(() => (clock.textContent = `Working… ${time()}`), 1000);
    status.append(element("p", { className: "row" }, clock, button("Stop", () => own.abort())));
    place.replaceChildren(answer, status, curl);
    const ask = (request) => {
      curl.replaceChildren(...command(request));
      return rows(request, own.signal);
    };
    try {
      await job({ ask, show: (...parts) => answer.replaceChildren(...parts), signal: own.signal });
      status.remove();
    } catch (error) {
      status.replaceChildren(own.signal.aborted ? element("p", {}, `Stopped after ${time()}.`) : failure(error.message));
    }
    clearInterval(ticks);
  };
}
