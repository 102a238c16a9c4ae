//! Stored data keeps opening. Each folder under `fixtures/formats` was written by the first build of its
//! format version, and is never written again.

use crate::support::*;
use serde_json::json;

#[test]
fn a_library_a_pack_and_a_signed_catalog_of_every_format_still_open() {
    let versions: Vec<_> = fixture("formats")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    assert_eq!(
        versions.len() as u32,
        index::format::file::VERSION.max(mcp::catalog::FORMAT)
    );
    for folder in versions {
        let path = |name: &str| folder.join(name).display().to_string();
        let machine = Machine::new();
        machine.run(&["index", "add", &path("library.pack")]);
        for data in [path("library"), "data".into()] {
            let mut session = machine.stdio(&[
                "--data-dir",
                &data,
                "--catalog",
                &path("catalog.json"),
                "--public-key",
                &path("key.pub"),
            ]);
            check(
                &session.search("restart zorblax"),
                &["docs://team/runbook#restart", "Drain the queue"],
            );
            // A term on forty pages has several blocks of postings.
            check(&session.search("queue 37"), &["## 1. Queue 37"]);
            check(
                &session.text("fetch_dotnet_doc", json!({ "url": "docs://team/runbook" })),
                &["# Zorblax runbook", "queue.Drain();"],
            );
            check(
                &session.text("lookup_dotnet_api", json!({ "name": "Widget" })),
                &["public class Widget"],
            );
            // The catalog is served as it was signed, without the tools and arguments that came later.
            let signed = std::fs::read(folder.join("catalog.json")).unwrap();
            let signed: serde_json::Value = serde_json::from_slice(&signed).unwrap();
            let listing = session.ask(&request(1, "tools/list", json!({})));
            assert_eq!(listing["result"]["tools"], signed["tools"]);
        }
    }
}
