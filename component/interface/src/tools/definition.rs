//! The shape of an entry in the table of tools, and its form in `tools/list`.
//!
//! Catalogs sign that form, so a change to it makes operators sign theirs again.

use super::arguments::ToolCall;
use serde_json::{Map, Value, json};

/// The most characters in a name, a URL or a section.
pub const MAX_TEXT: usize = 2000;
/// The most characters in a query, which may be a pasted log.
pub const MAX_QUERY: usize = 200_000;

/// A tool, as a model and as a person meet it.
pub struct Tool {
    /// Its name in MCP.
    pub name: &'static str,
    /// What a client shows its user.
    pub title: &'static str,
    /// Tells a model what it does and when to call it.
    pub description: &'static str,
    /// In the order in which they are listed.
    pub arguments: &'static [Argument],
    /// Its form on the command line.
    pub command: Command,
    /// The schema of its structured reply, if it gives one.
    pub(super) output_schema: Option<fn() -> Value>,
    /// Reads an object of arguments into the tool's struct.
    pub(super) read_arguments: fn(Value) -> serde_json::Result<ToolCall>,
}

/// A tool's form on the command line.
pub struct Command {
    /// The word after `dotnet-docs`.
    pub name: &'static str,
    /// The first line of its help.
    pub about: &'static str,
    /// The last lines of its help.
    pub examples: &'static str,
    /// Whether it takes `--explain`.
    pub can_explain: bool,
}

/// One argument of a tool.
pub struct Argument {
    /// Its key in MCP, its field in the tool's struct, and its flag.
    pub name: &'static str,
    /// What it holds.
    pub kind: Kind,
    /// For a model.
    pub description: &'static str,
    /// For a person, beside the flag. A required argument has no flag, so this is not shown.
    pub help: &'static str,
}

/// What an argument holds, and whether it may be left out.
#[derive(Clone, Copy)]
pub enum Kind {
    /// Required text, which on the command line may be several words with no quotes.
    RequiredWords,
    /// Required text, which on the command line is one word.
    RequiredText,
    /// Optional text.
    Text,
    /// An optional whole number.
    Number {
        /// The smallest that is accepted.
        minimum: u32,
        /// The largest that is accepted.
        maximum: u32,
        /// What the tool takes if none is given.
        default: u32,
    },
}

impl Tool {
    /// The tool as `tools/list` gives it.
    pub(super) fn definition(&self, is_open_world: bool) -> Value {
        let mut definition = json!({
            "name": self.name,
            "title": self.title,
            "description": self.description,
            "inputSchema": self.input_schema(),
            "annotations": {
                "readOnlyHint": true,
                "destructiveHint": false,
                "idempotentHint": true,
                "openWorldHint": is_open_world,
            },
        });
        if let Some(output_schema) = self.output_schema {
            definition["outputSchema"] = output_schema();
        }
        definition
    }

    fn input_schema(&self) -> Value {
        let mut properties = Map::new();
        let mut required = Vec::new();
        for argument in self.arguments {
            properties.insert(argument.name.into(), argument.schema());
            if matches!(argument.kind, Kind::RequiredWords | Kind::RequiredText) {
                required.push(argument.name);
            }
        }
        json!({
            "type": "object",
            "properties": properties,
            "required": required,
            "additionalProperties": false,
        })
    }
}

impl Argument {
    fn required_text(&self, limit: usize) -> Value {
        json!({ "type": "string", "description": self.description, "minLength": 1, "maxLength": limit })
    }

    fn schema(&self) -> Value {
        match self.kind {
            Kind::RequiredWords => self.required_text(MAX_QUERY),
            Kind::RequiredText => self.required_text(MAX_TEXT),
            Kind::Text => json!({ "type": "string", "description": self.description }),
            Kind::Number {
                minimum,
                maximum,
                default,
            } => json!({
                "type": "integer",
                "description": self.description,
                "minimum": minimum,
                "maximum": maximum,
                "default": default,
            }),
        }
    }
}
