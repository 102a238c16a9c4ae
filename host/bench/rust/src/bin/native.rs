//! `native DATA_DIR MODEL_DIR QUERIES.jsonl`: runs the component's searches with no WebAssembly. For each, it
//! prints the audit record, with `whole_us` added: the time from the message to the reply.

use index::format::manifest::{Kind, Set};
use meaning::convert::{Published, model_file};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Instant;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Each set of a library, with its index file.
fn read_library(data: &Path) -> Result<Vec<(Set, Vec<u8>)>> {
    let manifest: Value = serde_json::from_slice(&std::fs::read(data.join("library.json"))?)?;
    let mut sets = Vec::new();
    for stored in manifest["sets"].as_array().into_iter().flatten() {
        let set: Set = serde_json::from_value(stored.clone())?;
        let name = stored["file"].as_str().unwrap_or_default();
        let file = std::fs::read(data.join("sets").join(name))?;
        sets.push((set, file));
    }
    Ok(sets)
}

/// The sentence model, converted from its published files as the host's build converts it.
fn read_model(folder: &Path) -> Result<(Set, Vec<u8>)> {
    let weights = std::fs::read(folder.join("model.safetensors"))?;
    let vocabulary = std::fs::read(folder.join("vocab.json"))?;
    let merges = std::fs::read_to_string(folder.join("merges.txt"))?;
    let file = model_file(&Published {
        weights: &weights,
        vocabulary: &vocabulary,
        merges: &merges,
    })?;
    let set = Set {
        name: "model".into(),
        kind: Kind::Model,
        ..Set::default()
    };
    Ok((set, file))
}

fn main() -> Result<()> {
    let arguments: Vec<PathBuf> = std::env::args_os().map(PathBuf::from).collect();
    let [_, data, model, queries] = arguments.as_slice() else {
        return Err("usage: native DATA_DIR MODEL_DIR QUERIES.jsonl".into());
    };
    let platform = Rc::new(bench::Canned::default());
    let mut sets = vec![read_model(model)?];
    sets.extend(read_library(data)?);
    let server = bench::server(sets, platform.clone());

    // Printing waits for the end, so that it disturbs no timing.
    let mut records = Vec::new();
    for line in std::fs::read_to_string(queries)?.lines() {
        let message = bench::call("search_dotnet_docs", serde_json::from_str(line)?);
        let start = Instant::now();
        let reply = server.message(&message);
        let taken = start.elapsed();
        let reply = String::from_utf8_lossy(&reply);
        assert!(reply.contains("structuredContent"));
        assert!(!reply.contains(&docs::Note::NoModel.to_string()));

        let record = platform.last_record().ok_or("the call left no record")?;
        let mut record = serde_json::to_value(record)?;
        record["whole_us"] = json!(taken.as_micros());
        records.push(record);
    }
    for record in records {
        println!("{record}");
    }
    Ok(())
}
