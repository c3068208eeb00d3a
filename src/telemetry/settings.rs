//! The `OTEL_*` variables, read as the specification says where the SDK reads them otherwise.

use std::time::Duration;

use opentelemetry::KeyValue;
use opentelemetry_otlp::OTEL_EXPORTER_OTLP_TIMEOUT_DEFAULT;
use opentelemetry_sdk::Resource;

use percent_encoding::percent_decode_str;

/// After `OTEL_EXPORTER_OTLP_`, with or without `TRACES_`.
const OF_EXPORTER: &str = "ENDPOINT PROTOCOL INSECURE CERTIFICATE CLIENT_CERTIFICATE CLIENT_KEY HEADERS COMPRESSION TIMEOUT";
/// After `OTEL_`. Each of the second list is a whole number.
const OTHERS: &str = "SDK_DISABLED TRACES_EXPORTER SERVICE_NAME RESOURCE_ATTRIBUTES TRACES_SAMPLER TRACES_SAMPLER_ARG";
const NUMBERS: &str = "BSP_SCHEDULE_DELAY BSP_MAX_QUEUE_SIZE BSP_MAX_EXPORT_BATCH_SIZE \
    SPAN_ATTRIBUTE_COUNT_LIMIT SPAN_EVENT_COUNT_LIMIT SPAN_LINK_COUNT_LIMIT";

pub(super) fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

/// One of the exporter's.
pub(super) fn setting(name: &str) -> Option<String> {
    variable(&format!("OTEL_EXPORTER_OTLP_TRACES_{name}"))
        .or_else(|| variable(&format!("OTEL_EXPORTER_OTLP_{name}")))
}

pub(super) fn is_true(value: Option<String>) -> bool {
    value.is_some_and(|value| value.eq_ignore_ascii_case("true"))
}

/// A warning for each variable that has no effect. None holds its value, which may be a secret.
pub(super) fn not_honoured() -> impl Iterator<Item = String> {
    let names = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    let idle = names.filter(|name| {
        let value = || variable(name).map(|value| value.to_ascii_lowercase());
        name.strip_prefix("OTEL_")
            .is_some_and(|name| value().is_some_and(|value| !is_honoured(name, &value)))
    });
    idle.map(|name| format!("{name} is ignored: it is not supported, or not with that value"))
}

fn is_honoured(name: &str, value: &str) -> bool {
    let is_in = |names: &str, name| names.split_whitespace().any(|known| known == name);
    match name.strip_prefix("EXPORTER_OTLP_").map(|name| name.trim_start_matches("TRACES_")) {
        Some("TIMEOUT") => value.parse::<u64>().is_ok(),
        Some(name) => is_in(OF_EXPORTER, name),
        // The worker reads W3C's trace context, and sends no other signal than traces.
        None if name == "PROPAGATORS" => value.split(',').all(|name| name.trim() == "tracecontext"),
        None if matches!(name, "METRICS_EXPORTER" | "LOGS_EXPORTER") => value == "none",
        None => is_in(OTHERS, name) || is_in(NUMBERS, name) && value.parse::<u32>().is_ok(),
    }
}

pub(super) fn timeout() -> Duration {
    match setting("TIMEOUT").and_then(|millis| millis.parse().ok()) {
        // No limit. The exporter adds it to the time of day, so it cannot be the longest there is.
        Some(0) => Duration::from_millis(i32::MAX as u64),
        Some(millis) => Duration::from_millis(millis),
        None => OTEL_EXPORTER_OTLP_TIMEOUT_DEFAULT,
    }
}

pub(super) fn resource(warnings: &mut Vec<String>) -> Resource {
    let decode =
        |text: &str| Some(percent_decode_str(text.trim()).decode_utf8().ok()?.into_owned());
    let pair = |entry: &str| {
        let (key, value) = entry.split_once('=')?;
        Some(KeyValue::new(decode(key)?, decode(value)?))
    };
    let entries = variable("OTEL_RESOURCE_ATTRIBUTES").unwrap_or_default();
    let attributes: Option<Vec<_>> = entries.split_terminator(',').map(pair).collect();
    if attributes.is_none() {
        warnings.push("OTEL_RESOURCE_ATTRIBUTES is ignored: it is no list of key=value".into());
    }
    let name = variable("OTEL_SERVICE_NAME").map(|name| KeyValue::new("service.name", name));
    Resource::builder_empty()
        .with_detector(Box::new(opentelemetry_sdk::resource::TelemetryResourceDetector))
        .with_service_name("queenside")
        .with_attribute(KeyValue::new("service.version", env!("CARGO_PKG_VERSION")))
        .with_attributes(attributes.into_iter().flatten().chain(name))
        .build()
}
