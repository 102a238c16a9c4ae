//! Opens a library natively, with the guide and the model beside it as the host would lend them.

use anyhow::{Context, Result};
use index::format::file::{ByteSource, Span};
use index::format::manifest::{Kind, Set};
use serde::Deserialize;
use std::fs;
use std::path::Path;
use std::rc::Rc;

/// An index file that several readers share.
#[derive(Clone)]
pub struct SharedFile(Rc<Vec<u8>>);

impl ByteSource for SharedFile {
    fn read(&self, spans: &[Span]) -> Vec<u8> {
        self.0.read(spans)
    }
}

#[derive(Deserialize)]
struct Manifest {
    sets: Vec<Listed>,
}

#[derive(Deserialize)]
struct Listed {
    #[serde(flatten)]
    set: Set,
    file: String,
}

fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

/// The sets in a data folder.
pub fn sets(data_dir: &Path) -> Result<Vec<(Set, SharedFile)>> {
    let manifest: Manifest = serde_json::from_slice(&read(&data_dir.join("library.json"))?)?;
    let mut sets = Vec::new();
    for Listed { set, file } in manifest.sets {
        let bytes = read(&data_dir.join("sets").join(file))?;
        sets.push((set, SharedFile(bytes.into())));
    }
    Ok(sets)
}

/// The built-in guide, from the checkout.
pub fn guide() -> Result<(Set, SharedFile)> {
    let mut topics = Vec::new();
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../guide"))? {
        topics.push(fs::read_to_string(entry?.path())?);
    }
    let set = Set {
        name: "guide".into(),
        kind: Kind::Guide,
        base_url: format!("{}/", index::dotnet::urls::LEARN),
        ..Set::default()
    };
    Ok((set, SharedFile(indexer::guide::index(&topics)?.into())))
}

/// The sentence model, from a folder with its published files.
pub fn model(folder: &Path) -> Result<(Set, SharedFile)> {
    let file = meaning::convert::model_file(&meaning::convert::Published {
        weights: &read(&folder.join("model.safetensors"))?,
        vocabulary: &read(&folder.join("vocab.json"))?,
        merges: &String::from_utf8(read(&folder.join("merges.txt"))?)?,
    })?;
    let set = Set {
        kind: Kind::Model,
        ..Set::default()
    };
    Ok((set, SharedFile(file.into())))
}
