//! `compose EXAMPLE.wasm SERVER.wasm OUT.wasm` wraps the module of `component/example` as a component and
//! plugs an exported server into it, as `wasm-tools component new` and `wac plug` would.

use anyhow::{Result, bail};
use std::fs;

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let [example_path, server_path, output_path] = arguments.as_slice() else {
        bail!("usage: compose EXAMPLE.wasm SERVER.wasm OUT.wasm")
    };
    let module = fs::read(example_path)?;
    let example = wit_component::ComponentEncoder::default()
        .module(&module)?
        .encode()?;
    let server = fs::read(server_path)?;
    let composed = host::plug(example, server)?;
    fs::write(output_path, composed)?;
    Ok(())
}
