//! What the page at `/` is given: its files, the choices in its forms, and the tools' replies as HTML.
//!
//! The page calls `/execute/TOOL?for=page`, so it passes the same guards as any other client. The reply's
//! `structuredContent` has one of two shapes:
//!
//! ```text
//! a list       {"results": [{"title", "url", "source", "provenance", "html"}], "notes": [...]}
//! a document   {"html": "<h1 id=...", "notes": ["URL: https://...", "Source: ..."]}
//! ```

mod files;
mod html;
mod links;
mod tags;

pub use files::asset;

use crate::call::Call;
use crate::scope;
use crate::service::Tools;
use crate::tools::samples::Sample;
use crate::tools::search::Hit;
use index::dotnet::LANGUAGES;
use index::dotnet::urls::LEARN;
use index::markdown;
use interface::tools::ToolCall;
use mcp::tool::{CallContext, Failure, Reply};
use serde_json::{Value, json};
use url::Url;

/// The tools whose refusal of a scope lists them all, so that their callers learn nothing new here.
const SCOPED_TOOLS: [&str; 2] = ["search_dotnet_docs", "search_dotnet_samples"];

/// Whether a call is the page's.
pub fn is_asking(context: &CallContext) -> bool {
    context.parameter("for").as_deref() == Some("page")
}

/// What the forms offer to a caller who may use the tools that are named in `visible`.
pub fn choices(tools: &Tools, visible: &[&str]) -> Value {
    let may_search = visible.iter().any(|name| SCOPED_TOOLS.contains(name));
    let scopes = match tools.call(None, None) {
        Ok(call) if may_search => scope::names(&call.library.own_sets()),
        _ => Vec::new(),
    };
    json!({ "scopes": scopes, "languages": LANGUAGES })
}

/// Runs a tool, and gives its whole reply as HTML.
pub fn reply(tools: Tools, asked: ToolCall) -> Result<Reply, Failure> {
    let tools = tools.unpaged();
    let call = tools.call(None, None)?;
    let structured = match asked {
        ToolCall::Search(arguments) => {
            let found = tools.search(&arguments)?;
            let results = found.results.iter().map(|own| hit(&call, own));
            json!({ "results": Vec::from_iter(results), "notes": found.notes })
        }
        ToolCall::Samples(arguments) => {
            let found = tools.samples(&arguments)?;
            let results = found.samples.iter().map(|own| sample(&call, own));
            json!({ "results": Vec::from_iter(results), "notes": found.notes })
        }
        ToolCall::Fetch(arguments) => document(&call, &tools.fetch(&arguments)?),
        ToolCall::Lookup(arguments) => document(&call, &tools.lookup(&arguments)?),
        ToolCall::Compare(arguments) => document(&call, &tools.compare(&arguments)?),
    };
    Ok(Reply {
        text: String::new(),
        structured: Some(structured),
    })
}

fn hit(call: &Call, hit: &Hit) -> Value {
    let mut result = json!(hit);
    result["html"] = rendered(call, &hit.snippet, &hit.url).into();
    result
}

fn sample(call: &Call, sample: &Sample) -> Value {
    let introduction = sample.introduction.join("\n\n");
    let code = markdown::fenced(&sample.language, &sample.code);
    json!({
        "title": sample.title,
        "url": sample.url,
        "source": sample.source,
        "provenance": sample.provenance,
        "html": rendered(call, &format!("{introduction}\n\n{code}"), &sample.url),
    })
}

fn document(call: &Call, reply: &str) -> Value {
    let (notes, body) = split_notes(reply);
    let url = notes.iter().find_map(|note| note.strip_prefix("URL: "));
    json!({ "html": rendered(call, body, url.unwrap_or(LEARN)), "notes": notes })
}

/// A reply that does not open with a heading has notes, one a line, up to its first empty line.
fn split_notes(reply: &str) -> (Vec<&str>, &str) {
    if reply.starts_with("# ") {
        return (Vec::new(), reply);
    }
    let (notes, body) = reply.split_once("\n\n").unwrap_or((reply, ""));
    (notes.lines().collect(), body)
}

/// `url` is that of the page which the text is from.
fn rendered(call: &Call, text: &str, url: &str) -> String {
    let base = Url::parse(url).ok();
    html::render(text, &|target| links::resolve(call, base.as_ref(), target))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn notes_end_at_the_first_empty_line() {
        for (reply, notes, body) in [
            ("URL: a\nb\n\n# T\n\nc", vec!["URL: a", "b"], "# T\n\nc"),
            ("# T\n\nc", vec![], "# T\n\nc"),
            ("Only a note.", vec!["Only a note."], ""),
        ] {
            assert_eq!(split_notes(reply), (notes, body));
        }
    }
}
