//! What scripts and callers are written against. A line of these records may be added, never changed:
//! run with `QUEENSIDE_RECORD=1` to add the new ones.

use std::collections::BTreeSet;

use prost::Message;

use crate::support::{CHECK, run, sample};

fn assert_recorded(name: &str, lines: Vec<String>) {
    let recorded = std::fs::read_to_string(sample(name)).unwrap_or_default();
    let (old, new): (BTreeSet<_>, BTreeSet<_>) =
        (recorded.lines().collect(), lines.iter().map(String::as_str).collect());
    assert_eq!(
        old.difference(&new).collect::<Vec<_>>(),
        [&""; 0],
        "these were released, and are gone"
    );
    if std::env::var_os("QUEENSIDE_RECORD").is_some() {
        std::fs::write(sample(name), lines.join("\n") + "\n").unwrap();
    } else {
        assert_eq!(new.difference(&old).collect::<Vec<_>>(), [&""; 0], "these are not recorded");
    }
}

#[test]
fn the_wire_contract() {
    let descriptors = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));
    let file =
        prost_types::FileDescriptorSet::decode(&descriptors[..]).unwrap().file.pop().unwrap();
    let mut lines = vec![format!("package {}", file.package())];
    for (service, rpc) in file
        .service
        .iter()
        .flat_map(|service| service.method.iter().map(move |rpc| (service.name(), rpc)))
    {
        let streams = [rpc.client_streaming(), rpc.server_streaming()];
        lines.push(format!(
            "{service}.{} {} {} streams {streams:?}",
            rpc.name(),
            rpc.input_type(),
            rpc.output_type()
        ));
    }
    for message in &file.message_type {
        lines.extend(message.field.iter().map(|field| {
            let oneof =
                field.oneof_index.map_or("", |index| message.oneof_decl[index as usize].name());
            let kind =
                format!("{:?} {:?} {} {oneof}", field.label(), field.r#type(), field.type_name());
            format!("{}.{} = {} {}", message.name(), field.name(), field.number(), kind.trim())
        }));
    }
    lines.extend(
        file.enum_type
            .iter()
            .flat_map(|kind| &kind.value)
            .map(|value| format!("{} = {}", value.name(), value.number())),
    );
    assert_recorded("surface-wire.txt", lines);
}

#[test]
fn the_flags_with_their_variables_defaults_and_values() {
    let mut lines = Vec::new();
    for command in ["serve", "eval", "queens", "show", "load", "health", "completions"] {
        let help =
            run(&format!("{command} -h"), "").exits(0).text().replace("\n      --", "\n  --");
        for entry in help.split("\n  -").skip(1) {
            let entry = entry
                .split("\n\n")
                .next()
                .unwrap()
                .split_whitespace()
                .collect::<Vec<_>>()
                .join(" ");
            let names = entry.split(' ').enumerate().take_while(|(at, word)| {
                *at == 0 || word.starts_with(['-', '<']) || word.starts_with("[<")
            });
            let flag =
                format!("{command} -{}", names.map(|(_, word)| word).collect::<Vec<_>>().join(" "));
            let note =
                |name| entry.split_once(name).map(|(_, rest)| rest.split(']').next().unwrap());
            assert!(
                command != "serve" || flag.contains("--help") || note("[env: ").is_some(),
                "{flag} has no variable"
            );
            lines.push(flag.clone());
            lines
                .extend(note("[env: ").map(|variable| {
                    format!("{flag} from {}", variable.split('=').next().unwrap())
                }));
            lines.extend(note("[default: ").map(|value| format!("{flag} is by default {value}")));
            lines.extend(
                note("[possible values: ")
                    .into_iter()
                    .flat_map(|values| values.split(", "))
                    .map(|value| format!("{flag} takes {value}")),
            );
        }
    }
    assert_recorded("surface-flags.txt", lines);
    assert!(run("completions bash", "").text().contains("--board-column"));
}

#[test]
fn the_output_columns_and_keys() {
    let header = run("eval --format csv --fen --explain --mate 1 --perft 1 --verify", CHECK);
    let columns = header.text().lines().next().unwrap().split(',');
    let mut lines: Vec<_> = columns.map(|column| format!("eval {column}")).collect();
    for flags in ["--plies", "--grade move --mate 1", "--mate 1 --any-mate", "--perft 1 --divide"] {
        let header = run(&format!("eval --format csv {flags}"), format!("fen,move\n{CHECK},Kd7\n"));
        lines.push(format!("eval {flags}: {}", header.text().lines().next().unwrap()));
    }
    for flags in
        ["queens 8 --unique --shard 0/1", "queens 8 --one --place 0,0 --place 0,1", "queens 29"]
    {
        let row = run(&format!("{flags} --format jsonl"), "").rows().remove(0);
        lines.extend(row.as_object().unwrap().keys().map(|key| format!("{flags}: {key}")));
    }
    let report: serde_json::Value =
        serde_json::from_str(run("load --warmup 0s --duration 100ms --format json", "").text())
            .unwrap();
    lines.extend(report.as_object().unwrap().keys().map(|key| format!("load {key}")));
    assert_recorded("surface-columns.txt", lines);
}
