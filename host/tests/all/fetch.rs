//! `fetch_dotnet_doc` on Learn.

use crate::support::*;
use serde_json::json;

#[test]
fn urls_are_taken_as_people_paste_them() {
    let learn = Site::new(|seen| match seen.target.split('?').next().unwrap() {
        "/en-us/dotnet/old" => reply(
            "301 Moved\r\nlocation: https://learn.microsoft.com/en-us/dotnet/a/page",
            "",
        ),
        "/en-us/dotnet/a/page" => markdown_reply(
            "# Page | Microsoft Learn\r\n\r\nSee [more](../b#c).\r\n\r\n## Set Up\r\n\r\nNote\r\n\r\nFirst.\n\n## Next\n\n::: moniker range=\" net-8.0 \"\nEight.\n::: moniker-end",
        ),
        _ => reply("404 Not Found", ""),
    });
    let machine = Machine::with_learn(&learn);
    for url in [
        "https://learn.microsoft.com/dotnet/a/page",
        "<http://docs.microsoft.com/en-us/dotnet/a/page?WT.mc_id=x>",
        "learn.microsoft.com/xx-yy/dotnet/a/page",
        "/dotnet/old",
    ] {
        check(
            &machine.run(&["fetch", url]),
            &[
                "# Page\n",
                &format!("[more]({LEARN}/dotnet/b#c)"),
                "**Note:**",
                "!canonicalUrl",
                "!Eight",
                "!:::",
            ],
        );
    }
    check(
        &machine.run(&["fetch", "/dotnet/a/page?view=net-8.0#next"]),
        &["Eight.", "the URL's `view`", "!First."],
    );
    check(
        &machine.run(&["fetch", "/dotnet/a/page", "--section", "SET UP"]),
        &["First.", "!See [more]", "!## Next"],
    );
    check(
        &machine.exits(2, &["fetch", "/dotnet/a/page", "--section", "Absent"]),
        &["- Set Up\n- Next"],
    );
    check(
        &machine.exits(1, &["fetch", "/dotnet/none"]),
        &["no such page"],
    );
    assert!(
        learn
            .take()
            .iter()
            .all(|seen| !seen.target.contains("WT.mc_id"))
    );
}

#[test]
fn a_long_page_gives_its_outline_and_continues_with_its_code_blocks_closed() {
    let lines: String = (0..900)
        .map(|number| format!("var line{number} = {number};\n"))
        .collect();
    let learn = Site::new(move |_| {
        markdown_reply(&format!(
            "# Long\n\n## Code\n\n```csharp\n{lines}```\n\n## End\n\nDone."
        ))
    });
    let mut session = Machine::with_learn(&learn).stdio(&[]);
    let part = |page| {
        session.text(
            "fetch_dotnet_doc",
            json!({ "url": "/dotnet/long", "page": page }),
        )
    };
    let parts: Vec<_> = (1..)
        .map(part)
        .take_while(|part| !part.starts_with("ERROR"))
        .collect();
    check(
        &parts[0],
        &[
            "Outline:",
            &format!("- End (part {})", parts.len()),
            "`page` 2",
        ],
    );
    assert!(
        parts
            .iter()
            .all(|part| part.len() <= 8000 && part.matches("```").count() % 2 == 0)
    );
    assert_eq!(parts.concat().matches("var line").count(), 900);
    assert_eq!(learn.count(), 1);
}

#[test]
fn no_other_origin_is_reached_directly_or_by_a_redirect() {
    let other = Site::new(|_| markdown_reply("# Secret"));
    let location = format!("302 Found\r\nlocation: {}/x", other.url);
    let machine = Machine::with_learn(&Site::new(move |_| reply(&location, "")));
    check(
        &machine.exits(1, &["fetch", &format!("{}/x", other.url)]),
        &["only learn.microsoft.com and aspire.dev"],
    );
    check(
        &machine.exits(1, &["fetch", "/dotnet/x"]),
        &["may not contact"],
    );
    assert_eq!(other.count(), 0);
}

#[test]
fn a_guide_topic_is_never_the_content_of_a_learn_url() {
    let machine = Machine::new();
    let topic = &machine.search(&["Minimal API tutorial"])["results"][0];
    check(
        &machine.exits(1, &["fetch", topic["url"].as_str().unwrap()]),
        &["offline"],
    );
    check(
        &machine.run(&["fetch", topic["section_url"].as_str().unwrap()]),
        &["URL: docs://guide/", "not Microsoft's text", "MapGet"],
    );
}

#[test]
fn aspires_pages_keep_their_code_and_lose_their_furniture() {
    let html = r#"<html><body><nav>Menu</nav><main><h1>Start</h1><div class="sl-markdown-content"><p>Run it.</p>
        <pre data-language="csharp"><code><div class="ec-line">var a = 1;</div><div class="ec-line">var b = 2;</div></code></pre></div><footer>Edit</footer></main></body></html>"#;
    let machine = Machine::with_learn(&Site::new(move |_| {
        reply("200 OK\r\ncontent-type: text/html", html)
    }));
    check(
        &machine.run(&["fetch", "/dotnet/aspire/start"]),
        &[
            "# Start",
            "```csharp\nvar a = 1;\nvar b = 2;\n```",
            "!Menu",
            "!Edit",
        ],
    );
}
