//! The inner paths, over the guide and canned replies. The sentence model is left out, as it would hide the rest.

use criterion::{Criterion, criterion_group, criterion_main};
use index::dotnet::urls::LEARN;
use serde_json::json;
use std::rc::Rc;

/// As many hits as Learn gives at once.
const LEARN_HITS: usize = 25;
/// A line of the guide that is longer than this serves as a hit's description.
const DESCRIPTION_BYTES: usize = 200;

/// Times a message, after checking that it is not an error that would be timed.
fn time(criterion: &mut Criterion, name: &str, server: &mcp::Server, message: &[u8]) {
    let reply = server.message(message);
    assert!(
        !String::from_utf8_lossy(&reply).contains(r#""isError":true"#),
        "{name}"
    );
    criterion.bench_function(name, |bencher| bencher.iter(|| server.message(message)));
}

fn search(query: &str) -> Vec<u8> {
    bench::call("search_dotnet_docs", json!({ "query": query }))
}

fn offline(criterion: &mut Criterion) {
    let server = bench::server(Vec::new(), Rc::default());
    let list = br#"{"jsonrpc":"2.0","id":1,"method":"tools/list"}"#;
    time(criterion, "tools/list", &server, list);
    for (name, query) in [
        (
            "search",
            "IAsyncEnumerable cancellation token best practices",
        ),
        (
            "search, Spanish",
            "como se configura una api web basica en .net",
        ),
        ("search, misspelt", "dependancyinjection lifetmes"),
    ] {
        time(criterion, name, &server, &search(query));
    }
    let samples = bench::call(
        "search_dotnet_samples",
        json!({ "query": "json serializer options" }),
    );
    time(criterion, "samples", &server, &samples);
}

fn online(criterion: &mut Criterion) {
    let text = bench::guide_topics().concat();
    let descriptions = text.lines().filter(|line| line.len() > DESCRIPTION_BYTES);
    let mut results = Vec::new();
    for (number, description) in descriptions.take(LEARN_HITS).enumerate() {
        let url = format!("{LEARN}/dotnet/{number}");
        results.push(json!({ "url": url, "title": "A page", "description": description }));
    }
    let learn = Rc::new(bench::Canned::default());
    learn.reply_with(
        "application/json",
        json!({ "results": results }).to_string(),
    );
    let server = bench::server(Vec::new(), learn.clone());
    time(
        criterion,
        "search, ranking Learn's hits",
        &server,
        &search("dependency injection"),
    );

    learn.reply_with("text/markdown", text);
    let fetch = bench::call("fetch_dotnet_doc", json!({ "url": "/dotnet/a" }));
    time(criterion, "fetch, a long Markdown page", &server, &fetch);
}

fn indexing(criterion: &mut Criterion) {
    let topics = bench::guide_topics();
    criterion.bench_function("index the guide", |bencher| {
        bencher.iter(|| indexer::guide::index(&topics))
    });
}

criterion_group!(benches, offline, online, indexing);
criterion_main!(benches);
