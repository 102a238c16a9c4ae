//! Reads the built-in guide. Each topic is a level-2 heading, a `Learn:` line, a `Keywords:` line and
//! its text.

use crate::Error;
use index::pages::Page;

/// Indexes the topics of the guide's files, each of which starts with the name of its area.
pub fn index(files: &[String]) -> Result<Vec<u8>, Error> {
    let mut pages = Vec::new();
    for file in files {
        let mut topics = file.split("\n## ");
        let area = topics
            .next()
            .unwrap_or_default()
            .trim_start_matches('#')
            .trim();
        for topic in topics {
            let mut lines = topic.splitn(4, '\n');
            let title = lines.next().unwrap_or_default().trim();
            let mut field = |name| {
                lines
                    .next()
                    .and_then(|line| line.strip_prefix(name))
                    .ok_or(Error::Topic(title.into()))
            };
            let (url, keywords) = (field("Learn: ")?, field("Keywords: ")?);
            pages.push(Page {
                url: url.trim().into(),
                title: title.into(),
                link_texts: vec![keywords.into(), area.into()],
                markdown: format!("{}\n", lines.next().unwrap_or_default().trim()),
                ..Page::default()
            });
        }
    }
    pages.sort_by_cached_key(|page| index::urls::key(&page.url));
    Ok(crate::write(pages, &[]))
}
