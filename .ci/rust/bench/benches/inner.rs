//! The inner paths, over the guide and canned replies.

use criterion::{Criterion, criterion_group, criterion_main};
use serde_json::{Value, json};
use std::rc::Rc;

fn paths(criterion: &mut Criterion) {
    let (topics, offline, learn) = (
        bench::guide_topics(),
        bench::server(Vec::new(), Rc::default()),
        Rc::new(bench::Canned::default()),
    );
    learn.reply.borrow_mut().0 = "application/json";
    let (online, text) = (bench::server(Vec::new(), learn.clone()), topics.concat());
    let mut time = |name: &str, server: &mcp::Server, message: Vec<u8>| {
        assert!(
            !String::from_utf8_lossy(&server.message(&message)).contains(r#""isError":true"#),
            "{name}"
        );
        criterion.bench_function(name, |bencher| bencher.iter(|| server.message(&message)));
    };
    let search = |query: &str| bench::call("search_dotnet_docs", json!({ "query": query }));
    time(
        "tools/list",
        &offline,
        br#"{"jsonrpc":"2.0","id":1,"method":"tools/list"}"#.into(),
    );
    time(
        "search",
        &offline,
        search("IAsyncEnumerable cancellation token best practices"),
    );
    time(
        "search, Spanish",
        &offline,
        search("como se configura una api web basica en .net"),
    );
    time(
        "search, misspelt",
        &offline,
        search("dependancyinjection lifetmes"),
    );
    time(
        "samples",
        &offline,
        bench::call(
            "search_dotnet_samples",
            json!({ "query": "json serializer options" }),
        ),
    );

    let hit = |(number, line): (usize, &str)| json!({ "url": format!("{}/dotnet/{number}", index::urls::LEARN), "title": "A page", "description": line });
    let results: Value = text
        .lines()
        .filter(|line| line.len() > 200)
        .take(25)
        .enumerate()
        .map(hit)
        .collect();
    learn.reply.replace((
        "application/json",
        json!({ "results": results }).to_string().into(),
    ));
    time(
        "search, ranking Learn's hits",
        &online,
        search("dependency injection"),
    );
    learn.reply.replace(("text/markdown", text.clone().into()));
    time(
        "fetch, a long Markdown page",
        &online,
        bench::call("fetch_dotnet_doc", json!({ "url": "/dotnet/a" })),
    );
    criterion.bench_function("index the guide", |bencher| {
        bencher.iter(|| indexer::guide::index(&topics))
    });
}

criterion_group!(benches, paths);
criterion_main!(benches);
