//! What the page at `/` is given. `host/checks/node/page.ts` tests it in a browser.

use crate::support::{Machine, Server, check};
use serde_json::{Value, json};

fn machine_with_handbook() -> Machine {
    let machine = Machine::new();
    let long_code = "Dig();\n".repeat(3000);
    let handbook = format!(
        "# Wombats\n\nSee [burrows](burrows.md) and [C#](https://learn.microsoft.com/dotnet/absent).\n\n\
         ```csharp\n{long_code}```\n\n## Last {{#end}}\n\nOne<br />two &mdash; three.\n"
    );
    machine.write("docs/wombats.md", handbook);
    machine.write("docs/burrows.md", "# Burrows\n\nBurrows are **deep**.\n");
    let folder = machine.path("docs");
    machine.run(&["index", "add", folder.to_str().unwrap(), "--name", "team"]);
    machine
}

fn ask(server: &Server, tool: &str, arguments: Value) -> Value {
    let reply = server.post(&format!("/execute/{tool}?for=page"), &[], &arguments);
    reply.json()["structuredContent"].clone()
}

#[test]
fn a_long_page_comes_whole_as_html_with_its_links_judged() {
    let machine = machine_with_handbook();
    let server = machine.http(&[]);
    let arguments = json!({ "url": "docs://team/wombats" });
    let page = ask(&server, "fetch_dotnet_doc", arguments);
    assert_eq!(page["notes"][0], "URL: docs://team/wombats");
    let html = page["html"].as_str().unwrap();
    assert_eq!(html.matches("<pre>").count(), 1);
    assert_eq!(html.matches("Dig();").count(), 3000);
    check(
        html,
        &[
            "href=\"#read?url=docs%3A%2F%2Fteam%2Fburrows\"",
            "title=\"Not available offline\">C#",
            "<h2 id=\"doc-end\">Last</h2>",
            "two — three",
            "!&lt;br",
            "!Part 1 of",
        ],
    );

    let found = ask(
        &server,
        "search_dotnet_docs",
        json!({ "query": "deep burrows", "scope": "team" }),
    );
    check(&found["results"].to_string(), &["<strong>deep</strong>"]);
}

#[test]
fn every_scope_on_offer_is_accepted() {
    let machine = machine_with_handbook();
    let server = machine.http(&[]);
    let choices = server.post("/page/choices", &[], &json!({})).json();
    let scopes = choices["scopes"].as_array().unwrap();
    assert!(scopes.contains(&json!("team")) && scopes.contains(&json!("Blazor")));
    for scope in scopes {
        let arguments = json!({ "query": "burrows", "scope": scope });
        let reply = server.post("/execute/search_dotnet_docs", &[], &arguments);
        assert_eq!(reply.status, 200, "{scope}");
    }
}

#[test]
fn another_name_gets_the_pages_files_and_no_data() {
    let machine = Machine::new();
    let server = machine.http(&[]);
    let headers = ["host: other.example", "origin: http://other.example"];
    for path in ["/", "/page/main.js", "/page/page.css"] {
        assert_eq!(server.get(path, &headers).status, 200, "{path}");
    }
    assert_eq!(server.get("/.well-known/mcp.json", &headers).status, 403);
    for path in ["/page/choices", "/execute/search_dotnet_docs?for=page"] {
        let reply = server.post(path, &headers, &json!({ "query": "span" }));
        assert_eq!(reply.status, 403, "{path}");
    }
}
