//! `--extract`, which finds the move in a longer answer.

use serde_json::json;

use crate::support::{Outcome, finish, program};

const BOARD: &str = "startpos moves e4 e5";

fn grade(flag: &str, answers: &[&str]) -> Outcome {
    let rows: Vec<_> =
        answers.iter().map(|answer| json!({"fen": BOARD, "answer": answer}).to_string()).collect();
    let mut command = program("eval --grade answer --columns played,played_status");
    finish(command.args(Some(flag).filter(|flag| !flag.is_empty())), rows.join("\n").as_bytes())
}

/// `expected` is the move, or else the status.
#[track_caller]
fn expect(flag: &str, expected: &str, answers: &[&str]) {
    let rows = grade(flag, answers).exits(0).rows();
    assert_eq!(rows.len(), answers.len());
    for (answer, row) in answers.iter().zip(rows) {
        assert_eq!(row.get("played").unwrap_or(&row["played_status"]), expected, "{answer:.200}");
    }
}

#[test]
fn the_last_marker_has_the_answer() {
    let long = "I could try Bc4 or d4. ".repeat(20_000) + "<answer>Nf3</answer>";
    let answers = [
        "Bc4 is tempting. <answer>d4</answer> No, wait. <ANSWER> Nf3 </Answer>",
        "<think>d4 or Bc4?</think>\n<move>g1f3</move>",
        "Final answer: d4? On second thought $\\boxed{\\text{Nf3}}$, not Bc4.",
        "\\boxed{d4}\n\n**Final Answer:** 2. Nf3!\nThen Nc6 follows.",
        "Bc4? No.\n### FINAL ANSWER\n\n```\nNf3\n```",
        "After d4 exd4 it is level. The final answer is:\n\nNf3.",
        "Not d4. Nf3 is my final answer.",
        "Not d4. <answer>Nf3</answer> That is my final answer, in <answer> tags.",
        "Not d4. <answer>Nf3",
        "<answer>Knight to f3, and then Bc4</answer>",
        "<answer>g1 to f3</answer>",
        "<answer>The knight on g1 goes out: Nf3 (attacking e5)</answer>",
        "İİİ ♞ <answer>♘f3</answer>",
        &long,
    ];
    expect("--extract", "g1f3", &answers);
    expect("--extract", "illegal", &["Nf3 <answer>Ke3</answer>", "\\boxed{Q \\times f7}"]);
    let no_move =
        ["Nf3 <answer></answer>", "Nf3? Final answer: I resign", "<answer>Nf3 or d4</answer>"];
    expect("--extract", "unreadable", &no_move);
}

#[test]
fn reasoning_is_never_the_answer() {
    let answers = [
        "<think>Bc4? <answer>Bc4</answer></think>Nf3",
        "Bc4 or d4, hmm.\n</think>\n\nNf3",
        "<Reasoning>\nMove: d4\n</Reasoning>\nI play Nf3.",
        "<|channel|>analysis<|message|>d4 is it<|end|><|channel|>final<|message|>Nf3",
        "<answer>Nf3</answer><think>Or <answer>d4</answer>",
    ];
    expect("--extract", "g1f3", &answers);
    let unfinished = [
        "<think>Qh5 might work, but",
        "<think>Qh5</think>",
        "<thinking>\nFinal answer: Qh5\n",
        "[THINK]Qh5",
        "Qh5 might work, but",
    ];
    expect("--extract", "unreadable", &unfinished);
}

#[test]
fn the_last_clear_answer_wins() {
    let answers = [
        "Bc4 and d4 are options.\n```\ng1f3\n```\nIt attacks e5, unlike Bc4.",
        "<answer>d4</answer> No, d4 exd4 gives nothing.\n```uci\ng1f3\n```",
        "Bc4 is slow, and d4 is early.\n**Move:** Nf3\nThen Nc6 and Bb5 follow.",
        "Best move: d4\nBut exd4 is strong.\nBest move: Nf3",
        r#"{"thoughts": "Bc4 or d4", "best_move": "Nf3", "reply": "Nc6"}"#,
        r#"{"candidates": [{"move": "d4"}, {"move": "Bc4"}], "move": "g1f3"}"#,
        "Nf3\n\nIt is better than Bc4 or d4, and after Nc6 comes Bb5.",
        "I looked at Bc4, d4 and Nc3.\n\n**Nf3**",
        "Bc4 is tempting, and so is d4. I will play Nf3.",
        "```\nNf3\n```\nBlack will play Nc6.",
        "info depth 9 pv d2d4 e5d4\nbestmove g1f3 ponder b8c6",
    ];
    expect("--extract", "g1f3", &answers);
    let in_doubt = [
        "The candidates are:\n- Nf3\n- Bc4",
        "Move: Nf3 or Bc4",
        "```\nNf3\n```\nNo, that is too slow. I will play d4.",
        "Do not play Qh5.",
    ];
    expect("--extract", "unreadable", &in_doubt);
}

#[test]
fn a_game_that_is_repeated_gives_its_new_move() {
    let answers = ["1. e4 e5 2. Nf3", "1.e4 e5 2.Nf3 Nc6 3.Bb5", "```\ne2e4 e7e5 g1f3\n```"];
    expect("--extract", "g1f3", &answers);
    expect("--extract", "unreadable", &["1. e4 e5"]);
}

#[test]
fn a_line_is_graded_by_its_first_move() {
    expect(
        "--extract",
        "g1f3",
        &["2. Nf3 Nc6 3. Bb5 1-0", "g1f3 b8c6", "\\boxed{2.Nf3 Nc6}", "Nf3, Nc6"],
    );
    expect("--extract", "d2d4", &["d4 d5", "<move>d2 d4</move>", "d2 d4"]);
}

#[test]
fn a_text_with_no_marker_must_name_one_move() {
    let answers = [
        "I would play **Nf3**.",
        "Nf3 (g1f3) wins 1,000 times: Nf3!",
        "The best move is Nf3, which brings the knight from g1 to f3 and attacks the pawn on e5.",
        "In rnbqkbnr/pppp1ppp/8/4p3/4P3/8/PPPP1PPP/RNBQKBNR w KQkq e6 0 2 play Nf3, by step1 and the a1-h8 diagonal",
    ];
    expect("--extract", "g1f3", &answers);
    expect("--extract", "d2d4", &["My move is d4.", "Push the pawn to d4"]);
    expect(
        "--extract",
        "unreadable",
        &["Either Nf3 or Bc4.", "Nf3 is good, but Ke3 is better", "I look at f7", ""],
    );
}

#[test]
fn a_pattern_takes_the_first_group_of_its_last_match() {
    expect(r"--extract=(?i)move=(\S+)", "g1f3", &["move=d4 MOVE=Nf3 <answer>Bc4</answer>"]);
    expect(r"--extract=A:(.*)|B:(.*)", "g1f3", &["B: Nf3 Nc6"]);
    expect(r"--extract=N\w+", "g1f3", &["d4 Nf3"]);
    expect(r"--extract=move=(\S+)", "unreadable", &["Nf3"]);
    grade("--extract=(", &["Nf3"]).exits(2).says("unclosed group");
}

#[test]
fn without_the_flag_the_summary_suggests_it() {
    let outcome = grade("", &["I play Nf3", "<answer>d4</answer>", "Nf3"]).says("--extract");
    assert_eq!(outcome.column("played_status"), "unreadable unreadable legal");
    assert!(!grade("", &["I play Nf3", "Nf3"]).stderr.contains("--extract"));
    assert!(!grade("--extract", &["no"]).stderr.contains("--extract"));
}

#[test]
fn a_chat_is_graded_by_the_assistants_last_message() {
    let chat = json!([
        {"role": "user", "content": "Answer as in <answer>d4</answer>."},
        {"role": "assistant", "content": [{"type": "thinking", "thinking": "Bc4"}, {"type": "text", "text": "Not d4.\n\nNf3"}]},
    ]);
    let rows = format!(
        "{}\n{}\n",
        json!({"fen": BOARD, "chat": chat}),
        json!({"fen": BOARD, "chat": [chat[0]]})
    );
    let outcome = finish(&mut program("eval --grade chat --extract"), rows.as_bytes());
    assert_eq!(outcome.exits(0).column("played"), "g1f3 -");
}
