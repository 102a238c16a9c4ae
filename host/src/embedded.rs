//! The component as the build script embedded it. It is apart from `runtime`, since a catalog's pin is
//! checked against it while the options are read.

/// The component itself, for export and for pinning.
pub static COMPONENT: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/component.wasm"));
