//! What this machine knows beside the built-in vocabulary: its public sets, its private sets, and the
//! project's own names.

use super::vocabulary;
use crate::proximity::followed;
use crate::sources::library::View;
use crate::sources::vocabulary::Vocabulary;
use index::format::pages::PageSet;
use index::text;
use interface::settings::OwnNames;

/// A word with digits in it may be a sample's key, unless this many pages of a public set have it.
const PAGES_FOR_DIGITS: u32 = 10;

/// Each name is folded, unless its method says otherwise.
pub trait Knowledge {
    /// Whether a public set has this word or API name.
    fn is_public(&self, name: &str) -> bool;
    /// Whether a public set has a type or a namespace of this name.
    fn is_public_owner(&self, name: &str) -> bool;
    /// Whether the project declares or references this name.
    fn is_own_name(&self, name: &str) -> bool;
    /// Whether the project or a private set has this name, whose words may be joined by `.` or `-`.
    fn is_private(&self, name: &str) -> bool;
    /// Whether a word outside the Latin alphabet, as typed, has anything of the project or a private set in it.
    fn has_private_part(&self, word: &str) -> bool;
    /// Whether every private name could be read. If not, any unknown name may be one.
    fn is_complete(&self) -> bool;
    /// The public word that this is a slip for.
    fn respell(&self, word: &str) -> Option<String>;
}

pub struct Machine<'a> {
    pub library: &'a View<'a>,
    pub own_names: &'a OwnNames,
}

impl Machine<'_> {
    fn pages(&self, private: bool) -> impl Iterator<Item = &PageSet> {
        let sets = self
            .library
            .pages()
            .filter(move |(set, _)| set.private == private);
        sets.map(|(_, pages)| pages)
    }

    fn apis_ending_in(&self, private: bool, segments: &[String]) -> Vec<index::format::api::Head> {
        let sets = self
            .library
            .apis()
            .filter(|(set, _)| set.private == private);
        let found = sets.flat_map(|(_, api)| api.ending_in(segments).unwrap_or_default());
        found.map(|(head, _)| head).collect()
    }

    /// Whether a lower-case word, or pair of characters, is private in any of its forms. What cannot be
    /// read may have it.
    fn is_private_piece(&self, piece: &str) -> bool {
        let folded = text::fold(piece);
        let term = text::stem(&folded);
        let mut private_apis = self.library.apis().filter(|(set, _)| set.private);
        self.is_private(&folded)
            || self
                .pages(true)
                .any(|pages| !matches!(pages.pages_with(&term), Ok(0)))
            || private_apis
                .any(|(_, api)| !api.starting_with(piece).is_ok_and(|found| found.is_empty()))
    }
}

fn pages_with(pages: &PageSet, word: &str) -> u32 {
    let found = pages.words(&[word]).unwrap_or_default();
    found.into_iter().flatten().map(|word| word.pages).sum()
}

impl Knowledge for Machine<'_> {
    fn is_public(&self, name: &str) -> bool {
        if vocabulary::has_placeholder(name) {
            return false;
        }
        let has_digits = name.contains(|c: char| c.is_ascii_digit());
        let needed = if has_digits { PAGES_FOR_DIGITS } else { 1 };
        let segments: Vec<_> = name.split('.').map(String::from).collect();
        self.pages(false)
            .any(|pages| pages_with(pages, name) >= needed)
            || !self.apis_ending_in(false, &segments).is_empty()
    }

    fn is_public_owner(&self, name: &str) -> bool {
        let is_package_root = |id: &str| {
            id.split('.')
                .next()
                .is_some_and(|root| root.eq_ignore_ascii_case(name))
        };
        let public_sets = self.library.sets().filter(|set| !set.private);
        let mut packages = public_sets.filter_map(|set| set.package.as_ref());
        packages.any(|package| is_package_root(&package.id))
            || self
                .apis_ending_in(false, &[name.into()])
                .iter()
                .any(index::format::api::Head::is_type)
    }

    fn is_own_name(&self, name: &str) -> bool {
        self.own_names.contains(name)
    }

    fn is_private(&self, name: &str) -> bool {
        let words: Vec<_> = text::words(name).map(String::from).collect();
        let joined = words.concat();
        let is_set_name = |set: &index::format::manifest::Set| {
            let own: Vec<_> = text::words(&set.name).collect();
            (1..=own.len()).any(|len| own[..len].concat() == joined)
        };
        let is_in_pages = |pages: &PageSet| {
            pages_with(pages, &joined) > 0 || (words.len() == 2 && has_phrase(pages, &words))
        };
        self.is_own_name(name)
            || self
                .library
                .sets()
                .filter(|set| set.private)
                .any(is_set_name)
            || self.pages(true).any(is_in_pages)
            || !self.apis_ending_in(true, &words).is_empty()
    }

    fn has_private_part(&self, word: &str) -> bool {
        if text::runs(&text::fold(word)).any(|run| has_own_name(self.own_names, run)) {
            return true;
        }
        // Sets know a clause without spaces by its pairs of characters. One character of it is too common to tell.
        let lower = word.to_lowercase();
        text::tokens(&lower)
            .filter(|piece| piece.chars().count() > 1 || piece.len() == lower.len())
            .any(|piece| self.is_private_piece(piece))
    }

    fn is_complete(&self) -> bool {
        // Opening them shows which are damaged.
        let _ = self.library.pages().count() + self.library.apis().count();
        !self.own_names.is_partial && !self.library.unread().any(|(set, _)| set.private)
    }

    fn respell(&self, word: &str) -> Option<String> {
        let public = Vocabulary(self.pages(false).collect());
        let slips = if word.len() >= 10 { 2 } else { 1 };
        (1..=slips)
            .find_map(|slips| public.respell(word, slips))?
            .pop()
    }
}

/// Whether a folded word is a form of one of the project's names, or a clause without spaces that has one.
fn has_own_name(own_names: &OwnNames, word: &str) -> bool {
    let mut names = own_names.non_ascii_runs();
    if word.starts_with(text::is_unspaced) {
        return names.any(|name| word.contains(name));
    }
    let term = text::stem(word);
    names.any(|name| {
        // Most languages have no stemmer here, and the Russian one may cut a coined name short.
        let has_affix = word.contains(name) && is_distinctive(name);
        // A word begins with its stem, so few names need stemming.
        has_affix || (name.starts_with(&term) && text::stem(name) == term)
    })
}

/// Whether a name is too long to be inside many ordinary words. Hebrew and Arabic, which have no letter case,
/// leave out vowels, so their words are shorter.
fn is_distinctive(name: &str) -> bool {
    let has_case = name.chars().any(char::is_lowercase);
    let min_letters = if has_case { 5 } else { 3 };
    name.chars().count() >= min_letters
}

/// Whether a page has these two words side by side.
fn has_phrase(pages: &PageSet, words: &[String]) -> bool {
    /// A camel-case word takes a position for each of its parts.
    const MAX_GAP: u32 = 4;
    let terms: Vec<_> = words.iter().map(|word| text::stem(word)).collect();
    let Ok(lists) = pages.postings(&terms) else {
        return false;
    };
    let lists = lists.each();
    let mut first_pages = Vec::new();
    let mut shared_pages = Vec::new();
    let first = lists[0].scan(|posting| first_pages.push(posting.page));
    let second = lists[1].scan(|posting| {
        if first_pages.binary_search(&posting.page).is_ok() {
            shared_pages.push(posting.page);
        }
    });
    let positions = pages
        .positions(&shared_pages, &[first, second])
        .unwrap_or_default();
    positions.iter().any(|page| match &page[..] {
        [Some(first), Some(second)] => followed(first, second, MAX_GAP) > 0,
        _ => false,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_name_is_found_inside_a_word_only_where_there_are_no_spaces() {
        let names = ["Ид", "По", "Накладная", "Зорблан", "請求", "원장", "זורב"];
        let names = OwnNames::new(names.map(OwnNames::key), false);
        for (word, is_own) in [
            ("ид", true),
            ("накладную", true),
            ("зорбланом", true),
            ("мойзорблан", true),
            ("בזורב", true),
            ("月次請求の設定", true),
            ("정산원장을", true),
            ("валидация", false),
            ("почему", false),
            ("после", false),
        ] {
            assert_eq!(has_own_name(&names, word), is_own, "{word}");
        }
    }
}
