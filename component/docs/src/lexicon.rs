//! The Spanish glossary and the thesaurus, as the build script compiled them.
//!
//! They share one table, in which a key's first letter says what kind of entry it is.

use index::format::file::Reader;
use index::format::table::Table;
use index::text;

// These agree with `build.rs`.
const EXACT_SPANISH: char = 'e';
const STEMMED_SPANISH: char = 's';
const THESAURUS: char = 't';

static FILE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/lexicon.ddx"));

thread_local! {
    static LEXICON: (Reader, Table) = Reader::open(Box::new(FILE)).expect("the build wrote it");
}

/// English phrases, best first. A function word has none.
pub type Options = Vec<String>;

fn get(kind: char, words: &[String]) -> Option<Options> {
    let key = format!("{kind}{}", words.join(" "));
    LEXICON.with(|(file, table)| table.get(file, &key).ok()?)
}

/// The translations of a folded Spanish phrase, in the very form that the glossary lists.
pub fn spanish(words: &[String]) -> Option<Options> {
    get(EXACT_SPANISH, words)
}

/// The translations of a Spanish phrase in some other number, gender or tense than the glossary's.
pub fn inflected_spanish(words: &[String]) -> Option<Options> {
    let (last, others) = words.split_last()?;
    let without = |ending: &str| {
        let singular = last.strip_suffix(ending)?.to_owned();
        spanish(&[others, &[singular]].concat())
    };
    let by_stem = || {
        let stems: Vec<_> = words.iter().map(|word| text::spanish_stem(word)).collect();
        get(STEMMED_SPANISH, &stems)
    };
    without("s").or_else(|| without("es")).or_else(by_stem)
}

/// Whether the Spanish glossary has this folded word, in any inflection.
pub fn is_in_glossary(word: &str) -> bool {
    let word = [word.to_owned()];
    spanish(&word).is_some() || inflected_spanish(&word).is_some()
}

/// The terms of each name that the documentation has for the thing that these terms describe.
pub fn related(terms: &[String]) -> Option<Vec<Vec<String>>> {
    let options = get(THESAURUS, terms)?;
    let split = |option: &String| option.split(' ').map(String::from).collect();
    Some(options.iter().map(split).collect())
}
