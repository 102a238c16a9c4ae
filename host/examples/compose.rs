//! `compose EXAMPLE.wasm SERVER.wasm OUT.wasm` wraps the module of `component/example` as a component and
//! plugs an exported server into it, as `wasm-tools component new` and `wac plug` would.

use anyhow::{Result, bail};
use std::fs;

fn main() -> Result<()> {
    let [_, example, server, output] = &std::env::args_os().collect::<Vec<_>>()[..] else {
        bail!("usage: compose EXAMPLE.wasm SERVER.wasm OUT.wasm")
    };
    let example = wit_component::ComponentEncoder::default()
        .module(&fs::read(example)?)?
        .encode()?;
    Ok(fs::write(output, host::plug(example, fs::read(server)?)?)?)
}
