//! Who may call: TLS, client certificates and a bearer token.

use std::path::Path;
use std::sync::Arc;

use subtle::ConstantTimeEq;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::rustls::server::WebPkiClientVerifier;
use tokio_rustls::rustls::{RootCertStore, ServerConfig, crypto};

/// By default anyone may call, in plain text. It has no `Debug`, so the token cannot be logged.
#[derive(Default)]
pub(crate) struct Access {
    token: Option<String>,
    pub(super) tls: Option<TlsAcceptor>,
}

impl Access {
    pub fn require_token(&mut self, token: String) {
        self.token = Some(token);
    }

    /// With a `client_ca`, callers need a certificate that it signed.
    pub fn require_tls(
        &mut self,
        certificate: &Path,
        key: &Path,
        client_ca: Option<&Path>,
    ) -> Result<(), String> {
        #[allow(
            deprecated,
            reason = "ring lacks post-quantum key exchange, but aws-lc would add minutes to every install"
        )]
        let provider = Arc::new(crypto::ring::default_provider());
        let builder = ServerConfig::builder_with_provider(Arc::clone(&provider));
        let builder =
            builder.with_safe_default_protocol_versions().map_err(|cause| cause.to_string())?;
        let builder = match client_ca {
            None => builder.with_no_client_auth(),
            Some(path) => {
                let unusable = |cause: String| {
                    format!("cannot use {} as a client CA: {cause}", path.display())
                };
                let mut roots = RootCertStore::empty();
                for root in certificates(path)? {
                    roots.add(root).map_err(|cause| unusable(cause.to_string()))?;
                }
                let verifier =
                    WebPkiClientVerifier::builder_with_provider(roots.into(), provider).build();
                builder.with_client_cert_verifier(
                    verifier.map_err(|cause| unusable(cause.to_string()))?,
                )
            }
        };
        let chain = certificates(certificate)?;
        let private_key = PrivateKeyDer::from_pem_file(key).map_err(|cause| {
            format!("cannot read a PEM private key from {}: {cause}", key.display())
        })?;
        let mut config = builder.with_single_cert(chain, private_key).map_err(|cause| {
            format!(
                "cannot use the certificate {} with the key {}: {cause}",
                certificate.display(),
                key.display()
            )
        })?;
        config.alpn_protocols = vec![b"h2".to_vec()];
        self.tls = Some(Arc::new(config).into());
        Ok(())
    }

    pub(super) fn admits(&self, headers: &http::HeaderMap) -> bool {
        let Some(token) = &self.token else { return true };
        let header =
            headers.get(http::header::AUTHORIZATION).map_or(&[][..], http::HeaderValue::as_bytes);
        header.split_at_checked("bearer ".len()).is_some_and(|(scheme, offered)| {
            scheme.eq_ignore_ascii_case(b"bearer ") && offered.ct_eq(token.as_bytes()).into()
        })
    }
}

fn certificates(path: &Path) -> Result<Vec<CertificateDer<'static>>, String> {
    let read = CertificateDer::pem_file_iter(path).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    match read {
        Ok(certificates) if !certificates.is_empty() => Ok(certificates),
        Ok(_) => Err(format!("{} holds no PEM certificate", path.display())),
        Err(cause) => {
            Err(format!("cannot read a PEM certificate from {}: {cause}", path.display()))
        }
    }
}

/// Reads a token, without the space around it. No error shows any of it.
pub(crate) fn read_token(path: &Path) -> Result<String, String> {
    let text = std::fs::read_to_string(path)
        .map_err(|cause| format!("cannot read the token file {}: {cause}", path.display()))?;
    let token = text.trim_start_matches('\u{feff}').trim();
    if token.is_empty() || !token.bytes().all(|byte| (b' '..=b'~').contains(&byte)) {
        return Err(format!(
            "the token file {} must hold one line of printable ASCII",
            path.display()
        ));
    }
    Ok(token.to_owned())
}
