//! Compiles the word lists in `data`, so that no instance has to parse them.

#[path = "src/text/filler.rs"]
mod filler;

use flate2::{Compression, write::DeflateEncoder};
use index::format::file::Writer;
use index::format::table::Table;
use index::text;
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::PathBuf;
use std::{env, error::Error, fs};

// A key's first letter says what kind of entry it is. These agree with `src/lexicon.rs`.
const EXACT_SPANISH: char = 'e';
const STEMMED_SPANISH: char = 's';
const THESAURUS: char = 't';

const LINES_IN_A_BLOCK: usize = 1024;
/// The length of a shared prefix is written as one printable character.
const MAX_SHARED: usize = 90;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=data");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("public.bin"), public_vocabulary()?)?;
    fs::write(out.join("lexicon.ddx"), lexicon()?)?;
    Ok(())
}

/// One key of a `key, key = value | value` line. Each phrase is a list of folded words.
struct Entry {
    key: Vec<String>,
    values: Vec<Vec<String>>,
}

fn words(phrase: &str) -> Vec<String> {
    text::words(phrase).map(text::fold).collect()
}

fn read_entries(path: &str) -> io::Result<Vec<Entry>> {
    let file = fs::read_to_string(path)?;
    let mut entries = Vec::new();
    for line in file.lines().filter(|line| !line.starts_with('#')) {
        let Some((keys, values)) = line.split_once('=') else {
            continue;
        };
        let mut values: Vec<_> = values.split('|').map(words).collect();
        values.retain(|value| !value.is_empty());
        entries.extend(keys.split(',').map(|key| Entry {
            key: words(key),
            values: values.clone(),
        }));
    }
    Ok(entries)
}

/// The Spanish glossary and the thesaurus, in the table that `src/lexicon.rs` reads.
fn lexicon() -> io::Result<Vec<u8>> {
    let key_of = |kind: char, words: &[String]| format!("{kind}{}", words.join(" "));
    let mut options_by_key = BTreeMap::<String, Vec<String>>::new();

    // Of two entries with one key, the first wins.
    for Entry { key, values } in read_entries("data/spanish.txt")? {
        let phrases: Vec<_> = values.iter().map(|value| value.join(" ")).collect();
        if !phrases.is_empty() {
            let stems: Vec<_> = key.iter().map(|word| text::spanish_stem(word)).collect();
            let by_stem = options_by_key.entry(key_of(STEMMED_SPANISH, &stems));
            by_stem.or_insert_with(|| phrases.clone());
        }
        options_by_key
            .entry(key_of(EXACT_SPANISH, &key))
            .or_insert(phrases);
    }
    // Here they add up.
    for Entry { key, values } in read_entries("data/thesaurus.txt")? {
        let phrases = values.iter().map(|value| filler::terms_of(value).join(" "));
        let key = key_of(THESAURUS, &filler::terms_of(key));
        options_by_key.entry(key).or_default().extend(phrases);
    }

    let mut file = Writer::default();
    let table = Table::of(&mut file, options_by_key);
    Ok(file.finish(&table))
}

/// The public vocabulary, in the blocks that `src/privacy/vocabulary.rs` reads.
fn public_vocabulary() -> Result<Vec<u8>, Box<dyn Error>> {
    let names = fs::read_to_string("data/public/names.txt")?;
    let words = fs::read_to_string("data/public/words.txt")?;
    let mut traits_by_key = BTreeMap::new();
    for line in names.lines() {
        let (name, traits) = line.split_once(' ').unwrap_or((line, ""));
        traits_by_key.insert(name.to_owned(), traits);
    }
    // No name starts with a space, so the words of languages are apart from them.
    traits_by_key.extend(words.lines().map(|line| (format!(" {line}"), "")));

    let entries: Vec<_> = traits_by_key.into_iter().collect();
    let mut blocks = Vec::new();
    for block in entries.chunks(LINES_IN_A_BLOCK) {
        let (first_key, _) = &block[0];
        blocks.push((first_key, compress(block)?));
    }
    Ok(postcard::to_stdvec(&blocks)?)
}

/// A line for each key and its traits, without the start that the key shares with the one before.
fn compress(block: &[(String, &str)]) -> io::Result<Vec<u8>> {
    let mut lines = DeflateEncoder::new(Vec::new(), Compression::best());
    let mut previous: &[u8] = &[];
    for (key, traits) in block {
        let key = key.as_bytes();
        let same_bytes = key.iter().zip(previous).take_while(|(a, b)| a == b);
        let shared = same_bytes.count().min(MAX_SHARED);
        lines.write_all(&[b' ' + shared as u8])?;
        lines.write_all(&key[shared..])?;
        let tab = if traits.is_empty() { "" } else { "\t" };
        writeln!(lines, "{tab}{traits}")?;
        previous = key;
    }
    lines.finish()
}
