//! `export`: plugs the component's two imports of ours with a tiny module that holds the settings and the
//! library as data, so that the result needs nothing but WASI.

use super::terminal::{self, count};
use crate::options::Config;
use crate::runtime::code::COMPONENT;
use crate::{Usage, write_atomically};
use anyhow::{Result, bail, ensure};
use std::path::Path;
use wac_graph::{CompositionGraph, EncodeOptions, types::Package};
use wasm_encoder::{ConstExpr, DataSection, Section};

/// Where the table of files starts in the provider's memory.
const TABLE: usize = 8;
/// Tools that read WebAssembly refuse a module of 1 GiB inside a component.
const MAX_DATA: usize = 1000 << 20;

pub fn run(mut config: Config, output: &Path) -> Result<()> {
    config.load_catalog()?;
    let options = &config.options;
    let host_only = [
        (
            "upstreams",
            !config.file.upstreams.is_empty(),
            "credentials are secret, and never written into an export",
        ),
        (
            "rate_limit",
            options.rate_limit.is_some_and(|limit| limit > 0),
            "instances at the edge share no counters",
        ),
        (
            "audit_file",
            options.audit_file.is_some(),
            "an export has no files, and writes its records to stderr",
        ),
        (
            "metrics",
            options.metrics.is_some(),
            "instances at the edge share no counters",
        ),
        (
            "otlp_url",
            options.otlp_url.is_some(),
            "the host sends spans, not the component",
        ),
        (
            "max_calls",
            options.max_calls.or(options.max_queue).is_some(),
            "the edge runtime decides what runs at once",
        ),
        (
            "call_seconds",
            options.call_seconds.is_some(),
            "the edge runtime decides when a call is stopped",
        ),
        (
            "cache_seconds",
            options.cache_seconds.or(options.rest_seconds).is_some(),
            "an export keeps nothing between requests",
        ),
        (
            "behind_proxy",
            options.behind_proxy == Some(true),
            "an edge runtime does not tell callers' addresses",
        ),
        (
            "ca_file",
            options.ca_file.is_some(),
            "the edge runtime makes the connections",
        ),
        (
            "project",
            options.project.is_some(),
            "an export reads no project; clients can use /mcp?version=8",
        ),
    ];
    if let Some((name, _, reason)) = host_only.iter().find(|(_, is_set, _)| *is_set) {
        bail!(Usage(format!(
            "`{name}` cannot be exported: {reason}. Remove it, or serve with --http"
        )));
    }
    let settings = &mut config.settings;
    let is_gateway = settings
        .catalog
        .as_ref()
        .is_some_and(|signed| signed.catalog.operations().next().is_some());
    ensure!(
        !is_gateway || settings.auth.is_on() || config.public,
        Usage(
            "anyone could call this catalog's APIs; configure authentication, or pass --public"
                .into()
        )
    );
    settings.audit_to_stderr = true;

    let (sets, settings) = super::index::shareable(&config)?;
    if let Some((lent, fault)) = sets.iter().find_map(|lent| Some((lent, lent.fault()?))) {
        bail!(
            "the set `{}` cannot be exported: {fault}",
            lent.stored.set.name
        );
    }
    let described = crate::library::describe(&sets);
    let files: Vec<_> = [settings.as_bytes(), described.as_bytes()]
        .into_iter()
        .chain(sets.iter().map(|lent| lent.bytes()))
        .collect();
    let exported = plug(COMPONENT.to_vec(), provider(&files)?)?;
    write_atomically(output, &exported)?;
    let (path, size) = (output.display(), exported.len() as f64 / f64::from(1 << 20));
    Ok(terminal::print(format_args!(
        "{path}: {size:.1} MiB, with the guide and {}. Try it with `wasmtime serve {path}`.",
        count(sets.len() as u32 - 1, "set")
    ))?)
}

/// `files` are the settings, the sets' description, and then each set.
fn provider(files: &[&[u8]]) -> Result<Vec<u8>> {
    // A table of each file's address and length comes first, which is also how a string is returned.
    let (mut table, mut end) = (Vec::new(), TABLE + 8 * files.len());
    for file in files {
        table.extend(
            [end as u32, file.len() as u32]
                .map(u32::to_le_bytes)
                .concat(),
        );
        end += file.len();
    }
    ensure!(
        end <= MAX_DATA,
        "the library is larger than {} MiB; remove some sets",
        MAX_DATA >> 20
    );
    let mut module = wat::parse_str(format!(
        include_str!("provider.wat"),
        pages = end.div_ceil(64 << 10),
        free = end.next_multiple_of(8),
        max_read = index::file::MAX_READ,
        sets = files.len() - 2,
    ))?;
    let data = [&table[..]]
        .iter()
        .chain(files)
        .copied()
        .collect::<Vec<_>>()
        .concat();
    DataSection::new()
        .active(0, &ConstExpr::i32_const(TABLE as i32), data)
        .append_to(&mut module);
    module.extend(include_bytes!(concat!(env!("OUT_DIR"), "/provider.type")));
    wit_component::ComponentEncoder::default()
        .module(&module)?
        .encode()
}

/// One component, in which the exports of `plug` satisfy the imports of `socket`.
pub fn plug(socket: Vec<u8>, plug: Vec<u8>) -> Result<Vec<u8>> {
    let mut graph = CompositionGraph::new();
    let mut register = |name, bytes| {
        let package = Package::from_bytes(name, None, bytes, graph.types_mut())?;
        anyhow::Ok(graph.register_package(package)?)
    };
    let (plug, socket) = (
        register("dotnet-docs:plug", plug)?,
        register("dotnet-docs:socket", socket)?,
    );
    wac_graph::plug(&mut graph, vec![plug], socket)?;
    Ok(graph.encode(EncodeOptions::default())?)
}
