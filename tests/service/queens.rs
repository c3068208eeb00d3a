//! `queenside queens`

use serde_json::json;

use crate::support::{Folder, Worker, eventually, run, sample};

#[test]
fn counts_stand_alone_on_their_lines() {
    assert_eq!(run("queens", "8\n").exits(0).text(), "92\n");
    assert_eq!(run("queens 0 1 2 3 4 15", "").exits(0).text(), "1\n1\n0\n0\n2\n2279184\n");
    assert_eq!(run("queens", "\u{feff}# sizes\r\n4 5\r\n\r\n6").exits(0).text(), "2\n10\n4\n");
    assert_eq!(run("queens 8 --unique", "").text(), "12\n");
    assert_eq!(run("queens 8 --place 0,0 --block 1,6", "").text(), "2\n");
    assert_eq!(
        run("queens 8 --unique --format jsonl", "").rows(),
        [json!({"n": 8, "solutions": 92, "unique": 12})]
    );
}

#[test]
fn a_large_board_with_no_solution_is_not_cut_into_shards() {
    let blocks: String = (0..28).map(|row| format!(" --block {row},20")).collect();
    assert_eq!(run(&format!("queens 28{blocks}"), "").exits(0).text(), "0\n");
}

#[test]
fn shards_add_up_and_name_their_scheme() {
    let shards = (0..3).map(|index| {
        run(&format!("queens 13 --shard {index}/3 --format jsonl"), "").rows().remove(0)
    });
    let counts = shards
        .inspect(|row| assert_eq!(row["shard_scheme"], "border-1"))
        .map(|row| row["solutions"].as_u64().unwrap());
    assert_eq!(counts.sum::<u64>(), 73_712);
}

#[test]
fn solutions_are_listed_and_drawn() {
    assert_eq!(run("queens 4 --list 9", "").text(), "1 3 0 2\n2 0 3 1\n");
    let all = run("queens 10 --list all --format jsonl", "").rows().remove(0);
    let boards: Vec<Vec<u32>> = serde_json::from_value(all["boards"].clone()).unwrap();
    assert!(boards.len() == 724 && boards.is_sorted_by(|a, b| a < b));
    assert_eq!(run("queens 100000 --one", "").text().split(' ').count(), 100_000);
    assert_eq!(
        run("queens 3 --one --format jsonl", "").exits(0).rows(),
        [json!({"n": 3, "boards": []})]
    );

    let folder = Folder::new();
    let drawn = folder.run("queens 4 --one --place 0,1 --format boards --svg board.svg").exits(0);
    assert!(drawn.text().starts_with(" 0  . [Q] .  . "), "{}", drawn.text());
    assert_eq!(String::from_utf8(folder.read("board.svg")).unwrap().matches('♛').count(), 4);
}

#[test]
fn a_bad_n_costs_only_itself_and_bad_flags_are_refused() {
    let outcome = run("queens --format jsonl", "4\n-1\n8.5\n29\nfour\n5\n").exits(1).says("line 3");
    assert_eq!(outcome.column("solutions"), "2 - - - - 10");
    assert_eq!(outcome.column("error_code"), "- malformed malformed over_limit malformed -");
    assert_eq!(
        run("queens 8 --place 0,0 --place 3,3", "").exits(0).says("0,0 and 3,3").text(),
        "0\n"
    );
    run("queens 22 --task-timeout 50ms", "").fails(1, "timed out");
    for (flags, words) in [
        ("-1", "whole number"),
        ("8.5", "whole number"),
        ("8 --place 8,0", "off the 8 by 8 board"),
        ("8 --block -1,0", "not a square"),
        ("8 --shard 2/2", "out of range"),
        ("8 --unique --place 0,0", "cannot be used with"),
        ("8 --one --list 2", "cannot be used with"),
        ("8 9 --checkpoint file", "one N"),
    ] {
        run(&format!("queens {flags}"), "").fails(2, words);
    }
}

#[test]
fn a_count_that_would_take_days_says_so() {
    let count = Folder::new().start("queens 27 --threads 1");
    eventually(|| count.log().contains("days"));
}

#[test]
fn a_count_is_cut_to_fit_the_time_limit_and_survives_a_lost_worker() {
    let workers = [(); 2].map(|()| Worker::start("--threads 1 --max-task-time 200ms"));
    let mut count = Folder::new().start(&format!(
        "queens 17 --server {} --server {}",
        workers[0].address, workers[1].address
    ));
    let [lost, kept] = workers;
    lost.await_metric("tasks_total", |shards| shards > 0);
    drop(lost);
    assert_eq!(
        (count.output().as_str(), count.exit_code()),
        ("95815104\n", Some(0)),
        "{}",
        count.log()
    );
    assert!(kept.metric("tasks_total") > 1);
}

#[test]
fn a_killed_count_goes_on_from_its_checkpoint() {
    let (folder, worker) = (Folder::new(), Worker::start("--threads 1 --max-task-time 1s"));
    let count = folder
        .start(&format!("queens 20 --shard 1/8 --checkpoint saved --server {}", worker.address));
    eventually(|| {
        folder.has("saved")
            && String::from_utf8_lossy(&folder.read("saved")).contains("\"done\":[[")
    });
    drop(count);
    let resumed = folder.start("queens 20 --shard 1/8 --checkpoint saved");
    eventually(|| resumed.log().contains("goes on from"));
}

#[test]
fn a_checkpoint_of_version_1_is_completed_and_a_wrong_one_is_left_alone() {
    let (folder, saved) =
        (Folder::new(), std::fs::read_to_string(sample("checkpoint-1.json")).unwrap());
    for (content, flags, words) in [
        (saved.clone(), "15", "N = 16"),
        (saved.clone(), "16 --unique", "other flags"),
        (saved.clone(), "16 --block 0,0", "other flags"),
        (saved.replace("\"solutions\":", "\"solutions\":1"), "16", "damaged"),
        (saved.replace("\"version\":1", "\"version\":2"), "16", "version 2"),
        (saved[..100].into(), "16", "damaged"),
        (String::new(), "16", "damaged"),
    ] {
        folder.write("saved", &content);
        folder.run(&format!("queens {flags} --checkpoint saved")).fails(2, words);
        assert_eq!(folder.read("saved"), content.as_bytes());
    }
    folder.write("saved", saved);
    for share in ["37.5%", "100.0%"] {
        assert_eq!(
            folder.run("queens 16 --checkpoint saved").exits(0).says(share).text(),
            "14772512\n"
        );
    }
}

#[test]
fn a_checkpoint_goes_on_in_its_own_scheme_where_a_newer_one_is_the_default() {
    let folder = Folder::new();
    folder.write("saved", std::fs::read(sample("checkpoint-1-odd.json")).unwrap());
    let outcome = folder.run("queens 17 --checkpoint saved").exits(0).says("goes on from");
    assert_eq!(outcome.text(), "95815104\n");
}
