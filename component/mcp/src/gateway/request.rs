//! Builds the request for a call, with each argument in its place.

use super::body::{Body, Content};
use super::encode::{self, Pair};
use crate::catalog::{Operation, Place};
use crate::exact::Exact;
use crate::platform::{Outgoing, Platform};
use crate::trace::Span;

const ACCEPT: &str = "application/json, text/*;q=0.8, */*;q=0.5";

/// Why the arguments make no request.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("Unknown argument `{0}`.")]
    UnknownArgument(String),
    #[error(
        "The argument `{0}` goes in a path, so it cannot be empty or hold a `.` or `..` segment."
    )]
    UnfitForPath(String),
    #[error(
        "The argument `{0}` goes in a header, so it must be printable ASCII, with no space at either end."
    )]
    UnfitForHeader(String),
    #[error("The path arguments must all be given, and cannot form a `.` or `..` segment.")]
    BadPath,
    #[error(
        "No part of the argument `{0}` can hold `{1}`, which separates its parts in the request."
    )]
    HoldsSeparator(String, String),
    #[error(
        "The argument `{0}` is sent as `name[key]=value`, which cannot carry its key `{1:.80}`. A key cannot hold `]`, and a value must be text, a number, a boolean or a list of those."
    )]
    UnfitKey(String, String),
    #[error("The arguments do not make a valid request: {0}.")]
    NotHttp(#[from] http::Error),
}

pub fn build(
    operation: &Operation,
    arguments: &[(String, Exact)],
    user_agent: &str,
    span: &Span,
    platform: &dyn Platform,
) -> Result<Outgoing, Error> {
    let parts = Parts::of(operation, arguments)?;
    let mut request = http::Request::builder()
        .method(operation.method.as_str())
        .header("accept", ACCEPT)
        .header("user-agent", user_agent)
        .header("traceparent", span.traceparent());
    if let Some(state) = &span.state {
        request = request.header("tracestate", state);
    }
    for (name, value) in &parts.headers {
        request = request.header(*name, value);
    }
    if !parts.cookies.is_empty() {
        request = request.header("cookie", encode::form(&parts.cookies, "; "));
    }

    let mut text = String::new();
    if let Some(body) = parts.body(operation, platform) {
        request = request.header("content-type", body.content_type);
        text = body.text;
    }
    let expects_body = matches!(operation.method.as_str(), "POST" | "PUT" | "PATCH");
    if expects_body || !text.is_empty() {
        request = request.header("content-length", text.len());
    }
    let request = request.uri(parts.url(&operation.base_url));
    Ok(request.body(text.into_bytes())?)
}

/// A call's arguments, sorted by where they go.
#[derive(Default)]
struct Parts<'a> {
    path: String,
    query: Vec<Pair>,
    headers: Vec<(&'a str, String)>,
    cookies: Vec<Pair>,
    content: Content<'a>,
}

impl<'a> Parts<'a> {
    fn of(operation: &'a Operation, arguments: &'a [(String, Exact)]) -> Result<Self, Error> {
        let mut parts = Self {
            path: operation.path.clone(),
            ..Self::default()
        };
        for (argument, value) in arguments {
            let Some(parameter) = operation.arguments.get(argument) else {
                return Err(Error::UnknownArgument(argument.clone()));
            };
            if let Some(separator) = encode::clashing_separator(parameter, value) {
                return Err(Error::HoldsSeparator(argument.clone(), separator.into()));
            }
            if let Some(key) = encode::unfit_key(parameter, value) {
                return Err(Error::UnfitKey(argument.clone(), key.into()));
            }
            match parameter.place {
                Place::Path => {
                    let text = encode::items(value).join(",");
                    if text.is_empty() || has_dot_segment(&text) {
                        return Err(Error::UnfitForPath(argument.clone()));
                    }
                    let placeholder = format!("{{{}}}", parameter.name);
                    let escaped = if parameter.catch_all {
                        encode::escape_segments(&text)
                    } else {
                        encode::escape(&text)
                    };
                    parts.path = parts.path.replace(&placeholder, &escaped);
                }
                Place::Header => {
                    let text = encode::items(value).join(",");
                    if !fits_header(&text) {
                        return Err(Error::UnfitForHeader(argument.clone()));
                    }
                    parts.headers.push((parameter.name.as_str(), text));
                }
                Place::Query => parts.query.extend(encode::pairs(parameter, value)),
                Place::Cookie => parts.cookies.extend(encode::pairs(parameter, value)),
                Place::Field => parts.content.fields.push((parameter, value)),
                Place::Body => parts.content.whole = Some(value),
            }
        }
        if parts.path.contains('{') || has_dot_segment(&parts.path) {
            return Err(Error::BadPath);
        }
        Ok(parts)
    }

    /// An operation that has fields sends its body even if none of them is given.
    fn body(&self, operation: &Operation, platform: &dyn Platform) -> Option<Body> {
        let mut parameters = operation.arguments.values();
        let has_fields = parameters.any(|parameter| parameter.place == Place::Field);
        let has_content = has_fields || self.content.whole.is_some();
        let has_body = operation.body.is_some() && has_content;
        has_body.then(|| self.content.encode(operation, platform))
    }

    fn url(&self, base_url: &str) -> String {
        let mut url = format!("{}{}", base_url.trim_end_matches('/'), self.path);
        if !self.query.is_empty() {
            let has_query = self.path.contains('?');
            url.push(if has_query { '&' } else { '?' });
            url += &encode::form(&self.query, "&");
        }
        url
    }
}

/// A server strips the spaces around a header's value.
fn fits_header(text: &str) -> bool {
    let is_printable = text.bytes().all(|byte| (b' '..=b'~').contains(&byte));
    is_printable && text.trim() == text
}

fn has_dot_segment(path: &str) -> bool {
    // Some servers decode twice, treat a backslash as a slash, or drop what follows a semicolon.
    let path = percent_encoding::percent_decode_str(path).decode_utf8_lossy();
    path.split(['/', '\\']).any(|segment| {
        let name = segment.split(';').next().unwrap_or_default();
        matches!(name.trim(), "." | "..")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dot_segments_are_found_in_any_spelling() {
        let cases = [
            ("..", true),
            ("a/./b", true),
            ("a\\..\\b", true),
            ("%2e%2E", true),
            ("..;x", true),
            (" .. ", true),
            ("...", false),
            ("a..b", false),
            (".hidden/v1.2", false),
        ];
        for (path, expected) in cases {
            assert_eq!(has_dot_segment(path), expected, "{path}");
        }
    }

    #[test]
    fn a_header_holds_only_what_arrives_unchanged() {
        for (text, expected) in [
            ("a b", true),
            ("", true),
            (" a", false),
            ("a ", false),
            ("é", false),
        ] {
            assert_eq!(fits_header(text), expected, "{text}");
        }
    }
}
