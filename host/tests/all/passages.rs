//! A search gives the answer in its reply: passages that read well, fit their budget, and claim nothing false.

use crate::support::*;
use serde_json::{Value, json};
use std::time::Duration;

const EF: &str = "https://learn.microsoft.com/en-us/ef/";

/// A machine whose library has these pages, as EF's documentation.
fn with_pages(pages: &[(&str, &str)]) -> Machine {
    let machine = Machine::new();
    for (path, text) in pages {
        machine.write(&format!("ef/{path}.md"), text);
    }
    machine.run(&["index", "add", "ef", "--base-url", EF]);
    machine
}

/// Sections that are about nothing that is asked.
fn filler(sections: usize) -> String {
    let section = |number| {
        format!(
            "## Part {number}\n\nThe garden has {number} beds, and each is watered at dawn.\n\n"
        )
    };
    (0..sections).map(section).collect()
}

#[test]
fn code_comes_with_its_introduction_and_the_reply_keeps_to_its_size() {
    let page = format!(
        "# Saving\n\n{}## Purging rows\n\nTo purge stale rows, call [PurgeAll](https://example.com/a) as follows:\n\n\
         ```csharp\nblogs.PurgeAll();\n```\n```vb\nblogs.PurgeAll()\n```\n\n{}",
        filler(200),
        filler(200)
    );
    let machine = with_pages(&[("core/saving", &page)]);
    let mut session = machine.stdio(&[]);
    for tokens in [300, 650, 2000, 8000] {
        let arguments = json!({ "query": "EF Core PurgeAll for stale rows", "max_tokens": tokens });
        let reply = session.text("search_dotnet_docs", arguments);
        let passage = "### Purging rows\n\nTo purge stale rows, call PurgeAll as follows:\n\n```csharp\nblogs.PurgeAll();\n```";
        check(&reply, &[passage, "core/saving#purging-rows", "!```vb"]);
        assert!(
            reply.len() <= 4 * tokens,
            "{} bytes for {tokens}",
            reply.len()
        );
    }
    let refusal = session.text(
        "search_dotnet_docs",
        json!({ "query": "rows", "max_tokens": 299 }),
    );
    check(&refusal, &["ERROR", "max_tokens"]);
}

#[test]
fn the_projects_language_is_preferred() {
    let page =
        "# Purging\n\nPurge the rows:\n\n```csharp\nPurge();\n```\n```vb\nCall Purge()\n```\n";
    let machine = with_pages(&[("core/purging", page)]);
    let project = "<Project><PropertyGroup><TargetFramework>net48</TargetFramework></PropertyGroup></Project>";
    machine.write("app/App.vbproj", project);
    for command in ["search", "samples"] {
        let reply = machine.run(&[command, "EF purge rows", "--top", "1", "--project", "app"]);
        check(&reply, &["Purge the rows:", "Call Purge()", "!Purge();"]);
    }
}

#[test]
fn a_row_at_the_end_of_a_long_table_comes_with_its_header() {
    let machine = Machine::new();
    machine.write(
        "team/codes.md",
        std::fs::read(fixture("long-table.md")).unwrap(),
    );
    machine.run(&["index", "add", "team"]);
    let reply = machine.run(&["search", "BIL1150", "--max-tokens", "300"]);
    check(
        &reply,
        &["| Code | Meaning | Action |", "| BIL1150 |", "[…]"],
    );
}

#[test]
fn a_link_fetches_the_text_that_was_quoted_under_a_repeated_heading() {
    let page = "# Changes\n\n## Dates\n\n### Mitigations\n\nParse them.\n\n## Triggers\n\n### Mitigations\n\nDisable the quokka clause.\n";
    let machine = with_pages(&[("core/changes", page)]);
    let found = machine.search(&["EF Core quokka clause"]);
    let link = found["results"][0]["section_url"].as_str().unwrap();
    assert_eq!(link, format!("{EF}core/changes#mitigations-1"));
    check(&machine.run(&["fetch", link]), &["quokka", "!Parse them"]);
}

#[test]
fn text_for_a_later_version_is_marked_and_the_users_own_way_comes_first() {
    let machine = with_pages(&[
        (
            "core/what-is-new/ef-core-7.0/whatsnew",
            "# New in 7\n\n## PurgeAll\n\nPurge stale rows in bulk with `PurgeAll`.\n",
        ),
        (
            "core/purging",
            "# Purging stale rows\n\n## In bulk\n\nPurge stale rows with `PurgeAll`.\n",
        ),
        (
            "core/sweeping",
            "# Sweeping\n\n> [!NOTE]\n> This feature was introduced in EF Core 8.0.\n\n## How\n\nSweep to purge stale rows.\n",
        ),
    ]);
    let marks = [
        "written for EF Core 7, not EF Core 6",
        "`PurgeAll` first appears in the notes of EF Core 7",
        "for EF Core 8 and later, not EF Core 6",
        "Asked for .NET 6",
        "!Version: .NET 6",
    ];
    check(
        &machine.run(&["search", "EF purge stale rows", "--version", "6"]),
        &marks,
    );
    let found = machine.search(&["EF Core 6 purge stale rows", "--top", "10"]);
    check(&found.to_string(), &marks);
    assert!(!urls(&found)[0].contains("what-is-new"), "{found}");
    let current = machine.run(&["search", "EF purge stale rows", "--version", "10"]);
    check(
        &current,
        &[
            "Version: .NET 10",
            "!written for EF",
            "!first appears",
            "!and later",
        ],
    );
}

#[test]
fn a_topic_of_the_guide_is_marked_if_its_main_api_needs_a_later_version() {
    let machine = Machine::new();
    // The query, the end of its topic's URL, and the first version that has the API.
    let cases = [
        ("EF Core bulk update", "execute-insert-update-delete", 7),
        ("ASP.NET Core output caching", "caching/output", 7),
        ("Blazor render modes", "blazor/hosting-models", 8),
        ("C# primary constructors", "instance-constructors", 8),
        ("ASP.NET Core server-sent events", "serversentevents", 10),
    ];
    for (query, url_end, since) in cases {
        let snippet = |version: u16| {
            let found = machine.search(&[query, "--version", &version.to_string()]);
            let place = urls(&found).iter().position(|url| url.ends_with(url_end));
            found["results"][place.expect(query)]["snippet"].to_string()
        };
        check(&snippet(since - 1), &[&format!("{since} and later, not")]);
        check(&snippet(since), &["!Some of this is for"]);
    }
}

#[test]
fn what_is_pasted_is_cut_down_and_never_refused() {
    let machine = Machine::new();
    let mut session = machine.stdio(&[]);
    let trace = std::fs::read_to_string(fixture("queries/long-trace.txt")).unwrap();
    let message = trace.lines().next().unwrap();
    assert_eq!(session.search(&trace.repeat(20)), session.search(message));
    check(&session.search(&trace), &["DbContext", "!ERROR"]);

    let warning = "warning NETSDK1138: The target framework 'net5.0' is out of support.";
    let with_link = format!(
        "{warning} Please refer to https://aka.ms/dotnet-core-support for more information."
    );
    assert_eq!(session.search(&with_link), session.search(warning));
}

#[test]
fn a_reply_says_if_only_the_start_of_the_query_was_used() {
    let machine = Machine::new();
    let mut session = machine.stdio(&[]);
    let too_many_bytes = "CancellationTokenSource ".repeat(40);
    let too_many_words = "async task ".repeat(30);
    for tool in ["search_dotnet_docs", "search_dotnet_samples"] {
        let mut reply = |query: &str| session.text(tool, json!({ "query": query }));
        check(&reply(&too_many_bytes), &["only its start was used"]);
        check(&reply(&too_many_words), &["only its start was used"]);
        check(&reply("async task"), &["!only its start"]);
    }
}

#[test]
fn an_old_library_answers_no_worse_than_an_empty_one() {
    let old = with_pages(&[(
        "core/limits",
        "# Limits\n\nEF Core has a limit on the rate of requests.\n",
    )]);
    let query = ["ASP.NET Core rate limiting middleware"];
    let first = |machine: &Machine| machine.search(&query)["results"][0]["url"].clone();
    assert_eq!(first(&old), first(&Machine::new()));
}

#[test]
fn learns_pages_are_read_side_by_side_and_a_late_one_keeps_its_extract() {
    let hit = |name: &str| json!({ "title": format!("Purge rows {name}"), "url": format!("{EF}core/{name}"), "description": format!("Purge stale rows: the {name} extract.") });
    let hits: Value = ["late", "early"].map(hit).into();
    let learn = Site::new(move |seen| {
        if seen.target.starts_with("/api/") {
            return json_reply(json!({ "results": hits, "count": 2 }));
        }
        if seen.target.contains("late") {
            std::thread::sleep(Duration::from_secs(6));
        }
        markdown_reply(
            "# Purging\n\n## In bulk\n\nPurge stale rows:\n\n```csharp\nblogs.PurgeAll();\n```\n",
        )
    });
    let reply = Machine::with_learn(&learn).run(&["search", "EF Core purge stale rows"]);
    check(
        &reply,
        &[
            "the late extract",
            "core/early#in-bulk",
            "blogs.PurgeAll();",
            "!the early extract",
        ],
    );
}

#[test]
fn the_model_finds_a_page_that_shares_no_word_with_the_query() {
    let machine = Machine::new();
    if machine
        .run(&["search", "span"])
        .contains("no sentence model")
    {
        assert!(
            std::env::var_os("REQUIRE_MODEL").is_none(),
            "the build has no model"
        );
        return eprintln!("skipped: the build has no sentence model");
    }
    machine
        .write("team/a.md", "# Passwords\n\nAuthentication credentials: hash each password, and lock out the account.")
        .write("team/b.md", "# Drawing\n\nRender a bitmap with a brush, in any colour.")
        .run(&["index", "add", "team"]);
    let found = machine.search(&[
        "stop attackers guessing users' logins",
        "--scope",
        "team",
        "--explain",
    ]);
    assert_eq!(urls(&found), ["docs://team/a"]);
    assert!(
        found["results"][0]["explanation"]["keywords"].is_null(),
        "{found}"
    );
}

#[test]
fn an_export_says_whether_it_has_the_model() {
    let machine = Machine::new();
    let said = machine.run(&["export", "-o", "small.wasm", "--model", "never"]);
    check(&said, &["no sentence model"]);
}
