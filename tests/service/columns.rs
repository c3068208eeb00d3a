//! The table of columns, and the forms that they travel in.

use queenside::chess::{self, Flag, Value};
use queenside::client::{Questions, blocking};

use crate::support::grpc::*;
use crate::support::{CHECK, START, Worker, run};

#[tokio::test(flavor = "multi_thread")]
async fn the_proto_file_the_help_and_the_docs_follow_the_table() {
    let worker = Worker::start("");
    let info = worker.client().await.get_info(GetInfoRequest {}).await.unwrap().into_inner();
    let (help, docs) = (run("eval --help", ""), include_str!("../../docs/datasets.md"));
    let help = help.text().split_whitespace().collect::<Vec<_>>().join(" ");
    assert_eq!(info.columns.len(), chess::Column::ALL.len());
    assert!(Column::try_from(info.columns.len() as i32 + 1).is_err());
    for own @ ColumnInfo { name, meaning, .. } in &info.columns {
        assert_eq!(own.column().as_str_name(), format!("COLUMN_{}", name.to_uppercase()));
        assert!(help.contains(&format!("{name} {}", meaning.trim_end_matches('.'))), "{name}");
        assert!(docs.contains(&format!("`{name}`")), "{name}");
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
