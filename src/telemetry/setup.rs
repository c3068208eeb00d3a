//! Installs the log, and any export of spans.

use std::io::IsTerminal;
use std::time::Duration;

use opentelemetry::trace::TracerProvider;
use opentelemetry_sdk::trace::SdkTracerProvider;
use tracing::{Event, Level, Subscriber};
use tracing_appender::non_blocking::{NonBlockingBuilder, WorkerGuard};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::format::{FmtSpan, Writer};
use tracing_subscriber::fmt::{FmtContext, FormatEvent, FormatFields};
use tracing_subscriber::prelude::*;
use tracing_subscriber::registry::LookupSpan;
use tracing_subscriber::{EnvFilter, fmt};

use super::export;
use super::settings::variable;
use crate::base::spelling::named_enum;

named_enum! {
    pub(crate) LogFormat, "a format" { Text = "text", Json = "json" }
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
        LogFormat::Json => log.with_ansi(false).json().map_event_format(WithTraceId).boxed(),
    };
    let mut warnings = Vec::new();
    let exporter = export::provider(&mut warnings);
    let export = exporter.as_ref().map(|exporter| {
        let layer = tracing_opentelemetry::layer()
            .with_tracer(exporter.tracer("queenside"))
            .with_location(false);
        layer.with_filter(Targets::new().with_target("queenside", Level::DEBUG))
    });
    let subscriber = tracing_subscriber::registry().with(log.with_filter(filter)).with(export);
    subscriber.try_init().map_err(|cause| cause.to_string())?;
    warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
    Ok(Installed { exporter, _log: log_guard })
}

/// Repeats the `trace_id` of a line's span as a field of the line, where log collectors look for it.
struct WithTraceId<F>(F);

impl<S, N, F> FormatEvent<S, N> for WithTraceId<F>
where
    S: Subscriber + for<'a> LookupSpan<'a>,
    N: for<'a> FormatFields<'a> + 'static,
    F: FormatEvent<S, N>,
{
    fn format_event(
        &self,
        context: &FmtContext<'_, S, N>,
        mut writer: Writer<'_>,
        event: &Event<'_>,
    ) -> std::fmt::Result {
        const KEY: &str = r#""trace_id":""#;
        let mut line = String::new();
        self.0.format_event(context, Writer::new(&mut line), event)?;
        match line.split_once(KEY).and_then(|(_, rest)| rest.split_once('"')) {
            Some((id, _)) => write!(writer, r#"{{{KEY}{id}",{}"#, &line[1..]),
            None => writer.write_str(&line),
        }
    }
}
