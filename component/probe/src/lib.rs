//! A guest that does whatever it is told, with none of the component's own checks.
#![cfg(target_arch = "wasm32")]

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

static CALLS: AtomicU32 = AtomicU32::new(0);

fn leak_handles(count: usize) -> Vec<u8> {
    (0..count).for_each(|_| std::mem::forget(Fields::new()));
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
                std::hint::black_box(Vec::<u8>::with_capacity(16 << 20)).leak();
            },
            "leave a handle" => leak_handles(1),
            "hoard handles" => leak_handles(1000),
            url => match waki::Client::new().get(url).send() {
                Ok(reply) => format!(
                    "{} {}",
                    reply.status_code(),
                    String::from_utf8_lossy(&reply.body().unwrap_or_default())
                )
                .into(),
                Err(error) => format!("{error:?}").into(),
            },
        }
    }
}
