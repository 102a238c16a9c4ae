//! The tools as the MCP server sees them.

use crate::browser;
use crate::service::Documentation;
use interface::tools::{INSTRUCTIONS, ToolCall, definitions};
use mcp::auth::Caller;
use mcp::tool::{Application, Arguments, Asset, CallContext, Failure, Identity, Reply};
use serde_json::{Value, json};

impl Application for Documentation {
    fn identity(&self) -> Identity {
        Identity {
            name: interface::SERVER_NAME,
            version: interface::VERSION,
            user_agent: interface::user_agent(),
        }
    }

    fn definitions(&self) -> Vec<Value> {
        definitions(self.is_online())
    }

    fn instructions(&self) -> &'static str {
        INSTRUCTIONS
    }

    fn asset(&self, path: &str) -> Option<Asset> {
        browser::asset(path)
    }

    fn page_choices(&self, caller: &Caller, tools: &[&str]) -> Value {
        browser::choices(&self.for_caller(caller, None), tools)
    }

    fn call(
        &self,
        name: &str,
        arguments: Arguments,
        context: &CallContext,
    ) -> Result<Reply, Failure> {
        let endpoint_version = context.parameter("version");
        let tools = self.for_caller(context.caller, endpoint_version.as_deref());
        if browser::is_asking(context) {
            return browser::reply(tools, ToolCall::parse(name, arguments)?);
        }
        Ok(match ToolCall::parse(name, arguments)? {
            ToolCall::Search(arguments) => {
                let results = tools.search(&arguments)?;
                Reply {
                    text: results.to_string(),
                    structured: Some(json!(results)),
                }
            }
            ToolCall::Fetch(arguments) => tools.fetch(&arguments)?.into(),
            ToolCall::Compare(arguments) => tools.compare(&arguments)?.into(),
            ToolCall::Lookup(arguments) => tools.lookup(&arguments)?.into(),
            ToolCall::Samples(arguments) => tools.samples(&arguments)?.to_string().into(),
        })
    }
}
