//! `GET /v1/info` and `GET /openapi.json`, both made from the tables of columns and options.

use std::sync::LazyLock;

use serde_json::{Map, Value, json};

use crate::chess::answer::array::ColumnType;
use crate::chess::answer::column::Domain;
use crate::chess::{Column, Flag};
use crate::query::{self, Limits};
use crate::worker::{PROGRESS_INTERVAL, Settings};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Times are in seconds.
pub(super) fn info(settings: &Settings) -> String {
    let Limits { max_task_time, max_memory_mib, .. } = settings.limits;
    let mut limits: Value = settings.limits.numbers().collect();
    limits["max_task_time"] = max_task_time.map(|time| time.as_secs_f64()).into();
    limits["max_memory_mib"] = max_memory_mib.into();
    let column = |column: &Column| json!({ "name": column.name(), "type": column.kind().name(), "meaning": column.description() });
    let info = json!({
        "version": VERSION,
        "kernel": settings.kernel.name(),
        "threads": settings.threads,
        "limits": limits,
        "progress_interval": PROGRESS_INTERVAL.as_secs_f64(),
        "columns": Column::ALL.iter().map(column).collect::<Vec<_>>(),
    });
    format!("{info}\n")
}

/// The JSON Schema of a column's values.
fn schema_of(column: Column) -> Value {
    let mut text = json!({ "type": "string" });
    if let Domain::Words(words) = column.declaration().domain {
        text["enum"] = words().into();
    }
    let list = |items: Value| json!({ "type": "array", "items": items });
    let mut schema = match column.kind() {
        ColumnType::Number | ColumnType::Count => {
            json!({ "type": "integer", "format": column.kind().name() })
        }
        ColumnType::Key => json!({ "type": "string", "pattern": "^[0-9a-f]{16}$" }),
        ColumnType::Flag => json!({ "type": "boolean" }),
        ColumnType::Text | ColumnType::FreeText => text,
        ColumnType::Seconds => json!({ "type": "number" }),
        ColumnType::Words => list(text),
        ColumnType::MoveIds | ColumnType::Nags => list(json!({ "type": "integer" })),
        ColumnType::Times => list(json!({ "type": ["number", "null"] })),
        ColumnType::Attacks => json!({ "type": "object", "additionalProperties": list(text) }),
    };
    schema["description"] = column.description().into();
    schema
}

/// `openapi.json` here has the routes, and this fills in the rest.
pub(super) static OPENAPI: LazyLock<String> = LazyLock::new(|| {
    let parse = |text| serde_json::from_str::<Value>(text).expect("it is our own JSON");
    let property = |name: &str, schema, meaning: &str| {
        let mut schema = parse(schema);
        schema["description"] = meaning.trim().into();
        (name.to_owned(), schema)
    };
    // A request has a list under `grade`, which the file describes.
    let parameters =
        query::PARAMETERS.iter().filter(|(key, ..)| !super::request::LISTS.contains(key));
    let options: Map<_, _> =
        parameters.map(|&(key, schema, meaning)| property(key, schema, meaning)).collect();
    let columns = Column::ALL.iter().map(|&column| (column.name(), schema_of(column)));

    let mut api = parse(include_str!("openapi.json"));
    api["info"]["version"] = VERSION.into();
    let parameters = &mut api["paths"]["/v1/board.svg"]["get"]["parameters"];
    parameters.as_array_mut().expect("it has the board").extend(
        query::Query::OF_BOARDS.iter().map(|&name| {
            // In a query a size is always a string.
            let schema = options[name].get("oneOf").map_or(&options[name], |forms| &forms[0]);
            json!({ "name": name, "in": "query", "schema": schema })
        }),
    );
    let schemas = &mut api["components"]["schemas"];
    schemas["ColumnName"]["enum"] = Column::ALL.iter().map(|column| column.name()).collect();
    schemas["BoardRow"]["properties"] = columns.collect();
    schemas["QueensRow"]["properties"]["error_code"] = schema_of(Column::ErrorCode);
    schemas["Request"]["properties"].as_object_mut().expect("it has the lists").extend(options);
    format!("{api:#}\n")
});
