//! Windows' manual proxy setting: a list of proxies and a list of exceptions.
//!
//! ```text
//! ProxyServer     http=web:80;https=secure:8080
//! ProxyOverride   *.corp.example;10.*;<local>
//! ```
//!
//! `https=` names the proxy for HTTPS URLs. That proxy itself speaks plain HTTP, unless it has a scheme.

use super::is_loopback;
use hyper_util::client::proxy::matcher::Matcher;
use url::Url;
use wildmatch::WildMatch;

/// The exception for every name without a dot.
const LOCAL_NAMES: &str = "<local>";
/// This machine is an exception, unless the list has this.
const NOT_LOOPBACK: &str = "<-loopback>";

/// The two lists, as the registry has them.
pub struct Setting {
    pub(super) proxies: String,
    pub(super) exceptions: String,
}

impl Setting {
    /// The user's setting, if it is switched on.
    #[cfg(windows)]
    pub fn of_this_user() -> Option<Self> {
        let path = r"Software\Microsoft\Windows\CurrentVersion\Internet Settings";
        let key = windows_registry::CURRENT_USER.open(path).ok()?;
        if key.get_u32("ProxyEnable").ok()? == 0 {
            return None;
        }
        Some(Self {
            proxies: key.get_string("ProxyServer").ok()?,
            exceptions: key.get_string("ProxyOverride").unwrap_or_default(),
        })
    }

    /// Other systems have no such setting.
    #[cfg(not(windows))]
    pub fn of_this_user() -> Option<Self> {
        None
    }

    /// The URL of the proxy for `url`; `None` if it is reached directly.
    pub fn proxy_for(&self, url: &Url) -> Option<String> {
        if self.is_exception(url) {
            return None;
        }
        let for_all = || items(&self.proxies).find(|item| !item.contains('='));
        match self.named(url.scheme()).or_else(for_all) {
            Some(proxy) => Some(with_scheme(proxy, "http")),
            None => Some(with_scheme(self.named("socks")?, "socks4")),
        }
    }

    fn named(&self, protocol: &str) -> Option<&str> {
        items(&self.proxies)
            .filter_map(|item| item.split_once('='))
            .find(|(name, proxy)| name.eq_ignore_ascii_case(protocol) && !proxy.is_empty())
            .map(|(_, proxy)| proxy)
    }

    fn is_exception(&self, url: &Url) -> bool {
        let exceptions = self.exceptions.to_lowercase();
        if is_loopback(url) && !exceptions.contains(NOT_LOOPBACK) {
            return true;
        }
        items(&exceptions).any(|exception| covers(exception, url))
    }
}

/// Windows takes semicolons and spaces between items. People type commas too.
fn items(list: &str) -> impl Iterator<Item = &str> {
    list.split(|sign: char| sign == ';' || sign == ',' || sign.is_whitespace())
        .filter(|item| !item.is_empty())
}

fn with_scheme(proxy: &str, scheme: &str) -> String {
    if proxy.contains("://") {
        proxy.to_owned()
    } else {
        format!("{scheme}://{proxy}")
    }
}

/// An exception is `[SCHEME://]HOST[:PORT]`, where `*` stands for any text, or else a range of addresses.
fn covers(exception: &str, url: &Url) -> bool {
    if exception == LOCAL_NAMES {
        return url.domain().is_some_and(|name| !name.contains('.'));
    }
    let pattern = match exception.split_once("://") {
        Some((scheme, _)) if !WildMatch::new(scheme).matches(url.scheme()) => return false,
        Some((_, rest)) => rest,
        None => exception,
    };
    let pattern = pattern.trim_end_matches('/');
    if pattern.contains('/') {
        return is_in_range(pattern, url);
    }
    let pattern = match pattern.strip_prefix('.') {
        Some(domain) => WildMatch::new(&format!("*.{domain}")),
        None => WildMatch::new(pattern),
    };
    let host = url.host_str().unwrap_or_default();
    let port = url.port_or_known_default().unwrap_or_default();
    pattern.matches(host) || pattern.matches(&format!("{host}:{port}"))
}

/// A range such as `10.0.0.0/8` means what it does in `NO_PROXY`.
fn is_in_range(range: &str, url: &Url) -> bool {
    let matcher = Matcher::builder().all("proxy").no(range).build_lossy();
    let target = url.as_str().parse::<http::Uri>();
    target.is_ok_and(|target| matcher.intercept(&target).is_none())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn proxy(proxies: &str, exceptions: &str, url: &str) -> Option<String> {
        let setting = Setting {
            proxies: proxies.into(),
            exceptions: exceptions.into(),
        };
        setting.proxy_for(&Url::parse(url).unwrap())
    }

    #[test]
    fn each_protocol_gets_its_own_proxy() {
        let cases = [
            ("p:80", "https", Some("http://p:80")),
            ("http=p:80;https=q:81", "https", Some("http://q:81")),
            ("http=p:80;https=q:81", "http", Some("http://p:80")),
            ("ftp=p:80 HTTPS=q:81;", "https", Some("http://q:81")),
            ("https=http://q:81", "https", Some("http://q:81")),
            ("https=https://q:81", "https", Some("https://q:81")),
            ("p:80;https=q:81", "https", Some("http://q:81")),
            ("https=;p:80", "https", Some("http://p:80")),
            ("http=p:80;socks=s:1080", "https", Some("socks4://s:1080")),
            ("http=p:80", "https", None),
            ("", "https", None),
        ];
        for (proxies, scheme, expected) in cases {
            let found = proxy(proxies, "", &format!("{scheme}://a.example/"));
            assert_eq!(found.as_deref(), expected, "{scheme} with {proxies}");
        }
    }

    #[test]
    fn exceptions_are_reached_directly() {
        let cases = [
            ("<local>", "http://wiki/", true),
            ("<LOCAL>", "http://wiki:8080/", true),
            ("<local>", "http://wiki.corp.example/", false),
            ("<local>", "http://[2001:db8::1]/", false),
            (
                "a.example; *.Corp.example",
                "https://x.y.corp.example/",
                true,
            ),
            ("*.corp.example", "https://corp.example/", false),
            ("*.corp.example", "https://a.corp.example.org/", false),
            (".corp.example", "https://a.corp.example/", true),
            ("corp.example", "https://a.corp.example/", false),
            ("build*", "https://build7.corp.example/", true),
            ("192.0.*", "http://192.0.2.1/", true),
            ("192.0.2.0/24", "http://192.0.2.1/", true),
            ("192.0.2.0/24", "http://203.0.113.1/", false),
            ("a.example:443", "https://a.example/", true),
            ("a.example:8080", "https://a.example/", false),
            ("http://a.example/", "http://a.example/", true),
            ("http://a.example", "https://a.example/", false),
            ("*", "https://a.example/", true),
            ("", "https://localhost/", true),
            ("<-loopback>", "https://localhost/", false),
        ];
        for (exceptions, url, is_direct) in cases {
            let found = proxy("p:80", exceptions, url);
            assert_eq!(found.is_none(), is_direct, "{url} with {exceptions}");
        }
    }
}
