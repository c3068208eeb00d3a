//! Who may call: TLS, client certificates and a bearer token.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use subtle::ConstantTimeEq;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::rustls::server::WebPkiClientVerifier;
use tokio_rustls::rustls::{RootCertStore, ServerConfig};

use crate::Error;
use crate::base::error::error;
#[cfg(feature = "service")]
use crate::net::secrets;
use crate::net::watched::Watched;

/// How long a token still works once its file has another, for callers that read the same file.
const OVERLAP: Duration = Duration::from_secs(2);

/// Who may call. By default anyone may, in plain text.
#[derive(Clone, Default)]
pub struct Access {
    /// A caller needs any one of them, unless there is none.
    tokens: Vec<Arc<Watched<String>>>,
    tls: Option<Arc<Watched<TlsAcceptor>>>,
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
        self.tokens = vec![Watched::fixed(token.into()).into()];
    }

    /// Serves TLS with a certificate chain and its private key. With a `client_ca`, callers need a
    /// certificate that it signed. All three are PEM.
    pub fn require_tls(
        &mut self,
        chain: &[u8],
        key: &[u8],
        client_ca: Option<&[u8]>,
    ) -> Result<(), Error> {
        self.tls = Some(Watched::fixed(acceptor(chain, key, client_ca)?).into());
        Ok(())
    }

    /// Also accepts the token that this file holds, now or later.
    #[cfg(feature = "service")]
    pub(crate) fn watch_token(&mut self, path: PathBuf) -> Result<(), String> {
        self.tokens.push(Watched::new(vec![path.clone()], move || secrets::token(&path))?.into());
        Ok(())
    }

    /// Like [`require_tls`](Self::require_tls), with what these files hold, now or later.
    #[cfg(feature = "service")]
    pub(crate) fn watch_tls(
        &mut self,
        (chain, key): (&Path, &Path),
        client_ca: Option<&Path>,
    ) -> Result<(), String> {
        let paths: Vec<_> = [chain, key].into_iter().chain(client_ca).map(Path::to_owned).collect();
        let watched = Watched::new(paths.clone(), move || {
            let pems: Vec<_> =
                paths.iter().map(|path| secrets::pem(path)).collect::<Result<_, _>>()?;
            acceptor(&pems[0], &pems[1], pems.get(2).map(Vec::as_slice)).map_err(|error| {
                let names: Vec<_> = paths.iter().map(|path| path.display().to_string()).collect();
                format!("{}: {error}", names.join(", "))
            })
        });
        self.tls = Some(watched?.into());
        Ok(())
    }

    /// Takes up any files that have changed.
    pub(crate) fn refresh(&self) {
        self.tokens.iter().for_each(|token| token.refresh());
        self.tls.iter().for_each(|tls| tls.refresh());
    }

    pub(crate) fn has_tls(&self) -> bool {
        self.tls.is_some()
    }

    pub(super) fn tls(&self) -> Option<TlsAcceptor> {
        self.tls.as_deref().map(Watched::get)
    }

    pub(super) fn admits(&self, headers: &http::HeaderMap) -> bool {
        if self.tokens.is_empty() {
            return true;
        }
        let header =
            headers.get(http::header::AUTHORIZATION).map_or(&[][..], http::HeaderValue::as_bytes);
        let (scheme, offered) = header.split_at_checked("bearer ".len()).unwrap_or_default();
        let is_offered = |token: &String| offered.ct_eq(token.as_bytes()).into();
        let is_known = || self.tokens.iter().any(|token| token.is_or_was(OVERLAP, is_offered));
        // The caller may have seen a new file first.
        let is_new = || {
            self.tokens.iter().for_each(|token| token.refresh());
            is_known()
        };
        scheme.eq_ignore_ascii_case(b"bearer ") && (is_known() || is_new())
    }
}

fn acceptor(chain: &[u8], key: &[u8], client_ca: Option<&[u8]>) -> Result<TlsAcceptor, Error> {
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
    Ok(Arc::new(config).into())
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
