//! Learn's search and its API browser. Neither is documented, so every guess about them has a fallback.

use super::{Error, Get, Learn};
use crate::query::{Query, is_filler};
use crate::scope::Scope;
use index::pages::{Page, PageSet, Shard};
use index::urls::{self, LEARN};
use index::{markdown, text};
use serde_json::Value;
use std::collections::BTreeMap;
use std::time::Duration;
use url::Url;

/// Larger pages of results were once an error.
const PAGE_SIZE: usize = 25;
const MAX_WORDS: usize = 20;
/// A longer query is a sentence, whose small words pull hub pages to the top.
const MAX_KEYWORDS: usize = 5;
const ARTICLES: &str = "category eq 'Documentation'";
#[rustfmt::skip]
const FURNITURE: [&str; 9] = [
    "Summarize this article for me", "In this article", "Table of contents", "Exit editor mode", "Ask Learn",
    "Read in English", "Skip to main content", "Was this page helpful?", "Access to this page requires authorization.",
];

/// Learn's in-scope results, indexed so that the one ranker can order them with the library's.
pub struct Hits {
    pub pages: PageSet,
    /// By page, the best place that it had in any reply.
    pub places: Vec<usize>,
    pub provenance: String,
}

pub struct ApiRow {
    pub name: String,
    pub url: String,
    pub kind: String,
}

/// The words to send: in English if the pages are, and free of anything that could act as an operator.
pub fn wording(public_words: &str, query: &Query, in_english: bool) -> String {
    let typed =
        public_words.split(|c: char| !c.is_alphanumeric() && !".#_".contains(c) && c.is_ascii());
    let typed = typed
        .map(|word| word.trim_end_matches('.').trim_start_matches('#'))
        .filter(|word| word.contains(char::is_alphanumeric));
    let mut words: Vec<String> = match (query.was_spanish, in_english) {
        (true, true) => query.words.clone(),
        (_, true) => typed
            .map(|word| {
                if word.is_ascii() {
                    word.into()
                } else {
                    text::fold(word)
                }
            })
            .collect(),
        (_, false) => typed.map(Into::into).collect(),
    };
    let is_sentence = words.len() > MAX_WORDS
        || (words.len() > MAX_KEYWORDS && !query.terms.iter().any(|term| is_filler(&term.text)));
    words.retain(|word| !is_sentence || !is_filler(&word.to_lowercase()));
    words.truncate(MAX_WORDS);
    if in_english && !query.mended.is_empty() {
        // The library may merely lack a word that it took for a slip, so both spellings are sent.
        let sent: Vec<_> = text::words(&words.join(" ")).map(text::fold).collect();
        words.extend(
            query
                .words
                .iter()
                .chain(&query.mended)
                .filter(|word| !sent.contains(word) && !is_filler(word))
                .take(4)
                .cloned(),
        );
    }
    let disarmed = |word: String| {
        if matches!(word.as_str(), "AND" | "OR" | "NOT") {
            word.to_lowercase()
        } else {
            word
        }
    };
    words
        .into_iter()
        .map(disarmed)
        .collect::<Vec<_>>()
        .join(" ")
}

fn get(path: &str, parameters: &[(&str, &str)]) -> Get {
    let mut url =
        Url::parse_with_params(&format!("{LEARN}{path}"), parameters).expect("the base is a URL");
    // A literal plus is already escaped, and `%20` is a space to every server.
    url.set_query(
        url.query()
            .map(|query| query.replace('+', "%20"))
            .as_deref(),
    );
    Get {
        url,
        accept: "application/json",
        expect: "\"results\"",
    }
}

fn scope_filter(values: &[&str]) -> String {
    values
        .iter()
        .map(|value| format!("scopes/any(t:t eq '{value}')"))
        .collect::<Vec<_>>()
        .join(" or ")
}

fn without_furniture(extract: &str) -> String {
    let marks = ["<b>", "</b>", "<em>", "</em>", "<mark>", "</mark>"];
    let extract = marks
        .iter()
        .fold(extract.replace("&nbsp;", " "), |text, mark| {
            text.replace(mark, "")
        });
    let extract = FURNITURE
        .iter()
        .fold(extract, |text, furniture| text.replace(furniture, " "));
    if !extract.contains('&') {
        return extract.split_whitespace().collect::<Vec<_>>().join(" ");
    }
    // Only entities are to be read as Markdown here.
    let escaped = |c: char| {
        ['\\', c]
            .into_iter()
            .skip(usize::from(!"<>*_`[]\\+-!".contains(c)))
    };
    markdown::plain(
        &extract
            .replace('\n', " ")
            .trim()
            .chars()
            .flat_map(escaped)
            .collect::<String>(),
    )
}

/// What the replies so far have given.
#[derive(Default)]
struct Gathered {
    pages: BTreeMap<String, (usize, Page)>,
    provenance: Option<String>,
    has_strays: bool,
}

impl Learn {
    fn results(
        &self,
        gets: Vec<Get>,
        deadline: Duration,
    ) -> Vec<Result<(Vec<Value>, String), Error>> {
        let read = |fetched: super::Fetched| {
            let mut reply: Value = serde_json::from_slice(fetched.reply.body())
                .map_err(|_| Error::Unexpected("JSON"))?;
            let results = match reply.get_mut("results").map(Value::take) {
                Some(Value::Array(results))
                    if results.is_empty()
                        || results.iter().any(|result| result["url"].is_string()) =>
                {
                    results
                }
                None | Some(Value::Null) if reply["count"] == 0 => Vec::new(),
                _ => return Err(Error::Unexpected("in the known form")),
            };
            Ok((results, fetched.provenance()))
        };
        self.get_all(gets, deadline)
            .into_iter()
            .map(|fetched| read(fetched?))
            .collect()
    }

    pub fn search(
        &self,
        words: &str,
        scope: &Scope,
        locale: &str,
        top: usize,
        wait: Duration,
    ) -> Result<Hits, Error> {
        let deadline = self.deadline(wait);
        let names_scope = words.to_lowercase().contains(&scope.hint.to_lowercase());
        let hinted = if names_scope {
            words.into()
        } else {
            format!("{words} {}", scope.hint)
        };
        let ask = |words: &str, more: &[(&str, &str)]| {
            get(
                "/api/search",
                &[&[("search", words), ("locale", locale)], more].concat(),
            )
        };
        let size = PAGE_SIZE.to_string();
        let filtered =
            |words: &str, filter: &str| ask(words, &[("$top", &size), ("$filter", filter)]);
        let each_alone = || {
            scope
                .filters
                .chunks(1)
                .map(|value| filtered(words, &scope_filter(value)))
                .collect()
        };
        let mut gathered = Gathered::default();
        let mut run = |gets: Vec<Get>| -> (Vec<Result<usize, Error>>, usize, bool) {
            let counts = self
                .results(gets, deadline)
                .into_iter()
                .map(|reply| Ok(gathered.take(reply?, scope)))
                .collect();
            (counts, gathered.pages.len(), gathered.has_strays)
        };
        let is_refusal = |count: &Result<usize, Error>| matches!(count, Err(Error::Status(status)) if matches!(status.as_u16(), 400 | 414 | 422));

        let joins = scope.filters.len() > 1 && !self.refuses_or.get();
        let mut gets: Vec<_> = match scope.filters {
            [] => Vec::new(),
            // Learn's scope is wider than a narrow one of ours, so the words must steer as well.
            [_] => vec![filtered(&hinted, &scope_filter(scope.filters))],
            _ if joins => vec![filtered(words, &scope_filter(scope.filters))],
            _ => each_alone(),
        };
        gets.extend(scope.has_undeclared.then(|| filtered(&hinted, ARTICLES)));
        let (mut counts, mut found, mut has_strays) = run(gets);
        // A filter that Learn cannot read may give an error or no hits. The other request shows which.
        if joins
            && counts[1].as_ref().is_ok_and(|&hits| {
                is_refusal(&counts[0]) || (hits > 0 && found > 0 && counts[0] == Ok(0))
            })
        {
            (counts, found, has_strays) = run(each_alone());
            self.refuses_or
                .set(counts.iter().any(|count| matches!(count, Ok(1..))));
        }
        // If filters are refused or ignored, only a plain search and our own check are left.
        let is_unfiltered = counts
            .iter()
            .all(|count| is_refusal(count) || *count == Ok(0));
        if is_unfiltered {
            let (more, ..) = run(vec![ask(words, &[]), ask(&hinted, &[])]
                .into_iter()
                .take(if names_scope { 1 } else { 2 })
                .collect());
            counts = more;
        } else if has_strays && found < top && counts.contains(&Ok(PAGE_SIZE)) {
            run(vec![ask(&hinted, &[("$top", &size), ("$skip", &size)])]);
        }
        let Some(provenance) = gathered.provenance else {
            return Err(counts
                .into_iter()
                .find_map(Result::err)
                .unwrap_or(Error::NotFound));
        };
        let (places, pages): (Vec<_>, Vec<_>) = gathered.pages.into_values().unzip();
        let pages = PageSet::open(Box::new(index::pages::write(
            vec![Shard::new(pages, &[])],
            &[],
            &[],
        )));
        Ok(Hits {
            pages: pages.map_err(|_| Error::Unexpected("in the known form"))?,
            places,
            provenance,
        })
    }

    /// The API browser matches names, not prose.
    pub fn api_rows(&self, name: &str, wait: Duration) -> Result<Vec<ApiRow>, Error> {
        let parameters = [
            ("api-version", "0.2"),
            ("search", name),
            ("locale", super::ENGLISH),
            ("$top", "25"),
        ];
        let mut replies = self.results(
            vec![get("/api/apibrowser/dotnet/search", &parameters)],
            self.deadline(wait),
        );
        let row = |result: &Value| {
            let url = result["url"].as_str()?;
            let url = if url.contains("://") {
                url.into()
            } else {
                urls::on_learn(&format!("/{}", url.trim_start_matches('/')))
            };
            let kind = result["itemKind"]
                .as_str()
                .or(result["itemType"].as_str())
                .unwrap_or_default()
                .to_lowercase();
            Some(ApiRow {
                name: result["displayName"].as_str()?.into(),
                url,
                kind,
            })
            .filter(|row| urls::is_public(&row.url))
        };
        Ok(replies.remove(0)?.0.iter().filter_map(row).collect())
    }
}

impl Gathered {
    /// Keeps the in-scope results of a reply, and returns how many results it had in all.
    fn take(&mut self, (results, provenance): (Vec<Value>, String), scope: &Scope) -> usize {
        if self.provenance.is_none() || provenance.contains("stale") {
            self.provenance = Some(provenance);
        }
        let mut place = 0;
        for result in results.iter().take(2 * PAGE_SIZE) {
            let url = result["url"].as_str().and_then(crate::fetch::address);
            let Some(url) =
                url.filter(|url| urls::is_public(url.as_str()) && scope.contains(url.as_str()))
            else {
                self.has_strays = true;
                continue;
            };
            let url = url[..url::Position::AfterPath].to_owned();
            let title = result["title"]
                .as_str()
                .unwrap_or(&url)
                .trim_end_matches(" | Microsoft Learn");
            let extract = result["description"]
                .as_str()
                .or(result["descriptions"][0]["content"].as_str())
                .unwrap_or_default();
            if let Some(known) = self.pages.get_mut(&urls::key(&url)) {
                (known.0, place) = (known.0.min(place), place + 1);
                continue;
            }
            let [title, markdown] = [title, extract].map(|text| {
                crate::snippet::shorten(&without_furniture(&format!("{text:.2000}")), 500)
            });
            self.pages.insert(
                urls::key(&url),
                (
                    place,
                    Page {
                        url,
                        title,
                        markdown,
                        ..Page::default()
                    },
                ),
            );
            place += 1;
        }
        results.len()
    }
}
