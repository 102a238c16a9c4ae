//! The commands that call a tool: `search`, `fetch`, `api`, `samples` and `compare`.
//!
//! They are built from [`TOOLS`]. A tool's required argument is positional, and each other one is the flag
//! of the same name:
//!
//! ```text
//! dotnet-docs search split queries --top 3    search_dotnet_docs { "query": "split queries", "top": 3 }
//! ```

use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Command, Error, FromArgMatches, Subcommand, value_parser};
use interface::tools::{Argument, Kind, PROJECT_ARGUMENT, TOOLS, Tool, ToolCall, VERSION_ARGUMENT};
use mcp::tool::Arguments;
use serde_json::Value;

const EXPLAIN: &str = "explain";
const JSON: &str = "json";

/// A call of a tool, and how to show its answer.
pub struct Ask {
    pub call: ToolCall,
    /// Show the parts of each score.
    pub explain: bool,
    /// Print JSON.
    pub json: bool,
}

impl Subcommand for Ask {
    fn augment_subcommands(parent: Command) -> Command {
        parent.subcommands(TOOLS.iter().map(command))
    }

    fn augment_subcommands_for_update(parent: Command) -> Command {
        Self::augment_subcommands(parent)
    }

    fn has_subcommand(name: &str) -> bool {
        tool_of(name).is_some()
    }
}

impl FromArgMatches for Ask {
    fn from_arg_matches(parent: &ArgMatches) -> Result<Self, Error> {
        let Some((name, matches)) = parent.subcommand() else {
            return Err(Error::new(ErrorKind::MissingSubcommand));
        };
        let Some(tool) = tool_of(name) else {
            return Err(Error::new(ErrorKind::InvalidSubcommand));
        };
        let mut arguments = Arguments::new();
        for argument in own_arguments(tool) {
            if let Some(value) = given_value(argument, matches) {
                arguments.insert(argument.name.into(), value);
            }
        }
        let call = ToolCall::parse(tool.name, arguments)
            .map_err(|failure| Error::raw(ErrorKind::ValueValidation, failure))?;
        Ok(Self {
            call,
            explain: tool.command.can_explain && matches.get_flag(EXPLAIN),
            json: matches.get_flag(JSON),
        })
    }

    fn update_from_arg_matches(&mut self, parent: &ArgMatches) -> Result<(), Error> {
        *self = Self::from_arg_matches(parent)?;
        Ok(())
    }
}

fn tool_of(command_name: &str) -> Option<&'static Tool> {
    TOOLS.iter().find(|tool| tool.command.name == command_name)
}

/// All but `project`, since every command already has the option `--project`.
fn own_arguments(tool: &Tool) -> impl Iterator<Item = &'static Argument> {
    let arguments = tool.arguments.iter();
    arguments.filter(|argument| argument.name != PROJECT_ARGUMENT.name)
}

/// A tool's command. Its help lists its own flags first, and ends with those that every command has.
fn command(tool: &Tool) -> Command {
    let (shared, own): (Vec<&Argument>, Vec<&Argument>) =
        own_arguments(tool).partition(|argument| argument.name == VERSION_ARGUMENT.name);
    let mut command = Command::new(tool.command.name)
        .about(tool.command.about)
        .after_help(tool.command.examples)
        .args(own.into_iter().map(arg));
    if tool.command.can_explain {
        let help = "Show what each part of the ranking added to each score";
        command = command.arg(switch(EXPLAIN, help));
    }
    command
        .args(shared.into_iter().map(arg))
        .arg(switch(JSON, "Print JSON"))
}

fn arg(argument: &Argument) -> Arg {
    let flag = argument.name.replace('_', "-");
    let named = Arg::new(argument.name).value_name(argument.name.to_uppercase());
    match argument.kind {
        Kind::RequiredWords => named.required(true).num_args(1..).action(ArgAction::Append),
        Kind::RequiredText => named.required(true),
        Kind::Text => named.long(flag).help(argument.help),
        // The tool checks the bounds, so that a person and a model are told the same.
        Kind::Number { .. } => named
            .long(flag)
            .help(argument.help)
            .value_name("N")
            .value_parser(value_parser!(u32)),
    }
}

fn switch(name: &'static str, help: &'static str) -> Arg {
    Arg::new(name)
        .long(name)
        .help(help)
        .action(ArgAction::SetTrue)
}

/// What was typed for an argument, as an MCP client would have sent it.
fn given_value(argument: &Argument, matches: &ArgMatches) -> Option<Value> {
    match argument.kind {
        Kind::RequiredWords => {
            let words = matches.get_many::<String>(argument.name)?;
            let words: Vec<_> = words.map(String::as_str).collect();
            Some(words.join(" ").into())
        }
        Kind::RequiredText | Kind::Text => {
            let text = matches.get_one::<String>(argument.name)?;
            Some(text.as_str().into())
        }
        Kind::Number { .. } => {
            let number = *matches.get_one::<u32>(argument.name)?;
            Some(number.into())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    fn parse(line: &str) -> Result<Ask, Error> {
        let program = Ask::augment_subcommands(Command::new("test")).no_binary_name(true);
        let matches = program.try_get_matches_from(line.split(' '))?;
        Ask::from_arg_matches(&matches)
    }

    #[test]
    fn a_command_becomes_its_tools_call() {
        for (line, field, expected) in [
            (
                "search split queries",
                "/Search/query",
                json!("split queries"),
            ),
            ("search a --top 3 b", "/Search/query", json!("a b")),
            ("search a --top 3", "/Search/top", json!(3)),
            ("search a", "/Search/top", Value::Null),
            ("fetch /a --page 2", "/Fetch/page", json!(2)),
            ("api List --version 8", "/Lookup/version", json!("8")),
            ("samples a --language vb", "/Samples/language", json!("vb")),
        ] {
            let call = json!(parse(line).unwrap().call);
            assert_eq!(call.pointer(field), Some(&expected), "{line}");
        }
    }

    #[test]
    fn a_wrong_command_is_refused() {
        for line in [
            "search",
            "search a --top many",
            "api A B",
            "fetch /a --explain",
        ] {
            assert!(parse(line).is_err(), "{line}");
        }
    }
}
