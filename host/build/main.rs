//! Builds what the host embeds: the component, its machine code, and the guide's index.

#[path = "../src/runtime/config.rs"]
mod config;
mod toolchain;

use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const TARGET: &str = "wasm32-unknown-unknown";
const FLAGS: [&str; 4] = [
    r#"--cfg=getrandom_backend="custom""#,
    "-Ctarget-feature=+simd128",
    // The linker otherwise pads every address and index to five bytes.
    "-Clink-arg=--compress-relocations",
    // That needs debugging data gone, and the functions' names go with it.
    "-Clink-arg=--strip-debug",
];

fn variable(name: &str) -> Option<std::ffi::OsString> {
    println!("cargo::rerun-if-env-changed={name}");
    env::var_os(name).filter(|value| !value.is_empty())
}

fn main() -> Result<()> {
    for input in [
        "build",
        "guide",
        "../component",
        "../wit",
        "../Cargo.toml",
        "../Cargo.lock",
    ] {
        println!("cargo::rerun-if-changed={input}");
    }
    println!("cargo::rustc-check-cfg=cfg(probe)");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let mut config = config::config();
    // Naming the target turns off detection of the builder's processor, so a release runs anywhere.
    let target = env::var("TARGET")?;
    config.target(&target)?;
    if target.starts_with("x86_64") {
        for feature in [
            "has_sse3",
            "has_ssse3",
            "has_sse41",
            "has_sse42",
            "has_popcnt",
        ] {
            // SAFETY: these make up x86-64-v2, and wasmtime refuses the code on a processor without them.
            unsafe { config.cranelift_flag_enable(feature) };
        }
    }
    let engine = wasmtime::Engine::new(&config)?;

    let component = match variable("DOTNET_DOCS_COMPONENT") {
        Some(path) => {
            println!("cargo::rerun-if-changed={}", path.display());
            fs::read(&path)
                .with_context(|| format!("cannot read DOTNET_DOCS_COMPONENT, {}", path.display()))?
        }
        None => {
            let built = build_guests(&out)?;
            fs::write(
                out.join("probe.cwasm"),
                engine.precompile_component(&wrap(&built.join("probe.wasm"))?)?,
            )?;
            println!("cargo::rustc-cfg=probe");
            wrap(&built.join("component.wasm"))?
        }
    };
    fs::write(
        out.join("component.cwasm"),
        engine.precompile_component(&component)?,
    )?;
    fs::write(out.join("component.wasm"), component)?;
    fs::write(out.join("provider.type"), provider_type()?)?;

    let mut topics: Vec<_> = fs::read_dir("guide")?
        .map(|entry| Ok(entry?.path()))
        .collect::<Result<_>>()?;
    topics.retain(|path| path.extension().is_some_and(|extension| extension == "md"));
    topics.sort();
    let topics = topics
        .iter()
        .map(|path| indexer::decode(&fs::read(path)?).context("the guide must be UTF-8"));
    Ok(fs::write(
        out.join("guide.ddx"),
        indexer::guide::index(&topics.collect::<Result<Vec<_>>>()?)?,
    )?)
}

/// Runs cargo for the guests, and returns the folder of their modules.
fn build_guests(out: &Path) -> Result<PathBuf> {
    // OUT_DIR is TARGET_DIR/PROFILE/build/PACKAGE/out, so every profile shares this folder.
    let folder = out.ancestors().nth(4).unwrap_or(out).join("guest");
    let mut cargo = Command::new(env::var_os("CARGO").context("CARGO is not set")?);
    cargo.args([
        "build",
        "--locked",
        "--profile",
        "guest",
        "--target",
        TARGET,
        "-p",
        "component",
        "-p",
        "example",
        "-p",
        "probe",
    ]);
    for outer in [
        "RUSTFLAGS",
        "RUSTC_WRAPPER",
        "RUSTC_WORKSPACE_WRAPPER",
        "CARGO_BUILD_TARGET",
        "CARGO_BUILD_BUILD_DIR",
        "CARGO_INCREMENTAL",
    ] {
        cargo.env_remove(outer);
    }
    cargo.env("CARGO_ENCODED_RUSTFLAGS", FLAGS.join("\x1f"));
    let status = cargo
        .env("RUSTC", toolchain::rustc()?)
        .arg("--target-dir")
        .arg(&folder)
        .current_dir("..")
        .status()?;
    ensure!(status.success(), "the component did not build");
    Ok(folder.join(TARGET).join("guest"))
}

fn wrap(module: &Path) -> Result<Vec<u8>> {
    wit_component::ComponentEncoder::default()
        .validate(true)
        .module(&fs::read(module)?)?
        .encode()
}

/// The custom section that says that a module implements the `provider` world.
fn provider_type() -> Result<Vec<u8>> {
    let mut resolve = wit_parser::Resolve::default();
    let (package, _) = resolve.push_dir("../wit")?;
    let (world, mut section) = (
        resolve.select_world(&[package], Some("provider"))?,
        Vec::new(),
    );
    wit_component::embed_component_metadata(
        &mut section,
        &resolve,
        world,
        wit_component::StringEncoding::UTF8,
    )?;
    Ok(section)
}
