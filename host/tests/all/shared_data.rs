//! Real pages, captures, schemas and OpenAPI documents, which are not part of the project.

use crate::openapi::{assert_portable, catalog};
use crate::protocol::{REVISIONS, modern};
use crate::support::*;
use proptest::prelude::*;
use serde_json::{Value, json};

/// Every part of a page, joined.
fn whole(session: &mut Session, url: &str) -> String {
    let parts: Vec<_> = (1..)
        .map(|page| session.text("fetch_dotnet_doc", json!({ "url": url, "page": page })))
        .take_while(|part| !part.starts_with("ERROR"))
        .collect();
    assert!(
        !parts.is_empty()
            && parts.iter().all(|part| part.len() <= 8000
                && part
                    .lines()
                    .filter(|line| line.trim_start().starts_with("```"))
                    .count()
                    % 2
                    == 0),
        "{url}"
    );
    parts.concat()
}

#[test]
fn every_capture_of_learn_is_read() {
    let Some(folder) = shared("learn-samples") else {
        return;
    };
    let own = folder.clone();
    let learn = Site::new(move |seen| {
        let name = if seen.target.starts_with("/api/") {
            "search-blob-storage.json"
        } else {
            seen.target.rsplit('/').next().unwrap()
        };
        let media_type = if name.ends_with("html") {
            "text/html"
        } else if name.ends_with("json") {
            "application/json"
        } else {
            "text/markdown"
        };
        reply(
            &format!("200 OK\r\ncontent-type: {media_type}"),
            std::fs::read(own.join(name)).unwrap(),
        )
    });
    let mut session = Machine::with_learn(&learn).stdio(&[]);
    let expected: [(&str, &[&str]); 12] = [
        (
            "api-cancellationtoken.html",
            &[
                "# CancellationToken Struct",
                "public readonly struct CancellationToken : IEquatable",
                "| [IsCancellationRequested](https://",
                "!public value class",
                "!prerelease",
            ],
        ),
        ("api-list-1.html", &["public class List<T>", "AddRange"]),
        (
            "api-string.html",
            &[
                "# String Class",
                "IParsable<string>",
                "![System.Serializable]",
            ],
        ),
        (
            "api-string.truncated.md",
            &["Represents text", "!public ref class"],
        ),
        (
            "api-string-clone.md",
            &["# String.Clone Method", "public object Clone"],
        ),
        ("article-csharp-object-oriented.html", &["## Encapsulation"]),
        (
            "article-dotnet-introduction.html",
            &["# Introduction to .NET"],
        ),
        (
            "article-pivots-foundry-models.truncated.md",
            &["**Applies to: ", "**Tab: "],
        ),
        (
            "article-tabs-aks-prepare-app.html",
            &["**Tab: ", "> **Note:**", "docker compose"],
        ),
        (
            "article-tabs-aks-prepare-app.md",
            &["**Tab: ", "**Note:**", "docker compose"],
        ),
        (
            "article-tabs-pivots-appservice-dotnet.html",
            &[
                "**Tab: .NET Framework 4.8**",
                "**Applies to: development-environment-vs**",
            ],
        ),
        (
            "hub-dotnet.html",
            &["# .NET documentation", "[What's new in .NET](https://"],
        ),
    ];
    for (name, parts) in expected {
        let page = whole(
            &mut session,
            &format!(
                "/dotnet/{}/{name}",
                if name.starts_with("api") {
                    "api"
                } else {
                    "docs"
                }
            ),
        );
        check(&page, parts);
        check(
            &page,
            &[
                "!](/",
                "!](../",
                "!#tab/",
                "!::: ",
                "!In this article",
                "!Was this page helpful",
                "!ms.service",
                "!| Microsoft Learn",
            ],
        );
    }
    assert_eq!(
        folder.read_dir().unwrap().count(),
        expected.len() + 3,
        "a capture is untested"
    );
    check(
        &session.text(
            "search_dotnet_docs",
            json!({ "query": "blob storage", "scope": "Azure" }),
        ),
        &["/azure/storage/", "!/training/", "!&nbsp;", "!625023"],
    );
}

#[test]
fn every_reply_fits_its_revisions_schema() {
    let Some(folder) = shared("mcp-schema") else {
        return;
    };
    let session = std::cell::RefCell::new(Machine::new().stdio(&[]));
    for revision in REVISIONS {
        let schema: Value = serde_json::from_slice(
            &std::fs::read(folder.join(format!("{revision}.json"))).unwrap(),
        )
        .unwrap();
        let section = if schema.get("$defs").is_some() {
            "$defs"
        } else {
            "definitions"
        };
        let has_new_names = revision >= "2025-11-25";
        let mut schemas = boon::Schemas::new();
        let mut compiler = boon::Compiler::new();
        let is_modern = revision == REVISIONS[4];
        compiler.add_resource("urn:mcp", schema).unwrap();
        let names = [
            if has_new_names {
                "JSONRPCErrorResponse"
            } else {
                "JSONRPCError"
            },
            "CallToolResult",
            "ListToolsResult",
            if is_modern {
                "DiscoverResult"
            } else {
                "InitializeResult"
            },
        ];
        let [error, called, listed, greeted] = names.map(|name| {
            compiler
                .compile(&format!("urn:mcp#/{section}/{name}"), &mut schemas)
                .unwrap()
        });
        let fits = |message: Value, shape| {
            let reply =
                session
                    .borrow_mut()
                    .ask(&if is_modern { modern(message) } else { message });
            let outcome = match reply.get("result") {
                Some(result) => schemas.validate(result, shape),
                None => schemas.validate(&reply, error),
            };
            outcome.unwrap_or_else(|fault| panic!("{revision}: {fault:#}\n{reply}"));
        };
        fits(
            request(
                1,
                if is_modern {
                    "server/discover"
                } else {
                    "initialize"
                },
                json!({ "protocolVersion": revision }),
            ),
            greeted,
        );
        fits(request(1, "tools/list", json!({})), listed);
        let tool = prop::sample::select(
            &[
                ("search_dotnet_docs", "query"),
                ("fetch_dotnet_doc", "url"),
                ("lookup_dotnet_api", "name"),
                ("search_dotnet_samples", "query"),
                ("absent", "x"),
            ][..],
        );
        let config = ProptestConfig {
            cases: 60,
            rng_seed: prop::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        };
        proptest!(config, |((tool, argument) in tool, text in "(linq|span|\\PC{0,9}| ){0,4}", version in prop::option::of("[0-9a-z.]{0,4}"))| {
            fits(call(1, tool, json!({ argument: text, "version": version })), called);
        });
    }
}

#[test]
fn every_real_openapi_document_converts() {
    let Some(folder) = shared("openapi-samples") else {
        return;
    };
    for (name, operations) in [
        ("eshop-catalog.json", 13),
        ("radarr-v3.json", 238),
        ("opc-publisher.json", 99),
        ("petstore.yaml", 19),
    ] {
        let machine = Machine::new();
        let said = crate::gateway::sign(
            machine.write("api.json", std::fs::read(folder.join(name)).unwrap()),
            &Site::new(|_| Vec::new()),
            &[],
        );
        let tools = catalog(&machine)["tools"].take();
        let skipped = said
            .lines()
            .filter(|line| line.starts_with("skipped"))
            .collect::<Vec<_>>();
        assert_eq!(
            tools.as_array().unwrap().len() + skipped.len(),
            operations,
            "{name}"
        );
        assert!(
            skipped.len() <= 3
                && skipped
                    .iter()
                    .all(|line| line.contains("binary upload") || line.contains("HEAD")),
            "{said}"
        );
        tools
            .as_array()
            .unwrap()
            .iter()
            .for_each(|tool| assert_portable(&tool["inputSchema"]));
    }
}

#[test]
fn real_repositories_render_with_no_directive_left() {
    let Some(folder) = shared("corpus") else {
        return;
    };
    let sets: Value =
        serde_json::from_slice(&std::fs::read(folder.join("docsets.json")).unwrap()).unwrap();
    let directive = index::regex!(
        r"(?i)\[!(include|code|note|tip|warning|important|div)|:::\s*(code|zone|image|no-loc|row|column)|\]\(xref:|<xref:|\(#tab/"
    );
    for set in sets.as_array().unwrap().iter().filter(|set| {
        ["ef", "aspnetcore", "maui", "aspire"].contains(&set["name"].as_str().unwrap())
    }) {
        let machine = Machine::new();
        let text = |key: &str| set[key].as_str().unwrap();
        assert!(
            std::process::Command::new("tar")
                .arg("-xf")
                .arg(folder.join(text("archive")))
                .current_dir(&machine.home)
                .status()
                .unwrap()
                .success()
        );
        let (file, summary) = indexer::index_folder(
            &machine.path(text("name")),
            text("content_root"),
            text("base_url"),
            &|_| (),
        )
        .unwrap();
        assert_eq!(summary.pages, set["pages"]);
        assert!(
            text("name") != "ef" || (summary.snippets >= 1207 && summary.missing_snippets <= 1),
            "{summary:?}"
        );
        let pages = index::format::pages::PageSet::open(Box::new(file)).unwrap();
        for info in (0..pages.pages()).map(|page| pages.record(page).unwrap()) {
            let mut text = pages.text(&info);
            let len = text.contents().unwrap().len;
            let markdown = text.markdown(0..len).unwrap();
            for line in index::markdown::lines(&markdown) {
                let outside_spans: String = line.text.split('`').step_by(2).collect();
                assert!(
                    line.is_code() || !directive.is_match(&outside_spans),
                    "{}: {}",
                    info.url,
                    line.text
                );
            }
        }
    }
}
