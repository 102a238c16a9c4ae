//! Replies in Learn's shapes, as bytes, for a test to return from [`Site::new`](crate::web::Site::new)
//! or to spoil first.

use serde_json::{Value, json};

/// What every English page's URL starts with.
pub const LEARN: &str = "https://learn.microsoft.com/en-us";

/// A whole HTTP reply. `head` is the status and any headers.
pub fn reply(head: &str, body: impl AsRef<[u8]>) -> Vec<u8> {
    let body = body.as_ref();
    let length = body.len();
    let head = format!("HTTP/1.1 {head}\r\nconnection: close\r\ncontent-length: {length}\r\n\r\n");
    [head.as_bytes(), body].concat()
}

/// A successful reply of JSON.
pub fn json_reply(body: Value) -> Vec<u8> {
    reply("200 OK\r\ncontent-type: application/json", body.to_string())
}

/// A page as Learn serves it in Markdown.
pub fn markdown_reply(body: &str) -> Vec<u8> {
    reply(
        "200 OK\r\ncontent-type: text/markdown; charset=utf-8",
        format!("---\ncanonicalUrl: x\n---\n\n{body}"),
    )
}

/// Learn's reply to a search, from each result's path or URL, title and extract.
pub fn results(pages: &[(&str, &str, &str)]) -> Vec<u8> {
    let mut results = Vec::new();
    for &(path, title, extract) in pages {
        let url = if path.starts_with('/') {
            format!("{LEARN}{path}")
        } else {
            path.to_owned()
        };
        results.push(json!({ "url": url, "title": title, "description": extract }));
    }
    json_reply(json!({ "results": results, "count": 4_100_000 }))
}
