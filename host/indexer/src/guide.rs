//! Reads the built-in guide. Each file has an area's name and then its topics:
//!
//! ```text
//! # Collections
//!
//! ## Frozen collections
//! Learn: https://learn.microsoft.com/en-us/dotnet/api/system.collections.frozen
//! Keywords: read-only, lookup
//! The topic's text.
//! ```

use crate::error::Error;
use crate::write;
use index::analysis::Page;
use index::dotnet::urls;

/// Indexes the topics of the guide's files, each of which starts with the name of its area.
pub fn index(files: &[String]) -> Result<Vec<u8>, Error> {
    let mut pages = Vec::new();
    for file in files {
        pages.extend(topics(file)?);
    }
    pages.sort_by_cached_key(|page| urls::key(&page.url));
    Ok(write::index_file(pages, &[]))
}

fn topics(file: &str) -> Result<Vec<Page>, Error> {
    let mut sections = file.split("\n## ");
    let heading = sections.next().unwrap_or_default();
    let area = heading.trim_start_matches('#').trim();
    sections.map(|section| topic(section, area)).collect()
}

/// `section` starts with the text of the topic's heading.
fn topic(section: &str, area: &str) -> Result<Page, Error> {
    let (title, rest) = first_line(section);
    let (learn_line, rest) = first_line(rest);
    let (keywords_line, text) = first_line(rest);
    let title = title.trim();
    let malformed = || Error::Topic(title.into());
    let url = learn_line.strip_prefix("Learn: ").ok_or_else(malformed)?;
    let keywords = keywords_line
        .strip_prefix("Keywords: ")
        .ok_or_else(malformed)?;
    Ok(Page {
        url: url.trim().into(),
        title: title.into(),
        link_texts: vec![keywords.into(), area.into()],
        markdown: format!("{}\n", text.trim()),
        ..Page::default()
    })
}

/// The first line of a text, and the rest.
fn first_line(text: &str) -> (&str, &str) {
    text.split_once('\n').unwrap_or((text, ""))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_topic_is_found_by_its_keywords_and_its_area() {
        let file = "# Area\n\n## One\nLearn: x:/one \nKeywords: a, b\n\nText.\n### Part\n\n\
                    ## Two\nLearn: x:/two\nKeywords: c";
        let pages = topics(file).unwrap();
        assert_eq!(pages.len(), 2);
        assert_eq!(pages[0].title, "One");
        assert_eq!(pages[0].url, "x:/one");
        assert_eq!(pages[0].link_texts, ["a, b", "Area"]);
        assert_eq!(pages[0].markdown, "Text.\n### Part\n");
    }

    #[test]
    fn a_topic_without_its_opening_lines_is_refused_by_name() {
        for section in [
            "Bad",
            "Bad\nLearn: x:/a\nText.",
            "Bad\nKeywords: a\nLearn: x:/a",
            "Bad\n\nLearn: x:/a\nKeywords: a",
        ] {
            let result = topic(section, "Area");
            assert!(
                matches!(result, Err(Error::Topic(title)) if title == "Bad"),
                "{section}"
            );
        }
    }
}
