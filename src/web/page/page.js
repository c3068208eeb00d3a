// Ties the forms to their jobs.

import { boardJob } from "./board.js";
import { byId, failure } from "./elements.js";
import { queensJob } from "./queens.js";
import { runner, useToken } from "./worker.js";

const [runBoard, runQueens] = ["chess-answer", "queens-answer"].map((id) => runner(byId(id)));

function showBoard(wantsMate) {
  const depth = wantsMate ? byId("depth").valueAsNumber : undefined;
  runBoard(boardJob(byId("board").value, byId("size").value.trim(), depth));
}

const showQueens = () => runQueens(queensJob(byId("n").valueAsNumber));

function fitBoardText() {
  const box = byId("board");
  box.style.height = "auto";
  box.style.height = `${box.scrollHeight + box.offsetHeight - box.clientHeight}px`;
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
  if (!useToken(byId("token").value.trim())) {
    byId("token-fault").replaceChildren(failure("That is no token: one has only plain ASCII, so look for a curly quote."));
    byId("token").focus();
    return byId("token").select();
  }
  byId("token-fault").replaceChildren();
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
byId("board").addEventListener("input", fitBoardText);
addEventListener("resize", fitBoardText);

fitBoardText();
showBoard(false);
showQueens();
