//! Asks a server each query, and notes each way in which an answer is at fault.

use crate::client::{Answer, Client};
use crate::measures::{self, Scores};
use crate::options::Options;
use crate::oracle;
use crate::queries::Query;
use anyhow::{Context, Result};
use serde::Serialize;
use serde_json::json;
use std::collections::{HashMap, HashSet};
use std::time::Duration;

/// A server must answer at least this share of on-topic queries.
const MIN_ANSWERED: f64 = 0.5;

#[derive(Debug, Clone, Serialize)]
pub struct Fault {
    /// The name of the check that failed.
    pub check: &'static str,
    pub detail: String,
    /// The query, and the command that shows the fault again.
    pub query: Option<(String, String)>,
}

impl Fault {
    pub fn of_run(check: &'static str, detail: String) -> Self {
        Self {
            check,
            detail,
            query: None,
        }
    }
}

#[derive(Serialize)]
pub struct Asked {
    /// Which server, transport and mode.
    pub pass: String,
    pub query: Query,
    pub answer: Answer,
    /// The distinct pages, best first.
    #[serde(skip)]
    pub pages: Vec<String>,
    pub out_of_scope: Vec<String>,
    /// Absent unless the query has judged pages.
    pub scores: Option<Scores>,
    pub faults: Vec<Fault>,
    #[serde(skip)]
    command: String,
}

impl Asked {
    pub fn fault(&mut self, check: &'static str, detail: String) {
        self.faults.push(Fault {
            check,
            detail: format!("{detail} ({})", self.pass),
            query: Some((self.query.query.clone(), self.command.clone())),
        });
    }
}

/// A connected server, and what is expected of it.
pub struct Subject<'a> {
    pub name: String,
    pub client: Client,
    pub options: &'a Options,
    /// For this project's host: the source that every result must be from.
    pub source: Option<&'static str>,
    /// The arguments of `eval` that choose this server again.
    pub selector: String,
    pub pause: Duration,
    pub progress: indicatif::ProgressBar,
}

impl Subject<'_> {
    /// Checks that the tool exists, and says whether it takes `top`.
    fn takes_top(&mut self) -> Result<bool> {
        let (listed, Options { tool, argument, .. }) =
            (self.client.request("tools/list", json!({}))?, self.options);
        let tools = listed["result"]["tools"]
            .as_array()
            .map_or(&[][..], Vec::as_slice);
        let names = || {
            tools
                .iter()
                .filter_map(|tool| tool["name"].as_str())
                .collect::<Vec<_>>()
                .join(", ")
        };
        let found = tools
            .iter()
            .find(|found| found["name"] == **tool)
            .with_context(|| {
                format!(
                    "the server has no tool `{tool}`; pass --tool with one of: {}",
                    names()
                )
            })?;
        let properties = found["inputSchema"]["properties"]
            .as_object()
            .filter(|properties| !properties.is_empty());
        anyhow::ensure!(
            properties.is_none_or(|known| known.contains_key(argument)),
            "`{tool}` has no argument `{argument}`; pass --argument"
        );
        Ok(properties.is_some_and(|known| known.contains_key("top")))
    }

    pub fn ask_all(&mut self, queries: &[Query]) -> Result<Vec<Asked>> {
        let takes_top = self.takes_top()?;
        self.progress.inc_length(queries.len() as u64);
        queries
            .iter()
            .map(|query| self.ask(query, takes_top))
            .collect()
    }

    fn ask(&mut self, query: &Query, takes_top: bool) -> Result<Asked> {
        let (options, top) = (self.options, query.top.unwrap_or(self.options.k));
        let mut arguments = json!({ &options.argument: query.query });
        let more = [
            ("top", takes_top.then(|| json!(top))),
            ("scope", query.scope.as_ref().map(|scope| json!(scope))),
            (
                "version",
                query.version.as_ref().map(|version| json!(version)),
            ),
        ];
        more.into_iter()
            .filter_map(|(name, value)| Some((name, value?)))
            .for_each(|(name, value)| arguments[name] = value);
        let answer = self
            .client
            .call(&options.tool, arguments)
            .with_context(|| format!("at the query `{}`", query.query))?;
        self.progress.inc(1);
        std::thread::sleep(self.pause);

        let mut seen = HashSet::new();
        let pages: Vec<_> = answer
            .results
            .iter()
            .map(|found| oracle::page(&found.url))
            .filter(|page| seen.insert(page.clone()))
            .collect();
        let scope = query.scope.as_deref().unwrap_or(oracle::DEFAULT);
        let strays = answer
            .results
            .iter()
            .map(|found| found.url.clone())
            .filter(|url| !oracle::is_in_scope(url, scope, &options.scope_prefix));
        let mut asked = Asked {
            pass: self.name.clone(),
            scores: query
                .is_on_topic()
                .then(|| measures::scores(query, &pages, options.k.into())),
            out_of_scope: strays.collect(),
            command: format!(
                "eval {}--only {}",
                self.selector,
                shell_words::quote(&query.id)
            ),
            query: query.clone(),
            answer: answer.clone(),
            pages,
            faults: Vec::new(),
        };
        for url in asked.out_of_scope.clone() {
            asked.fault(
                "scope",
                format!(
                    "{url} is outside {}",
                    if options.scope_prefix.is_empty() {
                        scope
                    } else {
                        "--scope-prefix"
                    }
                ),
            );
        }
        answer
            .error
            .iter()
            .for_each(|error| asked.fault("errors", format!("the call failed: {error:.200}")));
        if let Some(source) = self.source {
            if asked.pages.len() < answer.results.len() {
                asked.fault("duplicates", "a page is listed twice".into());
            }
            if answer.results.len() > top.into() {
                asked.fault(
                    "top",
                    format!("{} results, though `top` was {top}", answer.results.len()),
                );
            }
            // The guide may answer where a source has nothing, but not in place of one that failed.
            let has_fallen_back = answer.text.contains("was left out");
            if let Some(other) = answer.results.iter().find(|found| {
                found.source != source && (has_fallen_back || found.source != "guide")
            }) {
                asked.fault(
                    "source",
                    format!("{} answered in place of {source}", other.source),
                );
            } else if has_fallen_back {
                asked.fault("source", "a source failed".into());
            }
        }
        Ok(asked)
    }
}

/// The checks of a pass as a whole: the server answers, and answers differently to different queries.
pub fn as_a_whole(asked: &[Asked], source: Option<&str>) -> Vec<Fault> {
    let on_topic: Vec<_> = asked
        .iter()
        .filter(|asked| asked.query.is_on_topic())
        .collect();
    let answered: Vec<_> = on_topic
        .iter()
        .filter(|asked| !asked.pages.is_empty())
        .collect();
    let mut faults = Vec::new();
    let mut fault = |check, detail: String| {
        faults.push(Fault::of_run(
            check,
            format!("{detail} ({})", asked[0].pass),
        ))
    };
    if (answered.len() as f64) < MIN_ANSWERED * on_topic.len() as f64 {
        fault(
            "answers",
            format!(
                "only {} of {} on-topic queries got any result",
                answered.len(),
                on_topic.len()
            ),
        );
    }
    let mut appearances = HashMap::<_, usize>::new();
    answered
        .iter()
        .flat_map(|asked| &asked.pages)
        .for_each(|page| *appearances.entry(page).or_default() += 1);
    let (distinct, slots) = (appearances.len(), appearances.values().sum::<usize>());
    // A tiny library gives the same pages to every query, but not the same one first.
    let firsts: HashSet<_> = answered.iter().map(|asked| &asked.pages[0]).collect();
    let has_few_pages = answered.len() >= 100 && distinct * 50 < slots;
    if answered.len() >= 10 && (firsts.len() <= 2 || has_few_pages) {
        fault(
            "variety",
            format!(
                "{} queries got just {distinct} different pages, and {} different first ones",
                answered.len(),
                firsts.len()
            ),
        );
    }
    let from_source = answered
        .iter()
        .filter(|asked| source.is_none_or(|source| asked.answer.results[0].source == source))
        .count();
    // A library of private pages alone is rightly joined by the guide.
    if source != Some("library") && from_source * 10 < answered.len() * 9 {
        fault(
            "source",
            format!(
                "only {from_source} of {} answers came from {}",
                answered.len(),
                source.unwrap_or_default()
            ),
        );
    }
    faults
}
