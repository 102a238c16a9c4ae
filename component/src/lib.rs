//! The WASI shell around the inner crates: it turns exports into their calls, and their needs into imports.
#![cfg(target_arch = "wasm32")]
#![allow(missing_docs, reason = "wit-bindgen writes public items without docs")]

// Exports.
mod command_line;
mod exchange;
mod incoming;
mod typed;

// Imports.
mod entropy;
mod network;
mod platform;
mod sets;
mod streams;
mod weights;

wit_bindgen::generate!({ path: "../wit", world: "hosted" });

use dotnet_docs::server::gate;
use interface::settings::Settings;
use std::cell::LazyCell;
use std::rc::Rc;

/// As fast as the default allocator, and it makes the component 200 kB smaller.
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

struct Component;
export!(Component);

/// All that an instance keeps between calls.
struct State {
    documentation: Rc<docs::Documentation>,
    server: mcp::Server,
}

thread_local! {
    /// Built by an instance's first call. If the settings are unusable, every call says why.
    static STATE: LazyCell<Result<State, String>> = LazyCell::new(|| {
        start().map_err(|error| format!("The server cannot start: {error}."))
    });
}

fn start() -> Result<State, Box<dyn std::error::Error>> {
    std::panic::set_hook(Box::new(|panic| platform::log(&panic.to_string())));
    let settings: Settings = serde_json::from_str(&gate::settings())?;
    let platform = Rc::new(platform::Wasi {
        logs_records: settings.server.audit_to_stderr,
    });
    let library = sets::open_library()?;
    let documentation = docs::Documentation::new(settings.docs, platform.clone(), library);
    let documentation = Rc::new(documentation);
    let server = mcp::Server::new(settings.server, platform, documentation.clone())?;
    Ok(State {
        documentation,
        server,
    })
}

/// Runs `run` on the instance's state, or says why there is none.
fn with_state<T>(run: impl FnOnce(&State) -> T) -> Result<T, String> {
    STATE.with(|state| state.as_ref().map(run).map_err(String::clone))
}

/// Answers an HTTP request, from whichever export it came.
fn respond(request: &mcp::Request) -> mcp::Response {
    let response = with_state(|state| state.server.respond(request));
    response.unwrap_or_else(|fault| mcp::Response::refusal(500, &fault))
}
