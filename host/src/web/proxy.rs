//! Which proxy a request goes through: that of the variables, or else the system's.
//!
//! The HTTP client finds both by itself, but it misreads Windows' setting, so that one is read here.

use super::windows_proxy::Setting;
use super::{Route, is_exempt_from_proxy, proxy_variable};
use hyper_util::client::proxy::matcher::Matcher;
use reqwest::{ClientBuilder, Proxy};
use std::sync::LazyLock;
use url::Url;

static WINDOWS: LazyLock<Option<Setting>> = LazyLock::new(Setting::of_this_user);
/// What the HTTP client finds by itself.
static STANDARD: LazyLock<Matcher> = LazyLock::new(Matcher::from_system);

/// Has a client use the proxies that [`for_url`] names.
pub fn configure(builder: ClientBuilder) -> ClientBuilder {
    match &*WINDOWS {
        Some(setting) => builder.proxy(Proxy::custom(move |url| on_windows(setting, url))),
        None => builder,
    }
}

/// The proxy for a URL, without its credentials.
pub fn for_url(url: &Url) -> Option<http::Uri> {
    let target: http::Uri = url.as_str().parse().ok()?;
    let proxy = match &*WINDOWS {
        Some(setting) => {
            let matcher = Matcher::builder().all(on_windows(setting, url)?);
            matcher.build_lossy().intercept(&target)
        }
        None => STANDARD.intercept(&target),
    };
    Some(proxy?.uri().clone())
}

/// Whether a request meets TLS, at its server or at its proxy. If not, it needs no certificates, and a
/// machine that has none can send it.
pub fn needs_certificates(url: &Url, route: Route) -> bool {
    if url.scheme() == "https" {
        return true;
    }
    route == Route::SystemProxy
        && for_url(url).is_some_and(|proxy| proxy.scheme_str() == Some("https"))
}

/// Keeps a client for requests like this one from reading the system's certificates, unless it needs them.
pub fn without_needless_certificates(
    builder: ClientBuilder,
    url: &Url,
    route: Route,
) -> ClientBuilder {
    if needs_certificates(url, route) {
        builder
    } else {
        builder.tls_certs_only(Vec::new())
    }
}

fn on_windows(setting: &Setting, url: &Url) -> Option<String> {
    if is_exempt_from_proxy(url) {
        return None;
    }
    proxy_variable(&format!("{}_PROXY", url.scheme().to_uppercase()))
        .or_else(|| proxy_variable("ALL_PROXY"))
        .or_else(|| setting.proxy_for(url))
}
