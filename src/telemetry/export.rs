//! The OTLP export, where the standard variables ask for one. No setting stops a worker.

use opentelemetry_otlp::{Protocol, SpanExporter};
use opentelemetry_otlp::{WithExportConfig, WithHttpConfig, WithTonicConfig};
use opentelemetry_sdk::trace::SdkTracerProvider;

use super::http::OnRuntime;
use super::settings::{self, is_true, setting, variable};
use crate::net::tls::ClientTls;

type Fault = Box<dyn std::error::Error>;

/// What is not supported goes into `warnings`, since there is no log yet.
pub(super) fn provider(warnings: &mut Vec<String>) -> Option<SdkTracerProvider> {
    warnings.extend(settings::not_honoured());
    let names = variable("OTEL_TRACES_EXPORTER").map(|names| names.to_ascii_lowercase());
    let names = names.or(setting("ENDPOINT").and(Some("otlp".into())));
    let names = names.filter(|_| !is_true(variable("OTEL_SDK_DISABLED")))?;
    let names: Vec<_> = names.split(',').map(str::trim).collect();
    let unknown = names.iter().filter(|name| !["otlp", "none"].contains(name));
    warnings.extend(unknown.map(|name| format!("the trace exporter {name:?} is not supported")));
    let exporter = names.contains(&"otlp").then(|| exporter(warnings))?;
    let exporter =
        exporter.map_err(|cause| warnings.push(format!("no spans are exported: {cause}")));

    let provider = SdkTracerProvider::builder().with_resource(settings::resource(warnings));
    Some(provider.with_batch_exporter(exporter.ok()?).build())
}

fn exporter(warnings: &mut Vec<String>) -> Result<SpanExporter, Fault> {
    let endpoint = setting("ENDPOINT");
    let looks_like_http =
        endpoint.as_ref().is_some_and(|url| url.contains(":4318") || url.ends_with("/v1/traces"));
    let is_http = match setting("PROTOCOL").map(|name| name.to_ascii_lowercase()).as_deref() {
        None => looks_like_http,
        Some("grpc") => false,
        Some("http/protobuf") => true,
        Some(other) => {
            let is_http = looks_like_http || other.starts_with("http");
            let used = if is_http { "http/protobuf" } else { "grpc" };
            warnings.push(format!("the OTLP protocol {other:?} is not supported; using {used}"));
            is_http
        }
    };
    let endpoint = endpoint.map(|endpoint| match endpoint.split_once("://") {
        Some((scheme, rest)) => format!("{}://{rest}", scheme.to_ascii_lowercase()),
        None if is_true(setting("INSECURE")) => format!("http://{endpoint}"),
        None => {
            let advice = "write http:// before it for plain text";
            warnings.push(format!(
                "the OTLP endpoint has no scheme, so it is sent to with TLS; {advice}"
            ));
            format!("https://{endpoint}")
        }
    });
    let is_tls = endpoint.as_ref().is_some_and(|url| url.starts_with("https://"));
    let tls = is_tls.then(read_tls).transpose()?;
    if !is_http {
        let builder = SpanExporter::builder()
            .with_tonic()
            .with_timeout(settings::timeout())
            .with_endpoint(endpoint.unwrap_or_default());
        return Ok(tls
            .map(|tls| tls.for_grpc())
            .into_iter()
            .fold(builder, WithTonicConfig::with_tls_config)
            .build()?);
    }
    // Only the endpoint for all signals gets the signal's path.
    let url = endpoint.map(|url| match variable("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT") {
        Some(_) => url,
        None => format!("{}/v1/traces", url.trim_end_matches('/').trim_end_matches("/v1/traces")),
    });
    let timeout = settings::timeout();
    let tls = tls.unwrap_or(ClientTls::TRUSTING_NOBODY).for_http()?;
    let builder = SpanExporter::builder()
        .with_http()
        .with_protocol(Protocol::HttpBinary)
        .with_timeout(timeout);
    let builder = builder.with_http_client(OnRuntime::current(tls, timeout));
    Ok(builder.with_endpoint(url.unwrap_or_default()).build()?)
}

fn read_tls() -> Result<ClientTls, Fault> {
    let read = |path: String| std::fs::read(&path).map_err(|cause| format!("{path}: {cause}"));
    let file = |name| setting(name).map(read).transpose();
    let identity = file("CLIENT_CERTIFICATE")?.zip(file("CLIENT_KEY")?);
    Ok(ClientTls { authority: file("CERTIFICATE")?, identity })
}
