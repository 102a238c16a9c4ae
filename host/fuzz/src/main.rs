//! Fuzzes the parsers that this project wrote. `FUZZ_TARGET` chooses which; `.ci/fuzz` runs them all.
//!
//! The host is a program and eval's readers are private, so their files are included by path.
#![no_main]
#![allow(
    dead_code,
    unused_imports,
    reason = "the host's and eval's readers are included whole"
)]

mod feed;
mod gateway;
mod web;

#[path = "../../src/files.rs"]
mod files;
#[path = "../../src/openapi/read/mod.rs"]
mod openapi;
#[path = "../../src/project/read/mod.rs"]
mod project;
#[path = "../../../eval/src/queries/mod.rs"]
mod queries;

use index::format::manifest::{Kind, Set};
use serde_json::json;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::LazyLock;

const API_FIXTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/fixtures/api/v2");
const SCHEMA_DEPTH: u32 = 3;
const MAX_PAGE_SIZE: u32 = 9;
const QUERY_BYTES: usize = 80;

static TARGET: LazyLock<String> =
    LazyLock::new(|| std::env::var("FUZZ_TARGET").expect("FUZZ_TARGET is set"));
static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
    tempfile::tempdir()
        .expect("there is a temporary folder")
        .keep()
});

thread_local! {
    static LEARN: Rc<bench::Canned> = Rc::default();
    static SERVER: mcp::Server = online_server();
}

fn online_server() -> mcp::Server {
    let learn = LEARN.with(Rc::clone);
    learn.reply_with("text/html", "");
    let api = index_apis(Path::new(API_FIXTURE)).expect("the fixture is valid");
    bench::server(vec![(private_set(Kind::Api), api)], learn)
}

fn private_set(kind: Kind) -> Set {
    Set {
        name: "team".into(),
        kind,
        base_url: "docs://team/".into(),
        private: true,
        ..Set::default()
    }
}

fn save(name: &str, bytes: &[u8]) -> PathBuf {
    let path = FOLDER.join(name);
    std::fs::write(&path, bytes).expect("the folder can be written");
    path
}

fn index_apis(path: &Path) -> Option<Vec<u8>> {
    let input = assemblies::discover(path, None).ok()?.pop()?;
    let indexed = assemblies::index(&input).ok()?;
    Some(indexed.contents)
}

/// The first line is a letter that chooses a tool, and its argument; the rest is what Learn sends back.
/// After `p`, the rest is also the query, as a pasted log is. With any other first letter, the whole input is a
/// message.
fn calls(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let (first, rest) = text.split_once('\n').unwrap_or((&text, ""));
    let media_type = match rest.as_bytes().first() {
        Some(b'{') => "application/json",
        Some(b'<') => "text/html",
        _ => "text/markdown",
    };
    let message = match first.split_at_checked(1) {
        Some(("s", query)) => bench::call("search_dotnet_docs", json!({ "query": query })),
        Some(("p", _)) => bench::call("search_dotnet_docs", json!({ "query": rest })),
        Some(("c", query)) => bench::call("search_dotnet_samples", json!({ "query": query })),
        Some(("a", name)) => bench::call("lookup_dotnet_api", json!({ "name": name })),
        Some(("d", name)) => bench::call(
            "compare_dotnet_versions",
            json!({ "package": name, "from": rest, "to": "10" }),
        ),
        Some(("u", url)) => bench::call("fetch_dotnet_doc", json!({ "url": url })),
        Some(("v", version)) => bench::call(
            "fetch_dotnet_doc",
            json!({ "url": "/dotnet/api/a", "version": version }),
        ),
        _ => {
            let _ = mcp::rewrite_json(&text, &["id".into()], |_| ());
            bytes.to_vec()
        }
    };
    SERVER.with(|server| {
        LEARN.with(|learn| learn.reply_with(media_type, rest));
        server.message(&message);
    });
}

/// An index file from a pack, whose checksum proves nothing of its maker.
fn index_file(bytes: &[u8]) {
    let sets = vec![
        (private_set(Kind::Pages), bytes.to_vec()),
        (private_set(Kind::Api), bytes.to_vec()),
    ];
    let server = bench::server(sets, Rc::default());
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
    const PROJECT: &str = "a.csproj";
    const SOLUTION: &str = "a.sln";
    const NAMES: [&str; 8] = [
        PROJECT,
        "Directory.Packages.props",
        "obj/project.assets.json",
        SOLUTION,
        "Directory.Build.props",
        "packages.config",
        "b.slnx",
        "b.cs",
    ];
    let Some((&first, contents)) = bytes.split_first() else {
        return;
    };
    let folder = FOLDER.as_path();
    std::fs::create_dir_all(folder.join("obj")).expect("the folder can be written");
    save(
        PROJECT,
        br#"<Project><ItemGroup><PackageReference Include="a" /></ItemGroup></Project>"#,
    );

    let name = NAMES[usize::from(first) % NAMES.len()];
    let path = save(name, contents);
    let start = if [SOLUTION, "b.slnx", "b.cs"].contains(&name) {
        path.as_path()
    } else {
        folder
    };
    project::Solution::read(start, Some(folder));
    std::fs::remove_file(path).expect("it was just written");
}

/// A page, the code that it may include, and a table of contents. Searching for its own first words then splits
/// it into passages.
fn pages(bytes: &[u8]) {
    for name in ["a.md", "a.cs", "toc.yml"] {
        save(name, bytes);
    }
    let base_url = "https://learn.microsoft.com/en-us/dotnet/";
    let Ok((file, _)) = indexer::index_folder(&FOLDER, "", base_url, &|_| ()) else {
        return;
    };
    let set = Set {
        base_url: base_url.into(),
        ..private_set(Kind::Pages)
    };
    let server = bench::server(vec![(set, file)], Rc::default());
    let query = String::from_utf8_lossy(&bytes[..bytes.len().min(QUERY_BYTES)]);
    for tool in ["search_dotnet_docs", "search_dotnet_samples"] {
        let arguments = json!({ "query": query, "scope": "team" });
        server.message(&bench::call(tool, arguments));
    }
}

/// The first byte chooses the page's format, and the second the generator whose site it is in.
fn formats(bytes: &[u8]) {
    const PAGES: [&str; 6] = [
        "a.md",
        "a.mdx",
        "a.rst",
        "a.html",
        "llms.txt",
        "llms-full.txt",
    ];
    const GENERATORS: [&str; 9] = [
        "mkdocs.yml",
        "conf.py",
        "docfx.json",
        "hugo.toml",
        "_config.yml",
        ".order",
        "_sidebar.md",
        "docusaurus.config.js",
        "astro.config.mjs",
    ];
    let [page, generator, contents @ ..] = bytes else {
        return;
    };
    let page = PAGES[usize::from(*page) % PAGES.len()];
    let generator = GENERATORS[usize::from(*generator) % GENERATORS.len()];
    let paths = [save(page, contents), save(generator, contents)];
    let _ = indexer::index_folder(&FOLDER, "", "docs://team/", &|_| ());
    for path in paths {
        std::fs::remove_file(path).expect("it was just written");
    }
}

/// An assembly, or its XML documentation.
fn assembly(bytes: &[u8]) {
    let name = if bytes.starts_with(b"MZ") {
        "a.dll"
    } else {
        "b.xml"
    };
    index_apis(&save(name, bytes));
}

/// Judged queries, and an OpenAPI document.
fn documents(bytes: &[u8]) {
    let path = save("file", bytes);
    let _ = queries::read(&path);
    let Ok(document) = openapi::Document::read(&path) else {
        return;
    };
    for (_, item) in openapi::json::fields(&document.root["paths"]) {
        for (_, operation) in openapi::json::fields(item) {
            openapi::ReplyFields::of(&document, operation);
            openapi::replies::is_all_withheld(&document, operation);
            if let Ok(mut found) = openapi::arguments_of(&document, item, operation, SCHEMA_DEPTH) {
                found.cap_page_sizes(MAX_PAGE_SIZE);
            }
        }
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| match TARGET.as_str() {
    "calls" => calls(bytes),
    "index" => index_file(bytes),
    "projects" => project_file(bytes),
    "pages" => pages(bytes),
    "assemblies" => assembly(bytes),
    "documents" => documents(bytes),
    "formats" => formats(bytes),
    "web" => web::fuzz(bytes),
    "feed" => feed::fuzz(&String::from_utf8_lossy(bytes)),
    "gateway" => gateway::fuzz(&String::from_utf8_lossy(bytes)),
    other => panic!("there is no target `{other}`"),
});
