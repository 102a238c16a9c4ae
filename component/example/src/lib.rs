//! `GET /?q=QUERY` gives the title and URL of each search result. It gets them from the `docs` interface,
//! which an exported server provides once the two are composed:
//! `wac plug example.wasm --plug dotnet-docs.wasm -o composed.wasm`.
#![cfg(target_arch = "wasm32")]
#![allow(missing_docs, reason = "wit-bindgen writes public items without docs")]

wit_bindgen::generate!({
    path: "../../wit",
    inline: "package dotnet-docs:example; world example { import dotnet-docs:server/docs@0.1.0; }",
    generate_all,
});

use dotnet_docs::server::docs::{self, Failure, Hit, Query};
use waki::{ErrorCode, Request, Response, ResponseBuilder};

#[waki::handler]
fn handle(request: Request) -> Result<Response, ErrorCode> {
    let query = Query {
        text: request.query().remove("q").unwrap_or_default(),
        top: Some(3),
        scope: None,
        version: None,
    };
    let response = match docs::search(&query, None, false) {
        Ok(results) => plain_text(200, results.hits.iter().map(describe).collect()),
        Err(Failure::Invalid(advice)) => plain_text(400, advice),
        Err(Failure::Unavailable(advice)) => plain_text(503, advice),
    };
    response.build()
}

fn describe(hit: &Hit) -> String {
    format!("{}\n{}\n", hit.title, hit.url)
}

fn plain_text(status: u16, text: String) -> ResponseBuilder {
    Response::builder()
        .status_code(status)
        .header("content-type", "text/plain; charset=utf-8")
        .body(text)
}
