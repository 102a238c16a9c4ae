//! Asks a server each query, and notes each way in which an answer is at fault.

use crate::answer::Answer;
use crate::client::Client;
use crate::fault::{Check, Fault, Reproduction};
use crate::measures::{self, Scores};
use crate::options::Options;
use crate::oracle;
use crate::plan::Plan;
use crate::queries::Query;
use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;
use serde_json::{Value, json};

/// What the host's notes say of a source that failed. A client has only the text to go by.
const FAILED_SOURCE_NOTE: &str = "was left out";

/// Where this project's host says that a result came from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// Microsoft Learn, or what stands for it.
    Learn,
    /// An indexed set.
    Library,
    /// The built-in guide.
    Guide,
}

impl Origin {
    /// The value of a result's `source`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Learn => "learn",
            Self::Library => "library",
            Self::Guide => "guide",
        }
    }
}

/// A query, its answer, and the verdict on it.
#[derive(Default, Serialize)]
pub struct Asked {
    /// Which server, transport and mode.
    pub pass: String,
    /// What was asked.
    pub query: Query,
    /// What came back.
    pub answer: Answer,
    /// The distinct pages, best first.
    #[serde(skip)]
    pub pages: Vec<String>,
    /// The URLs of the results that are outside the query's scope.
    pub out_of_scope: Vec<String>,
    /// Absent unless the query has judged pages.
    pub scores: Option<Scores>,
    /// Whether the reply holds the answer. Absent unless the query has an `answer`.
    pub answered: Option<bool>,
    /// What is wrong with the answer.
    pub faults: Vec<Fault>,
    /// The command that asks this query alone.
    #[serde(skip)]
    pub command: String,
}

impl Asked {
    /// Notes a failed check.
    pub fn fault(&mut self, check: Check, detail: String) {
        self.faults.push(Fault {
            check,
            detail: format!("{detail} ({})", self.pass),
            query: Some(Reproduction {
                query: self.query.query.clone(),
                command: self.command.clone(),
            }),
        });
    }

    fn check_scope(&mut self, prefixes: &[String]) {
        let scope = self.query.scope.as_deref().unwrap_or(oracle::DEFAULT);
        let boundary = if prefixes.is_empty() {
            scope
        } else {
            "--scope-prefix"
        };
        let mut details = Vec::new();
        for found in &self.answer.results {
            if !oracle::is_in_scope(&found.url, scope, prefixes) {
                self.out_of_scope.push(found.url.clone());
                details.push(format!("{} is outside {boundary}", found.url));
            }
        }
        for detail in details {
            self.fault(Check::Scope, detail);
        }
    }

    fn check_size(&mut self, most: usize) {
        let bytes = self.answer.text_bytes;
        if bytes > most {
            self.fault(
                Check::Size,
                format!("the reply has {bytes} bytes, over {most}"),
            );
        }
    }

    fn check_count(&mut self, top: u8) {
        let count = self.answer.results.len();
        if self.pages.len() < count {
            self.fault(Check::Duplicates, "a page is listed twice".into());
        }
        if count > usize::from(top) {
            self.fault(
                Check::Top,
                format!("{count} results, though `top` was {top}"),
            );
        }
    }

    /// The guide may answer where a source has nothing, but not in place of one that failed.
    fn check_origin(&mut self, origin: Origin) {
        let has_failed = self.answer.text.contains(FAILED_SOURCE_NOTE);
        let is_allowed = |source: &str| {
            source == origin.name() || (source == Origin::Guide.name() && !has_failed)
        };
        let other = self
            .answer
            .results
            .iter()
            .find(|found| !is_allowed(&found.source));
        if let Some(other) = other {
            let detail = format!("{} answered in place of {}", other.source, origin.name());
            self.fault(Check::Source, detail);
        } else if has_failed {
            self.fault(Check::Source, "a source failed".into());
        }
    }
}

/// A connected server, and what is expected of it.
pub struct Subject {
    /// The name of the pass.
    pub name: &'static str,
    /// The connection.
    pub client: Client,
    /// For this project's host: the source that every result must be from.
    pub origin: Option<Origin>,
}

impl Subject {
    /// Asks and judges each query in turn.
    pub fn ask_all(&mut self, plan: &Plan, queries: &[Query]) -> Result<Vec<Asked>> {
        self.ask_prepared(plan, queries, |_| Ok(()))
    }

    /// The same, with a step before each call that is not timed.
    pub fn ask_prepared(
        &mut self,
        plan: &Plan,
        queries: &[Query],
        mut prepare: impl FnMut(&Query) -> Result<()>,
    ) -> Result<Vec<Asked>> {
        let listing = self.client.request("tools/list", json!({}))?;
        let takes_top = takes_top(&listing, plan.options)?;
        plan.progress.inc_length(queries.len() as u64);
        let mut asked = Vec::new();
        for query in queries {
            prepare(query)?;
            let arguments = arguments(query, plan.options, takes_top);
            let answer = self
                .client
                .call(&plan.options.tool, arguments)
                .with_context(|| format!("at the query `{}`", query.query))?;
            plan.progress.inc(1);
            std::thread::sleep(plan.pause);
            asked.push(self.judge(plan, query, answer));
        }
        Ok(asked)
    }

    fn judge(&self, plan: &Plan, query: &Query, answer: Answer) -> Asked {
        let options = plan.options;
        let pages = distinct_pages(&answer);
        let scores = query
            .is_on_topic()
            .then(|| measures::scores(query, &pages, options.k.into()));
        let answered = query
            .has_answer()
            .then(|| measures::is_answered(query, &answer));
        let mut asked = Asked {
            pass: self.name.into(),
            query: query.clone(),
            answer,
            pages,
            scores,
            answered,
            command: plan.command_for(query),
            ..Asked::default()
        };
        asked.check_scope(&options.scope_prefix);
        if let Some(most) = options.max_reply_bytes {
            asked.check_size(most);
        }
        if let Some(error) = &asked.answer.error {
            let detail = format!("the call failed: {error:.200}");
            asked.fault(Check::Errors, detail);
        }
        if let Some(origin) = self.origin {
            asked.check_count(query.top.unwrap_or(options.k));
            asked.check_origin(origin);
        }
        asked
    }
}

/// Checks that the tool and its arguments exist, and says whether it takes `top`.
fn takes_top(listing: &Value, options: &Options) -> Result<bool> {
    let tool = &options.tool;
    let argument = options.query_argument();
    let tools = listing["result"]["tools"]
        .as_array()
        .map_or(&[][..], Vec::as_slice);
    let Some(found) = tools.iter().find(|found| found["name"] == *tool) else {
        let names: Vec<_> = tools
            .iter()
            .filter_map(|tool| tool["name"].as_str())
            .collect();
        bail!(
            "the server has no tool `{tool}`; pass --tool with one of: {}",
            names.join(", ")
        );
    };
    match found["inputSchema"]["properties"].as_object() {
        Some(properties) if !properties.is_empty() => {
            ensure!(
                properties.contains_key(argument),
                "`{tool}` has no argument `{argument}`; pass --argument"
            );
            for name in options.fixed_arguments().keys() {
                ensure!(
                    properties.contains_key(name),
                    "`{tool}` has no argument `{name}`"
                );
            }
            Ok(properties.contains_key("top"))
        }
        _ => Ok(false),
    }
}

fn arguments(query: &Query, options: &Options, takes_top: bool) -> Value {
    let mut arguments = Value::Object(options.fixed_arguments());
    arguments[options.query_argument()] = json!(query.query);
    if takes_top {
        arguments["top"] = json!(query.top.unwrap_or(options.k));
    }
    if let Some(scope) = &query.scope {
        arguments["scope"] = json!(scope);
    }
    if let Some(version) = &query.version {
        arguments["version"] = json!(version);
    }
    arguments
}

fn distinct_pages(answer: &Answer) -> Vec<String> {
    let mut pages = Vec::new();
    for found in &answer.results {
        let page = oracle::page(&found.url);
        if !pages.contains(&page) {
            pages.push(page);
        }
    }
    pages
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::answer::Found;

    #[test]
    fn the_guide_may_answer_unless_a_source_failed() {
        for (source, text, is_fault) in [
            ("learn", "", false),
            ("guide", "", false),
            ("library", "", true),
            ("guide", "Learn was left out.", true),
            ("learn", "A set was left out.", true),
        ] {
            let mut asked = Asked::default();
            asked.answer.text = text.into();
            asked.answer.results.push(Found {
                source: source.into(),
                ..Found::default()
            });
            asked.check_origin(Origin::Learn);
            assert_eq!(!asked.faults.is_empty(), is_fault, "{source}: {text}");
        }
    }
}
