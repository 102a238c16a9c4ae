//! The host's HTTP client: the system's proxy and certificates, no redirects and no retries.

use anyhow::{Context, Result, ensure};
use hyper_util::client::proxy::matcher::Matcher;
use std::path::Path;
use std::time::Duration;

/// Checks the variable that names the proxy for `url`. The client would go round a proxy whose URL it cannot
/// read, and would send only part of a password with `@` in it.
pub fn check_proxy(url: &url::Url) -> Result<()> {
    let variable = |name: &str| {
        let value = std::env::var(name.to_uppercase())
            .or_else(|_| std::env::var(name))
            .ok();
        Some((
            name.to_uppercase(),
            value.filter(|value| !value.is_empty())?,
        ))
    };
    let Some((name, proxy)) =
        variable(&format!("{}_proxy", url.scheme())).or_else(|| variable("all_proxy"))
    else {
        return Ok(());
    };
    let authority = proxy
        .split_once("://")
        .map_or(proxy.as_str(), |(_, rest)| rest);
    let is_cut = authority
        .rsplit_once('@')
        .is_some_and(|(credentials, _)| credentials.contains(['@', '/', '?', '#']));
    let is_exempt = || {
        let matcher = Matcher::builder()
            .all("proxy")
            .no(variable("no_proxy").unwrap_or_default().1)
            .build_lossy();
        url.as_str()
            .parse()
            .is_ok_and(|uri| matcher.intercept(&uri).is_none())
    };
    ensure!(
        (!is_cut && Matcher::builder().all(proxy).build_strict().is_ok()) || is_exempt(),
        "{name} is not a URL like http://user:password@proxy.example.com:8080; in a name or password, write \\ as %5C, @ as %40, and other signs likewise"
    );
    Ok(())
}

/// With `is_direct`, the client uses no proxy.
pub fn builder(ca_file: Option<&Path>, is_direct: bool) -> Result<reqwest::ClientBuilder> {
    // It fails only if it has been done before.
    #[allow(
        deprecated,
        reason = "the successor needs CMake and NASM to build on Windows"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let mut extra = Vec::new();
    if let Some(path) = ca_file {
        extra = reqwest::Certificate::from_pem_bundle(crate::read_text(path)?.as_bytes())
            .unwrap_or_default();
        ensure!(
            !extra.is_empty(),
            "{} holds no PEM certificate",
            path.display()
        );
    }
    let builder = reqwest::Client::builder()
        .tls_certs_merge(extra)
        .user_agent(mcp::platform::user_agent())
        .pool_max_idle_per_host(64)
        // Under the usual minute after which servers close, since a call that meets a closing connection is not retried.
        .pool_idle_timeout(Duration::from_secs(50));
    let builder = if is_direct {
        builder.no_proxy()
    } else {
        builder
    };
    Ok(builder
        .redirect(reqwest::redirect::Policy::none())
        .retry(reqwest::retry::never())
        .connect_timeout(Duration::from_secs(5)))
}

/// Plain HTTP to this machine is trusted with credentials, so it must not go by way of a proxy.
pub fn is_direct(url: &url::Url) -> bool {
    url.scheme() == "http" && is_loopback(url)
}

/// A client for requests to the origin of `url`.
pub fn client(
    url: &url::Url,
    ca_file: Option<&Path>,
    time_limit: Duration,
) -> Result<reqwest::Client> {
    if !is_direct(url) {
        check_proxy(url)?;
    }
    Ok(builder(ca_file, is_direct(url))?
        .timeout(time_limit)
        .build()?)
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
    let body = body_within(response, crate::MAX_INPUT).await?;
    body.with_context(|| format!("the reply is larger than {} MiB", crate::MAX_INPUT >> 20))
}

pub fn is_loopback(url: &url::Url) -> bool {
    match url.host() {
        Some(url::Host::Ipv4(address)) => address.is_loopback(),
        Some(url::Host::Ipv6(address)) => address.is_loopback(),
        _ => url.host_str() == Some("localhost"),
    }
}

/// The bearer token in a variable, if there is one, for a URL that will not carry it in the clear.
pub fn token(variable: &str, url: &url::Url) -> Result<Option<String>> {
    let token = std::env::var(variable)
        .ok()
        .map(|token| token.trim().to_owned())
        .filter(|token| !token.is_empty());
    ensure!(
        token.is_none() || url.scheme() == "https" || is_loopback(url),
        "{variable} would travel unencrypted to {url}; use https"
    );
    token
        .iter()
        .try_for_each(|token| http::HeaderValue::try_from(token).map(drop))
        .with_context(|| format!("{variable} cannot go in a header"))?;
    Ok(token)
}
