//! Reads the two forms in which a site lists its pages.
//!
//! ```text
//! llms.txt   - [Health checks](/fundamentals/health-checks/): Tell when a service is ready.
//! sitemap    <url><loc>https://aspire.dev/fundamentals/health-checks/</loc></url>
//! ```

use crate::text::shorten::shorten;
use url::Url;

/// The most bytes that are kept of a title or a description.
const MAX_KEPT: usize = 500;

/// An entry of a list.
#[derive(Debug)]
pub struct Listed {
    pub url: Url,
    pub title: String,
    /// Empty if the list has none.
    pub description: String,
}

/// The links of an `llms.txt` that was read from `base`.
pub fn of_llms_txt<'a>(text: &'a str, base: &'a Url) -> impl Iterator<Item = Listed> + 'a {
    text.lines().filter_map(move |line| {
        let item = line.trim_start().strip_prefix(['-', '*'])?;
        let (title, rest) = item.trim_start().strip_prefix('[')?.split_once("](")?;
        let (destination, description) = rest.split_once(')')?;
        Some(Listed {
            url: base.join(destination.trim()).ok()?,
            title: shorten(title, MAX_KEPT),
            description: shorten(description.trim_start_matches(':').trim(), MAX_KEPT),
        })
    })
}

/// The entries of a sitemap, or of an index of sitemaps. Each is titled by the end of its path.
pub fn of_sitemap(xml: &str) -> impl Iterator<Item = Listed> + '_ {
    xml.split("<loc>").skip(1).filter_map(|rest| {
        let (location, _) = rest.split_once("</loc>")?;
        let url = Url::parse(location.trim()).ok()?;
        Some(Listed {
            title: title_of(&url),
            description: String::new(),
            url,
        })
    })
}

fn title_of(url: &Url) -> String {
    let name = url.path().trim_end_matches('/').rsplit('/').next();
    let mut title = shorten(&name.unwrap_or_default().replace('-', " "), MAX_KEPT);
    if let Some(first) = title.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    title
}

#[cfg(test)]
mod tests {
    use super::*;

    fn described(listed: impl Iterator<Item = Listed>) -> Vec<String> {
        let describe = |page: Listed| format!("{}|{}|{}", page.url, page.title, page.description);
        listed.map(describe).collect()
    }

    #[test]
    fn an_llms_txt_gives_the_links_of_its_lists() {
        let text = "\u{feff}# Site\r\n> See [this](/no).\r\n- [A](/a/): About a.\r\n* [B](b.md)\r\n- [C](\r\n";
        let base = Url::parse("https://a.example/llms.txt").unwrap();
        assert_eq!(
            described(of_llms_txt(text, &base)),
            [
                "https://a.example/a/|A|About a.",
                "https://a.example/b.md|B|"
            ]
        );
    }

    #[test]
    fn a_sitemap_gives_its_whole_locations() {
        let xml = "<url><loc> https://a.example/x/health-checks/ </loc></url><loc>no</loc><loc>https://a.ex";
        assert_eq!(
            described(of_sitemap(xml)),
            ["https://a.example/x/health-checks/|Health checks|"]
        );
    }
}
