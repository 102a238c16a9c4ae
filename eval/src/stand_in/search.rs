//! The stand-in's site search and API browser.

use super::corpus::{PAGES, Page};
use super::filter::{Filter, Mode};
use crate::web::Seen;
use serde_json::{Value, json};
use std::collections::HashMap;
use std::sync::LazyLock;

const MAX_TOP: usize = 25;
const TITLE_WEIGHT: f64 = 3.0;
const TEXT_WEIGHT: f64 = 1.0;
/// The weight at which a term earns half of the most that it can.
const SATURATION: f64 = 1.5;
/// Popularity counts this much for each term of the query, up to `MAX_POPULAR_TERMS`.
const POPULARITY_PER_TERM: f64 = 0.04;
const MAX_POPULAR_TERMS: usize = 6;
/// Learn's `count` is far above the number of useful pages.
const COUNT_INFLATION: usize = 1731;
/// An ASP.NET Core page that is more popular than this comes once for each version.
const VERSIONED_POPULARITY: f64 = 2.0;
/// What Learn leaves at the start of some descriptions.
const BOILERPLATE: [&str; 3] = [
    "",
    "In this article ",
    "Summarize this article for me&nbsp;",
];

/// For each term, the numbers of the pages that have it, and its weight in each.
static POSTINGS: LazyLock<HashMap<String, HashMap<usize, f64>>> = LazyLock::new(|| {
    let mut postings: HashMap<String, HashMap<usize, f64>> = HashMap::new();
    for (number, page) in PAGES.iter().enumerate() {
        for (text, weight) in [(&page.title, TITLE_WEIGHT), (&page.text, TEXT_WEIGHT)] {
            for term in terms(text) {
                let weights = postings.entry(term).or_default();
                *weights.entry(number).or_default() += weight;
            }
        }
    }
    postings
});

fn terms(text: &str) -> Vec<String> {
    text.split(|c: char| !c.is_alphanumeric() && c != '#')
        .filter(|word| word.len() > 1)
        .map(stem)
        .collect()
}

fn stem(word: &str) -> String {
    let word = word.to_lowercase();
    for ending in ["ing", "ed", "es", "s", "e"] {
        if let Some(stem) = word.strip_suffix(ending)
            && stem.len() > 3
        {
            return stem.to_owned();
        }
    }
    word
}

struct Hit {
    page: &'static Page,
    score: f64,
}

/// The pages that have any term of the query, best first.
fn rank(query: &str, filter: &Filter) -> Vec<Hit> {
    let query_terms = terms(query);
    let mut scores = vec![0.0; PAGES.len()];
    for weights in query_terms.iter().filter_map(|term| POSTINGS.get(term)) {
        let rarity = (1.0 + PAGES.len() as f64 / weights.len() as f64).ln();
        for (&number, &weight) in weights {
            scores[number] += rarity * weight / (weight + SATURATION);
        }
    }

    let popularity_weight = POPULARITY_PER_TERM * query_terms.len().min(MAX_POPULAR_TERMS) as f64;
    let mut hits = Vec::new();
    for (page, score) in PAGES.iter().zip(scores) {
        if score > 0.0 && filter.admits(page) {
            let score = score * (1.0 + popularity_weight * page.popularity);
            hits.push(Hit { page, score });
        }
    }
    hits.sort_by(|a, b| b.score.total_cmp(&a.score));
    hits
}

/// A page's entries in a reply. A versioned page may come once for each version.
fn entries(page: &Page, locale: &str) -> Vec<Value> {
    let url = page.url.replace("/en-us/", &format!("/{locale}/"));
    let boilerplate = BOILERPLATE[page.url.len() % BOILERPLATE.len()];
    let description = format!("{boilerplate}{:.350}", page.text);
    let is_versioned = page.url.contains("/aspnet/core/") && page.popularity > VERSIONED_POPULARITY;
    let views: &[&str] = if is_versioned {
        &["?view=aspnetcore-10.0", "?view=aspnetcore-8.0"]
    } else {
        &[""]
    };
    let mut entries = Vec::new();
    for view in views {
        entries.push(json!({
            "title": page.title,
            "url": format!("{url}{view}"),
            "description": description,
            "category": page.category,
            "breadcrumbs": [],
        }));
    }
    entries
}

fn number(request: &Seen, name: &str, default: usize) -> Option<usize> {
    match request.find_parameter(name) {
        Some(text) => text.parse().ok(),
        None => Some(default),
    }
}

/// The reply to a search; `None` if it is refused.
/// Plain parameters such as `category` and `scope` are ignored, as they are by Learn.
pub fn search(request: &Seen, mode: Mode) -> Option<Value> {
    let top = number(request, "$top", MAX_TOP)?;
    if top > MAX_TOP {
        return None;
    }
    let skip = number(request, "$skip", 0)?;
    let query = request.find_parameter("search")?;
    let locale = request.find_parameter("locale")?;
    let filter = Filter::parse(&request.parameter("$filter"), mode)?;

    let hits = rank(&query, &filter);
    let all_entries = hits.iter().flat_map(|hit| entries(hit.page, &locale));
    let results: Vec<Value> = all_entries.skip(skip).take(top).collect();
    Some(json!({
        "results": results,
        "count": hits.len() * COUNT_INFLATION,
        "spellingCorrection": [],
        "scopeRemoved": false,
    }))
}

/// The API browser's reply: the reference pages whose path has every part of a dotted name.
pub fn browse_apis(name: &str) -> Value {
    let mut results = Vec::new();
    for page in PAGES.iter().filter(|page| page.category == "Reference") {
        let has_name = name
            .split('.')
            .all(|part| page.path().contains(&part.to_lowercase()));
        // A title is the name and then its kind, as in `String Class (System)`.
        if has_name && let Some((display_name, rest)) = page.title.split_once(' ') {
            results.push(json!({
                "displayName": display_name,
                "url": page.path(),
                "itemType": rest.split(' ').next(),
                "description": page.text,
            }));
        }
    }
    json!({ "results": results })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terms_lose_their_case_and_endings_but_short_words_stay_whole() {
        assert_eq!(
            terms("Caching a C# cache: uses"),
            ["cach", "c#", "cach", "uses"]
        );
    }

    #[test]
    fn a_search_needs_a_query_a_locale_and_a_small_top() {
        for (query, is_answered) in [
            ("search=a&locale=en-us&$top=25", true),
            ("search=a&locale=en-us&$top=26", false),
            ("search=a&locale=en-us&$skip=x", false),
            ("search=a", false),
            ("locale=en-us", false),
        ] {
            let request = Seen {
                method: "GET".into(),
                target: format!("/api/search?{query}"),
                headers: HashMap::new(),
                body: String::new(),
            };
            assert_eq!(
                search(&request, Mode::Honour).is_some(),
                is_answered,
                "{query}"
            );
        }
    }
}
