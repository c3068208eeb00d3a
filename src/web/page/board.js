// The answer about a board. The sentence, the picture and the table all come from one row.

import { element, facts, failure } from "./elements.js";
import { call } from "./worker.js";

const COLUMNS = [
  ...["verdict", "side_to_move", "legal_moves", "checkers", "king_escapes", "pinned", "draws", "oddities"],
  ...["lone_king", "outcome", "outcome_result", "wdl", "dtm", "fen"],
];
const MATE_COLUMNS = ["mate_status", "mate_in", "mate_within", "none_within", "keys_san", "line_san"];
const ROLES = { p: "pawn", n: "knight", b: "bishop", r: "rook", q: "queen", k: "king" };
const SEARCH_SECONDS = 10;

const words = (names) => names && [names].flat().join(", ").replaceAll("_", " ");
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const sides = (row) => (row.side_to_move === "white" ? ["White", "Black"] : ["Black", "White"]);
const placement = (row) => row.fen.split(" ")[0];

function pieceOn(square, row) {
  const rank = placement(row).split("/").at(-Number(square.slice(1)));
  const letter = rank.replace(/\d+/g, (gap) => " ".repeat(gap))[square.charCodeAt(0) - "a".charCodeAt(0)];
  return `the ${ROLES[letter.toLowerCase()]} on ${square}`;
}

function sentence(row) {
  const [[mover], moves] = [sides(row), counted(row.legal_moves, "legal move")];
  const checkers = new Intl.ListFormat("en").format((row.checkers ?? []).map((square) => pieceOn(square, row)));
  return {
    safe: `${mover} to move is safe, with ${moves}.`,
    check: `${mover} is in check from ${checkers}, with ${moves}.`,
    checkmate: `${mover} is in checkmate, by ${checkers}.`,
    stalemate: `${mover} is in stalemate.`,
  }[row.verdict];
}

function bestPlay(row) {
  if (!row.wdl || row.legal_moves === 0) return undefined;
  const [winner, moves] = [sides(row)[row.wdl === "win" ? 0 : 1], Math.ceil(Math.abs(row.dtm) / 2)];
  return row.wdl === "draw" ? "a draw" : `${winner} wins, and mates in ${counted(moves, "move")}`;
}

function numbered(line, row) {
  const first = row.side_to_move === "white" ? 0 : 1;
  const number = (ply) => (ply % 2 === 0 ? `${ply / 2 + 1}. ` : ply === first ? "1... " : "");
  return line?.map((move, index) => number(first + index) + move);
}

function mateLength({ mate_status, mate_in, mate_within, none_within }) {
  if (mate_status === "found") return mate_in === 0 ? "it is checkmate already" : `in ${mate_in}`;
  if (mate_status === "none") return `none in ${none_within} or fewer`;
  if (mate_in) return `in ${mate_in}. Time ran out, so there may be other first moves`;
  if (mate_within) return `Mate in at most ${mate_within}. Time ran out, so the shortest is not known`;
  return `time ran out; none in ${none_within ?? 0} or fewer`;
}

function mateFacts(row, defending) {
  return [
    ["Sought for", sides(row)[defending ? 1 : 0]],
    ["Mate", mateLength(row)],
    [defending ? "Longest defences" : "First moves", row.keys_san],
    ["Line", numbered(row.line_san, row)],
  ];
}

function boardFacts(row) {
  return [
    ["Verdict", row.verdict],
    ["To move", row.side_to_move],
    ["Outcome", row.outcome && `${row.outcome_result}, by ${words(row.outcome)}`],
    ["With best play", bestPlay(row)],
    ["Legal moves", row.legal_moves],
    ["Checkers", row.checkers ?? "none"],
    ["King's escapes", row.king_escapes ?? "none"],
    ["Pinned", row.pinned],
    ["Drawn by", words(row.draws)],
    ["No game reaches this", words(row.oddities)],
    ["Read as", row.lone_king && "the lone-king puzzle, where K is Black's"],
    ["FEN", row.fen],
  ];
}

/** Its marks follow from the pieces and the side to move alone. */
async function picture(row, options, signal) {
  const query = new URLSearchParams({ board: row.fen.split(" ", 2).join(" "), ...options, bare: true });
  let svg = "";
  for await (const text of call(`v1/board.svg?${query}`, signal)) svg += text;
  const alt = `The board: ${row.verdict}, with ${row.side_to_move} to move`;
  const legend = [
    row.checkers && "A piece in a red ring gives check.",
    row.pinned && "A piece in a blue ring is pinned.",
    row.king_escapes && "The king can go to the green marks.",
    "A square with a cross is attacked.",
  ];
  return [
    element("img", { src: `data:image/svg+xml,${encodeURIComponent(svg)}`, alt }),
    element("p", { className: "legend" }, legend.filter(Boolean).join(" ")),
  ];
}

const hasLoneKing = (row) => /^k$/i.test(placement(row).replace(row.side_to_move === "white" ? /[^A-Z]/g : /[^a-z]/g, ""));

/** With no `depth`, it looks for no mate. */
export const boardJob = (board, size, depth) => async ({ ask, show, signal }) => {
  const options = size === "8x8" ? {} : { size };
  const only = async (request) => {
    let last;
    for await (last of ask({ boards: [board], ...options, ...request }));
    if (!last.fen) throw new Error(last.error);
    return last;
  };
  const [columns, task_timeout] = [[...COLUMNS, ...(depth ? MATE_COLUMNS : []), "error"], SEARCH_SECONDS];
  // A lone king cannot mate, so where it is to move, the other side's mate is sought.
  const defending = depth && hasLoneKing(await only({ mate: depth, columns: ["fen", "side_to_move", "error"] }));
  const row = await only({ mate: depth, defending: defending || undefined, task_timeout, columns });
  show(
    element("p", { className: "sentence" }, sentence(row)),
    ...(row.mate_status ? [facts(mateFacts(row, defending))] : []),
    ...(row.error ? [failure(row.error)] : []),
    ...(await picture(row, options, signal)),
    facts(boardFacts(row)),
  );
};
