//! Turns the options into one checked plan, before any server is started.

use crate::baseline::Baseline;
use crate::options::Options;
use crate::queries::{self, Query};
use crate::{generate, web};
use anyhow::{Context, Result, ensure};
use indicatif::ProgressBar;
use std::path::{Path, PathBuf};
use std::time::Duration;

const COMMITTED_BASELINE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/data/baseline.json");
const DEFAULT_GENERATED: usize = 2000;
/// Calls a second to another machine.
const POLITE_RATE: f64 = 1.0;

/// What is evaluated.
#[derive(Clone, Copy)]
pub enum Target<'a> {
    /// Any stdio server, by the shell words that start it.
    Server(&'a str),
    /// Any HTTP server, by its endpoint.
    Url(&'a str),
    /// The host, offline, on the library in this folder.
    Library(&'a Path),
    /// The host on Learn, whose replies go to this file.
    Record(&'a Path),
    /// The host on the replies in this file.
    Replay(&'a Path),
    /// The host on a stand-in that lists the right pages, from the library in this folder.
    LearnFrom(&'a Path),
    /// The host on the stand-in for Learn.
    StandIn,
}

impl<'a> Target<'a> {
    fn of(options: &'a Options) -> Self {
        if let Some(words) = &options.server {
            Self::Server(words)
        } else if let Some(url) = &options.url {
            Self::Url(url)
        } else if let Some(folder) = &options.data_dir {
            Self::Library(folder)
        } else if let Some(path) = &options.record {
            Self::Record(path)
        } else if let Some(path) = &options.replay {
            Self::Replay(path)
        } else if let Some(folder) = &options.learn_from {
            Self::LearnFrom(folder)
        } else {
            Self::StandIn
        }
    }
}

/// All that a run will do.
pub struct Plan<'a> {
    /// The command line.
    pub options: &'a Options,
    /// What is evaluated.
    pub target: Target<'a>,
    /// Whether the listed queries' judgements apply to the target.
    pub is_judged: bool,
    /// The queries of a file, or the built-in ones.
    pub listed: Vec<Query>,
    /// The queries made from the seed.
    pub generated: Vec<Query>,
    /// The scores to compare with.
    pub baseline: Option<Baseline>,
    /// Where `--accept` writes.
    pub baseline_path: Option<PathBuf>,
    /// The wait after each call.
    pub pause: Duration,
    /// Counts the calls of every pass.
    pub progress: ProgressBar,
    /// The arguments of `eval` that choose this server again.
    selector: String,
}

impl<'a> Plan<'a> {
    /// Reads the queries and the baseline, and refuses options that do not go together.
    pub fn new(options: &'a Options) -> Result<Self> {
        let target = Target::of(options);
        let is_gate = matches!(target, Target::StandIn);
        let is_external = matches!(target, Target::Server(_) | Target::Url(_));
        // The built-in judgements are of the stand-in's pages, so they say nothing of any other corpus.
        let is_judged = is_gate || options.queries.is_some();

        let mut listed = match &options.queries {
            Some(path) => queries::read(path)?,
            None => queries::built_in(),
        };
        ensure!(
            options.min_answered.is_none() || listed.iter().any(Query::has_answer),
            "--min-answered needs a query with an `answer` and a relevant page"
        );
        let rate = rate(options, target);
        let count = generated_count(options, target, rate);
        let mut generated = generate::queries(count, options.seed, !is_external);
        let pause = match rate {
            Some(rate) => {
                Duration::try_from_secs_f64(1.0 / rate).context("--rate must be above 0")?
            }
            None => Duration::ZERO,
        };
        if let Some(id) = &options.only {
            listed.retain(|query| query.id == *id);
            generated.retain(|query| query.id == *id);
            ensure!(
                !listed.is_empty() || !generated.is_empty(),
                "no query has the id `{id}`"
            );
        }

        let has_committed_baseline = is_gate && options.queries.is_none();
        let baseline_path = match &options.baseline {
            Some(path) => Some(path.clone()),
            None if has_committed_baseline => Some(PathBuf::from(COMMITTED_BASELINE)),
            None => None,
        };
        let can_accept = baseline_path.is_some() && is_judged && options.only.is_none();
        ensure!(
            !options.accept || can_accept,
            "--accept needs a whole run of judged queries, and --baseline"
        );
        let baseline = read_baseline(options, has_committed_baseline)?;
        if let Some(baseline) = &baseline {
            let is_related = listed.iter().any(|query| baseline.contains_key(&query.id));
            ensure!(
                is_related || options.accept || options.only.is_some(),
                "the baseline has none of these queries; --accept replaces it"
            );
        }

        let arguments = std::env::args_os().skip(1);
        Ok(Self {
            options,
            target,
            is_judged,
            listed,
            generated,
            baseline,
            baseline_path,
            pause,
            progress: ProgressBar::new(0),
            selector: selector(arguments.map(|argument| argument.to_string_lossy().into_owned())),
        })
    }

    /// The command that asks one query of this run again.
    pub fn command_for(&self, query: &Query) -> String {
        format!(
            "eval {}--only {}",
            self.selector,
            shell_words::quote(&query.id)
        )
    }
}

/// Calls a second; `None` is no limit.
fn rate(options: &Options, target: Target) -> Option<f64> {
    let is_remote = match target {
        Target::Url(url) => !web::is_loopback(url),
        Target::Record(_) => !web::is_loopback(&options.learn_url),
        _ => false,
    };
    options.rate.or(is_remote.then_some(POLITE_RATE))
}

fn generated_count(options: &Options, target: Target, rate: Option<f64>) -> usize {
    let is_recorded = matches!(target, Target::Record(_) | Target::Replay(_));
    match options.generated {
        Some(count) => count,
        None if rate.is_some() || is_recorded || options.queries.is_some() => 0,
        None => DEFAULT_GENERATED,
    }
}

fn read_baseline(options: &Options, has_committed: bool) -> Result<Option<Baseline>> {
    let baseline: Baseline = match &options.baseline {
        Some(path) if options.accept && !path.exists() => return Ok(None),
        Some(path) => serde_json::from_str(&queries::read_text(path)?)
            .with_context(|| format!("{} is not a baseline", path.display()))?,
        None if has_committed => serde_json::from_str(include_str!("../data/baseline.json"))?,
        None => return Ok(None),
    };
    Ok(Some(baseline))
}

/// The arguments that a repeat of one query keeps, each followed by a space.
fn selector(mut arguments: impl Iterator<Item = String>) -> String {
    let mut kept = String::new();
    while let Some(argument) = arguments.next() {
        let name = argument.split('=').next().unwrap_or_default();
        match name {
            // The value is the next argument, and goes too.
            "--only" | "--out" if !argument.contains('=') => {
                arguments.next();
            }
            "--only" | "--out" | "--accept" => {}
            _ => {
                kept.push_str(&shell_words::quote(&argument));
                kept.push(' ');
            }
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;
    use clap::Parser;

    #[test]
    fn a_repeat_keeps_the_server_and_writes_nothing() {
        let arguments = ["--out", "a", "--server", "node x", "--only=b", "--accept"];
        let kept = selector(arguments.into_iter().map(String::from));
        assert_eq!(kept, "--server 'node x' ");
    }

    #[test]
    fn another_machine_is_asked_slowly_and_gets_no_generated_queries() {
        for (line, expected_rate, expected_count) in [
            ("eval", None, DEFAULT_GENERATED),
            ("eval --url http://127.0.0.1/mcp", None, DEFAULT_GENERATED),
            ("eval --url https://example.com/mcp", Some(POLITE_RATE), 0),
            ("eval --record file", Some(POLITE_RATE), 0),
            ("eval --replay file", None, 0),
            ("eval --rate 5 --generated 7", Some(5.0), 7),
        ] {
            let options = Options::parse_from(line.split(' '));
            let target = Target::of(&options);
            let found = rate(&options, target);
            assert_eq!(found, expected_rate, "{line}");
            assert_eq!(
                generated_count(&options, target, found),
                expected_count,
                "{line}"
            );
        }
    }
}
