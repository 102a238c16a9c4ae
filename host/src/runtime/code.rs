//! The embedded component, and the engine that runs it.

use super::config::config;
use std::sync::Arc;
use wasmtime::component::Component;
use wasmtime::{Engine, Result};

pub use crate::embedded::COMPONENT;

const LENGTH: usize = include_bytes!(concat!(env!("OUT_DIR"), "/component.cwasm")).len();

/// Code that runs in place has to start on a page of its own.
#[repr(C, align(4096))]
struct Aligned([u8; LENGTH]);

/// On Linux it lies among the program's own code, so it runs in place: nothing is copied at start, and
/// every running server shares its pages.
#[cfg_attr(target_os = "linux", unsafe(link_section = ".text.component"))]
static MACHINE_CODE: Aligned = Aligned(*include_bytes!(concat!(
    env!("OUT_DIR"),
    "/component.cwasm"
)));

/// Tells wasmtime to leave the code's pages as the loader mapped them.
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

/// The component, ready to instantiate, with an engine of its own.
pub fn load() -> Result<Component> {
    if !cfg!(target_os = "linux") {
        return load_copy(&MACHINE_CODE.0);
    }
    let mut in_place = config();
    in_place.with_custom_code_memory(Some(Arc::new(AlreadyExecutable)));
    let engine = Engine::new(&in_place)?;
    // SAFETY: the build script made these bytes with this configuration. They are static, never written,
    // and mapped executable by the loader.
    unsafe { Component::deserialize_raw(&engine, MACHINE_CODE.0.as_slice().into()) }
}

/// Loads code from the build script by copying it.
pub fn load_copy(machine_code: &'static [u8]) -> Result<Component> {
    let engine = Engine::new(&config())?;
    // SAFETY: the bytes are embedded, and the build script made them with this configuration.
    unsafe { Component::deserialize(&engine, machine_code) }
}
