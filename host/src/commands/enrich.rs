//! `catalog enrich`: asks a model for better descriptions. Nothing else is taken from its reply, and the
//! result is unsigned, so a person reads it before any agent does.

use super::terminal::{self, count};
use crate::cli::Enrich;
use crate::options::{Config, read_catalog, web_url};
use crate::{openapi, read_text, warn, web};
use anyhow::{Context, Result, ensure};
use mcp::catalog::name_of;
use serde_json::{Value, json};
use std::time::Duration;

const PROMPT: &str = "You improve the description of one tool that an AI agent may call. Use only the facts given. \
Reply with one JSON object: {\"description\": what the tool does and when to use it, \"example\": one short example of \
arguments, \"safety\": its side effects, \"errors\": its typical errors and what to do, \"arguments\": {name: description}}. \
Every value but `arguments` is a string. Leave out what you do not know.";
/// Clients cut a description at about this length.
const MAX_DESCRIPTION: usize = 2000;
const MAX_CONTEXT: usize = 8000;

pub async fn run(config: &Config, arguments: &Enrich) -> Result<String> {
    super::catalog::apart(&arguments.file, &arguments.output)?;
    let mut catalog = read_catalog(&arguments.file)?;
    let document = arguments
        .openapi
        .as_deref()
        .map(openapi::Document::read)
        .transpose()?;
    let sources = arguments
        .context
        .iter()
        .map(|path| read_text(path))
        .collect::<Result<Vec<_>>>()?
        .join("\n");
    let url = web_url(&format!(
        "{}/chat/completions",
        arguments
            .endpoint
            .trim_end_matches('/')
            .trim_end_matches("/chat/completions")
    ))?;
    let (client, key) = (
        web::client(
            &url,
            config.options.ca_file.as_deref(),
            Duration::from_secs(180),
        )?,
        web::token("DOTNET_DOCS_MODEL_KEY", &url)?,
    );
    let (bar, mut enriched) = (terminal::progress("enriching"), 0);
    bar.set_length(catalog.operations().count() as u64);
    for tool in &mut catalog.tools {
        let Some(operation) = catalog
            .routes
            .get(name_of(tool))
            .and_then(|route| route.http.as_ref())
        else {
            continue;
        };
        let described = document
            .as_ref()
            .map(|document| document.public_text(&operation.method, &operation.path));
        let facts = json!({ "tool": tool, "method": operation.method, "openapi": described, "source": excerpts(&sources, name_of(tool)) });
        let messages = json!([{ "role": "system", "content": PROMPT }, { "role": "user", "content": facts.to_string() }]);
        let request = client
            .post(url.clone())
            .header("content-type", "application/json")
            .body(json!({ "model": arguments.model, "messages": messages }).to_string());
        let reply = async {
            web::body(
                key.iter()
                    .fold(request, reqwest::RequestBuilder::bearer_auth)
                    .send()
                    .await?
                    .error_for_status()?,
            )
            .await
        };
        match reply.await.and_then(|reply| apply(tool, &reply)) {
            Ok(()) => enriched += 1,
            Err(error) if enriched == 0 && error.is::<reqwest::Error>() => {
                return Err(error.context("the model could not be asked"));
            }
            Err(error) => bar.suspend(|| {
                warn(format_args!(
                    "{} keeps its description: {error:#}",
                    name_of(tool)
                ))
            }),
        }
        bar.inc(1);
    }
    ensure!(enriched > 0, "no tool was enriched");
    (catalog.seal, catalog.salt) = (None, String::new());
    super::catalog::write(&arguments.output, &catalog)?;
    Ok(format!(
        "{}: an unsigned draft with {} reworded. Read it with `catalog diff`, then sign it.",
        arguments.output.display(),
        count(enriched, "tool")
    ))
}

/// All of a short source; of a long one, the lines around each mention of the tool.
fn excerpts(sources: &str, name: &str) -> String {
    let bare = |text: &str| text.to_lowercase().replace(['_', '-'], "");
    let (lines, name): (Vec<_>, _) = (sources.lines().collect(), bare(name));
    let around = (0..lines.len())
        .filter(|&at| bare(lines[at]).contains(&name))
        .map(|at| lines[at.saturating_sub(12)..lines.len().min(at + 25)].join("\n"));
    let text = if sources.len() <= MAX_CONTEXT {
        sources.into()
    } else {
        around.take(8).collect::<Vec<_>>().join("\n…\n")
    };
    format!("{text:.MAX_CONTEXT$}")
}

fn apply(tool: &mut Value, reply: &[u8]) -> Result<()> {
    let reply: Value = serde_json::from_slice(reply)?;
    let content = reply["choices"][0]["message"]["content"]
        .as_str()
        .unwrap_or_default();
    // Models wrap JSON in fences and remarks.
    let object = content
        .find('{')
        .zip(content.rfind('}'))
        .and_then(|(start, end)| content.get(start..=end));
    let mut draft: Value =
        serde_json::from_str(object.context("the model's reply holds no JSON")?)?;
    mcp::tool::sanitise(&mut draft);
    let mut description = draft["description"]
        .as_str()
        .context("the model's reply has no description")?
        .to_owned();
    for (label, key) in [
        ("Example", "example"),
        ("Safety", "safety"),
        ("Errors", "errors"),
    ] {
        description.extend(
            draft
                .get(key)
                .filter(|text| !text.is_null() && **text != "")
                .map(|text| {
                    format!(
                        "\n{label}: {}",
                        text.as_str().map_or(text.to_string(), Into::into)
                    )
                }),
        );
    }
    tool["description"] = format!("{description:.MAX_DESCRIPTION$}").into();
    for (name, schema) in tool
        .pointer_mut("/inputSchema/properties")
        .and_then(Value::as_object_mut)
        .into_iter()
        .flatten()
    {
        if let Some((schema, text)) = schema
            .as_object_mut()
            .zip(draft["arguments"][name].as_str())
        {
            schema.insert("description".into(), format!("{text:.400}").into());
        }
    }
    Ok(())
}
