//! The host's HTTP client: the system's proxy and certificates, no redirects and no retries.

pub mod proxy;
mod windows_proxy;

use crate::files::{MAX_INPUT, read_text};
use anyhow::{Context, Result, ensure};
use hyper_util::client::proxy::matcher::Matcher;
use reqwest::Certificate;
use std::env;
use std::path::Path;
use std::time::Duration;
use url::{Host, Url};

const CONNECT_LIMIT: Duration = Duration::from_secs(5);
const MAX_IDLE_PER_HOST: usize = 64;
/// Under the usual minute after which servers close, since a call that meets a closing connection is not
/// retried.
const IDLE_LIMIT: Duration = Duration::from_secs(50);

/// How requests reach their server.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Route {
    /// Through the system's proxy, if it has one for the URL.
    SystemProxy,
    /// Through no proxy.
    Direct,
}

impl Route {
    /// Plain HTTP to this machine is trusted with credentials, so it must not go by way of a proxy.
    pub fn to(url: &Url) -> Self {
        if url.scheme() == "http" && is_loopback(url) {
            Self::Direct
        } else {
            Self::SystemProxy
        }
    }
}

/// Whether a URL names this machine.
pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        _ => url.host_str() == Some("localhost"),
    }
}

/// A client for requests to the origin of `url`.
pub fn client(url: &Url, ca_file: Option<&Path>, time_limit: Duration) -> Result<reqwest::Client> {
    let route = Route::to(url);
    if route == Route::SystemProxy {
        check_proxy(url)?;
    }
    let builder = builder(ca_file, route)?.timeout(time_limit);
    let builder = proxy::without_needless_certificates(builder, url, route);
    Ok(builder.build()?)
}

/// The settings that every client has. `ca_file` holds certificates to trust beside the system's.
pub fn builder(ca_file: Option<&Path>, route: Route) -> Result<reqwest::ClientBuilder> {
    // It fails only if it has been done before.
    #[allow(
        deprecated,
        reason = "the successor needs CMake and NASM to build on Windows"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let certificates = match ca_file {
        Some(path) => read_certificates(path)?,
        None => Vec::new(),
    };
    let builder = reqwest::Client::builder()
        .tls_certs_merge(certificates)
        .user_agent(interface::user_agent())
        .pool_max_idle_per_host(MAX_IDLE_PER_HOST)
        .pool_idle_timeout(IDLE_LIMIT)
        .connect_timeout(CONNECT_LIMIT)
        .redirect(reqwest::redirect::Policy::none())
        .retry(reqwest::retry::never());
    Ok(match route {
        Route::SystemProxy => proxy::configure(builder),
        Route::Direct => builder.no_proxy(),
    })
}

fn read_certificates(path: &Path) -> Result<Vec<Certificate>> {
    let pem = read_text(path)?;
    let certificates = Certificate::from_pem_bundle(pem.as_bytes()).unwrap_or_default();
    ensure!(
        !certificates.is_empty(),
        "{} holds no PEM certificate",
        path.display()
    );
    Ok(certificates)
}

/// Checks the variable that names the proxy for `url`. The client would go round a proxy whose URL it cannot
/// read, and would send only part of a password with `@` in it.
pub fn check_proxy(url: &Url) -> Result<()> {
    let for_scheme = format!("{}_PROXY", url.scheme().to_uppercase());
    for name in [for_scheme.as_str(), "ALL_PROXY"] {
        let Some(proxy) = proxy_variable(name) else {
            continue;
        };
        ensure!(
            is_usable_proxy(proxy) || is_exempt_from_proxy(url),
            "{name} is not a URL like http://user:password@proxy.example.com:8080; in a name or password, write \\ as %5C, @ as %40, and other signs likewise"
        );
        break;
    }
    Ok(())
}

/// The variable with this name in capitals, or else in lower case; `None` if it is empty.
fn proxy_variable(name: &str) -> Option<String> {
    let value = env::var(name).or_else(|_| env::var(name.to_lowercase()));
    value.ok().filter(|value| !value.is_empty())
}

fn is_usable_proxy(proxy: String) -> bool {
    !has_unescaped_credentials(&proxy) && Matcher::builder().all(proxy).build_strict().is_ok()
}

fn has_unescaped_credentials(proxy: &str) -> bool {
    let after_scheme = proxy.split_once("://").map_or(proxy, |(_, rest)| rest);
    match after_scheme.rsplit_once('@') {
        Some((credentials, _)) => credentials.contains(['@', '/', '?', '#']),
        None => false,
    }
}

/// Whether `NO_PROXY` covers a URL.
fn is_exempt_from_proxy(url: &Url) -> bool {
    let Ok(uri) = url.as_str().parse::<http::Uri>() else {
        return false;
    };
    let exemptions = proxy_variable("NO_PROXY").unwrap_or_default();
    // Any proxy will do, since only the exemptions are in question.
    let matcher = Matcher::builder().all("proxy").no(exemptions).build_lossy();
    matcher.intercept(&uri).is_none()
}

/// A reply's body; `None` if it is longer than `limit`.
pub async fn body_within(
    mut response: reqwest::Response,
    limit: usize,
) -> reqwest::Result<Option<Vec<u8>>> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        if body.len() + chunk.len() > limit {
            return Ok(None);
        }
        body.extend_from_slice(&chunk);
    }
    Ok(Some(body))
}

/// A reply's body, up to the size of the largest catalog.
pub async fn body(response: reqwest::Response) -> Result<Vec<u8>> {
    let body = body_within(response, MAX_INPUT).await?;
    body.with_context(|| format!("the reply is larger than {} MiB", MAX_INPUT >> 20))
}

/// The bearer token in a variable, if there is one, for a URL that will not carry it in the clear.
pub fn token(variable: &str, url: &Url) -> Result<Option<String>> {
    let text = env::var(variable).unwrap_or_default();
    let token = text.trim();
    if token.is_empty() {
        return Ok(None);
    }
    ensure!(
        url.scheme() == "https" || is_loopback(url),
        "{variable} would travel unencrypted to {url}; use https"
    );
    http::HeaderValue::try_from(token)
        .with_context(|| format!("{variable} cannot go in a header"))?;
    Ok(Some(token.to_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_plain_http_to_this_machine_avoids_the_proxy() {
        let cases = [
            ("http://localhost:8080/", Route::Direct),
            ("http://127.0.0.2/", Route::Direct),
            ("http://[::1]/", Route::Direct),
            ("https://localhost/", Route::SystemProxy),
            ("http://localhost.example/", Route::SystemProxy),
        ];
        for (url, expected) in cases {
            assert_eq!(Route::to(&Url::parse(url).unwrap()), expected, "{url}");
        }
    }

    #[test]
    fn signs_in_a_proxys_password_must_be_escaped() {
        let cases = [
            ("http://proxy.example:8080/", false),
            ("http://me:p%40ss@proxy.example", false),
            ("http://me:p@ss@proxy.example", true),
            ("me:p#ss@proxy.example", true),
        ];
        for (proxy, expected) in cases {
            assert_eq!(has_unescaped_credentials(proxy), expected, "{proxy}");
        }
    }
}
