//! What signatures cannot show: the authors' release notes, and Microsoft's pages of breaking changes.

use crate::text::shorten::shorten;
use index::dotnet::urls::LEARN;
use index::format::file::Result;
use index::format::pages::PageSet;

/// Packages whose ids start so share their major versions with .NET.
const SHIPPED_WITH_DOTNET: [&str; 4] = [
    "microsoft.netcore.",
    "microsoft.aspnetcore.",
    "microsoft.extensions.",
    "system.",
];
/// From this one on, each major version has one page.
const FIRST_WITH_A_PAGE: u16 = 5;
const DEPENDENCIES_HEADING: &str = "\n## Dependencies\n";
const NOTES_HEADING: &str = "\n## Release notes\n";
const MAX_NOTES: usize = 1500;

/// A line for each major version after `from`, up to `to`.
pub fn breaking_changes(id: &str, from: u16, to: u16) -> Vec<String> {
    let id = id.to_lowercase();
    let mut lines = Vec::new();
    for major in from.saturating_add(1).max(FIRST_WITH_A_PAGE)..=to {
        if id.starts_with("microsoft.entityframeworkcore") {
            lines.push(format!("- Breaking changes in EF Core {major}: {LEARN}/ef/core/what-is-new/ef-core-{major}.0/breaking-changes"));
        } else if SHIPPED_WITH_DOTNET
            .iter()
            .any(|start| id.starts_with(start))
        {
            lines.push(format!(
                "- Breaking changes in .NET {major}: {LEARN}/dotnet/core/compatibility/{major}.0"
            ));
        }
    }
    lines
}

/// The URL and the text of a package's front page, which is its first.
fn front_page(pages: &PageSet) -> Result<(String, String)> {
    if pages.pages() == 0 {
        return Ok((String::new(), String::new()));
    }
    let record = pages.record(0)?;
    let mut text = pages.text(&record);
    let length = text.contents()?.len;
    let page = text.markdown(0..length)?;
    Ok((record.url.clone(), page))
}

/// The ids of the packages that a package depends on, for any target framework.
pub fn dependencies(pages: &PageSet) -> Result<Vec<String>> {
    let (_, page) = front_page(pages)?;
    Ok(dependencies_in(&page))
}

/// Each line of the list is like `- net8.0: Polly.Core 8.0.0, Serilog [3.0, 4.0)`.
fn dependencies_in(page: &str) -> Vec<String> {
    let (_, section) = page.split_once(DEPENDENCIES_HEADING).unwrap_or_default();
    let lines = section.trim_start().lines();
    let mut ids = Vec::new();
    for line in lines.take_while(|line| line.starts_with("- ")) {
        let (_, packages) = line.split_once(": ").unwrap_or_default();
        for package in packages.split(", ") {
            let id = package.split(' ').next().unwrap_or_default();
            let ends_range = id.ends_with([')', ']']);
            if !id.is_empty() && !ends_range && id != "none" {
                ids.push(id.to_owned());
            }
        }
    }
    ids
}

/// The start of the release notes, quoted. They end a package's front page.
pub fn release_notes(pages: &PageSet) -> Result<Vec<String>> {
    let (url, page) = front_page(pages)?;
    let Some((_, notes)) = page.rsplit_once(NOTES_HEADING) else {
        return Ok(Vec::new());
    };
    let notes = shorten(notes.trim(), MAX_NOTES);
    let mut lines = vec![format!(
        "- Release notes, by the package's authors: {url}#release-notes"
    )];
    lines.extend(notes.lines().map(|line| format!("  > {line}")));
    Ok(lines)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dependencies_are_read_without_their_versions() {
        let page = "# A\n\n## Dependencies\n\n- net8.0: B [1.0, 2.0), C.D 3.0\n- net48: none\n\n## README\n\n- x: y\n";
        assert_eq!(dependencies_in(page), ["B", "C.D"]);
        assert!(dependencies_in("# A\n\n- Authors: B\n").is_empty());
    }

    #[test]
    fn each_major_version_on_the_way_has_its_page() {
        let lines = breaking_changes("Microsoft.NETCore.App.Ref", 8, 10);
        assert_eq!(lines.len(), 2);
        assert!(lines[0].ends_with("/dotnet/core/compatibility/9.0"));
        let lines = breaking_changes("Microsoft.EntityFrameworkCore.Sqlite", 8, 9);
        assert!(lines[0].ends_with("/ef-core-9.0/breaking-changes"));
        assert!(breaking_changes("Polly", 7, 8).is_empty());
    }
}
