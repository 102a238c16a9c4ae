//! The WASI shell around the inner crates: it turns exports into their calls, and their needs into imports.
#![cfg(target_arch = "wasm32")]

mod incoming;
mod platform;
mod typed;

wit_bindgen::generate!({ path: "../wit", world: "hosted" });

use dotnet_docs::server::{gate, library};
use exports::dotnet_docs::server::exchange;
use index::file::{Source, Span};
use mcp::settings::Settings;
use std::cell::LazyCell;
use std::rc::Rc;

/// As fast as the default allocator, and it makes the component 200 kB smaller.
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

struct Component;
export!(Component);

struct State {
    docs: Rc<docs::Docs>,
    server: mcp::Server,
}

thread_local! {
    /// Built by an instance's first call. If the settings are unusable, every call says why.
    static STATE: LazyCell<Result<State, String>> = LazyCell::new(|| start().map_err(|error| format!("The server cannot start: {error}.")));
}

struct SetFile(u32);

impl Source for SetFile {
    fn read(&self, spans: &[Span]) -> Vec<u8> {
        let packed = spans
            .iter()
            .map(|span| u64::from(span.len) << 32 | u64::from(span.start));
        library::read(self.0, &packed.collect::<Vec<_>>())
    }
}

fn start() -> Result<State, Box<dyn std::error::Error>> {
    std::panic::set_hook(Box::new(|panic| platform::log(&panic.to_string())));
    let settings: Settings = serde_json::from_str(&gate::settings())?;
    let platform = Rc::new(platform::Wasi {
        logs_records: settings.audit_to_stderr,
    });
    let library = docs::Library::new(serde_json::from_str(&library::sets())?, |number| {
        Box::new(SetFile(number as u32))
    });
    let docs = Rc::new(docs::Docs::new(
        settings.docs.clone(),
        platform.clone(),
        library,
    ));
    Ok(State {
        server: mcp::Server::new(settings, platform, docs.clone())?,
        docs,
    })
}

fn with_state<T>(run: impl FnOnce(&State) -> T) -> Result<T, String> {
    STATE.with(|state| state.as_ref().map(run).map_err(String::clone))
}

fn respond(request: &mcp::Request) -> mcp::Response {
    with_state(|state| state.server.respond(request))
        .unwrap_or_else(|fault| mcp::Response::refusal(500, &fault))
}

impl exchange::Guest for Component {
    fn respond(
        exchange::Request {
            method,
            target,
            headers,
            body,
            peer,
        }: exchange::Request,
    ) -> exchange::Response {
        let mcp::Response {
            status,
            headers,
            body,
        } = respond(&mcp::Request {
            method,
            target,
            headers,
            body,
            peer,
        });
        exchange::Response {
            status,
            headers,
            body,
        }
    }

    fn message(line: Vec<u8>) -> Vec<u8> {
        with_state(|state| state.server.message(&line))
            .unwrap_or_else(|fault| mcp::Response::refusal(500, &fault).body)
    }
}
