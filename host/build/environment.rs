//! Reads the environment variables that steer the build.

use std::ffi::OsString;

/// A variable's value, unless it is unset or empty. Cargo runs the build again when it changes.
pub fn variable(name: &str) -> Option<OsString> {
    println!("cargo::rerun-if-env-changed={name}");
    std::env::var_os(name).filter(|value| !value.is_empty())
}
