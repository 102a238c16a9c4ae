//! Builds what the host embeds, and leaves it in `OUT_DIR`:
//!
//! ```text
//! component.wasm     The component, for exports.
//! component.cwasm    Its machine code, so that the host needs no compiler.
//! probe.cwasm        The machine code of the guest that tests the sandbox.
//! provider.type      The type of the `provider` world.
//! guide.ddx          The index of the built-in guide.
//! model.ddx          The sentence model, or nothing.
//! ```

#[path = "../src/runtime/config.rs"]
mod config;
mod environment;
mod guests;
mod model;
mod toolchain;

use anyhow::{Context, Result};
use std::path::{Path, PathBuf};
use std::{env, fs};
use wasmtime::Engine;

/// The build runs again when anything at these paths changes.
const INPUTS: [&str; 6] = [
    "build",
    "guide",
    "../component",
    "../wit",
    "../Cargo.toml",
    "../Cargo.lock",
];
/// Cranelift's names for the features of x86-64-v2.
const X86_64_V2: [&str; 5] = [
    "has_sse3",
    "has_ssse3",
    "has_sse41",
    "has_sse42",
    "has_popcnt",
];

fn main() -> Result<()> {
    for input in INPUTS {
        println!("cargo::rerun-if-changed={input}");
    }
    println!("cargo::rustc-check-cfg=cfg(probe)");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let engine = engine()?;

    let component = match environment::variable("DOTNET_DOCS_COMPONENT") {
        Some(path) => read_prebuilt(Path::new(&path))?,
        None => {
            let guests = guests::build(&out)?;
            let probe_code = engine.precompile_component(&guests.probe)?;
            fs::write(out.join("probe.cwasm"), probe_code)?;
            println!("cargo::rustc-cfg=probe");
            guests.component
        }
    };
    let component_code = engine.precompile_component(&component)?;
    fs::write(out.join("component.cwasm"), component_code)?;
    fs::write(out.join("component.wasm"), component)?;
    fs::write(out.join("provider.type"), provider_type()?)?;
    fs::write(out.join("guide.ddx"), guide_index()?)?;
    fs::write(out.join("model.ddx"), model::file()?)?;
    Ok(())
}

/// An engine that compiles for the platform that the host is being built for.
fn engine() -> Result<Engine> {
    let mut config = config::config();
    // Naming the target turns off detection of the builder's processor, so a release runs anywhere.
    let target = env::var("TARGET")?;
    config.target(&target)?;
    if target.starts_with("x86_64") {
        for feature in X86_64_V2 {
            // SAFETY: these make up x86-64-v2, and wasmtime refuses the code on a processor without them.
            unsafe { config.cranelift_flag_enable(feature) };
        }
    }
    let engine = Engine::new(&config)?;
    Ok(engine)
}

fn read_prebuilt(path: &Path) -> Result<Vec<u8>> {
    println!("cargo::rerun-if-changed={}", path.display());
    fs::read(path).with_context(|| format!("cannot read DOTNET_DOCS_COMPONENT, {}", path.display()))
}

/// The custom section that says that a module implements the `provider` world.
fn provider_type() -> Result<Vec<u8>> {
    let mut resolve = wit_parser::Resolve::default();
    let (package, _) = resolve.push_dir("../wit")?;
    let world = resolve.select_world(&[package], Some("provider"))?;
    let mut section = Vec::new();
    let encoding = wit_component::StringEncoding::UTF8;
    wit_component::embed_component_metadata(&mut section, &resolve, world, encoding)?;
    Ok(section)
}

fn guide_index() -> Result<Vec<u8>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir("guide")? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "md") {
            paths.push(path);
        }
    }
    // A folder's own order differs between machines, and the index must not.
    paths.sort();
    let mut files = Vec::new();
    for path in paths {
        let text = indexer::decode(&fs::read(path)?).context("the guide must be UTF-8")?;
        files.push(text);
    }
    Ok(indexer::guide::index(&files)?)
}
