//! DocFX, as Learn renders it.

use crate::support::*;

const PAGE: &str = r#"---
title: Widgets: a tour
uid: tour
---
# Widgets

[!INCLUDE [intro](../INCLUDES/Intro.md)]

See [other](Other.md#top), <xref:other>, <xref:System.Collections.Generic.List%601.Add%2A> and [rooted][r].
<!-- A comment. -->

> [!WARNING]
> Mind the gap.

1. Region:

   [!code-csharp[](~/Samples/a.cs?name=Outer)]

:::code language="csharp" source="../samples/A.CS" id="tagged":::

[!code-csharp[](../samples/a.cs?range=1-1)]

[!code-csharp[](../samples/absent.cs)]

Write `[!INCLUDE [x](x.md)]` for :::no-loc text="Razor"::: pages.

# [Windows](#tab/win)

On Windows.

---

::: zone pivot="linux"
On Linux.
::: zone-end

::: moniker range=">= aspnetcore-9.0"
New way.
::: moniker-end

::: moniker range="< aspnetcore-9.0"
Old way.
::: moniker-end

[r]: /azure/x
"#;

const SAMPLE: &str = "using First;\n    #region Outer\n    Outer();\n    #region Inner\n    Inner();\n    #endregion\n    #endregion\n// <tagged>\nTagged();\n// </tagged>\n";

fn repository(page: impl AsRef<[u8]>) -> (Machine, String) {
    let machine = Machine::new();
    machine
        .write("repo/docs/tour.md", page)
        .write("repo/samples/a.cs", SAMPLE)
        .write("secret.md", "Top secret.");
    machine
        .write(
            "repo/docs/other.md",
            "---\nuid: other\n---\n# The other page\n",
        )
        .write(
            "repo/includes/intro.md",
            "---\nauthor: x\n---\nIncluded, with [a link](../docs/other.md).",
        );
    machine.write(
        "repo/.openpublishing.redirection.json",
        r#"{"redirections":[{"source_path":"docs/old.md","redirect_url":"/aspnet/core/tour"}]}"#,
    );
    #[cfg(unix)]
    std::os::unix::fs::symlink(
        machine.path("secret.md"),
        machine.path("repo/includes/link.md"),
    )
    .unwrap();
    let summary = machine.run(&[
        "index",
        "add",
        "repo",
        "--content",
        "docs",
        "--base-url",
        &format!("{LEARN}/aspnet/core"),
    ]);
    (machine, summary)
}

#[test]
fn no_directive_is_left() {
    let (machine, summary) = repository(PAGE);
    check(
        &summary,
        &["2 pages, 3 snippets; 1 snippet and 0 includes not found"],
    );
    check(
        &machine.run(&["fetch", "/aspnet/core/old"]),
        &[
            "has moved",
            &format!("Included, with [a link]({LEARN}/aspnet/core/other)."),
            &format!(
                "[other]({LEARN}/aspnet/core/other#top), [The other page]({LEARN}/aspnet/core/other)"
            ),
            &format!(
                "[Add]({LEARN}/dotnet/api/system.collections.generic.list-1.add) and [rooted]({LEARN}/azure/x)"
            ),
            "> **Warning:**\n> Mind the gap.",
            "   ```csharp\n   Outer();\n   Inner();\n   ```",
            "```csharp\nTagged();\n```",
            "```csharp\nusing First;\n```",
            "Code sample not available",
            "Write `[!INCLUDE [x](x.md)]` for Razor pages.",
            "**Tab: Windows**",
            "**Applies to: linux**",
            "New way.",
            "!Old way.",
            "!:::",
            "![!code",
            "!A comment",
            "!author:",
            "!uid:",
            "!xref",
        ],
    );
    check(
        &machine.run(&["fetch", "/aspnet/core/tour", "--version", "net8.0-windows"]),
        &["Old way.", ".NET 8 (the `version` argument)", "!New way."],
    );
}

#[test]
fn version_blocks_nest_and_every_kind_of_heading_is_a_section() {
    let machine = Machine::new();
    machine.write(
        "d/part.md",
        "::: moniker range=\"net-8.0\"\nInner.\n::: moniker-end",
    );
    let versioned =
        "::: moniker range=\"< net-8.0\"\n[!INCLUDE [a](part.md)]\n\nOld.\n::: moniker-end";
    machine
        .write(
            "d/a.md",
            format!(
                "# A\n\n{versioned}\n\nUnder lined\n---\n\nOne.\n\n<a name=\"Alias\"></a>\n\n## Named\n\nTwo."
            ),
        )
        .run(&["index", "add", "d"]);
    check(
        &machine.run(&["fetch", "docs://d/a", "--version", "8"]),
        &["!Inner.", "!Old."],
    );
    check(
        &machine.run(&["fetch", "docs://d/a", "--version", "6"]),
        &["!Inner.", "Old."],
    );
    check(
        &machine.run(&["fetch", "docs://d/a", "--section", "under lined"]),
        &["One.", "!Two."],
    );
    check(
        &machine.run(&["fetch", "docs://d/a#alias"]),
        &["Two.", "!One."],
    );
}

#[test]
fn a_page_saved_on_windows_reads_the_same() {
    let fetched = |page: Vec<u8>| repository(page).0.run(&["fetch", "/aspnet/core/tour"]);
    let windows = format!("\u{feff}{}", PAGE.replace('\n', "\r\n"));
    assert_eq!(
        fetched(windows.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        fetched(PAGE.into())
    );
    assert_eq!(fetched(windows.into()), fetched(PAGE.into()));
}

#[test]
fn includes_never_leave_the_folder_and_cycles_end() {
    let page = "# Loop\n\n[!INCLUDE [a](../../secret.md)]\n\n[!INCLUDE [b](../includes/link.md)]\n\n[!code-md[](~/../../secret.md)]\n\n[!INCLUDE [c](tour.md)]\n";
    let (machine, summary) = repository(page);
    check(&summary, &["1 snippet and 3 includes not found"]);
    check(
        &machine.run(&["fetch", "/aspnet/core/tour"]),
        &["!Top secret", "!INCLUDE"],
    );
}

#[test]
fn a_file_and_a_folder_of_one_name_are_both_kept() {
    let machine = Machine::new();
    machine
        .write("team/a.md", "# File")
        .write("team/a/index.md", "# Folder")
        .run(&["index", "add", "team"]);
    check(&machine.run(&["fetch", "docs://team/a"]), &["# File"]);
    check(&machine.run(&["fetch", "docs://team/a/"]), &["# Folder"]);
}

#[test]
fn samples_are_whole_blocks_in_the_language_asked_for() {
    let (machine, _) = repository(
        "# Queues\n\n## Drain a queue\n\n```cs\nqueue.Drain();\n```\n\n```vb\nqueue.Drain()\n```\n\n```fsharp\nqueue |> drain\n```\n",
    );
    check(
        &machine.run(&["samples", "drain a queue", "--language", "Visual Basic"]),
        &[
            "Queues: Drain a queue",
            "tour#drain-a-queue",
            "```vb\nqueue.Drain()\n```",
            "!Drain();",
        ],
    );
    check(
        &machine.run(&["samples", "drain a queue", "--language", "f#"]),
        &["queue |> drain", "!```vb"],
    );
    check(
        &machine.exits(2, &["samples", "queue", "--language", "cobol"]),
        &["csharp, fsharp, vb"],
    );
}
