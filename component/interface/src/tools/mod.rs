//! Each tool's one definition, from which its listing, validation, catalog entry, command and reference
//! derive.
//!
//! To give a tool another argument, add a field to its struct in `arguments.rs`, and an entry of the same
//! name to its list in `table.rs`:
//!
//! ```text
//! pub author: Option<String>,
//!
//! Argument { name: "author", kind: Kind::Text, description: "Only pages by this author.", help: "..." },
//! ```
//!
//! MCP then lists and validates `author`, and the command line takes `--author`.

mod arguments;
mod definition;
mod table;

pub use arguments::{
    CompareArguments, FetchArguments, LookupArguments, SamplesArguments, SearchArguments, ToolCall,
};
pub use definition::{Argument, Command, Kind, MAX_QUERY, MAX_TEXT, Tool};
pub use table::{
    DEFAULT_TOKENS, INSTRUCTIONS, MAX_TOP, PROJECT_ARGUMENT, TOKENS, TOOLS, VERSION_ARGUMENT,
};

use mcp::tool::{Arguments, Failure};
use serde_json::Value;

/// Each tool as `tools/list` gives it. `is_open_world` says that the tools may reach the network.
pub fn definitions(is_open_world: bool) -> Vec<Value> {
    TOOLS
        .iter()
        .map(|tool| tool.definition(is_open_world))
        .collect()
}

impl ToolCall {
    /// Gives a call of the tool `name` its types. The bounds in the tool's schema are not checked here.
    pub fn parse(name: &str, arguments: Arguments) -> Result<Self, Failure> {
        let Some(tool) = TOOLS.iter().find(|tool| tool.name == name) else {
            return Err(Failure::Unavailable(format!(
                "This version of the server has no tool `{name}`."
            )));
        };
        (tool.read_arguments)(Value::Object(arguments))
            .map_err(|error| Failure::Invalid(format!("The arguments are not valid: {error}.")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn each_struct_has_exactly_the_arguments_of_its_entry() {
        for tool in &TOOLS {
            let mut given = Arguments::new();
            for argument in tool.arguments {
                let value = match argument.kind {
                    Kind::Number { default, .. } => json!(default),
                    _ => json!(argument.name),
                };
                given.insert(argument.name.into(), value);
            }
            let fields = match ToolCall::parse(tool.name, given.clone()).unwrap() {
                ToolCall::Search(arguments) => json!(arguments),
                ToolCall::Fetch(arguments) => json!(arguments),
                ToolCall::Lookup(arguments) => json!(arguments),
                ToolCall::Samples(arguments) => json!(arguments),
                ToolCall::Compare(arguments) => json!(arguments),
            };
            assert_eq!(fields, Value::Object(given), "{}", tool.name);
        }
    }

    #[test]
    fn the_listing_is_under_8_kb() {
        let size = json!({ "tools": definitions(false) }).to_string().len();
        assert!(size < 8000, "{size}");
    }

    #[test]
    fn a_call_that_cannot_be_read_says_why() {
        let unknown = "This version of the server has no tool `nothing`.";
        let missing = "The arguments are not valid: missing field `query`.";
        for (name, expected) in [
            ("nothing", Failure::Unavailable(unknown.into())),
            ("search_dotnet_docs", Failure::Invalid(missing.into())),
            ("search_dotnet_samples", Failure::Invalid(missing.into())),
        ] {
            let failure = ToolCall::parse(name, Arguments::new()).unwrap_err();
            assert_eq!(failure, expected);
        }
    }

    #[test]
    fn each_schema_is_valid_and_requires_only_its_first_argument() {
        for (tool, definition) in TOOLS.iter().zip(definitions(false)) {
            let schema = &definition["inputSchema"];
            assert!(mcp::validate::compile(schema).is_ok(), "{}", tool.name);
            assert_eq!(schema["required"], json!([tool.arguments[0].name]));
        }
    }
}
