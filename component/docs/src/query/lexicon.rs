//! The Spanish glossary and the thesaurus, as the build script compiled them.

use index::file::Reader;
use index::table::Table;

thread_local! {
    static LEXICON: (Reader, Table) =
        Reader::open(Box::new(include_bytes!(concat!(env!("OUT_DIR"), "/lexicon.ddx")).as_slice()))
            .expect("the build wrote it");
}

/// English phrases, best first. A function word has none.
pub type Options = Vec<String>;

fn get(kind: char, words: &[String]) -> Option<Options> {
    LEXICON.with(|(file, table)| {
        table
            .get(file, &format!("{kind}{}", words.join(" ")))
            .ok()?
    })
}

pub fn spanish(words: &[String]) -> Option<Options> {
    get('e', words)
}

/// A Spanish phrase in some other number, gender or tense than the glossary's.
pub fn inflected_spanish(words: &[String]) -> Option<Options> {
    let (last, others) = words.split_last()?;
    let singular = |end| spanish(&[others, &[last.strip_suffix(end)?.into()]].concat());
    let by_stem = || {
        get(
            's',
            &words
                .iter()
                .map(|word| index::text::spanish_stem(word))
                .collect::<Vec<_>>(),
        )
    };
    singular("s").or_else(|| singular("es")).or_else(by_stem)
}

/// The terms of each name that the documentation has for the thing that these terms describe.
pub fn related(terms: &[String]) -> Option<Vec<Vec<String>>> {
    Some(
        get('t', terms)?
            .iter()
            .map(|option| option.split(' ').map(Into::into).collect())
            .collect(),
    )
}
