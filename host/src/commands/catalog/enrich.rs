//! `catalog enrich`: asks a model for better descriptions. Nothing else is taken from its reply, and the
//! result is unsigned, so a person reads it before any agent does.

use super::output::{refuse_overwrite, write_output};
use crate::cli::Enrich;
use crate::files::read_text;
use crate::options::{Config, read_catalog, web_url};
use crate::terminal::{self, count};
use crate::{openapi, web};
use anyhow::{Context, Result, ensure};
use mcp::catalog::name_of;
use serde_json::{Value, json};
use std::path::PathBuf;
use std::time::Duration;

const PROMPT: &str = "You improve the description of one tool that an AI agent may call. Use only the facts given. \
Reply with one JSON object: {\"description\": what the tool does and when to use it, \"example\": one short example of \
arguments, \"safety\": its side effects, \"errors\": its typical errors and what to do, \"arguments\": {name: description}}. \
Every value but `arguments` is a string. Leave out what you do not know.";
const COMPLETIONS_PATH: &str = "/chat/completions";
const TIME_LIMIT: Duration = Duration::from_secs(180);
/// Clients cut a description at about this length.
const MAX_DESCRIPTION: usize = 2000;
const MAX_ARGUMENT_DESCRIPTION: usize = 400;
/// The most of the API's source that is sent with one tool.
const MAX_CONTEXT: usize = 8000;
const MAX_EXCERPTS: usize = 8;
/// An excerpt has this many lines before the mention of a tool, and this many from the mention on.
const LINES_BEFORE: usize = 12;
const LINES_FROM: usize = 25;

/// Writes the draft, and returns the text that says so.
pub async fn run(config: &Config, arguments: &Enrich) -> Result<String> {
    refuse_overwrite(&arguments.file, &arguments.output)?;
    let mut catalog = read_catalog(&arguments.file)?;
    let document = match &arguments.openapi {
        Some(path) => Some(openapi::Document::read(path)?),
        None => None,
    };
    let sources = read_all(&arguments.context)?;
    let model = Model::new(config, arguments)?;

    let bar = terminal::progress("enriching");
    bar.set_length(catalog.operations().count() as u64);
    let mut enriched = 0;
    for tool in &mut catalog.tools {
        let name = name_of(tool).to_owned();
        let route = catalog.routes.get(&name);
        let Some(operation) = route.and_then(|route| route.http.as_ref()) else {
            continue;
        };
        let described = document
            .as_ref()
            .map(|document| document.public_text(&operation.method, &operation.path));
        let facts = json!({
            "tool": tool,
            "method": operation.method,
            "openapi": described,
            "source": excerpts(&sources, &name),
        });
        match model.reword(tool, &facts).await {
            Ok(()) => enriched += 1,
            // If no request has worked yet, the rest would fail in the same way.
            Err(error) if enriched == 0 && error.is::<reqwest::Error>() => {
                return Err(error.context("the model could not be asked"));
            }
            Err(error) => bar.suspend(|| {
                terminal::warn(format_args!("{name} keeps its description: {error:#}"));
            }),
        }
        bar.inc(1);
    }
    ensure!(enriched > 0, "no tool was enriched");

    catalog.seal = None;
    catalog.salt.clear();
    write_output(&arguments.output, &catalog)?;
    Ok(format!(
        "{}: an unsigned draft with {} reworded. Read it with `catalog diff`, then sign it.",
        arguments.output.display(),
        count(enriched, "tool")
    ))
}

fn read_all(paths: &[PathBuf]) -> Result<String> {
    let mut texts = Vec::new();
    for path in paths {
        texts.push(read_text(path)?);
    }
    Ok(texts.join("\n"))
}

/// A model behind an OpenAI-compatible API.
struct Model {
    name: String,
    url: url::Url,
    client: reqwest::Client,
    key: Option<String>,
}

impl Model {
    fn new(config: &Config, arguments: &Enrich) -> Result<Self> {
        let endpoint = arguments.endpoint.trim_end_matches('/');
        let base = endpoint.trim_end_matches(COMPLETIONS_PATH);
        let url = web_url(&format!("{base}{COMPLETIONS_PATH}"))?;
        let client = web::client(&url, config.options.ca_file.as_deref(), TIME_LIMIT)?;
        let key = web::token("DOTNET_DOCS_MODEL_KEY", &url)?;
        Ok(Self {
            name: arguments.model.clone(),
            url,
            client,
            key,
        })
    }

    /// Gives a tool the model's descriptions. On an error it is left as it is.
    async fn reword(&self, tool: &mut Value, facts: &Value) -> Result<()> {
        let body = json!({
            "model": self.name,
            "messages": [
                { "role": "system", "content": PROMPT },
                { "role": "user", "content": facts.to_string() },
            ],
        });
        let mut request = self
            .client
            .post(self.url.clone())
            .header("content-type", "application/json")
            .body(body.to_string());
        if let Some(key) = &self.key {
            request = request.bearer_auth(key);
        }
        let response = request.send().await?.error_for_status()?;
        let draft = draft_in(&web::body(response).await?)?;
        describe_tool(tool, description(&draft)?);
        describe_arguments(tool, &draft);
        Ok(())
    }
}

/// All of a short source; of a long one, the lines around each mention of the tool.
fn excerpts(sources: &str, name: &str) -> String {
    if sources.len() <= MAX_CONTEXT {
        return sources.into();
    }
    let name = comparable(name);
    let lines: Vec<_> = sources.lines().collect();
    let mut excerpts = Vec::new();
    for (at, line) in lines.iter().enumerate() {
        if excerpts.len() == MAX_EXCERPTS {
            break;
        }
        if comparable(line).contains(&name) {
            let start = at.saturating_sub(LINES_BEFORE);
            let end = lines.len().min(at + LINES_FROM);
            excerpts.push(lines[start..end].join("\n"));
        }
    }
    let text = excerpts.join("\n…\n");
    format!("{text:.MAX_CONTEXT$}")
}

/// Makes the tool `get_order` and the method `GetOrder` alike.
fn comparable(text: &str) -> String {
    text.to_lowercase().replace(['_', '-'], "")
}

/// The object that the prompt asks for, from the body of a chat completion.
fn draft_in(reply: &[u8]) -> Result<Value> {
    let reply: Value = serde_json::from_slice(reply)?;
    let content = &reply["choices"][0]["message"]["content"];
    let object = outermost_braces(content.as_str().unwrap_or_default())
        .context("the model's reply holds no JSON")?;
    let mut draft: Value = serde_json::from_str(object)?;
    mcp::tool::sanitise(&mut draft);
    Ok(draft)
}

/// Models wrap JSON in fences and remarks.
fn outermost_braces(text: &str) -> Option<&str> {
    let start = text.find('{')?;
    let end = text.rfind('}')?;
    text.get(start..=end)
}

fn description(draft: &Value) -> Result<String> {
    let mut description = draft["description"]
        .as_str()
        .context("the model's reply has no description")?
        .to_owned();
    for (label, key) in [
        ("Example", "example"),
        ("Safety", "safety"),
        ("Errors", "errors"),
    ] {
        let text = match &draft[key] {
            Value::Null => continue,
            Value::String(text) => text.clone(),
            other => other.to_string(),
        };
        if !text.is_empty() {
            description += &format!("\n{label}: {text}");
        }
    }
    Ok(format!("{description:.MAX_DESCRIPTION$}"))
}

/// A deprecated tool stays so, whatever the model wrote.
fn describe_tool(tool: &mut Value, mut description: String) {
    let old = tool["description"].as_str().unwrap_or_default();
    if old.starts_with(openapi::DEPRECATED) && !description.starts_with(openapi::DEPRECATED) {
        description.insert_str(0, openapi::DEPRECATED);
    }
    tool["description"] = description.into();
}

/// Only arguments that the tool already has are described, so a model cannot add one.
fn describe_arguments(tool: &mut Value, draft: &Value) {
    let Some(Value::Object(properties)) = tool.pointer_mut("/inputSchema/properties") else {
        return;
    };
    for (name, schema) in properties {
        if let Some(schema) = schema.as_object_mut()
            && let Some(text) = draft["arguments"][name].as_str()
        {
            let text = format!("{text:.MAX_ARGUMENT_DESCRIPTION$}");
            openapi::reword(schema, &text);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_description_is_taken_only_from_a_reply_that_has_one() {
        let cases = [
            (r#"Here: {"description":"A."} Done."#, Some("A.")),
            (
                r#"{"description":"A.","example":{"id":1},"safety":"","errors":"None."}"#,
                Some("A.\nExample: {\"id\":1}\nErrors: None."),
            ),
            (r#"{"example":"a"}"#, None),
            ("} no {", None),
        ];
        for (content, expected) in cases {
            let reply = json!({ "choices": [{ "message": { "content": content } }] }).to_string();
            let outcome = draft_in(reply.as_bytes()).and_then(|draft| description(&draft));
            assert_eq!(outcome.ok().as_deref(), expected, "{content}");
        }
    }

    #[test]
    fn what_generate_noted_is_kept() {
        let top = json!({ "description": "Old. Sent as `$top` in the query." });
        let mut tool = json!({ "description": "Deprecated. Old.", "inputSchema": { "properties": { "top": top } } });
        describe_tool(&mut tool, "New.".into());
        describe_arguments(&mut tool, &json!({ "arguments": { "top": "New." } }));
        assert_eq!(tool["description"], "Deprecated. New.");
        let top = &tool["inputSchema"]["properties"]["top"];
        assert_eq!(top["description"], "New. Sent as `$top` in the query.");
    }
}
