// Every text from the user or the worker goes into the page as a text node, never as markup.

const byId = (id) => document.getElementById(id);
const FACTS = {
  verdict: "Verdict",
  side_to_move: "To move",
  legal_moves: "Legal moves",
  checkers: "Checkers",
  king_escapes: "King's escapes",
  draws: "Drawn by",
  fen: "FEN",
};
const MATE_COLUMNS = ["mate_status", "mate_in", "none_within", "keys_san", "line_san"];
const MAX_DRAWN_QUEENS = 40;
const SEARCH_SECONDS = 10;

let token = "";

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const failure = (message) => element("p", { className: "error", role: "alert" }, message);

function facts(pairs) {
  const known = pairs.filter(([, value]) => value !== undefined);
  const entry = ([name, value]) => [element("dt", {}, name), element("dd", {}, [value].flat().join(" "))];
  return element("dl", {}, ...known.flatMap(entry));
}

function curl(request) {
  const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;
  const words = [
    `curl -s ${quoted(new URL("v1/evaluate", location).href)}`,
    "-H 'content-type: application/json'",
    ...(token ? ['-H "authorization: Bearer $TOKEN"'] : []),
    `-d ${quoted(JSON.stringify(request))}`,
  ];
  return element("pre", {}, words.join(" \\\n  "));
}

async function call(path, signal, request) {
  const headers = token ? { authorization: `Bearer ${token}` } : {};
  if (request) headers["content-type"] = "application/json";
  const options = { method: request ? "POST" : "GET", body: JSON.stringify(request), headers, signal };
  const response = await fetch(path, options).catch(() => {
    throw new Error("The worker cannot be reached.");
  });
  if (response.status === 401 && byId("access").hidden) {
    byId("access").hidden = false;
    byId("token").focus();
  }
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  throw new Error(problem.detail ?? `The worker answered with status ${response.status}.`);
}

/** Makes a function that shows a request's answer in `place`. A newer one cancels the one before. */
function asker(place, render) {
  let latest;
  return async (request) => {
    latest?.abort();
    const { signal } = (latest = new AbortController());
    place.replaceChildren(element("p", {}, "Working…"));
    let parts;
    try {
      const rows = await (await call("v1/evaluate", signal, request)).json();
      parts = await render(rows, request, signal);
    } catch (error) {
      parts = [failure(error.message)];
    }
    if (!signal.aborted) place.replaceChildren(...parts, curl(request));
  };
}

function mateFacts(row) {
  const outcome = {
    found: `in ${row.mate_in}`,
    none: `none in ${row.none_within} or fewer`,
    unknown: `time ran out; none in ${row.none_within ?? 0} or fewer`,
  };
  return [["Mate", outcome[row.mate_status]], ["First moves", row.keys_san], ["Line", row.line_san]];
}

const askBoard = asker(byId("chess-answer"), async ({ boards: [row] }, { boards: [board] }, signal) => {
  if (!row.verdict) return [failure(row.error)];
  // A game may be too long for an address. Its last position is drawn alike.
  const typed = new URLSearchParams({ board });
  const query = typed.toString().length < 4000 ? typed : new URLSearchParams({ board: row.fen });
  const svg = await (await call(`v1/board.svg?${query}`, signal)).text();
  const src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
  const shown = { checkers: "none", king_escapes: "none", ...row };
  return [
    ...(row.mate_status ? [facts(mateFacts(row))] : []),
    ...(row.error ? [failure(row.error)] : []),
    element("img", { src, alt: `The board: ${row.verdict}, with ${row.side_to_move} to move` }),
    facts(Object.entries(FACTS).map(([column, name]) => [name, shown[column]])),
  ];
});

function drawQueens(columns) {
  const n = columns.length;
  const square = (queen, row, column) =>
    element("span", { className: (n - 1 - row + column) % 2 ? "" : "dark" }, queen === column ? "♛" : "");
  const squares = columns.flatMap((queen, row) => columns.map((_, column) => square(queen, row, column)));
  const board = element("div", { className: "solution", role: "img", ariaLabel: "One solution" }, ...squares);
  board.style.setProperty("--n", n);
  return board;
}

const askQueens = asker(byId("queens-answer"), ({ queens: [count, one] }) => {
  const [columns] = one.boards ?? [];
  const errors = new Set([count.error, one.error].filter(Boolean));
  const isDrawn = columns?.length > 0 && columns.length <= MAX_DRAWN_QUEENS;
  const listed = columns?.length > 200 ? [...columns.slice(0, 200), "…"] : columns;
  // JSON.parse rounds a count above 2^53.
  const about = Number.isSafeInteger(count.solutions) ? "" : "about ";
  const solutions = count.error ? undefined : about + count.solutions.toLocaleString("en");
  return [
    facts([["Solutions", solutions], ["One, as columns", listed]]),
    ...[...errors].map(failure),
    ...(isDrawn ? [drawQueens(columns)] : []),
  ];
});

function showBoard(wantsMate) {
  const [boards, columns] = [[byId("board").value], Object.keys(FACTS)];
  const search = { mate: byId("depth").valueAsNumber, task_timeout: SEARCH_SECONDS };
  askBoard(wantsMate ? { boards, ...search, columns: [...columns, ...MATE_COLUMNS] } : { boards, columns });
}

function showQueens() {
  const n = byId("n").valueAsNumber;
  askQueens({ queens: [n, { n, one: true }] });
}

function onSubmit(id, act) {
  byId(id).addEventListener("submit", (event) => {
    event.preventDefault();
    act(event.submitter);
  });
}

onSubmit("chess", (button) => showBoard(button === byId("find-mate")));
onSubmit("queens", showQueens);
onSubmit("access", () => {
  token = byId("token").value.trim();
  byId("access").hidden = true;
  byId("board").focus();
  showBoard(false);
  showQueens();
});
byId("depth").addEventListener("keydown", (event) => {
  if (event.key !== "Enter") return;
  event.preventDefault();
  byId("find-mate").click();
});

showBoard(false);
showQueens();
