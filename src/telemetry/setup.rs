//! Installs the log, and the OTLP export where the standard variables ask for one.

use std::io::IsTerminal;
use std::time::Duration;

use opentelemetry::trace::TracerProvider;
use opentelemetry_otlp::{OTEL_EXPORTER_OTLP_TIMEOUT_DEFAULT, SpanExporter, WithHttpConfig};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::trace::SdkTracerProvider;
use tracing::Level;
use tracing_appender::non_blocking::{NonBlockingBuilder, WorkerGuard};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::format::FmtSpan;
use tracing_subscriber::prelude::*;
use tracing_subscriber::{EnvFilter, fmt};

use super::http::OnRuntime;
use crate::spelling::named_enum;

named_enum! {
    LogFormat { Text = "text", Json = "json" }
}

/// Flushes the log and the export when it is dropped.
pub(crate) struct Installed {
    exporter: Option<SdkTracerProvider>,
    _log: WorkerGuard,
}

impl Drop for Installed {
    fn drop(&mut self) {
        if let Some(exporter) = &self.exporter {
            // A collector that is down must not hold up the exit.
            let _ = exporter.shutdown_with_timeout(Duration::from_secs(2));
        }
    }
}

/// Call this inside the runtime that the exporter is to use.
pub(crate) fn install(format: LogFormat) -> Result<Installed, String> {
    let directives = variable("RUST_LOG").unwrap_or_else(|| "warn,queenside=info".into());
    let filter = EnvFilter::try_new(&directives)
        .map_err(|cause| format!("RUST_LOG={directives:?}: {cause}"))?;
    // Lines are dropped where nobody reads them, so that a full pipe never stops the worker.
    let (writer, log_guard) =
        NonBlockingBuilder::default().buffered_lines_limit(16_384).finish(std::io::stderr());
    let log = fmt::layer().with_writer(writer).with_span_events(FmtSpan::CLOSE).with_target(false);
    let log = match format {
        LogFormat::Text => {
            log.with_ansi(std::io::stderr().is_terminal() && variable("NO_COLOR").is_none()).boxed()
        }
        LogFormat::Json => log.with_ansi(false).json().boxed(),
    };
    let exporter = exporter()?;
    let export = exporter.as_ref().map(|exporter| {
        let layer = tracing_opentelemetry::layer()
            .with_tracer(exporter.tracer("queenside"))
            .with_location(false);
        layer.with_filter(Targets::new().with_target("queenside", Level::DEBUG))
    });
    let subscriber = tracing_subscriber::registry().with(log.with_filter(filter)).with(export);
    subscriber.try_init().map_err(|cause| cause.to_string())?;
    Ok(Installed { exporter, _log: log_guard })
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

fn otlp_setting(name: &str) -> Option<String> {
    variable(&format!("OTEL_EXPORTER_OTLP_TRACES_{name}"))
        .or_else(|| variable(&format!("OTEL_EXPORTER_OTLP_{name}")))
}

fn exporter() -> Result<Option<SdkTracerProvider>, String> {
    let endpoint = otlp_setting("ENDPOINT");
    let wanted =
        variable("OTEL_TRACES_EXPORTER").map_or(endpoint.is_some(), |names| names.contains("otlp"));
    if !wanted
        || variable("OTEL_SDK_DISABLED").is_some_and(|value| value.eq_ignore_ascii_case("true"))
    {
        return Ok(None);
    }
    let looks_like_http =
        endpoint.is_some_and(|url| url.contains(":4318") || url.ends_with("/v1/traces"));
    let over_http = || {
        let millis = otlp_setting("TIMEOUT").and_then(|millis| millis.parse().ok());
        let timeout = millis.map_or(OTEL_EXPORTER_OTLP_TIMEOUT_DEFAULT, Duration::from_millis);
        SpanExporter::builder().with_http().with_http_client(OnRuntime::current(timeout)).build()
    };
    let exporter = match otlp_setting("PROTOCOL").as_deref() {
        Some("http/protobuf") => over_http(),
        None if looks_like_http => over_http(),
        Some("grpc") | None => SpanExporter::builder().with_tonic().build(),
        Some(other) => {
            return Err(format!("the OTLP protocol is {other:?}, expected grpc or http/protobuf"));
        }
    };
    let exporter = exporter.map_err(|cause| format!("cannot export over OTLP: {cause}"))?;
    let is_named = variable("OTEL_SERVICE_NAME").is_some()
        || variable("OTEL_RESOURCE_ATTRIBUTES")
            .is_some_and(|attributes| attributes.contains("service.name"));
    let resource = if is_named {
        Resource::builder()
    } else {
        Resource::builder().with_service_name("queenside")
    };
    Ok(Some(
        SdkTracerProvider::builder()
            .with_resource(resource.build())
            .with_batch_exporter(exporter)
            .build(),
    ))
}
