//! Sends each request to the part of Learn that its path names.

use super::filter::Mode;
use super::{pages, search};
use crate::web::{Reply, Seen};

/// What Learn would answer, if it had only the stand-in's pages.
pub fn answer(request: &Seen, mode: Mode) -> Reply {
    match request.path().to_lowercase().as_str() {
        "/api/search" => match search::search(request, mode) {
            Some(found) => Reply::new(200, "application/json", found),
            None => Reply::new(400, "text/plain", "Bad Request"),
        },
        "/api/apibrowser/dotnet/search" => {
            let found = search::browse_apis(&request.parameter("search"));
            Reply::new(200, "application/json", found)
        }
        path => pages::page(path, request),
    }
}
