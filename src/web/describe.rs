//! `GET /v1/info` and `GET /openapi.json`, both made from the tables of columns and options.

use std::sync::LazyLock;

use serde_json::{Map, Value, json};

use super::options::OPTIONS;
use super::picture::PARAMETERS;
use crate::dataset::{ColumnKind, JSON_COLUMNS, JsonColumn};
use crate::wire::Limits;
use crate::worker::{PROGRESS_INTERVAL, Settings};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Times are in seconds.
pub(super) fn info(settings: &Settings) -> String {
    let Limits {
        max_message_bytes,
        max_batch_tasks,
        max_task_time,
        max_queens,
        max_board_bytes,
        max_mate_moves,
        max_perft_depth,
        max_streams,
        max_connections,
        max_memory_mib,
    } = settings.limits;
    let column = |own: &JsonColumn| json!({ "name": own.name, "type": types(own.kind).0, "meaning": own.meaning });
    let info = json!({
        "version": VERSION,
        "kernel": settings.kernel.name(),
        "threads": settings.threads,
        "limits": {
            "max_message_bytes": max_message_bytes,
            "max_batch_tasks": max_batch_tasks,
            "max_task_time": max_task_time.map(|time| time.as_secs_f64()),
            "max_queens": max_queens,
            "max_board_bytes": max_board_bytes,
            "max_mate_moves": max_mate_moves,
            "max_perft_depth": max_perft_depth,
            "max_streams": max_streams,
            "max_connections": max_connections,
            "max_memory_mib": max_memory_mib,
        },
        "progress_interval": PROGRESS_INTERVAL.as_secs_f64(),
        "columns": JSON_COLUMNS.iter().map(column).collect::<Vec<_>>(),
    });
    format!("{info}\n")
}

/// A column's type as Arrow writes it, and the JSON Schema of its values.
fn types(kind: ColumnKind) -> (&'static str, &'static str) {
    match kind {
        ColumnKind::Number => ("int64", r#"{"type": "integer", "format": "int64"}"#),
        ColumnKind::Count => ("uint64", r#"{"type": "integer", "format": "uint64"}"#),
        ColumnKind::Key => ("uint64", r#"{"type": "string", "pattern": "^[0-9a-f]{16}$"}"#),
        ColumnKind::Flag => ("bool8", r#"{"type": "boolean"}"#),
        ColumnKind::Text => ("string", r#"{"type": "string"}"#),
        ColumnKind::Seconds => ("double", r#"{"type": "number"}"#),
        ColumnKind::List => ("list<string>", r#"{"type": "array", "items": {"type": "string"}}"#),
        ColumnKind::MoveIds => {
            ("list<uint16>", r#"{"type": "array", "items": {"type": "integer"}}"#)
        }
        ColumnKind::Attacks => (
            "map<string, list<string>>",
            r#"{"type": "object", "additionalProperties": {"type": "array", "items": {"type": "string"}}}"#,
        ),
    }
}

/// `openapi.json` here has the routes, and this fills in the rest.
pub(super) static OPENAPI: LazyLock<String> = LazyLock::new(|| {
    let parse = |text| serde_json::from_str::<Value>(text).expect("it is our own JSON");
    let property = |name: &str, schema, meaning: &str| {
        let mut schema = parse(schema);
        schema["description"] = meaning.trim().into();
        (name.to_owned(), schema)
    };
    let options: Map<_, _> =
        OPTIONS.iter().map(|&(key, schema, meaning)| property(key, schema, meaning)).collect();
    let columns = JSON_COLUMNS.iter().map(|own| property(own.name, types(own.kind).1, own.meaning));

    let mut api = parse(include_str!("openapi.json"));
    api["info"]["version"] = VERSION.into();
    let parameters = &mut api["paths"]["/v1/board.svg"]["get"]["parameters"];
    parameters.as_array_mut().expect("it has the board").extend(PARAMETERS[1..].iter().map(
        |&name| {
            // In a query a size is always a string.
            let schema = options[name].get("oneOf").map_or(&options[name], |forms| &forms[0]);
            json!({ "name": name, "in": "query", "schema": schema })
        },
    ));
    let schemas = &mut api["components"]["schemas"];
    schemas["ColumnName"]["enum"] = JSON_COLUMNS.iter().map(|column| column.name).collect();
    schemas["BoardRow"]["properties"] = columns.collect();
    schemas["Request"]["properties"].as_object_mut().expect("it has the lists").extend(options);
    format!("{api:#}\n")
});
