//! Compiles the glossary and the thesaurus into one map, so that no instance has to parse them.

#[path = "src/query/filler.rs"]
mod filler;

use index::file::Writer;
use index::table::Table;
use index::text;
use std::collections::BTreeMap;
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

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=data");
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
