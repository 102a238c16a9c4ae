//! What an application gives the server, and what its tools are given and give back.

pub use crate::sanitise::{remove_invisible, sanitise};

use crate::caller::Caller;
use serde_json::{Map, Value, json};

/// A call's arguments, by name.
pub type Arguments = Map<String, Value>;

/// What runs inside the server: its name, its built-in tools and its page.
pub trait Application {
    /// What the server calls itself.
    fn identity(&self) -> Identity;
    /// Each tool as `tools/list` gives it.
    fn definitions(&self) -> Vec<Value>;
    /// Tells a model when to use the tools.
    fn instructions(&self) -> &'static str;
    /// The file of the page for people that is served at `path`, such as `/`. It needs no credential.
    fn asset(&self, path: &str) -> Option<Asset>;
    /// What the page's forms offer to a caller, given the names of the tools that it may use.
    fn page_choices(&self, _caller: &Caller, _tools: &[&str]) -> Value {
        Value::Null
    }
    /// Runs a tool. The arguments already fit its schema.
    fn call(
        &self,
        name: &str,
        arguments: Arguments,
        context: &CallContext,
    ) -> Result<Reply, Failure>;
}

/// How the server names itself to clients and to other servers.
#[derive(Debug, Clone)]
pub struct Identity {
    /// The name in `serverInfo`, in the published catalog and in the authentication realm.
    pub name: &'static str,
    /// The version in `serverInfo`.
    pub version: &'static str,
    /// The `User-Agent` that catalogued APIs see.
    pub user_agent: String,
}

/// A file that is served as it is.
#[derive(Debug, Clone, Copy)]
pub struct Asset {
    /// Such as `text/html`. The server adds the charset.
    pub media_type: &'static str,
    /// The file's content.
    pub text: &'static str,
}

/// What a tool knows of a call, apart from its arguments.
#[derive(Debug, Clone, Copy)]
pub struct CallContext<'a> {
    /// Who is calling.
    pub caller: &'a Caller,
    /// The query of the endpoint's URL, without its `?`. It is empty on stdio.
    pub query: &'a str,
}

impl CallContext<'_> {
    /// A parameter of the endpoint's URL, decoded.
    pub fn parameter(&self, name: &str) -> Option<String> {
        let pairs = url::form_urlencoded::parse(self.query.as_bytes());
        // The last counts, so that one added to a URL overrides an earlier one.
        let (_, value) = pairs.filter(|(found, _)| found == name).last()?;
        Some(value.into_owned())
    }
}

/// A tool's answer.
#[derive(Debug)]
pub struct Reply {
    /// What a model reads.
    pub text: String,
    /// The same answer for programs, sent as `structuredContent`.
    pub structured: Option<Value>,
}

impl From<String> for Reply {
    fn from(text: String) -> Self {
        Self {
            text,
            structured: None,
        }
    }
}

/// Something that the model can act on, so it travels as a result and not as a protocol error.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Failure {
    /// The arguments are at fault.
    #[error("{0}")]
    Invalid(String),
    /// The arguments are sound, but there is no answer to be had.
    #[error("{0}")]
    Unavailable(String),
}

/// A `tools/call` result.
pub fn result(outcome: Result<Reply, Failure>) -> Value {
    let is_error = outcome.is_err();
    let reply = outcome.unwrap_or_else(|failure| failure.to_string().into());
    let mut result = json!({ "content": [{ "type": "text" }], "isError": is_error });
    // These are moved in, where `json!` would copy them.
    result["content"][0]["text"] = reply.text.into();
    if let Some(structured) = reply.structured {
        result["structuredContent"] = structured;
    }
    sanitise(&mut result);
    result
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_parameter_of_a_name_counts() {
        let caller = Caller::owner();
        let cases = [
            ("", None),
            ("other=1", None),
            ("a=1", Some("1")),
            ("a=1&b=2&a=3", Some("3")),
            ("a=x+y%21", Some("x y!")),
        ];
        for (query, expected) in cases {
            let context = CallContext {
                caller: &caller,
                query,
            };
            assert_eq!(context.parameter("a").as_deref(), expected, "{query}");
        }
    }
}
