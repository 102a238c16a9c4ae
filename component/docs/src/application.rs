//! The tools as the MCP server sees them.

use crate::service::Documentation;
use interface::tools::{INSTRUCTIONS, ToolCall, definitions};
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
        let (media_type, text) = match path {
            "/" => ("text/html", include_str!("../page/index.html")),
            "/page.js" => ("text/javascript", include_str!("../page/page.js")),
            "/page.css" => ("text/css", include_str!("../page/page.css")),
            _ => return None,
        };
        Some(Asset { media_type, text })
    }

    fn call(
        &self,
        name: &str,
        arguments: Arguments,
        context: &CallContext,
    ) -> Result<Reply, Failure> {
        let endpoint_version = context.parameter("version");
        let tools = self.for_caller(context.caller, endpoint_version.as_deref());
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
