//! `search`, `fetch`, `api` and `samples`, through the component's typed interface.

use super::terminal::{self, BOLD, DIM, LINK};
use crate::Usage;
use crate::cli::{Answer, Ask, Question};
use crate::library::Shelf;
use crate::options::Config;
use crate::project::Project;
use crate::runtime::{Runtime, docs};
use anyhow::{Result, anyhow};
use serde_json::{Value, json};

fn query(question: Question, answer: &Answer) -> docs::Query {
    docs::Query {
        text: question.query.join(" "),
        top: question.top,
        scope: question.scope,
        version: answer.version.clone(),
    }
}

fn failure(failure: docs::Failure) -> anyhow::Error {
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

fn print_json(value: &Value) -> Result<()> {
    Ok(terminal::print(format_args!("{value:#}"))?)
}

fn print_page(markdown: &str, answer: &Answer) -> Result<()> {
    if answer.json {
        return print_json(&json!({ "markdown": markdown }));
    }
    let (page, footer) =
        markdown.split_at(markdown.rfind("\n---\nPart ").unwrap_or(markdown.len()));
    Ok(terminal::markdown(
        &(page.to_owned() + &for_people(footer)),
    )?)
}

pub async fn run(config: &Config, ask: Ask) -> Result<()> {
    let project = Project::locate(config, true)?;
    let shelf = Shelf::new(config, project.as_ref().map(Project::folder), false)?;
    // This process will not live to finish in the background, so it waits for the packages if it
    // needs them: to look one up, or to keep their names from Learn.
    project.inspect(|project| {
        drop(project.load(
            &shelf,
            matches!(ask, Ask::Api { .. }) || !config.settings.docs.offline,
            || (),
        ))
    });
    let runtime = Runtime::new(config, shelf)?;
    match ask {
        Ask::Search {
            question,
            locale,
            explain,
            answer,
        } => {
            let query = query(question, &answer);
            let results = runtime
                .docs(async |docs, store| {
                    docs.call_search(store, &query, locale.as_deref(), explain)
                        .await
                })
                .await?
                .map_err(failure)?;
            if answer.json {
                print_json(&results_json(&results))
            } else {
                print_results(&results)
            }
        }
        Ask::Fetch {
            url,
            section,
            page,
            answer,
        } => {
            let page = runtime.docs(async |docs, store| {
                docs.call_fetch(
                    store,
                    &url,
                    section.as_deref(),
                    answer.version.as_deref(),
                    page,
                )
                .await
            });
            print_page(&page.await?.map_err(failure)?, &answer)
        }
        Ask::Api { name, answer } => {
            let page = runtime.docs(async |docs, store| {
                docs.call_lookup_api(store, &name, answer.version.as_deref())
                    .await
            });
            print_page(&page.await?.map_err(failure)?, &answer)
        }
        Ask::Samples {
            question,
            language,
            answer,
        } => {
            let query = query(question, &answer);
            let found = runtime
                .docs(async |docs, store| {
                    docs.call_search_samples(store, &query, language.as_deref())
                        .await
                })
                .await?
                .map_err(failure)?;
            let sample = |docs::Sample {
                              title,
                              url,
                              language,
                              code,
                              source,
                              provenance,
                          }: &docs::Sample| json!({ "title": title, "url": url, "language": language, "code": code, "source": source, "provenance": provenance });
            match answer.json {
                true => print_json(
                    &json!({ "samples": found.samples.iter().map(sample).collect::<Value>(), "notes": found.notes }),
                ),
                false => Ok(terminal::markdown(&found.text)?),
            }
        }
    }
}

fn results_json(results: &docs::Results) -> Value {
    let hit = |docs::Hit {
                   title,
                   url,
                   snippet,
                   source,
                   provenance,
                   section_url,
                   explanation,
               }: &docs::Hit| {
        let mut hit = json!({ "title": title, "url": url, "snippet": snippet, "source": source, "provenance": provenance });
        section_url
            .iter()
            .for_each(|url| hit["section_url"] = json!(url));
        explanation
            .iter()
            .for_each(|(feature, value)| hit["explanation"][feature] = json!(value));
        hit
    };
    json!({ "results": results.hits.iter().map(hit).collect::<Value>(), "notes": results.notes })
}

fn print_results(results: &docs::Results) -> Result<()> {
    for (number, hit) in (1..).zip(&results.hits) {
        let url = hit
            .section_url
            .as_ref()
            .filter(|_| hit.source != "guide")
            .unwrap_or(&hit.url);
        terminal::print(format_args!(
            "{BOLD}{number}. {}{BOLD:#}\n{LINK}{url}{LINK:#}\n{DIM}{}{DIM:#}",
            hit.title, hit.provenance
        ))?;
        if !hit.explanation.is_empty() {
            let parts: Vec<_> = hit
                .explanation
                .iter()
                .map(|(feature, value)| format!("{feature} {value:+.2}"))
                .collect();
            terminal::print(format_args!(
                "Score {:.2}: {}",
                hit.explanation.iter().map(|(_, value)| value).sum::<f32>(),
                parts.join(", ")
            ))?;
        }
        terminal::markdown(&hit.snippet)?;
        terminal::print(format_args!(""))?;
    }
    Ok(terminal::print(format_args!(
        "{DIM}{}{DIM:#}",
        results.notes.join("\n")
    ))?)
}
