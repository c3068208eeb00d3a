//! Who may call: TLS, client certificates and a bearer token.

use std::sync::Arc;

use subtle::ConstantTimeEq;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::rustls::server::WebPkiClientVerifier;
use tokio_rustls::rustls::{RootCertStore, ServerConfig};

use crate::Error;
use crate::base::error::error;

/// Who may call. By default anyone may, in plain text.
#[derive(Clone, Default)]
pub struct Access {
    token: Option<String>,
    pub(super) tls: Option<TlsAcceptor>,
}

/// It leaves out the token, so that it cannot be logged.
impl std::fmt::Debug for Access {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Access").finish_non_exhaustive()
    }
}

impl Access {
    /// Requires this bearer token of every call but health checks.
    pub fn require_token(&mut self, token: impl Into<String>) {
        self.token = Some(token.into());
    }

    /// Serves TLS with a certificate chain and its private key. With a `client_ca`, callers need a
    /// certificate that it signed. All three are PEM.
    pub fn require_tls(
        &mut self,
        chain: &[u8],
        key: &[u8],
        client_ca: Option<&[u8]>,
    ) -> Result<(), Error> {
        let provider = crate::net::tls::provider();
        let builder = ServerConfig::builder_with_provider(Arc::clone(&provider))
            .with_safe_default_protocol_versions()
            .map_err(|cause| error!(Internal, "{cause}"))?;
        let builder = match client_ca {
            None => builder.with_no_client_auth(),
            Some(pem) => {
                let mut roots = RootCertStore::empty();
                for root in certificates(pem, "client CA")? {
                    roots.add(root).map_err(|cause| unusable("client CA", cause))?;
                }
                let verifier = WebPkiClientVerifier::builder_with_provider(roots.into(), provider);
                let verifier = verifier.build().map_err(|cause| unusable("client CA", cause))?;
                builder.with_client_cert_verifier(verifier)
            }
        };
        let chain = certificates(chain, "certificate")?;
        let key = PrivateKeyDer::from_pem_slice(key)
            .map_err(|cause| unusable("key", format!("it is no PEM private key: {cause}")))?;
        let mut config = builder
            .with_single_cert(chain, key)
            .map_err(|cause| unusable("certificate with the key", cause))?;
        config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
        self.tls = Some(Arc::new(config).into());
        Ok(())
    }

    pub(crate) fn has_tls(&self) -> bool {
        self.tls.is_some()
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

fn certificates(pem: &[u8], what: &str) -> Result<Vec<CertificateDer<'static>>, Error> {
    match CertificateDer::pem_slice_iter(pem).collect::<Result<Vec<_>, _>>() {
        Ok(certificates) if !certificates.is_empty() => Ok(certificates),
        Ok(_) => Err(unusable(what, "it holds no PEM certificate")),
        Err(cause) => Err(unusable(what, cause)),
    }
}

fn unusable(what: &str, cause: impl std::fmt::Display) -> Error {
    error!(Malformed, "cannot use the {what}: {cause}")
}
