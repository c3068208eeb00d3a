//! The OTLP export, where the standard variables ask for one. No setting stops a worker.

use hyper_rustls::ConfigBuilderExt;

use opentelemetry_otlp::{Protocol, SpanExporter};
use opentelemetry_otlp::{WithExportConfig, WithHttpConfig, WithTonicConfig};

use opentelemetry_sdk::trace::SdkTracerProvider;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::rustls::{ClientConfig, RootCertStore};
use tonic::transport::{Certificate, ClientTlsConfig, Identity};

use super::http::OnRuntime;
use super::settings::{self, is_true, setting, variable};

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
    let tls = is_tls.then(Tls::read).transpose()?;
    if !is_http {
        let builder = SpanExporter::builder()
            .with_tonic()
            .with_timeout(settings::timeout())
            .with_endpoint(endpoint.unwrap_or_default());
        return Ok(tls
            .map(Tls::for_grpc)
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
    let tls = tls.unwrap_or(Tls { authority: Some(Vec::new()), identity: None }).for_http()?;
    let builder = SpanExporter::builder()
        .with_http()
        .with_protocol(Protocol::HttpBinary)
        .with_timeout(timeout);
    let builder = builder.with_http_client(OnRuntime::current(tls, timeout));
    Ok(builder.with_endpoint(url.unwrap_or_default()).build()?)
}

/// All in PEM. With no authority, the system's are trusted.
struct Tls {
    authority: Option<Vec<u8>>,
    /// A certificate and its key.
    identity: Option<(Vec<u8>, Vec<u8>)>,
}

impl Tls {
    fn read() -> Result<Self, Fault> {
        let read = |path: String| std::fs::read(&path).map_err(|cause| format!("{path}: {cause}"));
        let file = |name| setting(name).map(read).transpose();
        let identity = file("CLIENT_CERTIFICATE")?.zip(file("CLIENT_KEY")?);
        Ok(Self { authority: file("CERTIFICATE")?, identity })
    }

    fn for_grpc(self) -> ClientTlsConfig {
        let tls = match self.authority {
            Some(pem) => ClientTlsConfig::new().ca_certificate(Certificate::from_pem(pem)),
            None => ClientTlsConfig::new().with_native_roots(),
        };
        let identity = self.identity.map(|(certificate, key)| Identity::from_pem(certificate, key));
        identity.into_iter().fold(tls, ClientTlsConfig::identity)
    }

    fn for_http(self) -> Result<ClientConfig, Fault> {
        let certificates =
            |pem: &[u8]| CertificateDer::pem_slice_iter(pem).collect::<Result<Vec<_>, _>>();
        let builder = ClientConfig::builder_with_provider(crate::tls::provider());
        let builder = builder.with_safe_default_protocol_versions()?;
        let builder = match self.authority {
            Some(pem) => {
                let mut roots = RootCertStore::empty();
                certificates(&pem)?.into_iter().try_for_each(|root| roots.add(root))?;
                builder.with_root_certificates(roots)
            }
            None => builder.with_native_roots()?,
        };
        Ok(match self.identity {
            Some((chain, key)) => builder.with_client_auth_cert(
                certificates(&chain)?,
                PrivateKeyDer::from_pem_slice(&key)?,
            )?,
            None => builder.with_no_client_auth(),
        })
    }
}
