//! A stand-in for Microsoft Learn: its search, API browser and pages, over pages that this project wrote.
//! Like the real one it knows far more than .NET, and likes popular pages the more the longer the query.

use crate::web::{self, Reply, Request};
use anyhow::Result;
use regex_lite::Regex;
use serde::Deserialize;
use serde_json::{Value, json};
use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex};

/// What it does with `$filter`. Nobody knows what the real one does with a filter that it cannot read.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Mode {
    Honour,
    Ignore,
    Refuse,
    /// Scopes joined by `or` match nothing.
    NoOr,
}

#[derive(Deserialize)]
pub struct Page {
    url: String,
    pub title: String,
    scopes: Vec<String>,
    category: String,
    popularity: f64,
    pub text: String,
    /// The first version of .NET that has this API.
    since: Option<u32>,
}

pub static PAGES: LazyLock<Vec<Page>> = LazyLock::new(|| {
    include_str!("../data/pages.jsonl")
        .lines()
        .map(|line| serde_json::from_str(line).expect("the pages are valid"))
        .collect()
});

/// For each term, the pages that have it and its weight in each.
static TERMS: LazyLock<HashMap<String, HashMap<usize, f64>>> = LazyLock::new(|| {
    let mut index = HashMap::<_, HashMap<_, f64>>::new();
    for (number, page) in PAGES.iter().enumerate() {
        for (term, weight) in terms(&page.title)
            .map(|term| (term, 3.0))
            .chain(terms(&page.text).map(|term| (term, 1.0)))
        {
            *index.entry(term).or_default().entry(number).or_default() += weight;
        }
    }
    index
});

fn terms(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| !c.is_alphanumeric() && c != '#')
        .filter(|word| word.len() > 1)
        .map(|word| {
            let word = word.to_lowercase();
            let stem = ["ing", "ed", "es", "s", "e"]
                .iter()
                .find_map(|end| word.strip_suffix(end).filter(|stem| stem.len() > 3));
            stem.unwrap_or(&word).to_owned()
        })
}

pub struct StandIn {
    pub url: String,
    /// The path and query of every request, decoded.
    pub requests: Arc<Mutex<Vec<String>>>,
}

impl StandIn {
    pub fn start(mode: Mode) -> Result<Self> {
        let requests = Arc::new(Mutex::new(Vec::new()));
        let log = requests.clone();
        let url = web::serve(move |request| {
            let values: Vec<_> = request.url.query_pairs().map(|(_, value)| value).collect();
            log.lock().expect("no holder panics").push(format!(
                "{} {} {}",
                request.url.path(),
                values.join(" "),
                request.body
            ));
            match request.url.path().to_lowercase().as_str() {
                "/api/search" => search(request, mode)
                    .map_or(Reply::new(400, "text/plain", "Bad Request"), |found| {
                        Reply::new(200, "application/json", found)
                    }),
                "/api/apibrowser/dotnet/search" => Reply::new(
                    200,
                    "application/json",
                    browse(&request.parameter("search").unwrap_or_default()),
                ),
                path => page(path, request),
            }
        })?;
        Ok(Self { url, requests })
    }
}

/// Which pages a filter lets through; `None` if it is refused.
fn filter(text: &str, mode: Mode) -> Option<impl Fn(&Page) -> bool + use<>> {
    static CLAUSE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^\(*(?:(scopes)/any\(\w+: ?\w+|category) eq '([^']*)'\)*$")
            .expect("it is valid")
    });
    let clause = |text: &str| {
        CLAUSE
            .captures(text)
            .map(|found| (found.get(1).is_some(), found[2].to_owned()))
    };
    let groups: Vec<Vec<_>> = match mode {
        _ if text.is_empty() => Vec::new(),
        Mode::Ignore => Vec::new(),
        Mode::Refuse => return None,
        Mode::NoOr if text.contains(" or scopes") => vec![Vec::new()],
        _ => text
            .split(" and ")
            .map(|group| group.split(" or ").map(clause).collect())
            .collect::<Option<_>>()?,
    };
    let holds = |page: &Page, (is_scope, value): &(bool, String)| {
        if *is_scope {
            page.scopes.contains(value)
        } else {
            page.category == *value
        }
    };
    Some(move |page: &Page| {
        groups
            .iter()
            .all(|group| group.iter().any(|clause| holds(page, clause)))
    })
}

/// Plain parameters such as `category` and `scope` are ignored, as they are by Learn.
fn search(request: &Request, mode: Mode) -> Option<Value> {
    let number = |name, default| {
        request
            .parameter(name)
            .map_or(Some(default), |text| text.parse::<usize>().ok())
    };
    let (top, skip) = (
        number("$top", 25).filter(|top| *top <= 25)?,
        number("$skip", 0)?,
    );
    let (text, locale) = (request.parameter("search")?, request.parameter("locale")?);
    let passes = filter(&request.parameter("$filter").unwrap_or_default(), mode)?;
    let (asked, mut scores) = (terms(&text).collect::<Vec<_>>(), vec![0.0; PAGES.len()]);
    for pages in asked.iter().filter_map(|term| TERMS.get(term)) {
        let rarity = (1.0 + PAGES.len() as f64 / pages.len() as f64).ln();
        pages
            .iter()
            .for_each(|(&page, weight)| scores[page] += rarity * weight / (weight + 1.5));
    }
    let liking = 0.04 * asked.len().min(6) as f64;
    let mut found: Vec<_> = PAGES
        .iter()
        .zip(scores)
        .filter(|(page, score)| *score > 0.0 && passes(page))
        .collect();
    found
        .iter_mut()
        .for_each(|(page, score)| *score *= 1.0 + liking * page.popularity);
    found.sort_by(|a, b| b.1.total_cmp(&a.1));
    let result = |(page, _): &(&Page, f64)| {
        let furniture = [
            "",
            "In this article ",
            "Summarize this article for me&nbsp;",
        ][page.url.len() % 3];
        let (url, description) = (
            page.url.replace("/en-us/", &format!("/{locale}/")),
            format!("{furniture}{:.350}", page.text),
        );
        // A versioned page may come once for each version.
        let views: &[&str] = if page.url.contains("/aspnet/core/") && page.popularity > 2.0 {
            &["?view=aspnetcore-10.0", "?view=aspnetcore-8.0"]
        } else {
            &[""]
        };
        let one = |view| json!({ "title": page.title, "url": format!("{url}{view}"), "description": description, "category": page.category, "breadcrumbs": [] });
        views.iter().map(one).collect::<Vec<_>>()
    };
    let results: Value = found.iter().flat_map(result).skip(skip).take(top).collect();
    Some(
        json!({ "results": results, "count": found.len() * 1731, "spellingCorrection": [], "scopeRemoved": false }),
    )
}

fn path_of(page: &Page) -> &str {
    page.url.split_once("/en-us").map_or("", |(_, path)| path)
}

fn browse(name: &str) -> Value {
    let row = |page: &Page| {
        let (name, rest) = page.title.split_once(' ')?;
        Some(
            json!({ "displayName": name, "url": path_of(page), "itemType": rest.split(' ').next(), "description": page.text }),
        )
    };
    let has_name = |page: &&Page| {
        page.category == "Reference"
            && name
                .split('.')
                .all(|part| path_of(page).contains(&part.to_lowercase()))
    };
    json!({ "results": PAGES.iter().filter(has_name).filter_map(row).collect::<Value>() })
}

fn page(path: &str, request: &Request) -> Reply {
    let Some(page) = PAGES.iter().find(|page| {
        path.trim_start_matches("/en-us").trim_end_matches('/')
            == path_of(page).trim_end_matches('/')
    }) else {
        return Reply::new(404, "text/html", "<h1>404 - Page not found</h1>");
    };
    let view = request.parameter("view").unwrap_or_default();
    if view
        .rsplit('-')
        .next()
        .and_then(|number| number.parse::<f64>().ok())
        .zip(page.since)
        .is_some_and(|(asked, since)| asked < since.into())
    {
        return Reply {
            status: 302,
            headers: vec![(
                "location".into(),
                format!("{path}?view=net-10.0&viewFallbackFrom={view}"),
            )],
            body: String::new(),
        };
    }
    let Page {
        title, url, text, ..
    } = page;
    if request.accept.starts_with("text/markdown") {
        return Reply::new(
            200,
            "text/markdown; charset=utf-8",
            format!("---\ncanonicalUrl: {url}\n---\n\n# {title} | Microsoft Learn\n\n{text}"),
        );
    }
    let (title, text) = (
        html_escape::encode_text(title),
        html_escape::encode_text(text),
    );
    let main = format!(
        r#"<main id="main"><div data-main-column><div class="content"><h1>{title}</h1></div><div class="content"><p>{text}</p></div></div></main>"#
    );
    Reply::new(
        200,
        "text/html",
        format!(
            r#"<html><head><link rel="canonical" href="{url}"></head><body>{main}</body></html>"#
        ),
    )
}
