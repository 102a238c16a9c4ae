//! A guest that does whatever it is told, with none of the component's own checks.
#![cfg(target_arch = "wasm32")]
#![allow(missing_docs, reason = "wit-bindgen writes public items without docs")]

wit_bindgen::generate!({
    path: "../../wit",
    inline: "package dotnet-docs:probe; world probe { export dotnet-docs:server/exchange@0.1.0; }",
    generate_all,
});

use exports::dotnet_docs::server::exchange::{Guest, Request, Response};
use std::sync::atomic::{AtomicU32, Ordering};
use waki::bindings::wasi::http::types::Fields;

struct Probe;
export!(Probe);

/// How many messages this instance has had, which shows whether the host kept it.
static CALLS: AtomicU32 = AtomicU32::new(0);
/// The memory that `hoard` takes at each step.
const HOARD_STEP: usize = 16 << 20;

/// The status and body of the reply from a URL, or the error.
fn get(url: &str) -> String {
    let reply = match waki::Client::new().get(url).send() {
        Ok(reply) => reply,
        Err(error) => return format!("{error:?}"),
    };
    let status = reply.status_code();
    let body = reply.body().unwrap_or_default();
    format!("{status} {}", String::from_utf8_lossy(&body))
}

fn leak_handles(count: usize) -> Vec<u8> {
    for _ in 0..count {
        std::mem::forget(Fields::new());
    }
    b"done".into()
}

impl Guest for Probe {
    fn respond(request: Request) -> Response {
        Response {
            status: 200,
            headers: Vec::new(),
            body: Self::message(request.body),
        }
    }

    fn message(line: Vec<u8>) -> Vec<u8> {
        let calls = CALLS.fetch_add(1, Ordering::Relaxed) + 1;
        match &*String::from_utf8_lossy(&line) {
            "count" => calls.to_string().into(),
            "trap" => panic!("told to"),
            "spin" => loop {
                std::hint::black_box(());
            },
            "hoard" => loop {
                std::hint::black_box(Vec::<u8>::with_capacity(HOARD_STEP)).leak();
            },
            "leave a handle" => leak_handles(1),
            "hoard handles" => leak_handles(1000),
            url => get(url).into(),
        }
    }
}
