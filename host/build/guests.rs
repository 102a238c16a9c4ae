//! Compiles the WebAssembly guests with a second run of cargo, and makes components of their modules.

use crate::toolchain::{self, TARGET};
use anyhow::{Context, Result, ensure};
use std::path::Path;
use std::process::Command;
use std::{env, fs};

/// These are built in one call, so that they share their dependencies. The host does not embed `example`.
const PACKAGES: [&str; 3] = ["component", "example", "probe"];
/// The profile in the workspace's `Cargo.toml`, which is also the name of its output folder.
const PROFILE: &str = "guest";
const FLAGS: [&str; 4] = [
    r#"--cfg=getrandom_backend="custom""#,
    "-Ctarget-feature=+simd128",
    // The linker otherwise pads every address and index to five bytes.
    "-Clink-arg=--compress-relocations",
    // That needs debugging data gone, and the functions' names go with it.
    "-Clink-arg=--strip-debug",
];
/// What separates the flags in `CARGO_ENCODED_RUSTFLAGS`.
const FLAG_SEPARATOR: &str = "\x1f";
/// Settings of the host's own build, which must not reach the guests'.
const OUTER_VARIABLES: [&str; 6] = [
    "RUSTFLAGS",
    "RUSTC_WRAPPER",
    "RUSTC_WORKSPACE_WRAPPER",
    "CARGO_BUILD_TARGET",
    "CARGO_BUILD_BUILD_DIR",
    "CARGO_INCREMENTAL",
];
/// `OUT_DIR` is `TARGET_DIR/PROFILE/build/PACKAGE/out`.
const OUT_DIR_DEPTH: usize = 4;

/// The guests that the host embeds, each as a component.
pub struct Guests {
    pub component: Vec<u8>,
    pub probe: Vec<u8>,
}

/// Builds the guests. `out` is the build script's `OUT_DIR`.
pub fn build(out: &Path) -> Result<Guests> {
    // Every profile of the host shares this folder.
    let outer_target_dir = out.ancestors().nth(OUT_DIR_DEPTH).unwrap_or(out);
    let target_dir = outer_target_dir.join("guest");
    run_cargo(&target_dir)?;
    let modules = target_dir.join(TARGET).join(PROFILE);
    Ok(Guests {
        component: component_of(&modules.join("component.wasm"))?,
        probe: component_of(&modules.join("probe.wasm"))?,
    })
}

fn run_cargo(target_dir: &Path) -> Result<()> {
    let mut cargo = Command::new(env::var_os("CARGO").context("CARGO is not set")?);
    cargo.current_dir("..");
    cargo.args([
        "build",
        "--locked",
        "--profile",
        PROFILE,
        "--target",
        TARGET,
    ]);
    for package in PACKAGES {
        cargo.args(["-p", package]);
    }
    cargo.arg("--target-dir").arg(target_dir);
    for variable in OUTER_VARIABLES {
        cargo.env_remove(variable);
    }
    cargo.env("CARGO_ENCODED_RUSTFLAGS", FLAGS.join(FLAG_SEPARATOR));
    cargo.env("RUSTC", toolchain::rustc()?);
    let status = cargo.status()?;
    ensure!(status.success(), "the component did not build");
    Ok(())
}

fn component_of(module: &Path) -> Result<Vec<u8>> {
    wit_component::ComponentEncoder::default()
        .validate(true)
        .module(&fs::read(module)?)?
        .encode()
}
