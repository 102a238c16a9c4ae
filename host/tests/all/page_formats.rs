//! Documentation in other formats than DocFX, from `index add` to `fetch`.

use crate::support::*;
use serde_json::Value;

/// Adds these files as the set `team`, and returns what the command said.
fn added(files: &[(&str, &str)], options: &[&str]) -> (Machine, String) {
    let machine = Machine::new();
    for (path, text) in files {
        machine.write(&format!("team/{path}"), text);
    }
    let said = machine.run(&[&["index", "add", "team"][..], options].concat());
    (machine, said)
}

#[track_caller]
fn check_page(machine: &Machine, path: &str, parts: &[&str]) {
    check(
        &machine.run(&["fetch", &format!("docs://team/{path}")]),
        parts,
    );
}

#[test]
fn plain_markdown_is_read_whole() {
    let (machine, _) = added(
        &[
            (
                "rule.md",
                "---\n\n# Release checklist\n\nFreeze the ledger.\n\n---\n\nThen tag.\n",
            ),
            (
                "code.md",
                "# Back up\n\n1. ```sh\n   cd plugins\n   ```\n\n## Copy them\n\nRun:\n\n    cp *.dll *.bak\n",
            ),
            (
                "svc/readme.md",
                "[![b](b.svg)](b)\n\n<h1 align=\"center\">Q &amp; A</h1>\n\nText.",
            ),
            (
                "hugo/_index.md",
                "+++\ntitle = \"Hugo section\"\n+++\n\nText.",
            ),
        ],
        &[],
    );
    check_page(
        &machine,
        "rule",
        &["# Release checklist", "Freeze the ledger.", "Then tag."],
    );
    check_page(
        &machine,
        "code#copy-them",
        &["```\ncp *.dll *.bak\n```", "!cd plugins"],
    );
    check_page(&machine, "svc/readme", &["# Q & A", "!<h1", "!# svc"]);
    check_page(&machine, "hugo/", &["# Hugo section", "!+++"]);
}

#[test]
fn files_whose_names_differ_only_in_case_are_both_kept() {
    let (machine, said) = added(&[("Setup.md", "# Upper"), ("setup.md", "# Lower")], &[]);
    // Where the file system ignores case, the second file has replaced the first.
    if machine.read("team/Setup.md") == "# Upper" {
        check(&said, &["2 pages"]);
        check_page(&machine, "Setup", &["# Upper"]);
    }
    check_page(&machine, "setup", &["# Lower"]);
}

#[test]
fn mdx_has_its_tabs_and_includes_and_none_of_its_markup() {
    let page = "---\ntitle: Install\n---\nimport Shared from './_shared.mdx';\nimport source from './a.cs?raw';\n\n\
        <Tabs>\n  <TabItem label=\"Linux\">\n    <Shared />\n    <Code lang=\"cs\" code={source} />\n  </TabItem>\n</Tabs>\n";
    let (machine, said) = added(
        &[
            ("astro.config.mjs", ""),
            ("install.mdx", page),
            ("_shared.mdx", ":::tip\nSee [it](/install/).\n:::"),
            ("a.cs", "Run();"),
        ],
        &[],
    );
    check(&said, &["1 page, 1 snippet;", "1 not published as a page"]);
    check_page(
        &machine,
        "install",
        &[
            "**Tab: Linux**",
            "**Tip:**",
            "[it](docs://team/install)",
            "\n```csharp\nRun();\n```",
            "!import ",
            "!<Tab",
            "!:::",
        ],
    );
}

#[test]
fn a_wikis_page_is_named_for_its_file_and_its_links_can_be_fetched() {
    let (machine, _) = added(
        &[
            (
                "Build%2Dand%2Drelease.md",
                "[[_TOC_]]\n\n#Rolling back\nSee [x](/Setup/Local%2Ddev).\n\n##Who approves\nAnyone.",
            ),
            ("Setup/Local%2Ddev.md", "Clone it."),
        ],
        &[],
    );
    check_page(
        &machine,
        "build-and-release",
        &[
            "# Build-and-release",
            "[x](docs://team/setup/local-dev)",
            "!_TOC_",
        ],
    );
    check_page(
        &machine,
        "build-and-release#who-approves",
        &["Anyone.", "!See [x]"],
    );
    check_page(&machine, "setup/local-dev", &["# Local-dev", "Clone it."]);
}

#[test]
fn a_built_site_is_read_once_whatever_forms_it_comes_in() {
    let html =
        "<nav>Menu</nav><main><h1>Retry</h1><p>See <a href='timeout.html'>timeouts</a>.</p></main>";
    let whole = "# Retry\nSource: https://docs.example/retry\n\nA copy.\n\n\
        # Hedging\nSource: https://docs.example/hedging\n\nRace two calls.\n";
    let (machine, said) = added(
        &[
            ("retry.html", html),
            ("timeout.md", "# Timeout"),
            ("timeout.html", "<h1>Timeout</h1>"),
            ("llms-full.txt", whole),
        ],
        &["--base-url", "https://docs.example/"],
    );
    check(&said, &["3 pages", "2 the same page as another"]);
    for url in [
        "https://docs.example/retry.html",
        "https://docs.example/retry",
    ] {
        check(
            &machine.run(&["fetch", url]),
            &[
                "[timeouts](https://docs.example/timeout)",
                "!Menu",
                "!A copy",
            ],
        );
    }
    check(
        &machine.run(&["fetch", "https://docs.example/hedging"]),
        &["Race two calls."],
    );
}

#[test]
fn what_is_left_out_is_named_and_counted() {
    let page = "# Zorblax\n\nRestart the Zorblax and wait.";
    let (machine, said) = added(
        &[
            ("v1/a.md", page),
            ("v2/a.md", page),
            ("v2/fr/a.md", "# Zorblax\n\nRelancez Zorblax."),
            ("blank.md", "\n"),
            ("plan.pdf", ""),
        ],
        &[],
    );
    check(
        &said,
        &[
            "skipped v1/: 1 of another version",
            "skipped v2/fr/: 1 translated",
            "files skipped: 1 in a format that is not read, 1 without text, 1 of another version, 1 translated",
        ],
    );
    assert_eq!(
        urls(&machine.search(&["zorblax", "--scope", "team"])),
        ["docs://team/v2/a"]
    );
}

#[test]
fn other_repositories_give_code_and_pages_and_a_missing_sample_defers_to_learn() {
    let learn = Site::new(|_| markdown_reply("# Page\n\nFrom Learn."));
    let machine = Machine::with_learn(&learn);
    machine
        .write(
            "repo/.openpublishing.publish.config.json",
            r#"{"dependent_repositories": [{"path_to_root": "code"}, {"path_to_root": "_spec"}]}"#,
        )
        .write(
            "repo/docfx.json",
            r#"{"build": {"content": [{"src": "_spec/text", "dest": "csharp/spec", "files": ["*.md"]}]}}"#,
        )
        .write("repo/code/A.cs", "Run();")
        .write("repo/_spec/text/types.md", "# Types\n\nSpecified.")
        .write("repo/docs/whole.md", "# Whole\n\n[Types](~/_spec/text/types.md)\n\n:::code source=\"~/../code/A.cs\":::")
        .write("repo/docs/gap.md", "# Gap\n\n:::code source=\"~/../code/B.cs\":::")
        .run(&["index", "add", "repo", "--content", "docs", "--base-url", &format!("{LEARN}/dotnet")]);
    check(
        &machine.run(&["fetch", "/dotnet/whole"]),
        &[
            "Run();",
            &format!("[Types]({LEARN}/dotnet/csharp/spec/types)"),
        ],
    );
    check(
        &machine.run(&["fetch", "/dotnet/csharp/spec/types"]),
        &["Specified."],
    );
    check(&machine.run(&["fetch", "/dotnet/gap"]), &["From Learn."]);
}

#[test]
fn a_search_quotes_learn_for_a_page_whose_copy_lacks_its_sample() {
    let learn = Site::new(|seen| match seen.target.starts_with("/api/") {
        true => results(&[("/ef/core/snapshots", "Snapshots", "An entity snapshot.")]),
        false => {
            markdown_reply("# Snapshots\n\nTake an entity snapshot:\n\n```csharp\nTake();\n```")
        }
    });
    let machine = Machine::with_learn(&learn);
    let page = "# Snapshots\n\nTake an entity snapshot:\n\n:::code source=\"A.cs\":::";
    let base_url = format!("{LEARN}/ef");
    let add = ["index", "add", "repo", "--base-url", &base_url];
    machine.write("repo/core/snapshots.md", page).run(&add);
    for tool in ["search", "samples"] {
        let reply = machine.run(&[tool, "entity snapshot", "--scope", "EF Core"]);
        check(&reply, &["Take();", "!not available offline"]);
    }

    machine.write("repo/core/A.cs", "Keep();").run(&add);
    learn.take();
    let reply = machine.run(&["search", "entity snapshot", "--scope", "EF Core"]);
    check(&reply, &["Keep();"]);
    let is_page = |seen: &Seen| seen.target.contains("/core/snapshots");
    assert!(!learn.take().iter().any(is_page));
}

#[test]
fn real_sites_keep_their_pages_and_lose_their_generators_markup() {
    let Some(folder) = shared("sites") else {
        return;
    };
    let sites: Value =
        serde_json::from_slice(&std::fs::read(folder.join("sites.json")).unwrap()).unwrap();
    let markup = index::regex!(
        r"^\s*(?::::|!!! |<<<|\.\. \w+::|import .* from )|</(?:[A-Z]\w+|div|sup|td)>|<[A-Z]\w+ \w+=.*/>|\{\{[<%]|\{/\*"
    );
    for site in sites.as_array().unwrap() {
        let text = |key: &str| site[key].as_str().unwrap();
        let machine = Machine::new();
        let mut unpack = std::process::Command::new("tar");
        unpack
            .arg("-xf")
            .arg(folder.join(text("archive")))
            .current_dir(&machine.home);
        assert!(unpack.status().unwrap().success());

        let root = machine.path(text("name"));
        let (file, summary) =
            indexer::index_folder(&root, text("content_root"), text("base_url"), &|_| ()).unwrap();
        let published = site["pages"].as_u64().unwrap();
        assert!(
            u64::from(summary.pages) * 100 >= published * 98,
            "{}: {summary:?}",
            text("name")
        );

        let pages = index::format::pages::PageSet::open(Box::new(file)).unwrap();
        let mut marked = Vec::new();
        for record in (0..pages.pages()).map(|page| pages.record(page).unwrap()) {
            let mut stored = pages.text(&record);
            let length = stored.contents().unwrap().len;
            let markdown = stored.markdown(0..length).unwrap();
            let lines = index::markdown::lines(&markdown);
            let prose = lines.iter().filter(|line| !line.is_code());
            let mut outside_spans =
                prose.map(|line| line.text.split('`').step_by(2).collect::<String>());
            if let Some(line) = outside_spans.find(|line| markup.is_match(line)) {
                marked.push(format!("{}: {line}", record.url));
            }
        }
        assert!(marked.len() * 100 < summary.pages as usize, "{marked:#?}");
    }
}
