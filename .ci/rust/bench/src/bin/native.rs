//! `native DATA_DIR QUERIES.jsonl`: runs the component's searches with no WebAssembly. For each, it prints
//! the audit record, with `whole_us` added: the time from the message to the reply.

use serde_json::{Value, json};
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Instant;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, data, queries] = &std::env::args_os().map(PathBuf::from).collect::<Vec<_>>()[..] else {
        return Err("usage: native DATA_DIR QUERIES.jsonl".into());
    };
    let (manifest, mut sets): (Value, _) = (
        serde_json::from_slice(&std::fs::read(data.join("library.json"))?)?,
        Vec::new(),
    );
    for stored in manifest["sets"].as_array().into_iter().flatten() {
        sets.push((
            serde_json::from_value(stored.clone())?,
            std::fs::read(
                data.join("sets")
                    .join(stored["file"].as_str().unwrap_or_default()),
            )?,
        ));
    }
    let platform = Rc::new(bench::Canned::default());
    let (server, mut records) = (bench::server(sets, platform.clone()), Vec::new());
    for line in std::fs::read_to_string(queries)?.lines() {
        let message = bench::call("search_dotnet_docs", serde_json::from_str(line)?);
        let start = Instant::now();
        let (reply, taken) = (server.message(&message), start.elapsed());
        assert!(String::from_utf8_lossy(&reply).contains("structuredContent"));
        let mut record: Value = serde_json::from_str(&platform.last_record.borrow())?;
        record["whole_us"] = json!(taken.as_micros());
        records.push(record);
    }
    records.iter().for_each(|record| println!("{record}"));
    Ok(())
}
