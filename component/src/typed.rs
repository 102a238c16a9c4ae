//! The typed `docs` interface: WIT's records in, the tools' own types inside, and WIT's records out.
#![allow(
    clippy::needless_update,
    reason = "WIT's records are frozen, so an argument that a tool gains takes its default here"
)]

use crate::exports::dotnet_docs::server::docs::{
    Failure, Guest, Hit, Query, Results, Sample, Samples,
};
use crate::{Component, with_state};
use interface::tools::{
    CompareArguments, FetchArguments, LookupArguments, SamplesArguments, SearchArguments,
};
use mcp::auth::Caller;
use mcp::tool::remove_invisible;

impl Guest for Component {
    fn search(query: Query, locale: Option<String>, explain: bool) -> Result<Results, Failure> {
        let arguments = SearchArguments {
            query: query.text,
            top: query.top,
            scope: query.scope,
            version: query.version,
            locale,
            ..SearchArguments::default()
        };
        search(&arguments, explain)
    }

    fn fetch(
        url: String,
        section: Option<String>,
        version: Option<String>,
        page: Option<u32>,
    ) -> Result<String, Failure> {
        fetch(&FetchArguments {
            url,
            section,
            version,
            page,
            ..FetchArguments::default()
        })
    }

    fn lookup_api(name: String, version: Option<String>) -> Result<String, Failure> {
        lookup(&LookupArguments {
            name,
            version,
            ..LookupArguments::default()
        })
    }

    fn compare_versions(
        id: String,
        older: Option<String>,
        newer: Option<String>,
        name: Option<String>,
        page: Option<u32>,
    ) -> Result<String, Failure> {
        compare(&CompareArguments {
            package: id,
            from: older,
            to: newer,
            name,
            page,
            ..CompareArguments::default()
        })
    }

    fn search_samples(query: Query, language: Option<String>) -> Result<Samples, Failure> {
        samples(&SamplesArguments {
            query: query.text,
            top: query.top,
            scope: query.scope,
            language,
            version: query.version,
            ..SamplesArguments::default()
        })
    }
}

/// Searches the pages. Only with `explain` do the hits have the parts of their scores.
pub fn search(arguments: &SearchArguments, explain: bool) -> Result<Results, Failure> {
    let found = as_owner(|tools| tools.search(arguments))?;
    let text = visible(found.to_string());
    let hits = found.results.into_iter().map(|one| hit(one, explain));
    Ok(Results {
        hits: hits.collect(),
        notes: sentences(&found.notes),
        text,
    })
}

/// Reads a page, as Markdown.
pub fn fetch(arguments: &FetchArguments) -> Result<String, Failure> {
    as_owner(|tools| tools.fetch(arguments)).map(visible)
}

/// Describes an API, as Markdown.
pub fn lookup(arguments: &LookupArguments) -> Result<String, Failure> {
    as_owner(|tools| tools.lookup(arguments)).map(visible)
}

/// Compares two versions, as Markdown.
pub fn compare(arguments: &CompareArguments) -> Result<String, Failure> {
    as_owner(|tools| tools.compare(arguments)).map(visible)
}

/// Searches the code samples.
pub fn samples(arguments: &SamplesArguments) -> Result<Samples, Failure> {
    let found = as_owner(|tools| tools.samples(arguments))?;
    let text = visible(found.to_string());
    Ok(Samples {
        samples: found.samples.into_iter().map(sample).collect(),
        notes: sentences(&found.notes),
        text,
    })
}

/// Runs a tool for the server's owner, who sees the whole library.
pub fn as_owner<T>(
    run: impl FnOnce(&docs::Tools) -> Result<T, docs::Failure>,
) -> Result<T, Failure> {
    let owner = Caller::owner();
    let started = with_state(|state| run(&state.documentation.for_caller(&owner, None)));
    let outcome = started.map_err(Failure::Unavailable)?;
    outcome.map_err(|failure| match failure {
        docs::Failure::Invalid(message) => Failure::Invalid(visible(message)),
        docs::Failure::Unavailable(message) => Failure::Unavailable(visible(message)),
    })
}

fn hit(hit: docs::Hit, explain: bool) -> Hit {
    Hit {
        title: visible(hit.title),
        url: hit.url,
        snippet: visible(hit.snippet),
        source: hit.source.to_string(),
        provenance: hit.provenance,
        section_url: hit.section_url.map(visible),
        explanation: if explain { hit.explanation } else { Vec::new() },
    }
}

fn sample(sample: docs::Sample) -> Sample {
    Sample {
        title: visible(sample.title),
        url: sample.url,
        language: sample.language,
        code: visible(sample.code),
        source: sample.source.to_string(),
        provenance: sample.provenance,
    }
}

fn sentences(notes: &[docs::Note]) -> Vec<String> {
    notes.iter().map(|note| visible(note.to_string())).collect()
}

/// This text may reach a terminal, where a page's control characters would act.
fn visible(mut text: String) -> String {
    remove_invisible(&mut text);
    text
}
