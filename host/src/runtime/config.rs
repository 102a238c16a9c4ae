//! The engine's settings. The build script shares them, since precompiled code must match its engine.

/// The settings with which the component is both compiled and run.
pub fn config() -> wasmtime::Config {
    let mut config = wasmtime::Config::new();
    config.epoch_interruption(true);
    config.generate_address_map(false);
    config
}
