// Referees one game, with no rule of chess of its own. Type a move on each line, or "flag" when time is up.
//   queenside serve --http-listen 127.0.0.1:8080 &
//   node examples/referee.mjs http://localhost:8080
import { createInterface } from "node:readline";

const moves = [];

async function ask(columns, grade) {
  const body = JSON.stringify({ boards: [`startpos moves ${moves.join(" ")}`], grade, columns });
  const headers = { "content-type": "application/json" };
  const response = await fetch(`${process.argv[2]}/v1/evaluate`, { method: "POST", headers, body });
  if (!response.ok) throw new Error((await response.json()).detail);
  return (await response.json()).boards[0];
}

let hasFlagged = false;
for await (const line of createInterface({ input: process.stdin })) {
  if ((hasFlagged = line === "flag")) break;
  const row = await ask(["played_status", "played", "played_san", "played_outcome", "played_draws"], [line]);
  console.log(row.played_san ?? row.played_status, ...(row.played_outcome ? [row.played_outcome] : row.played_draws ?? []));
  if (row.played) moves.push(row.played);
  if (row.played_outcome) break;
}
const column = hasFlagged ? "timeout_result" : "outcome_result";
const end = await ask(["game_movetext", column]);
console.log(end.game_movetext ?? "", end[column] ?? "*");
process.stdin.destroy();
