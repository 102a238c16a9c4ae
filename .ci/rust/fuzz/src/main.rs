//! Fuzzes the parsers that this project wrote. `FUZZ_TARGET` chooses which; `.ci/fuzz` runs them all.
#![no_main]
#![allow(dead_code, reason = "the host's and eval's readers are included whole")]

#[path = "../../../../host/src/openapi/arguments.rs"]
mod arguments;
#[path = "../../../../host/src/openapi/document.rs"]
mod document;
#[path = "../../../../host/src/project/read.rs"]
mod project;
#[path = "../../../../eval/src/queries.rs"]
mod queries;
#[path = "../../../../host/src/openapi/replies.rs"]
mod replies;
#[path = "../../../../host/src/openapi/schema.rs"]
mod schema;

use index::manifest::{Kind, Set};
use serde_json::json;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::LazyLock;

static TARGET: LazyLock<String> =
    LazyLock::new(|| std::env::var("FUZZ_TARGET").expect("FUZZ_TARGET is set"));
static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
    tempfile::tempdir()
        .expect("there is a temporary folder")
        .keep()
});

thread_local! {
    static LEARN: Rc<bench::Canned> = Rc::new(bench::Canned { reply: ("text/html", Vec::new()).into(), ..Default::default() });
    static SERVER: mcp::Server = {
        let api = api(concat!(env!("CARGO_MANIFEST_DIR"), "/../../../host/tests/fixtures/api/v2").as_ref()).expect("the fixture is valid");
        bench::server(vec![(set(Kind::Api), api)], LEARN.with(Rc::clone))
    };
}

fn set(kind: Kind) -> Set {
    Set {
        name: "team".into(),
        kind,
        base_url: "docs://team/".into(),
        private: true,
        ..Set::default()
    }
}

// What the included readers need of the host.
mod library {
    pub mod sync {
        pub fn nuget_cache() -> Option<std::path::PathBuf> {
            Some(crate::FOLDER.clone())
        }
    }
}

fn warn(_: std::fmt::Arguments) {}

fn read_text(path: &Path) -> anyhow::Result<String> {
    Ok(std::fs::read_to_string(path)?)
}

fn saved(name: &str, bytes: &[u8]) -> PathBuf {
    std::fs::write(FOLDER.join(name), bytes).expect("the folder can be written");
    FOLDER.join(name)
}

fn api(path: &Path) -> Option<Vec<u8>> {
    Some(
        assemblies::index(&assemblies::discover(path, None).ok()?.pop()?)
            .ok()?
            .contents,
    )
}

/// Messages, queries, names, versions and URLs, and then what Learn sends back.
fn calls(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let (first, rest) = text.split_once('\n').unwrap_or((&text, ""));
    let media_type = match rest.as_bytes().first() {
        Some(b'{') => "application/json",
        Some(b'<') => "text/html",
        _ => "text/markdown",
    };
    LEARN.with(|learn| learn.reply.replace((media_type, rest.into())));
    let (tool, arguments) = match first.split_at_checked(1) {
        Some(("s", query)) => ("search_dotnet_docs", json!({ "query": query })),
        Some(("c", query)) => ("search_dotnet_samples", json!({ "query": query })),
        Some(("a", name)) => ("lookup_dotnet_api", json!({ "name": name })),
        Some(("u", url)) => ("fetch_dotnet_doc", json!({ "url": url })),
        Some(("v", version)) => (
            "fetch_dotnet_doc",
            json!({ "url": "/dotnet/api/a", "version": version }),
        ),
        _ => {
            return drop((
                SERVER.with(|server| server.message(bytes)),
                mcp::rewrite_json(&text, &["id".into()], |_| ()),
            ));
        }
    };
    SERVER.with(|server| server.message(&bench::call(tool, arguments)));
}

/// An index file from a pack, whose checksum proves nothing of its maker.
fn index_file(bytes: &[u8]) {
    let server = bench::server(
        [Kind::Pages, Kind::Api]
            .map(|kind| (set(kind), bytes.into()))
            .into(),
        Rc::default(),
    );
    for (tool, arguments) in [
        (
            "search_dotnet_docs",
            json!({ "query": "restart queue zorblaks CS0246", "scope": "team" }),
        ),
        (
            "search_dotnet_samples",
            json!({ "query": "drain", "scope": "team" }),
        ),
        ("fetch_dotnet_doc", json!({ "url": "docs://team/runbook" })),
        ("lookup_dotnet_api", json!({ "name": "Widgte.Draw" })),
        ("lookup_dotnet_api", json!({ "name": "Widget" })),
    ] {
        server.message(&bench::call(tool, arguments));
    }
}

/// The first byte chooses the file.
fn project_file(bytes: &[u8]) {
    const NAMES: [&str; 4] = [
        "a.csproj",
        "Directory.Packages.props",
        "obj/project.assets.json",
        "a.sln",
    ];
    let Some((first, bytes)) = bytes.split_first() else {
        return;
    };
    std::fs::create_dir_all(FOLDER.join("obj")).expect("the folder can be written");
    saved(
        NAMES[0],
        br#"<Project><ItemGroup><PackageReference Include="a" /></ItemGroup></Project>"#,
    );
    let path = saved(NAMES[usize::from(*first) % NAMES.len()], bytes);
    drop(project::Solution::read(if path.ends_with("a.sln") {
        &path
    } else {
        &FOLDER
    }));
    std::fs::remove_file(path).expect("it was just written");
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| match TARGET.as_str() {
    "calls" => calls(bytes),
    "index" => index_file(bytes),
    "projects" => project_file(bytes),
    "pages" => {
        ["a.md", "a.cs", "toc.yml"]
            .iter()
            .for_each(|name| drop(saved(name, bytes)));
        drop(indexer::index_folder(
            &FOLDER,
            "",
            "https://learn.microsoft.com/en-us/dotnet/",
            &|_| (),
        ));
    }
    "assemblies" => drop(api(&saved(
        if bytes.starts_with(b"MZ") {
            "a.dll"
        } else {
            "b.xml"
        },
        bytes
    ))),
    _ => {
        let path = saved("file", bytes);
        drop(queries::read(&path));
        let Ok(document) = document::Document::read(&path) else {
            return;
        };
        for (_, item) in document::fields(&document.root["paths"]) {
            document::fields(item).for_each(|(_, operation)| {
                replies::Fields::of(&document, operation);
                replies::is_all_withheld(&document, operation);
                drop(
                    arguments::Arguments::of(&document, item, operation, 3)
                        .map(|mut found| found.cap_page_sizes(9)),
                )
            });
        }
    }
});
