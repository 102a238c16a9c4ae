//! What an entry that is already there was told, so that running `setup` again does not undo it.
//!
//! ```text
//! earlier    --stdio --data-dir old --offline
//! given      --stdio --data-dir new --ca-file ca.pem
//! written    --stdio --data-dir new --offline --ca-file ca.pem
//! ```

use crate::cli::Cli;
use crate::clients::program::CommandLine;
use clap::CommandFactory;
use serde_json::Value;

/// One of this program's options, as an entry has it.
#[derive(Debug, Clone, PartialEq)]
pub struct Argument {
    /// Such as `--project`.
    pub flag: String,
    /// Such as `--project` and `shop`, or only `--project=shop`.
    words: Vec<String>,
}

/// The choices in an entry. The default stands for no entry.
#[derive(Default)]
pub struct Earlier {
    /// The remote server, whether the client or the bridge connects to it.
    pub url: Option<String>,
    arguments: Vec<Argument>,
}

impl Earlier {
    /// Reads an entry, passing over whatever has another shape than expected.
    pub fn of(entry: &Value) -> Self {
        let items = entry["args"].as_array().into_iter().flatten();
        let line = CommandLine {
            command: entry["command"].as_str().unwrap_or_default().to_owned(),
            arguments: items.map(word_of).collect(),
        };
        let (_, words) = line.program();
        // What comes before `--` is a launcher's, as in `dotnet run --project x -- --stdio`.
        let own_words = words.rsplit(|word| word == "--").next();
        let mut arguments = arguments_in(own_words.unwrap_or_default());
        // It cannot go with `--stdio`.
        arguments.retain(|argument| argument.flag != "--http");

        let direct = entry["httpUrl"].as_str().or(entry["url"].as_str());
        let remote = arguments.iter().find(|own| own.flag == "--remote");
        let url = direct.or(remote.and_then(Argument::value));
        Self {
            url: url.map(String::from),
            arguments,
        }
    }

    /// Whether the entry has an option, with any value.
    pub fn has(&self, flag: &str) -> bool {
        self.arguments.iter().any(|own| own.flag == flag)
    }

    /// Whether the entry has an option with the same value.
    pub fn contains(&self, argument: &Argument) -> bool {
        self.arguments.contains(argument)
    }

    /// Leaves an option out of what is kept.
    pub fn forget(&mut self, flag: &str) {
        self.arguments.retain(|own| own.flag != flag);
    }

    /// The earlier arguments with the given ones laid over them. Each keeps its place, so that a run that
    /// gives nothing new changes nothing.
    pub fn joined_with(&self, words: &[String]) -> Vec<String> {
        let given = arguments_in(words);
        let mut joined = Vec::new();
        for old in &self.arguments {
            let new = given.iter().find(|new| new.flag == old.flag);
            joined.extend_from_slice(&new.unwrap_or(old).words);
        }
        for new in given {
            if !self.has(&new.flag) {
                joined.extend(new.words);
            }
        }
        joined
    }
}

impl Argument {
    fn value(&self) -> Option<&str> {
        match self.words.as_slice() {
            [_, value] => Some(value.as_str()),
            [word] => word.split_once('=').map(|(_, value)| value),
            _ => None,
        }
    }
}

/// A number may have been written without quotes.
fn word_of(item: &Value) -> String {
    match item {
        Value::String(word) => word.clone(),
        other => other.to_string(),
    }
}

/// This program's options among some words. Any other word would keep the server from starting.
pub fn arguments_in(words: &[String]) -> Vec<Argument> {
    let cli = Cli::command();
    let mut arguments = Vec::new();
    let mut rest = words.iter();
    while let Some(word) = rest.next() {
        let flag = word.split('=').next().unwrap_or_default();
        let Some(name) = flag.strip_prefix("--") else {
            continue;
        };
        let Some(known) = cli.get_arguments().find(|own| own.get_long() == Some(name)) else {
            continue;
        };
        let mut own_words = vec![word.clone()];
        let needs_value = known.get_action().takes_values() && !known.is_require_equals_set();
        if needs_value && !word.contains('=') {
            let Some(value) = rest.next() else { break };
            own_words.push(value.clone());
        }
        arguments.push(Argument {
            flag: flag.to_owned(),
            words: own_words,
        });
    }
    arguments
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    fn words(line: &str) -> Vec<String> {
        line.split(' ').map(String::from).collect()
    }

    #[test]
    fn only_this_programs_options_are_kept_and_a_given_one_wins() {
        let given = words("--stdio --data-dir new");
        for (line, expected) in [
            ("old", "--stdio --data-dir new"),
            (
                "old --offline --stdio --data-dir=old --max-calls 2",
                "--offline --stdio --data-dir new --max-calls 2",
            ),
            (
                "cmd /d /c call old.cmd --stdio --offline=false",
                "--stdio --offline=false --data-dir new",
            ),
            (
                "dnx dotnet-docs --yes --stdio --offline",
                "--stdio --offline --data-dir new",
            ),
            (
                "dotnet run --project x -- --stdio --offline",
                "--stdio --offline --data-dir new",
            ),
            ("old --http a --project", "--stdio --data-dir new"),
        ] {
            let mut arguments = words(line);
            let command = arguments.remove(0);
            let earlier = Earlier::of(&json!({ "command": command, "args": arguments }));
            assert_eq!(earlier.joined_with(&given), words(expected), "{line}");
        }
    }

    #[test]
    fn a_remote_server_is_found_in_each_shape() {
        for (entry, expected) in [
            (json!({ "url": "a" }), Some("a")),
            (json!({ "httpUrl": "a" }), Some("a")),
            (json!({ "args": ["--remote", "a"] }), Some("a")),
            (json!({ "args": ["--remote=a?b=c"] }), Some("a?b=c")),
            (json!({ "args": ["--stdio"] }), None),
            (json!("a"), None),
        ] {
            assert_eq!(Earlier::of(&entry).url.as_deref(), expected, "{entry}");
        }
    }
}
