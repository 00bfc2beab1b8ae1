//! The URL that requests go to.

use crate::Error;
use crate::wire::Format;
use std::fmt;
use std::net::IpAddr;
use ureq::http::Uri;

/// It holds no password and no query, so it may be shown.
pub(crate) struct Address(Uri);

impl Address {
    /// Takes a server, a base as the providers' own clients take it, or the whole URL.
    pub(crate) fn parse(text: &str, format: Format) -> Result<Address, Error> {
        const NOT_A_URL: Error = Error::BadAddress("must be a URL that starts with http:// or https://");
        if text.contains(['@', '?', '#']) {
            return Err(Error::BadAddress("must hold no password and no query; keys come from the environment"));
        }
        let base = text.trim_end_matches('/');
        let uri: Uri = base.parse().map_err(|_| NOT_A_URL)?;
        if !matches!(uri.scheme_str(), Some("http" | "https")) || uri.host().is_none_or(str::is_empty) {
            return Err(NOT_A_URL);
        }
        let path = uri.path();
        let rest = match format {
            Format::Messages if path.ends_with("/messages") => "",
            Format::Messages if path.ends_with("/v1") => "/messages",
            Format::Messages => "/v1/messages",
            Format::Chat { .. } if path.ends_with("/chat/completions") => "",
            Format::Chat { .. } if path == "/" => "/v1/chat/completions",
            Format::Chat { .. } => "/chat/completions",
        };
        format!("{base}{rest}").parse().map(Address).map_err(|_| NOT_A_URL)
    }

    pub(crate) fn uri(&self) -> &Uri {
        &self.0
    }

    pub(crate) fn is_encrypted(&self) -> bool {
        self.0.scheme_str() == Some("https")
    }

    pub(crate) fn is_loopback(&self) -> bool {
        let host = self.0.host().unwrap_or_default().trim_matches(['[', ']']);
        host.eq_ignore_ascii_case("localhost") || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CHAT: Format = Format::Chat { limit: "max_tokens" };

    #[test]
    fn the_path_is_completed_once() {
        for path in ["", "/", "/v1", "/v1/", "/v1/chat/completions"] {
            let address = Address::parse(&format!("http://a.invalid:1{path}"), CHAT).unwrap();
            assert_eq!(address.to_string(), "http://a.invalid:1/v1/chat/completions");
        }
        for path in ["/p", "/p/v1", "/p/v1/messages"] {
            let address = Address::parse(&format!("https://a.invalid{path}"), Format::Messages).unwrap();
            assert_eq!(address.to_string(), "https://a.invalid/p/v1/messages");
        }
    }

    #[test]
    fn a_bad_address_is_refused_and_not_repeated() {
        for text in ["a.invalid:1", "ftp://a.invalid", "http://", "http://u:p@a.invalid", "http://a.invalid/?key=p"] {
            let error = Address::parse(text, CHAT).err().expect(text).to_string();
            assert!(!error.contains("a.invalid"), "{error}");
        }
    }

    #[test]
    fn only_this_machine_is_loopback() {
        let is_loopback = |host| Address::parse(&format!("http://{host}:1"), CHAT).unwrap().is_loopback();
        assert!(["localhost", "127.0.0.1", "[::1]"].into_iter().all(is_loopback));
        assert!(!["localhost.invalid", "127.0.0.1.invalid", "192.0.2.1"].into_iter().any(is_loopback));
    }
}
