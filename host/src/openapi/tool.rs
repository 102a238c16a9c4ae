//! Makes one operation into a tool.

use super::read::{
    Arguments, Document, Endpoint, Obstacle, ReplyFields, arguments_of, marks, replies,
};
use crate::cli::Generate;
use crate::options::web_url;
use crate::terminal;
use crate::usage::Usage;
use anyhow::{Context, Result, anyhow};
use mcp::catalog::{Operation, Route};
use serde_json::{Value, json};

/// How many levels of nested objects are spelt out, if the schema stays small.
const MAX_DEPTH: u32 = 4;
/// Nested objects are spelt out less deeply until a tool's schema is about this small.
const SCHEMA_BYTES: usize = 12_000;
const MAX_DESCRIPTION_CHARS: usize = 1500;
/// Starts the description of a deprecated operation.
pub const DEPRECATED: &str = "Deprecated. ";

/// What became of an operation.
pub enum Conversion {
    Tool(Box<Tool>),
    Skipped(Obstacle),
    /// The document has a fault that concerns only this operation.
    Broken(anyhow::Error),
}

/// A catalog's two entries for a tool.
pub struct Tool {
    /// As `tools/list` gives it.
    pub definition: Value,
    pub route: Route,
}

/// Makes the tool `name`. An error is a mistake in a mark or in the options, and stops the command.
pub fn convert(
    document: &Document,
    endpoint: &Endpoint,
    name: &str,
    options: &Generate,
) -> Result<Conversion> {
    let mut arguments = match arguments_that_fit(document, endpoint) {
        Ok(arguments) => arguments,
        Err(fault) => return Ok(Conversion::Broken(fault)),
    };
    if let Some(obstacle) = reply_obstacle(document, endpoint).or(arguments.obstacle) {
        return Ok(Conversion::Skipped(obstacle));
    }
    arguments.match_path(endpoint.path);
    arguments.cap_page_sizes(options.max_page_size);
    arguments.mark_catch_all(&options.catch_all);
    arguments.spell_out_nulls();

    let base_url = base_url(document, endpoint, options)?;
    let definition = definition(endpoint, name, &arguments);
    // Otherwise `sign` would refuse the whole catalog.
    if let Err(fault) = mcp::validate::compile(&definition["inputSchema"]) {
        return Ok(Conversion::Broken(anyhow!(fault)));
    }

    warn_of_dictionaries(name, &arguments);

    let levels = [endpoint.operation, endpoint.item, &document.root];
    marks::refuse_unknown(&levels)?;
    let withheld = withheld_fields(document, endpoint, name);
    let mut redact = options.redact.clone();
    redact.extend(marks::lists(&levels, marks::REDACT)?.concat());
    redact.extend(withheld);

    let role_lists = marks::lists(&levels, marks::ROLES)?;
    let nearest_roles = role_lists.into_iter().find(|roles| !roles.is_empty());
    let route = Route {
        roles: nearest_roles.unwrap_or_else(|| options.roles.clone()),
        http: Some(Operation {
            method: endpoint.method.clone(),
            base_url,
            path: endpoint.path.into(),
            arguments: arguments.routes,
            body: arguments.body,
            declares_nulls: true,
            discriminators: arguments.discriminators.into_iter().collect(),
            read_only: arguments.read_only.into_iter().collect(),
            redact,
            max_reply_bytes: options.max_reply_bytes,
        }),
    };
    Ok(Conversion::Tool(Box::new(Tool { definition, route })))
}

/// The arguments, at the greatest depth that keeps their schemas small.
fn arguments_that_fit(document: &Document, endpoint: &Endpoint) -> Result<Arguments> {
    let mut depth = MAX_DEPTH;
    loop {
        let arguments = arguments_of(document, endpoint.item, endpoint.operation, depth)?;
        if depth == 0 || serde_json::to_vec(&arguments.schemas)?.len() <= SCHEMA_BYTES {
            return Ok(arguments);
        }
        depth -= 1;
    }
}

fn reply_obstacle(document: &Document, endpoint: &Endpoint) -> Option<Obstacle> {
    if endpoint.method == "HEAD" {
        Some(Obstacle::NoReply)
    } else if replies::is_stream(endpoint.operation) {
        Some(Obstacle::Stream)
    } else if replies::is_all_withheld(document, endpoint.operation) {
        Some(Obstacle::PrivateReply)
    } else {
        None
    }
}

fn base_url(document: &Document, endpoint: &Endpoint, options: &Generate) -> Result<String> {
    let url = match &options.base_url {
        Some(url) => url.clone(),
        None => document.server(endpoint.item, endpoint.operation),
    };
    let advice = "the document names no absolute server; pass --base-url";
    web_url(&url).context(Usage(advice.into()))?;
    Ok(url.trim().trim_end_matches('/').into())
}

fn definition(endpoint: &Endpoint, name: &str, arguments: &Arguments) -> Value {
    let method = endpoint.method.as_str();
    let is_safe = matches!(method, "GET" | "OPTIONS" | "TRACE");
    let is_idempotent = !matches!(method, "POST" | "PATCH");
    let mut definition = json!({
        "name": name,
        "description": description(endpoint.operation, name),
        "inputSchema": {
            "type": "object",
            "properties": arguments.schemas,
            "required": arguments.required,
            "additionalProperties": false,
        },
        "annotations": {
            "readOnlyHint": is_safe,
            "destructiveHint": !is_safe,
            "idempotentHint": is_idempotent,
            "openWorldHint": true,
        },
    });
    mcp::tool::sanitise(&mut definition);
    definition
}

fn description(operation: &Value, name: &str) -> String {
    let mut paragraphs = Vec::new();
    for key in ["summary", "description"] {
        let text = operation[key].as_str().unwrap_or_default().trim();
        if !text.is_empty() {
            paragraphs.push(text);
        }
    }
    paragraphs.dedup();
    let description = if paragraphs.is_empty() {
        // The path is an internal route, so even an undescribed tool does not give it away.
        format!("The API's operation {}.", name.replace('_', " "))
    } else {
        format!("{:.MAX_DESCRIPTION_CHARS$}", paragraphs.join("\n"))
    };
    if operation["deprecated"] == true {
        return format!("{DEPRECATED}{description}");
    }
    description
}

/// An API that reads only bare keys would ignore such an argument, and no reply would show that.
fn warn_of_dictionaries(name: &str, arguments: &Arguments) {
    for parameter in &arguments.restyled_dictionaries {
        terminal::warn(format_args!(
            "{name}: the dictionary `{parameter}` is sent as `{parameter}[key]=value`, which ASP.NET Core binds, \
            and not as OpenAPI's `key=value`. If the API reads the first form, give the parameter `style: deepObject`; \
            if not, list its keys under `properties`"
        ));
    }
}

/// The fields that the reply schemas mark. Warns of each that is also declared with no mark.
fn withheld_fields(document: &Document, endpoint: &Endpoint, name: &str) -> Vec<String> {
    let fields = ReplyFields::of(document, endpoint.operation);
    for field in fields.withheld.intersection(&fields.unmarked) {
        terminal::warn(format_args!(
            "{name}: `{field}` is marked in one schema of its replies, so it is withheld from all"
        ));
    }
    fields.withheld.into_iter().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_description_is_the_operations_prose_or_else_its_name() {
        for (operation, expected) in [
            (json!({ "summary": " A ", "description": "B" }), "A\nB"),
            (json!({ "summary": "A", "description": "A" }), "A"),
            (
                json!({ "summary": "A", "deprecated": true }),
                "Deprecated. A",
            ),
            (json!({ "summary": " " }), "The API's operation get order."),
        ] {
            assert_eq!(description(&operation, "get_order"), expected);
        }
    }
}
