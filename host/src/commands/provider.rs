//! The provider: a tiny component that stands in for the host in an export. Its code is `provider.wat`,
//! and its memory holds the settings and the library:
//!
//! ```text
//! 0       the result of the last call
//! 8       a table with an address and a length for each file, which is also how a string is returned
//! ...     the files: the settings, the sets' description, and then each set
//! free    room for arguments, and for reads that join several spans
//! ```

use crate::library::{MappedSet, describe};
use anyhow::{Result, ensure};
use std::sync::Arc;
use wac_graph::types::Package;
use wac_graph::{CompositionGraph, EncodeOptions, PackageId};
use wasm_encoder::{ConstExpr, DataSection, Section};

/// Where the table of files starts in the provider's memory.
const TABLE_START: usize = 8;
/// An address and a length, of 32 bits each.
const TABLE_ENTRY: usize = 8;
/// Free space holds lists of 64-bit spans, so it starts on a multiple of their size.
const FREE_ALIGNMENT: usize = 8;
const WASM_PAGE: usize = 64 << 10;
/// Tools that read WebAssembly refuse a module of 1 GiB inside a component.
const MAX_DATA: usize = 1000 << 20;
/// The custom section that says which WIT world the module implements.
const WORLD_SECTION: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/provider.type"));

/// The provider of these settings, which are JSON, and these sets.
pub(super) fn build(settings: &str, sets: &[Arc<MappedSet>]) -> Result<Vec<u8>> {
    let description = describe(sets);
    let mut files = vec![settings.as_bytes(), description.as_bytes()];
    for set in sets {
        files.push(set.bytes());
    }
    let data = lay_out(&files)?;
    let end = TABLE_START + data.len();

    let mut module = wat::parse_str(format!(
        include_str!("provider.wat"),
        pages = end.div_ceil(WASM_PAGE),
        free = end.next_multiple_of(FREE_ALIGNMENT),
        max_read = index::format::file::MAX_READ,
        sets = sets.len(),
    ))?;
    DataSection::new()
        .active(0, &ConstExpr::i32_const(TABLE_START as i32), data)
        .append_to(&mut module);
    module.extend_from_slice(WORLD_SECTION);
    wit_component::ComponentEncoder::default()
        .module(&module)?
        .encode()
}

/// The table, and then the files.
fn lay_out(files: &[&[u8]]) -> Result<Vec<u8>> {
    let mut data = Vec::new();
    let mut address = TABLE_START + TABLE_ENTRY * files.len();
    for file in files {
        data.extend_from_slice(&(address as u32).to_le_bytes());
        data.extend_from_slice(&(file.len() as u32).to_le_bytes());
        address += file.len();
    }
    ensure!(
        address <= MAX_DATA,
        "the library is larger than {} MiB; remove some sets",
        MAX_DATA >> 20
    );
    data.reserve_exact(address - TABLE_START - data.len());
    for file in files {
        data.extend_from_slice(file);
    }
    Ok(data)
}

/// One component, in which the exports of `plug` satisfy the imports of `socket`.
pub fn plug(socket: Vec<u8>, plug: Vec<u8>) -> Result<Vec<u8>> {
    let mut graph = CompositionGraph::new();
    let plug = register(&mut graph, "dotnet-docs:plug", plug)?;
    let socket = register(&mut graph, "dotnet-docs:socket", socket)?;
    wac_graph::plug(&mut graph, vec![plug], socket)?;
    Ok(graph.encode(EncodeOptions::default())?)
}

fn register(graph: &mut CompositionGraph, name: &str, component: Vec<u8>) -> Result<PackageId> {
    let package = Package::from_bytes(name, None, component, graph.types_mut())?;
    Ok(graph.register_package(package)?)
}
