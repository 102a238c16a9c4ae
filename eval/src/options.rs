//! The command line.

use clap::Parser;
use serde_json::Value;
use std::path::PathBuf;

const EXAMPLES: &str = "\
With no arguments, it runs the scope and regression gate on this project's host, against a stand-in for Learn.

Examples:
  eval --data-dir ./library --queries judged.jsonl --out report
  eval --learn-from ./library --queries judged.jsonl --argument max_tokens=650 --min-answered 0.5
  eval --server \"node server.js\" --tool search_docs --argument q --scope-prefix https://docs.example.com/
  eval --url https://docs.example.com/mcp        (a bearer token is read from EVAL_TOKEN)

Exit codes: 0 passed, 1 failed the gate, 2 could not judge.";

fn share(text: &str) -> Result<f64, &'static str> {
    match text.parse::<f64>() {
        Ok(share) if (0.0..=1.0).contains(&share) => Ok(share),
        _ => Err("it must be from 0 to 1"),
    }
}

/// One `--argument`.
#[derive(Debug, Clone, PartialEq)]
pub enum Argument {
    /// The name of the argument that takes the query.
    Query(String),
    /// A name and a value to pass with each search.
    Fixed(String, Value),
}

fn argument(text: &str) -> Result<Argument, &'static str> {
    match text.split_once('=') {
        None => Ok(Argument::Query(text.into())),
        Some(("", _)) => Err("it needs a name, as in max_tokens=650"),
        Some(("top", _)) => Err("-k sets `top`"),
        Some((name, value)) => {
            let value = serde_json::from_str::<Value>(value).unwrap_or_else(|_| Value::from(value));
            Ok(Argument::Fixed(name.into(), value))
        }
    }
}

/// Replays varied queries against a documentation MCP server, and judges the answers.
#[derive(Parser)]
#[command(name = "eval", version, after_help = EXAMPLES, max_term_width = 110)]
pub struct Options {
    /// Judged queries, as JSON Lines or CSV
    #[arg(long, value_name = "FILE")]
    pub queries: Option<PathBuf>,
    /// Evaluate this library, offline
    #[arg(long, value_name = "DIR", group = "subject")]
    pub data_dir: Option<PathBuf>,
    /// Evaluate the stdio server that this command starts
    #[arg(long, value_name = "SHELL WORDS", group = "subject")]
    pub server: Option<String>,
    /// Evaluate the HTTP server at this endpoint
    #[arg(long, group = "subject")]
    pub url: Option<String>,
    /// Evaluate the host on the live Learn, politely, and add Learn's replies to this file
    #[arg(long, value_name = "FILE", group = "subject")]
    pub record: Option<PathBuf>,
    /// Evaluate the host on recorded replies, offline
    #[arg(long, value_name = "FILE", group = "subject")]
    pub replay: Option<PathBuf>,
    /// Evaluate the host with an empty library, on a stand-in for Learn that lists each query's relevant
    /// pages and takes their text from this library
    #[arg(long, value_name = "DIR", group = "subject", requires = "queries")]
    pub learn_from: Option<PathBuf>,
    /// What --record takes for Learn
    #[arg(
        long,
        value_name = "URL",
        default_value = "https://learn.microsoft.com"
    )]
    pub learn_url: String,
    /// The host program [default: the one beside this program, built first under cargo]
    #[arg(long, value_name = "FILE")]
    pub host: Option<PathBuf>,
    /// The search tool's name
    #[arg(long, default_value = "search_dotnet_docs")]
    pub tool: String,
    /// Pass NAME=VALUE with each search, as JSON if it parses and else as text. A NAME alone is the
    /// argument that takes the query [default: query]
    #[arg(long, value_name = "NAME[=VALUE]", value_parser = argument)]
    pub argument: Vec<Argument>,
    /// Results must start with one of these [default: the .NET ecosystem]
    #[arg(long, value_name = "URL", value_parser = |text: &str| url::Url::parse(text).map(String::from))]
    pub scope_prefix: Vec<String>,
    /// How many results are judged
    #[arg(short, default_value_t = 5, value_parser = clap::value_parser!(u8).range(1..=20))]
    pub k: u8,
    /// Calls a second [default: unlimited on this machine, else 1]
    #[arg(long, value_name = "N")]
    pub rate: Option<f64>,
    /// Generated queries [default: 2000; none with --queries, a rate or a recording]
    #[arg(long, value_name = "N")]
    pub generated: Option<usize>,
    /// Ask only the query with this id, to see a fault again
    #[arg(long, value_name = "ID")]
    pub only: Option<String>,
    /// The seed of the generated queries
    #[arg(long, default_value_t = 1)]
    pub seed: u64,
    /// Fail if fewer judged queries than this share have a useful result
    #[arg(long, value_name = "SHARE", default_value_t = 0.3, value_parser = share)]
    pub min_success: f64,
    /// Fail if nDCG is below this
    #[arg(long, value_name = "SHARE", default_value_t = 0.0, value_parser = share)]
    pub min_ndcg: f64,
    /// Fail if fewer than this share of the queries with an `answer` have it in a relevant page's text
    #[arg(long, value_name = "SHARE", value_parser = share)]
    pub min_answered: Option<f64>,
    /// Fail if any reply's text is longer than this
    #[arg(long, value_name = "N")]
    pub max_reply_bytes: Option<usize>,
    /// Compare with these scores [default: with no other arguments, the committed ones]
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    /// Make this run the baseline, if it has no other fault
    #[arg(long)]
    pub accept: bool,
    /// Write the reports here
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
}

impl Options {
    /// The name of the argument that takes the query.
    pub fn query_argument(&self) -> &str {
        for argument in self.argument.iter().rev() {
            if let Argument::Query(name) = argument {
                return name;
            }
        }
        "query"
    }

    /// The arguments that every search is given.
    pub fn fixed_arguments(&self) -> serde_json::Map<String, Value> {
        let mut fixed = serde_json::Map::new();
        for argument in &self.argument {
            if let Argument::Fixed(name, value) = argument {
                fixed.insert(name.clone(), value.clone());
            }
        }
        fixed
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn a_value_is_json_if_it_parses_and_a_bare_name_takes_the_query() {
        let line = r#"eval --argument a=650 --argument q --argument b=x=y --argument c="8""#;
        let options = Options::parse_from(line.split(' '));
        assert_eq!(options.query_argument(), "q");
        let expected = json!({ "a": 650, "b": "x=y", "c": "8" });
        assert_eq!(Value::Object(options.fixed_arguments()), expected);

        assert_eq!(Options::parse_from(["eval"]).query_argument(), "query");
        assert!(argument("=1").is_err());
        assert!(argument("top=1").is_err());
    }
}
