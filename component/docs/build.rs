//! Compiles the word lists in `data`, so that no instance has to parse them.

#[path = "src/query/filler.rs"]
mod filler;

use flate2::{Compression, write::DeflateEncoder};
use index::file::Writer;
use index::table::Table;
use index::text;
use std::collections::BTreeMap;
use std::io::Write;
use std::{env, error::Error, fs, path::Path};

fn words(phrase: &str) -> Vec<String> {
    text::words(phrase).map(text::fold).collect()
}

/// Each `key, key = value | value` line, as a key's words and each value's words.
fn entries(file: &str) -> impl Iterator<Item = (Vec<String>, Vec<Vec<String>>)> {
    let lines = file
        .lines()
        .filter(|line| !line.starts_with('#'))
        .filter_map(|line| line.split_once('='));
    lines.flat_map(|(keys, values)| {
        let values: Vec<_> = values
            .split('|')
            .map(words)
            .filter(|value| !value.is_empty())
            .collect();
        keys.split(',').map(move |key| (words(key), values.clone()))
    })
}

/// The public vocabulary, in the blocks that `src/privacy/vocabulary.rs` reads.
fn public_vocabulary() -> Result<Vec<u8>, Box<dyn Error>> {
    const LINES_IN_A_BLOCK: usize = 1024;
    const MAX_SHARED: usize = 90;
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
        let mut lines = DeflateEncoder::new(Vec::new(), Compression::best());
        let mut before = "".as_bytes();
        for (key, traits) in block {
            let key = key.as_bytes();
            let shared = key
                .iter()
                .zip(before)
                .take_while(|(a, b)| a == b)
                .count()
                .min(MAX_SHARED);
            lines.write_all(&[b' ' + shared as u8])?;
            lines.write_all(&key[shared..])?;
            let tab = if traits.is_empty() { "" } else { "\t" };
            writeln!(lines, "{tab}{traits}")?;
            before = key;
        }
        blocks.push((&block[0].0, lines.finish()?));
    }
    Ok(postcard::to_stdvec(&blocks)?)
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=data");
    fs::write(
        Path::new(&env::var("OUT_DIR")?).join("public.bin"),
        public_vocabulary()?,
    )?;
    // A key's first letter says which table it is of; `src/query/lexicon.rs` reads them.
    let mut table = BTreeMap::<String, Vec<Vec<String>>>::new();
    for (key, values) in entries(&fs::read_to_string("data/spanish.txt")?) {
        if !values.is_empty() {
            let stems: Vec<_> = key.iter().map(|word| text::spanish_stem(word)).collect();
            table
                .entry(format!("s{}", stems.join(" ")))
                .or_insert(values.clone());
        }
        table.entry(format!("e{}", key.join(" "))).or_insert(values);
    }
    for (key, values) in entries(&fs::read_to_string("data/thesaurus.txt")?) {
        table
            .entry(format!("t{}", filler::terms_of(key).join(" ")))
            .or_default()
            .extend(values.iter().map(filler::terms_of));
    }
    let phrases = |options: Vec<Vec<String>>| {
        options
            .iter()
            .map(|option| option.join(" "))
            .collect::<Vec<_>>()
    };
    let mut file = Writer::default();
    let table = Table::of(
        &mut file,
        table
            .into_iter()
            .map(|(key, options)| (key, phrases(options))),
    );
    Ok(fs::write(
        Path::new(&env::var("OUT_DIR")?).join("lexicon.ddx"),
        file.finish(&table),
    )?)
}
