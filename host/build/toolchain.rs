//! Finds, or else provides, a compiler that has the WebAssembly target.

use crate::environment;
use anyhow::{Context, Result, bail};
use std::path::{Path, PathBuf};
use std::process::Command;

/// The target that the guests are compiled for.
pub const TARGET: &str = "wasm32-unknown-unknown";
/// The oldest Rust whose WebAssembly library conda-forge has.
const CONDA_RUST: &str = "1.96.0";
/// Where the compiler is in a conda environment.
const CONDA_RUSTC: &str = if cfg!(windows) {
    "Library/bin/rustc.exe"
} else {
    "bin/rustc"
};

/// The host's own compiler if it has the target or rustup can add it, or else one from conda-forge.
pub fn rustc() -> Result<PathBuf> {
    let own = PathBuf::from(std::env::var_os("RUSTC").context("RUSTC is not set")?);
    if has_target(&own) {
        return Ok(own);
    }
    let conda_folder = conda_folder();
    let conda = conda_folder.join(CONDA_RUSTC);
    if has_target(&conda) {
        return Ok(conda);
    }

    if environment::variable("DOTNET_DOCS_NO_DOWNLOAD").is_none() {
        println!(
            "cargo::warning=Rust's {TARGET} target is missing, so the build is installing it."
        );
        if install_with_rustup() && has_target(&own) {
            return Ok(own);
        }
        if install_with_micromamba(&conda_folder) && has_target(&conda) {
            println!("cargo::warning=It is now in {}.", conda_folder.display());
            return Ok(conda);
        }
    }
    bail!("The component needs Rust's WebAssembly target. Run:\n\n    rustup target add {TARGET}\n")
}

fn has_target(rustc: &Path) -> bool {
    let mut command = Command::new(rustc);
    command.args(["--print", "target-libdir", "--target", TARGET]);
    let Ok(output) = command.output() else {
        return false;
    };
    // The compiler prints where the target's library would be, whether or not it is there.
    let library_folder = String::from_utf8_lossy(&output.stdout);
    Path::new(library_folder.trim()).is_dir()
}

fn conda_folder() -> PathBuf {
    let cache = dirs::cache_dir().unwrap_or_else(std::env::temp_dir);
    cache.join("dotnet-docs").join(format!("rust-{CONDA_RUST}"))
}

fn install_with_rustup() -> bool {
    succeeds(Command::new("rustup").args(["target", "add", TARGET]))
}

fn install_with_micromamba(folder: &Path) -> bool {
    let mut command = Command::new("micromamba");
    command.args(["create", "-y", "-c", "conda-forge"]);
    command.arg("-p").arg(folder);
    command.arg(format!("rust={CONDA_RUST}"));
    command.arg(format!("rust-std-{TARGET}={CONDA_RUST}"));
    succeeds(&mut command)
}

fn succeeds(command: &mut Command) -> bool {
    command.output().is_ok_and(|output| output.status.success())
}
