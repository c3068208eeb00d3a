//! Where a worker is.

use http::Uri;

use crate::net::socket::unix_path;

pub(crate) struct Address {
    /// Over a Unix socket its host is `localhost`, which is the name that TLS then checks.
    pub uri: Uri,
    pub unix_path: Option<String>,
    pub has_tls: bool,
}

impl Address {
    /// `text` is `host:port`, a URL or `unix:PATH`.
    pub fn read(text: &str, needs_tls: bool) -> Result<Self, String> {
        let (scheme, unix_path) = (if needs_tls { "https" } else { "http" }, unix_path(text));
        let url = match unix_path {
            Some("") => return Err(format!("the server {text:?} has no path")),
            Some(_) => format!("{scheme}://localhost"),
            None if text.contains("://") => text.to_owned(),
            None => format!("{scheme}://{text}"),
        };
        let uri =
            url.parse::<Uri>().ok().filter(|uri| uri.host().is_some_and(|host| !host.is_empty()));
        let uri =
            uri.ok_or_else(|| format!("the server {text:?} is neither host:port nor a URL"))?;
        let has_tls = match uri.scheme_str() {
            Some("http") if !needs_tls => false,
            Some("http") => return Err(format!("{text} is plain text; write https:// to use TLS")),
            Some("https") => true,
            _ => return Err(format!("the server {text:?} must start with http:// or https://")),
        };
        Ok(Self { uri, unix_path: unix_path.map(Into::into), has_tls })
    }
}
