//! Gets a page, as Markdown or as HTML, and brings it into the library's dialect.

use super::{Error, Fetched, Get, Learn, html, locale_of};
use crate::fetch::Document;
use crate::version::{Target, Version};
use index::markdown::{self, FrontMatter, Link};
use index::regex;
use index::urls::{self, LEARN};
use mcp::platform::header;
use std::time::Duration;
use url::Url;

fn is_api(url: &Url) -> bool {
    url.path().contains("/dotnet/api/")
}

fn parameter(url: &Url, name: &str) -> Option<String> {
    url.query_pairs()
        .find(|(found, _)| found == name)
        .map(|(_, value)| value.into_owned())
}

impl Learn {
    /// `view` is the one in a pasted URL. A page that is missing in its locale is tried in English.
    pub fn page(
        &self,
        url: &Url,
        target: &Target,
        view: Option<&str>,
        wait: Duration,
    ) -> Result<Document, Error> {
        let deadline = self.deadline(wait);
        let page = |url: Url| {
            self.pages(
                &[url],
                target,
                view,
                deadline.saturating_sub(self.platform.ticks()),
            )
            .remove(0)
        };
        match (
            page(url.clone()),
            locale_of(url).filter(|locale| locale != super::ENGLISH),
        ) {
            (Err(Error::NotFound), Some(locale)) => page(
                url.join(&format!("/en-us{}", &url.path()[1 + locale.len()..]))
                    .map_err(|_| Error::NotFound)?,
            ),
            (result, _) => result,
        }
    }

    pub fn pages(
        &self,
        urls: &[Url],
        target: &Target,
        view: Option<&str>,
        wait: Duration,
    ) -> Vec<Result<Document, Error>> {
        let get = |pasted: &Url| {
            let (mut url, key) = (pasted.clone(), urls::key(pasted.as_str()));
            if key.starts_with(LEARN) && locale_of(&url).is_none() {
                url.set_path(&format!("/en-us{}", pasted.path()));
            }
            // Nothing else of a pasted query is sent, since it is tracking at best.
            url.set_query(None);
            if let Some(view) = view.map(Into::into).or_else(|| {
                target
                    .for_page(&key)
                    .view(&key)
                    .filter(|_| target.is_chosen)
            }) {
                url.query_pairs_mut().append_pair("view", &view);
            }
            // Only an API page's HTML says which signature is for which version.
            let accept = if is_api(&url) {
                "text/html, text/markdown;q=0.5"
            } else {
                "text/markdown, text/html;q=0.5"
            };
            Get {
                url,
                accept,
                expect: "canonical",
            }
        };
        let replies = self.get_all(urls.iter().map(get).collect(), self.deadline(wait));
        replies
            .into_iter()
            .map(|fetched| document(&fetched?, target))
            .collect()
    }
}

fn document(fetched: &Fetched, target: &Target) -> Result<Document, Error> {
    let (url, media_type) = (&fetched.url, header(&fetched.reply, "content-type"));
    let body = String::from_utf8_lossy(fetched.reply.body()).replace('\r', "");
    let body = body.trim_start_matches('\u{feff}');
    let (mut notes, mut wanted) = (Vec::new(), target.for_page(url.as_str()));
    if let Some((asked, given)) = parameter(url, "viewFallbackFrom").zip(parameter(url, "view")) {
        notes.push(format!("Learn has no such page for {asked:.40}, so it is missing from that version; this is for {given:.40}."));
        wanted = Version::parse(&given).unwrap_or(wanted);
    }
    let page = if media_type.contains("html") {
        html::to_markdown(body, url.as_str().starts_with(LEARN), wanted)
            .ok_or(Error::Unexpected("a documentation page"))?
    } else if media_type.starts_with("text/") {
        from_markdown(body, &mut notes)
    } else {
        return Err(Error::Unexpected("text"));
    };
    if page.markdown.trim().is_empty() {
        return Err(Error::NotFound);
    }
    let resolve = |target: &str, _: &str| Link {
        url: url
            .join(target)
            .ok()
            .filter(|url| url.scheme() != "javascript")
            .map(Into::into),
        ..Link::default()
    };
    let absolute = markdown::apply(
        &page.markdown,
        markdown::link_edits(&page.markdown, resolve).0,
    );
    let (markdown, note) = wanted.select(&markdown::tidy(&absolute), &page.versions);
    notes.extend(note);
    let updated = page
        .updated
        .map_or(String::new(), |date| format!("; page updated {date:.10}"));
    Ok(Document {
        url: url[..url::Position::AfterQuery].into(),
        markdown,
        provenance: fetched.provenance() + &updated,
        notes,
    })
}

pub(super) struct Converted {
    pub markdown: String,
    /// The monikers of the versions that the page is for.
    pub versions: String,
    pub updated: Option<String>,
}

fn from_markdown(page: &str, notes: &mut Vec<String>) -> Converted {
    let (front, body) = FrontMatter::split(page);
    let mut body = body
        .split("\n## Other Supported Versions")
        .next()
        .unwrap_or_default()
        .replacen(" | Microsoft Learn\n", "\n", 1);
    if front.text("page_type").is_some_and(|kind| kind == "dotnet") {
        // Before the first section come every version's assemblies, sources and signatures, unlabelled.
        let (mut assemblies, end) = (
            0,
            regex!(r"\n## (?:[^D]|D[^e]|De[^f])")
                .find(&body)
                .map_or(body.len(), |next| next.start()),
        );
        let repeated =
            regex!(r"(?s)```(?:cpp|fsharp|vb)\n.*?\n```\n|- (Source|Assembl(?:y|ies)):\n[^\n]*\n");
        let definition = repeated.replace_all(&body[..end], |found: &index::Captures| {
            let is_assembly = found.get(1).is_some_and(|label| label.as_str() != "Source");
            assemblies += usize::from(is_assembly);
            if is_assembly && assemblies == 1 {
                found[0].to_owned()
            } else {
                String::new()
            }
        });
        body = format!("{definition}{}", &body[end..]);
        notes.push("Learn sent the signatures of all versions together.".into());
    }
    Converted {
        markdown: body,
        versions: front.list("monikers").join(" "),
        updated: front.text("updated_at").or(front.text("ms.date")),
    }
}
