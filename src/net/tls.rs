//! What every use of TLS shares.

#[cfg(feature = "server")]
use tokio_rustls::rustls;
#[cfg(feature = "client")]
use tonic::transport::{Certificate, ClientTlsConfig, Identity};

#[cfg(feature = "server")]
#[allow(
    deprecated,
    reason = "ring lacks post-quantum key exchange, but aws-lc would add minutes to every install"
)]
pub(crate) fn provider() -> std::sync::Arc<rustls::crypto::CryptoProvider> {
    rustls::crypto::ring::default_provider().into()
}

/// Whom a client trusts, and what it shows, all in PEM. With no authority, the system's are trusted.
#[cfg(feature = "client")]
#[derive(Clone, Default)]
pub(crate) struct ClientTls {
    pub authority: Option<Vec<u8>>,
    /// A certificate and its key.
    pub identity: Option<(Vec<u8>, Vec<u8>)>,
}

#[cfg(feature = "client")]
impl ClientTls {
    /// For a client that will speak only plain text, and so need not find the system's authorities.
    pub const TRUSTING_NOBODY: Self = Self { authority: Some(Vec::new()), identity: None };

    pub fn is_given(&self) -> bool {
        self.authority.is_some() || self.identity.is_some()
    }

    pub fn for_grpc(&self) -> ClientTlsConfig {
        let tls = match &self.authority {
            Some(pem) => ClientTlsConfig::new().ca_certificate(Certificate::from_pem(pem)),
            None => ClientTlsConfig::new().with_native_roots(),
        };
        let identity = self.identity.iter().map(|(chain, key)| Identity::from_pem(chain, key));
        identity.fold(tls, ClientTlsConfig::identity)
    }

    #[cfg(feature = "service")]
    pub fn for_http(&self) -> Result<rustls::ClientConfig, Box<dyn std::error::Error>> {
        use hyper_rustls::ConfigBuilderExt;
        use rustls::pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject};

        let certificates =
            |pem: &[u8]| CertificateDer::pem_slice_iter(pem).collect::<Result<Vec<_>, _>>();
        let builder = rustls::ClientConfig::builder_with_provider(provider());
        let builder = builder.with_safe_default_protocol_versions()?;
        let builder = match &self.authority {
            Some(pem) => {
                let mut roots = rustls::RootCertStore::empty();
                certificates(pem)?.into_iter().try_for_each(|root| roots.add(root))?;
                builder.with_root_certificates(roots)
            }
            None => builder.with_native_roots()?,
        };
        Ok(match &self.identity {
            Some((chain, key)) => builder
                .with_client_auth_cert(certificates(chain)?, PrivateKeyDer::from_pem_slice(key)?)?,
            None => builder.with_no_client_auth(),
        })
    }
}
