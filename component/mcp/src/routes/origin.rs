//! Refuses requests that come through another site's name or page.
//!
//! A page can point its own name at 127.0.0.1 (DNS rebinding), and its browser then lets it call a local
//! server. Such a request still carries the page's name:
//!
//! ```text
//! Host: localhost:8080     Origin: http://localhost:8080   the server's own page
//! Host: other.example:8080                                 refused, on loopback
//! Host: localhost:8080     Origin: https://other.example   refused, unless it is listed
//! ```

use crate::exchange::Request;
use crate::settings::Settings;
use url::{Host, Url};

/// The header that names another site.
#[derive(Debug, Clone, Copy, PartialEq, thiserror::Error)]
pub enum Foreign {
    #[error("This Host is not allowed. Behind a proxy, set `public_url`.")]
    Host,
    #[error("This Origin is not allowed. List it in `allowed_origins`.")]
    Origin,
}

pub fn check(settings: &Settings, request: &Request) -> Result<(), Foreign> {
    let host = request.header("host").unwrap_or_default();
    let origin = request.header("origin");
    // Most requests come from no page, and are settled without parsing a URL.
    if origin.is_none() && (!settings.loopback || host.starts_with("127.0.0.1:")) {
        return Ok(());
    }

    let public_url = settings.public_url.as_deref();
    let public_url = public_url.and_then(|url| Url::parse(url).ok());
    let asked_url = Url::parse(&format!("http://{host}")).ok();
    let is_literal = asked_url.as_ref().is_some_and(has_literal_host);
    let is_public = match (&public_url, &asked_url) {
        (Some(public), Some(asked)) => public.host() == asked.host(),
        _ => false,
    };
    if settings.loopback && !is_literal && !is_public {
        return Err(Foreign::Host);
    }

    let Some(origin) = origin else {
        return Ok(());
    };
    // A rebound name can have neither a certificate nor the form of an address.
    let is_own = origin.strip_prefix("https://") == Some(host)
        || (is_literal && origin.strip_prefix("http://") == Some(host));
    let is_public_page = public_url.is_some_and(|url| url.origin().ascii_serialization() == origin);
    let is_listed = settings
        .allowed_origins
        .iter()
        .any(|allowed| allowed == origin);
    if is_own || is_public_page || is_listed {
        Ok(())
    } else {
        Err(Foreign::Origin)
    }
}

/// Whether the host is one that no DNS server has a say in.
fn has_literal_host(url: &Url) -> bool {
    matches!(
        url.host(),
        Some(Host::Domain("localhost") | Host::Ipv4(_) | Host::Ipv6(_))
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_servers_own_names_and_listed_pages_pass() {
        let settings = Settings {
            loopback: true,
            public_url: Some("https://public.example/mcp".into()),
            allowed_origins: vec!["https://listed.example".into()],
            ..Settings::default()
        };
        let cases = [
            ("127.0.0.1:80", None, Ok(())),
            ("localhost:80", None, Ok(())),
            ("[::1]:80", None, Ok(())),
            ("public.example", None, Ok(())),
            ("other.example", None, Err(Foreign::Host)),
            ("", None, Err(Foreign::Host)),
            ("localhost:80", Some("http://localhost:80"), Ok(())),
            ("localhost:80", Some("https://public.example"), Ok(())),
            ("localhost:80", Some("https://listed.example"), Ok(())),
            (
                "localhost:80",
                Some("http://localhost:81"),
                Err(Foreign::Origin),
            ),
            ("localhost:80", Some("null"), Err(Foreign::Origin)),
            (
                "public.example",
                Some("http://public.example"),
                Err(Foreign::Origin),
            ),
        ];
        for (host, origin, expected) in cases {
            let mut request = Request::default();
            request.headers.push(("host".into(), host.into()));
            if let Some(origin) = origin {
                request.headers.push(("origin".into(), origin.into()));
            }
            assert_eq!(check(&settings, &request), expected, "{host} {origin:?}");
        }
    }
}
