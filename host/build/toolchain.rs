//! Finds, or else provides, a compiler that has the WebAssembly target.

use crate::{TARGET, variable};
use anyhow::{Context, Result, bail};
use std::path::{Path, PathBuf};
use std::process::Command;

/// The oldest Rust whose WebAssembly library conda-forge has.
const CONDA_RUST: &str = "1.96.0";

fn has_target(rustc: &Path) -> bool {
    let output = Command::new(rustc)
        .args(["--print", "target-libdir", "--target", TARGET])
        .output();
    output.is_ok_and(|output| Path::new(String::from_utf8_lossy(&output.stdout).trim()).is_dir())
}

fn succeeds(command: &mut Command) -> bool {
    command.output().is_ok_and(|output| output.status.success())
}

pub fn rustc() -> Result<PathBuf> {
    let own = PathBuf::from(std::env::var_os("RUSTC").context("RUSTC is not set")?);
    let cache = dirs::cache_dir()
        .unwrap_or_else(std::env::temp_dir)
        .join("dotnet-docs")
        .join(format!("rust-{CONDA_RUST}"));
    let cached = cache.join(if cfg!(windows) {
        "Library/bin/rustc.exe"
    } else {
        "bin/rustc"
    });
    if let Some(ready) = [&own, &cached].into_iter().find(|rustc| has_target(rustc)) {
        return Ok(ready.clone());
    }
    if variable("DOTNET_DOCS_NO_DOWNLOAD").is_none() {
        println!(
            "cargo::warning=Rust's {TARGET} target is missing, so the build is installing it."
        );
        if succeeds(Command::new("rustup").args(["target", "add", TARGET])) && has_target(&own) {
            return Ok(own);
        }
        let packages = [
            format!("rust={CONDA_RUST}"),
            format!("rust-std-{TARGET}={CONDA_RUST}"),
        ];
        if succeeds(
            Command::new("micromamba")
                .args(["create", "-y", "-c", "conda-forge", "-p"])
                .arg(&cache)
                .args(packages),
        ) && has_target(&cached)
        {
            println!("cargo::warning=It is now in {}.", cache.display());
            return Ok(cached);
        }
    }
    bail!("The component needs Rust's WebAssembly target. Run:\n\n    rustup target add {TARGET}\n")
}
