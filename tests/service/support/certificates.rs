//! Certificates for loopback.

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, IsCa, KeyPair};

use super::Folder;

/// Writes `NAME-ca.pem`, and `NAME.pem`, which that authority signed, each with its `.key`.
pub fn certify(folder: &Folder, name: &str) {
    let mut authority = CertificateParams::default();
    authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    authority.distinguished_name.push(rcgen::DnType::CommonName, format!("{name} authority"));
    let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate().unwrap()).unwrap();
    let (key, names) = (KeyPair::generate().unwrap(), ["localhost".into(), "127.0.0.1".into()]);
    let certificate = CertificateParams::new(names).unwrap().signed_by(&key, &authority).unwrap();
    folder.write(&format!("{name}-ca.pem"), authority.pem());
    folder.write(&format!("{name}-ca.key"), authority.key().serialize_pem());
    folder.write(&format!("{name}.pem"), certificate.pem());
    folder.write(&format!("{name}.key"), key.serialize_pem());
}
