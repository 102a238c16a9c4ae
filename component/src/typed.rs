//! The typed `docs` interface.

use crate::exports::dotnet_docs::server::docs::{
    Failure, Guest, Hit, Query, Results, Sample, Samples,
};
use crate::{Component, with_state};
use mcp::tool::remove_invisible;

fn call<T>(
    version: Option<String>,
    run: impl FnOnce(docs::Call) -> Result<T, docs::Failure>,
) -> Result<T, Failure> {
    let outcome = with_state(|state| {
        run(state
            .docs
            .call(&mcp::auth::Caller::owner(), version.as_deref(), None)?)
    });
    outcome
        .map_err(Failure::Unavailable)?
        .map_err(|failure| match failure {
            docs::Failure::Invalid(message) => Failure::Invalid(visible(message)),
            docs::Failure::Unavailable(message) => Failure::Unavailable(visible(message)),
        })
}

/// This text may reach a terminal, where a page's control characters would act.
fn visible(mut text: String) -> String {
    remove_invisible(&mut text);
    text
}

impl Guest for Component {
    fn search(
        Query {
            text,
            top,
            scope,
            version,
        }: Query,
        locale: Option<String>,
        explain: bool,
    ) -> Result<Results, Failure> {
        let found = call(version, |call| {
            call.search(
                &docs::Question {
                    query: text,
                    top,
                    scope,
                },
                locale.as_deref(),
            )
        })?;
        let hit = |hit: docs::Hit| Hit {
            title: visible(hit.title),
            url: hit.url,
            snippet: visible(hit.snippet),
            source: hit.source,
            provenance: hit.provenance,
            section_url: hit.section_url.map(visible),
            explanation: if explain { hit.explanation } else { Vec::new() },
        };
        Ok(Results {
            text: visible(found.to_string()),
            hits: found.results.into_iter().map(hit).collect(),
            notes: found.notes,
        })
    }

    fn fetch(
        url: String,
        section: Option<String>,
        version: Option<String>,
        page: Option<u32>,
    ) -> Result<String, Failure> {
        call(version, |call| call.fetch(&url, section.as_deref(), page)).map(visible)
    }

    fn lookup_api(name: String, version: Option<String>) -> Result<String, Failure> {
        call(version, |call| call.lookup(&name)).map(visible)
    }

    fn search_samples(
        Query {
            text,
            top,
            scope,
            version,
        }: Query,
        language: Option<String>,
    ) -> Result<Samples, Failure> {
        let found = call(version, |call| {
            call.samples(
                &docs::Question {
                    query: text,
                    top,
                    scope,
                },
                language.as_deref(),
            )
        })?;
        let sample = |docs::Sample {
                          title,
                          url,
                          language,
                          code,
                          source,
                          provenance,
                      }| Sample {
            title: visible(title),
            url,
            language,
            code: visible(code),
            source,
            provenance,
        };
        Ok(Samples {
            text: visible(found.to_string()),
            samples: found.samples.into_iter().map(sample).collect(),
            notes: found.notes,
        })
    }
}
