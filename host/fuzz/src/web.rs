//! Fuzzes what reads a site's lists of pages, and Windows' proxy settings.

#[path = "../../src/library/crawl/lists.rs"]
mod lists;
#[path = "../../src/library/crawl/robots.rs"]
mod robots;
#[path = "../../src/web/windows_proxy.rs"]
mod windows_proxy;

use url::Url;

const MAX_UNPACKED: usize = 1 << 20;

/// Takes the place of the host's test. No URL here is on loopback.
fn is_loopback(_: &Url) -> bool {
    false
}

/// The input is each of robots.txt, a sitemap and llms.txt. Its first line is also a list of proxies, and the rest
/// their exceptions.
pub fn fuzz(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let (first, rest) = text.split_once('\n').unwrap_or((&text, ""));
    let site = Url::parse("https://docs.example/guide/").expect("it is a URL");

    let robots = robots::Robots::parse(&text);
    robots.allows(site.path());
    robots.allows(first);
    let _ = lists::Sitemap::parse(&text, &site);
    let _ = lists::pages_in_llms(&text, &site);
    let _ = lists::unpacked(bytes, MAX_UNPACKED);

    let setting = windows_proxy::Setting {
        proxies: first.into(),
        exceptions: rest.into(),
    };
    for url in [site.as_str(), "http://192.0.2.1:8080/", "http://intranet/"] {
        let _ = setting.proxy_for(&Url::parse(url).expect("it is a URL"));
    }
}
