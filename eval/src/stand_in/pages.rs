//! Serves the stand-in's pages, as Markdown or as HTML.

use super::corpus::{PAGES, Page};
use crate::web::{Reply, Seen};
use html_escape::encode_text;

/// The reply to a request for `path`, which is in lower case.
pub fn page(path: &str, request: &Seen) -> Reply {
    let wanted = path.trim_start_matches("/en-us").trim_end_matches('/');
    let found = PAGES
        .iter()
        .find(|page| page.path().trim_end_matches('/') == wanted);
    let Some(page) = found else {
        return not_found();
    };
    let view = request.parameter("view");
    if page.since.is_some_and(|since| is_before(&view, since)) {
        return Reply::redirect(format!("{path}?view=net-10.0&viewFallbackFrom={view}"));
    }
    if request.header("accept").starts_with("text/markdown") {
        markdown(&page.url, &page.title, &page.text)
    } else {
        html(page)
    }
}

/// Whether a view such as `net-6.0` is of an earlier version than `since`.
fn is_before(view: &str, since: u32) -> bool {
    let number = view.rsplit('-').next().unwrap_or_default();
    number
        .parse::<f64>()
        .is_ok_and(|asked| asked < f64::from(since))
}

/// The reply for a page that Learn does not have.
pub fn not_found() -> Reply {
    Reply::new(404, "text/html", "<h1>404 - Page not found</h1>")
}

/// A page as Learn serves it in Markdown.
pub fn markdown(url: &str, title: &str, text: &str) -> Reply {
    let body = format!("---\ncanonicalUrl: {url}\n---\n\n# {title} | Microsoft Learn\n\n{text}");
    Reply::new(200, "text/markdown; charset=utf-8", body)
}

fn html(page: &Page) -> Reply {
    let url = &page.url;
    let title = encode_text(&page.title);
    let text = encode_text(&page.text);
    let main = format!(
        r#"<main id="main"><div data-main-column><div class="content"><h1>{title}</h1></div><div class="content"><p>{text}</p></div></div></main>"#
    );
    let body = format!(
        r#"<html><head><link rel="canonical" href="{url}"></head><body>{main}</body></html>"#
    );
    Reply::new(200, "text/html", body)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_view_with_a_lower_number_lacks_an_api() {
        for (view, expected) in [
            ("net-6.0", true),
            ("net-8.0", false),
            ("net-10.0", false),
            ("", false),
        ] {
            assert_eq!(is_before(view, 8), expected, "{view}");
        }
    }
}
