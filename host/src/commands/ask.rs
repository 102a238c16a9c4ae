//! `search`, `fetch`, `api`, `samples` and `compare`: has the component run a tool, and prints its answer.

use crate::cli::Ask;
use crate::library::LiveLibrary;
use crate::options::Config;
use crate::project::{Loader, Need, Workspace};
use crate::runtime::command_line::Answer;
use crate::runtime::{Runtime, docs};
use crate::terminal::{self, BOLD, DIM, LINK};
use crate::usage::Usage;
use anyhow::{Result, anyhow};
use interface::tools::ToolCall;
use serde_json::{Value, json};

/// The `source` of a hit from the built-in guide, as `wit/server.wit` spells it.
const GUIDE_SOURCE: &str = "guide";
/// How the footer of one part of a long page begins.
const FOOTER_START: &str = "\n---\nPart ";

fn is_api_scope(name: &str) -> bool {
    matches!(name.trim().to_lowercase().as_str(), "api" | "apis")
}

/// Runs the call and prints the answer.
pub async fn run(config: &Config, mut ask: Ask) -> Result<()> {
    let (workspace, solution, project) = Workspace::for_command(config)?;
    if let Some(project) = project {
        ask.call.set_project(project);
    }
    let library = LiveLibrary::new(config, None, false)?;
    // This process will not live to finish in the background, so it loads only what the call needs.
    let is_search = match &ask.call {
        // A search of APIs needs what a look-up does.
        ToolCall::Search(arguments) => !arguments.scope.as_deref().is_some_and(is_api_scope),
        call => matches!(call, ToolCall::Samples(_)),
    };
    let need = Need::of_call(is_search, config.settings.docs.offline);
    let mut loader = Loader::new(config, library.clone());
    loader.load_for(need, &workspace, &solution);
    if is_search || matches!(ask.call, ToolCall::Fetch(_)) {
        loader.load_pages(|| true);
    }
    // A set that is tied to the named project is seen, though the whole workspace was read.
    if let Ok(Some(named)) = Workspace::named(config) {
        library.set_folders(named.folders());
    }
    let runtime = Runtime::new(config, library)?;
    let outcome = runtime.ask(&ask.call, ask.explain).await?;
    let answer = outcome.map_err(error_of)?;

    if ask.json {
        terminal::print(format_args!("{:#}", answer_json(&answer)))?;
        return Ok(());
    }
    match &answer {
        Answer::Results(results) => print_results(results)?,
        Answer::Page(markdown) => terminal::markdown(&page_for_people(markdown))?,
        Answer::Samples(samples) => terminal::markdown(&samples.text)?,
    }
    Ok(())
}

fn error_of(failure: docs::Failure) -> anyhow::Error {
    match failure {
        docs::Failure::Invalid(message) => Usage(for_people(&message)).into(),
        docs::Failure::Unavailable(message) => anyhow!(for_people(&message)),
    }
}

/// Advice names tools, which a person knows as commands.
fn for_people(advice: &str) -> String {
    advice
        .replace("search_dotnet_docs", "`dotnet-docs search`")
        .replace("call fetch_dotnet_doc", "run `dotnet-docs fetch`")
}

/// Only the footer is our advice. The page's own words are left as they are.
fn page_for_people(markdown: &str) -> String {
    let footer_start = markdown.rfind(FOOTER_START).unwrap_or(markdown.len());
    let (page, footer) = markdown.split_at(footer_start);
    format!("{page}{}", for_people(footer))
}

fn answer_json(answer: &Answer) -> Value {
    match answer {
        Answer::Results(results) => {
            let hits: Value = results.hits.iter().map(hit_json).collect();
            json!({ "results": hits, "notes": results.notes })
        }
        Answer::Page(markdown) => json!({ "markdown": markdown }),
        Answer::Samples(found) => {
            let samples: Value = found.samples.iter().map(sample_json).collect();
            json!({ "samples": samples, "notes": found.notes })
        }
    }
}

fn hit_json(hit: &docs::Hit) -> Value {
    let mut object = json!({
        "title": hit.title,
        "url": hit.url,
        "snippet": hit.snippet,
        "source": hit.source,
        "provenance": hit.provenance,
    });
    if let Some(url) = &hit.section_url {
        object["section_url"] = json!(url);
    }
    for (feature, value) in &hit.explanation {
        object["explanation"][feature] = json!(value);
    }
    object
}

fn sample_json(sample: &docs::Sample) -> Value {
    json!({
        "title": sample.title,
        "url": sample.url,
        "language": sample.language,
        "code": sample.code,
        "source": sample.source,
        "provenance": sample.provenance,
    })
}

fn print_results(results: &docs::Results) -> Result<()> {
    for (number, hit) in (1..).zip(&results.hits) {
        print_hit(number, hit)?;
    }
    let notes = results.notes.join("\n");
    terminal::print(format_args!("{DIM}{notes}{DIM:#}"))?;
    Ok(())
}

fn print_hit(number: u32, hit: &docs::Hit) -> Result<()> {
    let url = match &hit.section_url {
        // A browser cannot open the guide's own links, so its hits show Microsoft's page.
        Some(section_url) if hit.source != GUIDE_SOURCE => section_url,
        _ => &hit.url,
    };
    terminal::print(format_args!(
        "{BOLD}{number}. {}{BOLD:#}\n{LINK}{url}{LINK:#}\n{DIM}{}{DIM:#}",
        hit.title, hit.provenance
    ))?;
    if !hit.explanation.is_empty() {
        terminal::print(format_args!("{}", score_line(&hit.explanation)))?;
    }
    terminal::markdown(&hit.snippet)?;
    terminal::print(format_args!(""))?;
    Ok(())
}

fn score_line(explanation: &[(String, f32)]) -> String {
    let score: f32 = explanation.iter().map(|(_, value)| value).sum();
    let parts: Vec<_> = explanation
        .iter()
        .map(|(feature, value)| format!("{feature} {value:+.2}"))
        .collect();
    format!("Score {score:.2}: {}", parts.join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_pages_footer_is_reworded() {
        let page = "To read, call fetch_dotnet_doc.";
        assert_eq!(page_for_people(page), page);
        assert_eq!(
            page_for_people(&format!("{page}\n---\nPart 1; call fetch_dotnet_doc")),
            format!("{page}\n---\nPart 1; run `dotnet-docs fetch`")
        );
    }

    #[test]
    fn a_score_is_the_sum_of_its_parts() {
        let parts = [("title".to_owned(), 1.5), ("age".to_owned(), -0.25)];
        assert_eq!(score_line(&parts), "Score 1.25: title +1.50, age -0.25");
    }
}
