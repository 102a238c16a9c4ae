//! The public vocabulary that is built into the program. `data/public/README.md` says how it is made.
//!
//! The build script sorts its lines, and compresses them in blocks. A look-up inflates one block.

use flate2::read::DeflateDecoder;
use index::text;
use std::io::Read;
use std::sync::LazyLock;

/// Other languages inflect and join their words, so only this many first letters are compared.
const BEGINNING: usize = 5;

/// Each block's first key, and its compressed lines.
static BLOCKS: LazyLock<Vec<(&str, &[u8])>> = LazyLock::new(|| {
    let file = include_bytes!(concat!(env!("OUT_DIR"), "/public.bin"));
    postcard::from_bytes(file).expect("the build wrote it")
});

/// What the vocabulary knows of a name. The value is its letter in `names.txt`.
#[derive(Clone, Copy)]
#[repr(u8)]
pub enum Trait {
    /// A type, member or namespace of the SDK.
    Api = b'a',
    /// It starts a family of diagnostic codes, as `CS` does.
    CodeFamily = b'd',
    Method = b'm',
    /// It stands before a dot: a type, or the root of a namespace.
    Owner = b'o',
    /// Many public identifiers are built with it, as with `Json` and `Utf8`.
    Part = b'p',
}

#[derive(Default)]
pub struct Traits(Vec<u8>);

impl Traits {
    pub fn has(&self, wanted: Trait) -> bool {
        self.0.contains(&(wanted as u8))
    }
}

fn get(key: &str) -> Option<Traits> {
    find(key, |listed| listed == key.as_bytes())
}

/// The traits of the first wanted line in the block where `key` belongs.
///
/// A line is a byte that counts what it shares with the key before, the rest of its key, a tab, and
/// its traits. The count is offset so that it is never a line break.
fn find(key: &str, is_wanted: impl Fn(&[u8]) -> bool) -> Option<Traits> {
    let block = BLOCKS
        .partition_point(|(first, _)| *first <= key)
        .checked_sub(1)?;
    let mut lines = Vec::new();
    DeflateDecoder::new(BLOCKS[block].1)
        .read_to_end(&mut lines)
        .ok()?;
    let mut current = Vec::<u8>::new();
    for line in lines.split(|&byte| byte == b'\n') {
        let (shared, rest) = line.split_first()?;
        let tab = rest
            .iter()
            .position(|&byte| byte == b'\t')
            .unwrap_or(rest.len());
        current.truncate(usize::from(shared - b' '));
        current.extend(&rest[..tab]);
        if is_wanted(&current) {
            return Some(Traits(rest[tab..].to_vec()));
        }
    }
    None
}

/// A folded word or identifier of the documentation or the SDK. Plain English is listed only if it
/// has a trait.
pub fn name(folded: &str) -> Option<Traits> {
    get(folded)
}

pub fn has(folded: &str, wanted: Trait) -> bool {
    name(folded).is_some_and(|traits| traits.has(wanted))
}

pub fn is_english(folded: &str) -> bool {
    get(&format!(" en {}", text::stem(folded))).is_some()
}

pub fn is_spanish(folded: &str) -> bool {
    get(&format!(" es {}", text::spanish_stem(folded))).is_some()
}

/// Whether a folded word is English, or a word of the documentation.
pub fn is_word(folded: &str) -> bool {
    is_english(folded) || name(folded).is_some()
}

/// Whether a folded word begins as a common word of a language, such as `de`, does.
pub fn begins_word_of(language: &str, folded: &str) -> bool {
    get(&format!(" {language} {folded:.BEGINNING$}")).is_some()
}

/// Whether a long folded word begins as an English one does. The terms of the trade are too rare for the lists
/// of common words, but most are borrowed: `asynchrone`, `konfigurieren`.
pub fn is_cognate(folded: &str) -> bool {
    const SHARED_LETTERS: usize = 6;
    const MIN_LENGTH: usize = 9;
    let key = format!(" en {:.SHARED_LETTERS$}", folded.replace('k', "c"));
    folded.len() >= MIN_LENGTH && find(&key, |listed| listed.starts_with(key.as_bytes())).is_some()
}

/// Whether a folded word is a number in a known family of codes, such as `idx10720`.
pub fn is_diagnostic_code(folded: &str) -> bool {
    let letters = folded.trim_end_matches(|c: char| c.is_ascii_digit());
    let digits = folded.len() - letters.len();
    index::dotnet::is_diagnostic_code(folded)
        || ((3..=7).contains(&digits) && has(letters.trim_end_matches('-'), Trait::CodeFamily))
}

/// Whether a folded word has the name of one of the invented companies or passwords of samples in it.
pub fn has_placeholder(folded: &str) -> bool {
    let lines = include_str!("../../data/public/placeholders.txt").lines();
    let mut placeholders = lines
        .filter(|line| !line.starts_with('#'))
        .flat_map(str::split_whitespace);
    placeholders.any(|placeholder| folded.contains(placeholder))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_blocks_hold_the_listed_names_and_no_others() {
        for line in include_str!("../../data/public/names.txt")
            .lines()
            .step_by(97)
        {
            let (listed, traits) = line.split_once(' ').unwrap_or((line, ""));
            assert_eq!(has(listed, Trait::Api), traits.contains('a'), "{line}");
            assert!(name(listed).is_some(), "{line}");
            assert!(name(&format!("{listed}qz")).is_none(), "{line}");
        }
    }
}
