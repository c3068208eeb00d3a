//! The table of columns, and the forms that they travel in.

use queenside::chess::{self, Flag, Value};
use queenside::client::{Claimed, Query, Questions, blocking};

use crate::support::grpc::*;
use crate::support::{CHECK, MATE_IN_2, START, Worker, run};

#[tokio::test(flavor = "multi_thread")]
async fn the_proto_file_and_the_help_follow_the_table() {
    let worker = Worker::start("");
    let info = worker.client().await.get_info(GetInfoRequest {}).await.unwrap().into_inner();
    let help = run("eval --help", "");
    let help = help.text().split_whitespace().collect::<Vec<_>>().join(" ");
    // The caller has `input` itself.
    assert_eq!(info.columns.len() + 1, chess::Column::ALL.len());
    assert!(Column::try_from(info.columns.len() as i32 + 1).is_err());
    for own @ ColumnInfo { name, meaning, .. } in &info.columns {
        assert_eq!(own.column().as_str_name(), format!("COLUMN_{}", name.to_uppercase()));
        assert!(help.contains(&format!("{name} {}", meaning.trim_end_matches('.'))), "{name}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_column_comes_as_text_unless_buffers_are_asked_for() {
    let worker = Worker::start("");
    let mut client = worker.client().await;
    let request = boards(&["junk", "7k/8/8/8/8/8/8/K5R1 b"])
        .asking(|options| options.columns = vec![Column::Moves.into(), Column::MoveIds.into()]);
    let run = ask(&mut client, request.clone()).await.boards.remove(0);
    assert!(run.columns.iter().map(|text| &text.lines).eq(["\nh8h7\n", "\n3583\n"]));
    assert_eq!(run.typed_columns, []);

    let typed = request.asking(|options| options.typed_columns = true);
    let run = ask(&mut client, typed).await.boards.remove(0);
    let offsets = |ends: &[i32]| ends.iter().flat_map(|end| end.to_le_bytes()).collect();
    let (validity, rows) = (vec![0b10], offsets(&[0, 0, 1]));
    let [moves, ids] = &run.typed_columns[..] else { panic!("{run:?}") };
    assert_eq!(
        moves.buffers,
        [validity.clone(), Vec::clone(&rows), offsets(&[0, 4]), "h8h7".into()]
    );
    assert_eq!(ids.buffers, [validity, rows, 3583_u16.to_le_bytes().into()]);
    assert_eq!(run.columns, []);
}

#[test]
fn a_worker_gives_the_values_that_the_core_gives() {
    let (worker, mut questions) = (Worker::start(""), Questions::default());
    let client = blocking::Client::connect([&worker.address]).unwrap();
    questions.columns = chess::Column::ALL.iter().copied().collect();
    let texts = [START, "junk", CHECK, "k7/2P5/1K6/8/8/8/8/8 w"].repeat(300);
    let (_, columns) = chess::evaluate_columns(&texts, &questions.options, questions.columns);
    let answers: Vec<_> = client.evaluate(texts, &questions).map(Result::unwrap).collect();
    assert_eq!(answers.len(), columns.len());
    for (row, answer) in answers.iter().enumerate() {
        for column in questions.columns {
            assert_eq!(answer.value(column), columns.get(column, row), "{column} of row {row}");
        }
    }
    assert_eq!(answers[0].value(chess::Column::Fen), Some(Value::Text(START)));
}

#[test]
fn the_rust_client_asks_what_the_command_line_can() {
    let (worker, mut query) = (Worker::start(""), Query::default());
    let client = blocking::Client::connect([&worker.address]).unwrap();
    (query.mate, query.grade, query.extract) = (Some(2), true, true);
    query.conditions = vec!["unique_key and row > 2".into()];
    query.columns = Some(["line_san", "played_mate_in"].map(Into::into).into());
    let boards = [START, MATE_IN_2, "junk"]
        .repeat(3000)
        .into_iter()
        .map(|board| Claimed(board, "I play Ra6."));
    let answers: Vec<_> = client.query(boards, &query).unwrap().map(Result::unwrap).collect();
    let (errors, matches): (Vec<_>, Vec<_>) = answers.iter().partition(|answer| answer.unmatched);
    assert!(errors.iter().map(|answer| answer.index).eq((2..9000).step_by(3)));
    assert!(matches.iter().map(|answer| answer.index).eq((4..9000).step_by(3)));
    assert_eq!(matches[0].column(chess::Column::LineSan), Some("Ra6 bxa6 b7#"));
    assert_eq!(matches[0].value(chess::Column::PlayedMateIn), Some(Value::Number(2)));

    query.mate = None;
    assert_eq!(
        client.query([START], &query).err().unwrap().message(),
        "the column line_san needs mate"
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_plan_gives_the_schema_and_the_least_request_for_it() {
    let worker = Worker::start("");
    let mut client = worker.client().await;
    let plan_query =
        Some(r#"{"mate": 2, "perft": 9, "columns": ["input", "keys", "verdict"]}"#.into());
    let plan =
        ask(&mut client, EvaluateRequest { plan_query, ..Default::default() }).await.plan.unwrap();
    let schema = plan.columns.iter().map(|column| [&*column.name, &*column.r#type]);
    assert!(schema.eq([["input", "string"], ["keys", "list<string>"], ["verdict", "string"]]));

    let request = EvaluateRequest { boards: vec![MATE_IN_2.into()], ..plan.request.unwrap() };
    assert_eq!(request.board_options.as_ref().unwrap().perft_depth, None);
    let run = ask(&mut client, request).await.boards.remove(0);
    assert!(
        run.typed_columns
            .iter()
            .map(|column| &column.buffers.last().unwrap()[..])
            .eq([b"safe", b"a1a6"])
    );
    assert_eq!(run.details, []);
}
