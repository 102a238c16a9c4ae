//! The embedded component, and the engine that runs it.

use super::config;
use wasmtime::component::Component;
use wasmtime::{Engine, Result};

/// The component itself, for export and for pinning.
pub static COMPONENT: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/component.wasm"));

const LENGTH: usize = include_bytes!(concat!(env!("OUT_DIR"), "/component.cwasm")).len();

#[repr(C, align(4096))]
struct Aligned([u8; LENGTH]);

/// On Linux it lies among the program's own code, so it runs in place: nothing is copied at start, and
/// every running server shares its pages.
#[cfg_attr(target_os = "linux", unsafe(link_section = ".text.component"))]
static MACHINE_CODE: Aligned = Aligned(*include_bytes!(concat!(
    env!("OUT_DIR"),
    "/component.cwasm"
)));

struct AlreadyExecutable;

impl wasmtime::CustomCodeMemory for AlreadyExecutable {
    fn required_alignment(&self) -> usize {
        1
    }

    fn publish_executable(&self, _: *const u8, _: usize) -> Result<()> {
        Ok(())
    }

    fn unpublish_executable(&self, _: *const u8, _: usize) -> Result<()> {
        Ok(())
    }
}

pub fn load() -> Result<Component> {
    if !cfg!(target_os = "linux") {
        return copied(&MACHINE_CODE.0);
    }
    let engine = Engine::new(
        config::config().with_custom_code_memory(Some(std::sync::Arc::new(AlreadyExecutable))),
    )?;
    // SAFETY: the build script made these bytes with this configuration. They are static, never written,
    // and mapped executable by the loader.
    unsafe { Component::deserialize_raw(&engine, MACHINE_CODE.0.as_slice().into()) }
}

/// Loads code from the build script by copying it.
pub fn copied(machine_code: &'static [u8]) -> Result<Component> {
    // SAFETY: the bytes are embedded, and the build script made them with this configuration.
    unsafe { Component::deserialize(&Engine::new(&config::config())?, machine_code) }
}
