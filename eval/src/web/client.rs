//! The HTTP client, which follows no redirect and never sends loopback traffic to a proxy.

use anyhow::Result;
use std::time::Duration;
use url::Url;

const TIMEOUT: Duration = Duration::from_secs(60);

/// Whether a URL names this machine.
pub fn is_loopback(url: &str) -> bool {
    let Ok(url) = Url::parse(url) else {
        return false;
    };
    matches!(url.host_str(), Some("127.0.0.1" | "localhost" | "[::1]"))
}

/// A client for requests to the site of `url`.
pub fn client(url: &str) -> Result<reqwest::blocking::Client> {
    #[allow(
        deprecated,
        reason = "the successor needs CMake and NASM to build on Windows"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let mut builder = reqwest::blocking::Client::builder()
        .timeout(TIMEOUT)
        .redirect(reqwest::redirect::Policy::none())
        .user_agent(concat!("dotnet-docs-eval/", env!("CARGO_PKG_VERSION")));
    if is_loopback(url) {
        builder = builder.no_proxy();
    }
    Ok(builder.build()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_this_machines_own_names_are_loopback() {
        for url in ["http://127.0.0.1:80", "https://localhost/", "http://[::1]"] {
            assert!(is_loopback(url), "{url}");
        }
        for url in [
            "http://localhost.example.com",
            "http://localhost@example.com",
            "localhost",
        ] {
            assert!(!is_loopback(url), "{url}");
        }
    }
}
