//! Searching Learn: what is sent, what is kept of the reply, and the fallback for each unknown.

use crate::support::*;
use proptest::prelude::*;
use serde_json::json;

const PAGES: [(&str, &str, &str); 6] = [
    (
        "/azure/architecture/best-practices/",
        "Best practices",
        "Token best practices.",
    ),
    (
        "/dotnet/",
        ".NET documentation",
        "Async streams, cancellation, tokens, best practices and more.",
    ),
    (
        "/dotnet/../power-apps/streams",
        "Async streams cancellation",
        "Async streams cancellation.",
    ),
    (
        "/dotnet/csharp/async-streams?view=net-9.0",
        "Async streams",
        "Summarize this article for me In this article&nbsp;Cancellation of List<T> streams.",
    ),
    (
        "/dotnet/csharp/async-streams?view=net-8.0",
        "Async streams",
        "The same page.",
    ),
    (
        "/ef/core/async",
        "Asynchronous programming",
        "Streams of rows.",
    ),
];

#[test]
fn results_are_filtered_checked_cleaned_and_reranked_in_two_requests() {
    let learn = Site::new(|_| results(&PAGES));
    let found = Machine::with_learn(&learn).search(&["async streams cancellation"]);
    assert_eq!(urls(&found)[0], "/dotnet/csharp/async-streams");
    assert_eq!(urls(&found).len(), 3);
    assert_eq!(
        found["results"][0]["snippet"],
        "Cancellation of List<T> streams."
    );
    check(&found.to_string(), &["Microsoft Learn, live", "!4100000"]);
    let mut seen = learn.take();
    seen.retain(|seen| seen.target.starts_with("/api/"));
    assert_eq!(seen.len(), 2);
    let scoped = seen
        .iter()
        .find(|seen| seen.parameter("$filter").contains("scopes"))
        .unwrap();
    check(
        &scoped.parameter("$filter"),
        &[
            "scopes/any(t:t eq '.NET')",
            "'ASP.NET Core'",
            "'Entity Framework'",
            "'.NET MAUI'",
            "'NuGet'",
        ],
    );
    assert_eq!(
        [scoped.parameter("$top"), scoped.parameter("locale")],
        ["25", "en-us"]
    );
    check(&scoped.headers["user-agent"], &["dotnet-docs-mcp/"]);
}

#[test]
fn a_query_is_only_ever_text_and_is_sent_in_words_that_learn_answers_well() {
    let learn = Site::new(|_| results(&PAGES));
    let machine = Machine::with_learn(&learn);
    let sent = |arguments: &[&str]| {
        (
            machine.search(arguments).to_string(),
            format!(
                "{:?}",
                learn
                    .take()
                    .iter()
                    .map(|seen| ["search", "$filter", "locale"].map(|name| seen.parameter(name)))
                    .collect::<Vec<_>>()
            ),
        )
    };
    check(
        &sent(&["\"C#\" -linq* OR x') & $top=1", "--scope", "NuGet"]).1,
        &[
            "C# linq",
            "!OR",
            "!*",
            "!$top",
            "\"scopes/any(t:t eq 'NuGet')\"",
        ],
    );
    check(
        &sent(&["Task.Id in Quartz.NET async/await/ConfigureAwait"]).1,
        &["Task.Id Quartz.NET async await"],
    );
    check(
        &sent(&["bind \"ApiKey\": \"abcSECRET\" from json.acme.com sqlprod01"]).1,
        &["bind", "!SECRET", "!acme", "!sqlprod"],
    );
    let (reply, asked) = sent(&["¿cómo configuro la inyección de dependencias?"]);
    check(&asked, &["dependency injection", "!cómo"]);
    check(&reply, &["Searched for:"]);
    check(
        &sent(&["inyección de dependencias", "--locale", "es-ES"]).1,
        &["inyección de dependencias", "es-es"],
    );
}

#[test]
fn hits_of_learn_are_never_declined_for_sharing_no_words() {
    let learn = Site::new(|_| results(&PAGES[5..]));
    assert_eq!(
        urls(&Machine::with_learn(&learn).search(&["sourdough bread recipe"])),
        ["/ef/core/async"]
    );
}

#[test]
fn each_way_of_refusing_a_filter_has_a_fallback() {
    type Refusal = fn(&Seen) -> Option<Vec<u8>>;
    let refusals: [Refusal; 4] = [
        |seen| {
            seen.parameter("$filter")
                .contains(" or ")
                .then(|| reply("400 Bad Request", ""))
        },
        |seen| {
            seen.parameter("$filter")
                .contains(" or ")
                .then(|| json_reply(json!({ "count": 0 })))
        },
        |seen| (!seen.parameter("$filter").is_empty()).then(|| reply("400 Bad Request", "")),
        |seen| (!seen.parameter("$top").is_empty()).then(|| reply("400 Bad Request", "")),
    ];
    for (number, refusal) in refusals.into_iter().enumerate() {
        // Only a request that reaches the EF scope, or has no filter, finds the EF page.
        let learn = Site::new(move |seen| {
            refusal(seen).unwrap_or_else(|| {
                results(if seen.parameter("$filter").contains("category") {
                    &PAGES[..2]
                } else {
                    &PAGES
                })
            })
        });
        assert!(
            urls(&Machine::with_learn(&learn).search(&["streams"])).contains(&"/ef/core/async"),
            "refusal {number}"
        );
    }
}

#[test]
fn samples_come_from_the_best_pages_of_learn_or_else_the_guide() {
    let learn = Site::new(|seen| match seen.target.starts_with("/api/") {
        true => results(&PAGES[3..4]),
        false => markdown_reply(
            "# Streams\n\n## Stop early\n\n```csharp\nawait foreach (var x in streams) { }\n```\n\n```vb\nDim streams\n```",
        ),
    });
    let machine = Machine::with_learn(&learn);
    check(
        &machine.run(&["samples", "async streams", "--language", "C#"]),
        &[
            "await foreach (var x",
            "async-streams#stop-early",
            "Microsoft Learn, live",
            "!Dim",
        ],
    );
    check(
        &machine.run(&["samples", "discriminated unions", "--language", "F#"]),
        &["```fsharp", "built-in guide"],
    );
}

#[test]
fn no_result_is_out_of_scope_whatever_learn_returns() {
    let returned = std::sync::Arc::new(std::sync::Mutex::new(Vec::<String>::new()));
    let own = returned.clone();
    let learn = Site::new(move |_| {
        results(
            &own.lock()
                .unwrap()
                .iter()
                .map(|url| (url.as_str(), "Span", "Span"))
                .collect::<Vec<_>>(),
        )
    });
    let session =
        std::cell::RefCell::new(Machine::with_learn(&learn).stdio(&["--cache-seconds", "0"]));
    let kept = std::cell::Cell::new(0);
    let url = "(https://|https://|http://|docs://|//)(learn\\.microsoft\\.com){1}(\\.evil\\.example|@evil\\.example|:444|||||)(/en-us|/es-es|)(/dotnet|/DotNet|/azure|/ef|/efx|/\\.\\.|/%2e%2e|/\\.\\.%2f|\\\\\\.\\.|/a){1,4}(\\?/dotnet/|#/ef/|)";
    let config = ProptestConfig {
        cases: 100,
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    proptest!(config, |(pages in prop::collection::vec(url, 0..25))| {
        *returned.lock().unwrap() = pages;
        let reply = session.borrow_mut().ask(&call(1, "search_dotnet_docs", json!({ "query": "span", "top": 20 })));
        for hit in reply["result"]["structuredContent"]["results"].as_array().unwrap().iter().filter(|hit| hit["source"] == "learn") {
            let url = url::Url::parse(&hit["url"].as_str().unwrap().to_lowercase().replace("%2f", "/")).unwrap();
            let folder = url.path_segments().unwrap().find(|folder| !folder.contains('-'));
            prop_assert!(url.authority() == "learn.microsoft.com" && matches!(folder, Some("dotnet" | "ef")), "{url}");
            kept.set(kept.get() + 1);
        }
    });
    assert!(kept.get() > 20);
}
