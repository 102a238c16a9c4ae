//! `native DATA_DIR QUERIES.jsonl`: runs the component's searches with no WebAssembly. For each, it prints
//! the audit record, with `whole_us` added: the time from the message to the reply.

use index::format::manifest::Set;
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

fn main() -> Result<()> {
    let arguments: Vec<PathBuf> = std::env::args_os().map(PathBuf::from).collect();
    let [_, data, queries] = arguments.as_slice() else {
        return Err("usage: native DATA_DIR QUERIES.jsonl".into());
    };
    let platform = Rc::new(bench::Canned::default());
    let server = bench::server(read_library(data)?, platform.clone());

    // Printing waits for the end, so that it disturbs no timing.
    let mut records = Vec::new();
    for line in std::fs::read_to_string(queries)?.lines() {
        let message = bench::call("search_dotnet_docs", serde_json::from_str(line)?);
        let start = Instant::now();
        let reply = server.message(&message);
        let taken = start.elapsed();
        assert!(String::from_utf8_lossy(&reply).contains("structuredContent"));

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
