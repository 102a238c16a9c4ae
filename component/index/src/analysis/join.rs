//! Joins shards into one index file.

use super::codes;
use super::counter::TermCounter;
use super::shard::Shard;
use crate::dotnet::urls;
use crate::format::pages::{Encoder, NewPage, PageSetWriter, Posting, VocabularyEntry, Word};
use crate::format::varint;
use crate::text;
use std::collections::HashMap;

/// The index file of these shards. `dictionary` is the one that they were made with. `redirects` pairs
/// each moved page's old URL with its new one.
pub fn write(shards: Vec<Shard>, dictionary: &[u8], redirects: &[(String, String)]) -> Vec<u8> {
    let mut writer = PageSetWriter::new(common_url_prefix(&shards));
    let mut vocabulary = Vocabulary::default();
    let mut claims = Vec::new();
    for mut shard in shards {
        let first_page = writer.pages();
        vocabulary.take_terms(&mut shard.counter, &shard.pages, first_page);
        vocabulary.add_spellings(&shard.counter);
        for mut claim in shard.claims {
            claim.page += first_page;
            claims.push(claim);
        }
        for page in shard.pages {
            writer.add(page);
        }
    }
    for (old_url, new_url) in redirects {
        if let Some(page) = writer.page_at(&urls::key(new_url)) {
            claims.extend(codes::of_redirect(old_url, page));
        }
    }
    claims.sort();

    let codes = claims.into_iter().map(|claim| (claim.code, claim.page));
    let redirects = redirects
        .iter()
        .map(|(old_url, new_url)| (urls::key(old_url), new_url.as_str()));
    writer.finish(dictionary, vocabulary.into_entries(), redirects, codes)
}

fn common_url_prefix(shards: &[Shard]) -> String {
    let mut pages = shards.iter().flat_map(|shard| &shard.pages);
    let Some(first) = pages.next() else {
        return String::new();
    };
    let mut prefix = first.url.clone();
    for page in pages {
        while !page.url.starts_with(&prefix) {
            prefix.pop();
        }
    }
    prefix
}

/// The words and terms of the shards so far.
#[derive(Default)]
struct Vocabulary(HashMap<String, Joined>);

/// What the shards have of one key, as a word and as a term.
#[derive(Default)]
struct Joined {
    word: Word,
    /// The pages of the spelling that `word` has its breaks from.
    commonest: u32,
    postings: Encoder,
}

impl Vocabulary {
    /// Moves a shard's postings here. `first_page` is the number of its first page in the whole set.
    fn take_terms(&mut self, counter: &mut TermCounter, pages: &[NewPage], first_page: u32) {
        for term in counter.terms.drain(..) {
            if term.postings.is_empty() {
                continue;
            }
            let encoder = &mut self.0.entry(term.text).or_default().postings;
            let mut postings = term.postings.as_slice();
            let mut gaps = term.gaps.as_slice();
            let mut page = first_page;
            while let Some(posting) = Posting::take(&mut postings, page) {
                page = posting.page;
                let own_gaps = (0..posting.positions).map_while(|_| varint::take(&mut gaps));
                let words = pages[(page - first_page) as usize].stats.words;
                encoder.add(&posting, own_gaps, words);
            }
        }
    }

    fn add_spellings(&mut self, counter: &TermCounter) {
        for (spelling, &number) in &counter.spelling_numbers {
            let folded = text::fold(spelling);
            if !folded.starts_with(|c: char| c.is_ascii_lowercase()) {
                continue;
            }
            let pages = counter.spellings[number].pages;
            let breaks = text::camel_breaks(spelling);
            let joined = self.0.entry(folded).or_default();
            joined.word.pages += pages;
            // The breaks settle a tie, so that the order of the hash map does not.
            if (pages, breaks) > (joined.commonest, joined.word.breaks) {
                joined.commonest = pages;
                joined.word.breaks = breaks;
            }
        }
    }

    fn into_entries(self) -> Vec<VocabularyEntry> {
        let entries = self.0.into_iter().map(|(key, joined)| VocabularyEntry {
            key,
            word: joined.word,
            postings: joined.postings,
        });
        entries.collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::Page;
    use crate::format::pages::PageSet;

    /// Three pages, each in a shard of its own.
    fn set() -> PageSet {
        let pages = [
            ("a", "Queues", "## CS0001 CS0002 CS0003\n"),
            ("b", "Error CS0001", "Drain the WorkQueue.\n"),
            ("c", "Errors", "One queue, then another queue.\n"),
        ];
        let shards = pages.map(|(name, title, markdown)| {
            let page = Page {
                url: format!("docs://team/{name}"),
                title: title.into(),
                markdown: markdown.into(),
                ..Page::default()
            };
            Shard::new([page], &[])
        });
        let redirects = [("docs://team/cs0002".into(), "docs://team/c".into())];
        PageSet::open(Box::new(write(shards.into(), &[], &redirects))).unwrap()
    }

    #[test]
    fn a_page_reads_back_by_its_key() {
        let set = set();
        assert_eq!(set.page_at("docs://team/b/"), Ok(Some(1)));
        let record = set.record(1).unwrap();
        assert_eq!(record.url, "docs://team/b");
        let mut text = set.text(&record);
        assert_eq!(text.contents().unwrap().title, "Error CS0001");
        assert_eq!(text.markdown(0..5).unwrap(), "Drain");
    }

    #[test]
    fn the_strongest_claim_to_a_code_wins() {
        let set = set();
        for (code, page) in [("cs0001", 1), ("cs0002", 2), ("cs0003", 0)] {
            assert_eq!(set.page_of_code(code), Ok(Some(page)), "{code}");
        }
    }

    #[test]
    fn parts_of_names_have_positions_and_stop_words_have_none() {
        let set = set();
        let lists = set.postings(&[text::stem("queue")]).unwrap();
        let scanned = lists.each()[0].scan(|_| {});
        let positions = set.positions(&[1, 2], &[scanned]).unwrap();
        assert_eq!(positions, [[Some(vec![2])], [Some(vec![1, 3])]]);
    }
}
