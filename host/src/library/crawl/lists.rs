//! Reads the two ways in which a site lists its pages.
//!
//! ```text
//! sitemap.xml   <urlset><url><loc>https://example.com/setup/</loc></url></urlset>
//! llms.txt      - [Setup](/setup.md): How to install it
//! ```

use flate2::read::GzDecoder;
use index::regex;
use std::io::Read;
use url::Url;

const GZIP_MARKER: [u8; 2] = [0x1f, 0x8b];

/// What a sitemap lists.
#[derive(Debug, PartialEq)]
pub enum Sitemap {
    Pages(Vec<Url>),
    /// Other sitemaps.
    Index(Vec<Url>),
}

impl Sitemap {
    /// `None` if the text at `url` is no sitemap. Only its `loc` elements matter, so it is not parsed as a tree,
    /// and may nest to any depth.
    pub fn parse(text: &str, url: &Url) -> Option<Self> {
        let mut urls = Vec::new();
        for rest in text.split("<loc>").skip(1) {
            let location = rest.split("</loc>").next().unwrap_or_default();
            urls.extend(resolve(url, &text_of(location.trim())));
        }
        if text.contains("<sitemapindex") {
            return Some(Self::Index(urls));
        }
        text.contains("<urlset").then_some(Self::Pages(urls))
    }
}

/// The text that an element's contents stand for.
fn text_of(xml: &str) -> String {
    if let Some(literal) = xml.strip_prefix("<![CDATA[") {
        return literal.trim_end_matches("]]>").into();
    }
    let text = xml.replace("&apos;", "'").replace("&quot;", "\"");
    let text = text.replace("&lt;", "<").replace("&gt;", ">");
    text.replace("&amp;", "&")
}

/// The text of a file that may be gzipped; `None` if it is damaged, or longer than `limit`.
pub fn unpacked(bytes: &[u8], limit: usize) -> Option<String> {
    if !bytes.starts_with(&GZIP_MARKER) {
        return indexer::decode(bytes);
    }
    let mut plain = Vec::new();
    let mut reader = GzDecoder::new(bytes).take(limit as u64 + 1);
    reader.read_to_end(&mut plain).ok()?;
    if plain.len() > limit {
        return None;
    }
    indexer::decode(&plain)
}

/// The pages that the `llms.txt` at `url` links to. Its sister files repeat those pages, and are left out.
pub fn pages_in_llms(text: &str, url: &Url) -> Vec<Url> {
    let link = regex!(r"\]\(\s*(?:<([^<>\n]+)>|((?:[^()\s]|\([^()\s]*\))+))");
    let sister = regex!(r"(?i)/_?llms[^/]*(?:/[^/]*)?\.txt$");
    let mut pages = Vec::new();
    for found in link.captures_iter(text) {
        let target = found.get(1).or(found.get(2));
        pages.extend(target.and_then(|target| resolve(url, target.as_str())));
    }
    pages.retain(|page| page != url && !sister.is_match(page.path()));
    pages
}

fn resolve(base: &Url, target: &str) -> Option<Url> {
    let mut url = base.join(target).ok()?;
    url.set_fragment(None);
    Some(url)
}

#[cfg(test)]
mod tests {
    use super::*;
    use flate2::{Compression, read::GzEncoder};

    fn url(path: &str) -> Url {
        Url::parse(&format!("https://a.example{path}")).unwrap()
    }

    #[test]
    fn a_sitemap_lists_pages_or_other_sitemaps() {
        let parse = |text: &str| Sitemap::parse(text, &url("/sitemap.xml"));
        let pages = "<urlset><url><loc>\n https://a.example/a&amp;b </loc><image:loc>/a.png</image:loc></url>\
            <url><loc><![CDATA[/c]]></loc></url></urlset>";
        let expected = Sitemap::Pages(vec![url("/a&b"), url("/c")]);
        assert_eq!(parse(pages), Some(expected));
        let index = "<sitemapindex><sitemap><loc>/1.xml</loc></sitemap></sitemapindex>";
        assert_eq!(parse(index), Some(Sitemap::Index(vec![url("/1.xml")])));
        assert_eq!(parse("<html>Not found</html>"), None);
    }

    #[test]
    fn a_packed_sitemap_is_unpacked_up_to_a_limit() {
        let mut packed = Vec::new();
        let mut encoder = GzEncoder::new("<urlset/>".as_bytes(), Compression::fast());
        encoder.read_to_end(&mut packed).unwrap();
        assert_eq!(unpacked(&packed, 9).as_deref(), Some("<urlset/>"));
        assert_eq!(unpacked(&packed, 8), None);
    }

    #[test]
    fn an_llms_file_lists_its_links() {
        let text = "# A\n- [B](b.md#part): (see [C](</c d.md>))\n- [E](e(1).md \"E\")\n- [All](llms-full.txt)";
        let expected = [url("/docs/b.md"), url("/c%20d.md"), url("/docs/e(1).md")];
        assert_eq!(pages_in_llms(text, &url("/docs/llms.txt")), expected);
    }
}
