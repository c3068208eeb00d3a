// The answer about N-Queens. One solution is there at once, and the count may follow much later.

import { element, facts, failure } from "./elements.js";

const MAX_DRAWN = 40;
const MAX_LISTED = 200;

function drawQueens(columns) {
  const n = columns.length;
  const square = (queen, row, column) =>
    element("span", { className: (n - 1 - row + column) % 2 ? "" : "dark" }, queen === column ? "♛" : "");
  const squares = columns.flatMap((queen, row) => columns.map((_, column) => square(queen, row, column)));
  const board = element("div", { className: "solution", role: "img", ariaLabel: "One solution" }, ...squares);
  board.style.setProperty("--n", n);
  return board;
}

function describe(one, count = {}) {
  const [columns] = one.boards ?? [];
  const errors = new Set([count.error, one.error].filter(Boolean));
  const listed = columns?.length > MAX_LISTED ? [...columns.slice(0, MAX_LISTED), "…"] : columns;
  // JSON.parse rounds a count above 2^53.
  const about = count.solutions > Number.MAX_SAFE_INTEGER ? "about " : "";
  const solutions = count.solutions === undefined ? undefined : about + count.solutions.toLocaleString("en");
  return [
    facts([["Solutions", solutions], ["One, as columns", listed]]),
    ...[...errors].map(failure),
    ...(columns?.length > 0 && columns.length <= MAX_DRAWN ? [drawQueens(columns)] : []),
  ];
}

export const queensJob = (n) => async ({ ask, show }) => {
  const rows = [];
  for await (const row of ask({ queens: [{ n, one: true }, n] })) {
    rows.push(row);
    show(...describe(...rows));
  }
};
