//! Joins shards into one index file.

use super::postings::Encoder;
use super::{Card, FIELDS, Header, INLINE_PAGES, Posting, Shard, Word};
use crate::file::{self, Writer};
use crate::table::Table;
use crate::{text, urls, varint};
use std::collections::HashMap;

/// A page that claims more codes than this is the catch-all for those that have no page.
const MAX_CODES: usize = 150;

/// What the shards have of one spelling, as a word and as a term.
#[derive(Default)]
struct Joined {
    /// Its pages are those with it in any case, and its breaks are the commonest spelling's.
    word: Word,
    commonest: u32,
    term: Encoder,
}

/// `redirects` pairs each moved page's old URL with its new one. `dictionary` is the shards'.
pub fn write(shards: Vec<Shard>, dictionary: &[u8], redirects: &[(String, String)]) -> Vec<u8> {
    let (mut file, mut vocabulary, url_prefix) =
        (Writer::default(), HashMap::new(), url_prefix(&shards));
    let (mut stats, mut vectors, mut cards, mut keys) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let (mut totals, mut areas) = ([(0, 0); FIELDS], Vec::<(u32, u16)>::new());
    // Claims to a code: the lower the rank, the more surely the page is about it.
    let mut claims = Vec::new();
    for mut shard in shards {
        join(&mut shard, keys.len() as u32, &mut vocabulary);
        for mut analysed in shard.pages {
            let (page, number) = (analysed.page, keys.len() as u32);
            claims.extend(text::diagnostic_codes(&page.title).map(|code| (0, code, number)));
            claims.extend(
                page.codes
                    .iter()
                    .filter(|_| page.codes.len() <= MAX_CODES)
                    .flat_map(|keyword| text::diagnostic_codes(keyword))
                    .map(|code| (1, code, number)),
            );
            claims.extend(analysed.codes.into_iter().map(|code| (3, code, number)));
            keys.push((urls::key(&page.url), number));
            areas.pop_if(|run| run.1 == analysed.areas);
            areas.push((number + 1, analysed.areas));
            cards.extend(file::encode(&Card {
                url: page.url[url_prefix.len()..].into(),
                versions: page.versions,
                section_starts: analysed.section_starts,
                links: page.links,
                start: file.end(),
                chunks: analysed
                    .chunks
                    .iter()
                    .map(|chunk| file.bytes(chunk).len)
                    .collect(),
                contents_len: analysed.contents_len,
            }));
            analysed.stats.card_end = cards.len() as u32;
            analysed.stats.write(&mut stats);
            vectors.extend(analysed.vector.to_bytes());
            for (total, length) in totals.iter_mut().zip(analysed.stats.lengths) {
                *total = (total.0 + u64::from(length), total.1 + u32::from(length > 0));
            }
        }
    }
    for (old, new) in redirects {
        let new = urls::key(new);
        if let Ok(page) = keys.binary_search_by(|(key, _)| key.cmp(&new)) {
            let name = old
                .trim_end_matches('/')
                .rsplit('/')
                .next()
                .unwrap_or_default();
            claims.extend(text::diagnostic_codes(name).map(|code| (2, code, page as u32)));
        }
    }
    claims.sort();

    let redirects: Vec<_> = redirects
        .iter()
        .map(|(old, new)| (urls::key(old), file.record(new)))
        .collect();
    let header = Header {
        pages: keys.len() as u32,
        totals,
        areas,
        dictionary: file.bytes(dictionary),
        vectors: file.bytes(&vectors).start,
        cards: file.bytes(&cards).start,
        stats: file.bytes(&stats),
        url_prefix,
        vocabulary: write_vocabulary(&mut file, vocabulary),
        urls: Table::of(&mut file, keys),
        redirects: Table::of(&mut file, redirects),
        codes: Table::of(
            &mut file,
            claims.into_iter().map(|(_, code, page)| (code, page)),
        ),
    };
    file.finish(&header)
}

fn url_prefix(shards: &[Shard]) -> String {
    let mut urls = shards
        .iter()
        .flat_map(|shard| &shard.pages)
        .map(|analysed| &analysed.page.url);
    let mut prefix = urls.next().cloned().unwrap_or_default();
    for url in urls {
        while !url.starts_with(&prefix) {
            prefix.pop();
        }
    }
    prefix
}

/// Takes a shard's words and terms. `base` is the number of its first page.
fn join(shard: &mut Shard, base: u32, vocabulary: &mut HashMap<String, Joined>) {
    for term in shard
        .terms
        .drain(..)
        .filter(|term| !term.postings.is_empty())
    {
        let encoder = &mut vocabulary.entry(term.text).or_default().term;
        let (mut postings, mut gaps, mut page) = (&term.postings[..], &term.gaps[..], base);
        while let Some(posting) = Posting::take(&mut postings, page) {
            page = posting.page;
            let own = (0..posting.positions).map_while(|_| varint::take(&mut gaps));
            encoder.add(
                &posting,
                own,
                shard.pages[(page - base) as usize].stats.words,
            );
        }
    }
    for (spelling, number) in shard.spelling_numbers.drain() {
        let folded = text::fold(&spelling);
        if folded.starts_with(|c: char| c.is_ascii_lowercase()) {
            let Joined {
                word, commonest, ..
            } = vocabulary.entry(folded).or_default();
            let pages = shard.spellings[number].pages;
            word.pages += pages;
            (*commonest, word.breaks) =
                (*commonest, word.breaks).max((pages, text::camel_breaks(&spelling)));
        }
    }
}

fn write_vocabulary(file: &mut Writer, vocabulary: HashMap<String, Joined>) -> Table {
    // Sorted, so that the same pages give the same file.
    let mut sorted: Vec<_> = vocabulary.into_iter().collect();
    sorted.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    let entry = |(text, Joined { word, term, .. })| {
        let (
            mut value,
            Encoder {
                pages,
                postings,
                positions,
                ..
            },
        ) = (file::encode(&word), term);
        if pages > 0 {
            value.extend(file::encode(&(pages, postings.len() as u32)));
            let both = [postings, positions].concat();
            value.extend(if pages > INLINE_PAGES {
                file::encode(&file.bytes(&both).start)
            } else {
                both
            });
        }
        (text, value)
    };
    let entries = sorted.into_iter().map(entry).collect();
    Table::write(file, entries)
}
