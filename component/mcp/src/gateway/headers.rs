//! The headers of an API's reply that a caller needs in order to go on: where to ask next, when, and for
//! which page.

use super::rewrite::rewrite_json;
use crate::catalog::Operation;
use crate::platform::Incoming;
use crate::sanitise::remove_invisible;
use http::StatusCode;
use url::Url;

#[rustfmt::skip]
const NAMES: [&str; 10] = [
    "location", "operation-location", "azure-asyncoperation", "retry-after", "retry-after-ms",
    "x-ms-retry-after-ms", "link", "content-range", "x-count", "x-inlinecount",
];
/// Paging has no standard header, but its names are made of few words. They may run on, as in `X-TotalCount`.
#[rustfmt::skip]
const PAGING_WORDS: [&str; 6] = [
    "page", "paging", "pagination", "total", "cursor", "continuation",
];
const MAX_HEADERS: usize = 16;
const MAX_VALUE_CHARS: usize = 4000;

/// Whether a header of an API's reply may be shown to the caller. The name is in lower case.
pub fn is_shown_header(name: &str) -> bool {
    let is_paging = |part: &str| PAGING_WORDS.iter().any(|word| part.starts_with(word));
    NAMES.contains(&name) || name.split('-').any(is_paging)
}

/// A line for each header that is shown.
pub fn describe(operation: &Operation, reply: &Incoming) -> Vec<String> {
    // Any other location is an internal route, or a page to sign in at.
    let leads_on = matches!(reply.status(), StatusCode::ACCEPTED | StatusCode::SEE_OTHER);
    let mut lines = Vec::new();
    for (name, value) in reply.headers() {
        let name = name.as_str();
        if !is_shown_header(name) || (name == "location" && !leads_on) {
            continue;
        }
        if lines.len() == MAX_HEADERS {
            lines.push("[More headers were left out.]".to_owned());
            break;
        }
        let value = String::from_utf8_lossy(value.as_bytes());
        lines.push(format!("{name}: {}", shown_value(operation, name, &value)));
    }
    lines
}

fn shown_value(operation: &Operation, name: &str, value: &str) -> String {
    let redacted = &operation.redact;
    if redacted
        .iter()
        .any(|field| field.eq_ignore_ascii_case(name))
    {
        return "[redacted]".into();
    }
    if value.chars().count() > MAX_VALUE_CHARS {
        return format!("[left out, since it is longer than {MAX_VALUE_CHARS} characters]");
    }
    // `X-Pagination` is often JSON.
    let json = rewrite_json(value, redacted, remove_invisible);
    let value = json.as_deref().unwrap_or(value);
    // The API's own address is never published.
    match Url::parse(&operation.base_url) {
        Ok(url) => value.replace(&format!("{}/", url.origin().ascii_serialization()), "/"),
        Err(_) => value.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn only_what_a_caller_needs_is_shown() {
        let operation = json!({
            "method": "GET",
            "base_url": "https://api.example/v1",
            "path": "/",
            "arguments": {},
            "redact": ["owner"],
            "max_reply_bytes": 100,
        });
        let operation: Operation = serde_json::from_value(operation).unwrap();
        for (status, name, value, expected) in [
            (
                202_u16,
                "location",
                "https://api.example/v1/jobs/7",
                "location: /v1/jobs/7",
            ),
            (302, "location", "https://login.example/", ""),
            (429, "retry-after", "30", "retry-after: 30"),
            (200, "x-total-count", "42", "x-total-count: 42"),
            (
                200,
                "link",
                "<https://api.example/a?page=2>",
                "link: </a?page=2>",
            ),
            (
                200,
                "x-pagination",
                r#"{"owner":1}"#,
                r#"x-pagination: {"owner":"[redacted]"}"#,
            ),
            (200, "x-totalcount", "42", "x-totalcount: 42"),
            (200, "set-cookie", "a=b", ""),
        ] {
            let reply = http::Response::builder().status(status).header(name, value);
            let reply = reply.body(Vec::new()).unwrap();
            assert_eq!(describe(&operation, &reply).concat(), expected);
        }
    }
}
