//! An API's reply as a model may see it: redacted, visible and bounded.

use super::charset::{charset_of, decode};
use super::rewrite::rewrite_json;
use crate::catalog::Operation;
use crate::platform::{Incoming, header};
use crate::sanitise::remove_invisible_in_json;
use http::StatusCode;

/// How the media types of text end, apart from those under `text/`.
const TEXT_ENDINGS: [&str; 4] = ["json", "xml", "yaml", "urlencoded"];

pub fn describe(operation: &Operation, reply: &Incoming) -> String {
    let mut text = if reply.body().is_empty() {
        describe_empty(reply)
    } else {
        describe_body(reply, &operation.redact)
    };
    cut(&mut text, operation.max_reply_bytes);
    text
}

/// What was created is often named only by its URL, the rest of which is an internal route.
fn describe_empty(reply: &Incoming) -> String {
    let id = last_segment(header(reply, "location"));
    if reply.status() == StatusCode::CREATED && !id.is_empty() {
        format!("Created: {id}")
    } else {
        String::new()
    }
}

/// The last segment of a URL's path, with any query, which may hold the id.
fn last_segment(url: &str) -> &str {
    let path = url.split(['?', '#']).next().unwrap_or_default();
    let after_origin = match path.split_once("://") {
        Some((_, rest)) => rest.find('/').map_or("", |slash| &rest[slash..]),
        None => path,
    };
    let segment = after_origin.trim_end_matches('/');
    let start = segment.rfind('/').map_or(0, |slash| slash + 1);
    let skipped = path.len() - after_origin.len() + start;
    url[skipped..].trim_end_matches('/')
}

fn describe_body(reply: &Incoming, redacted: &[String]) -> String {
    let body = reply.body();
    let size = body.len();
    let content_type = header(reply, "content-type");
    let media_type = content_type.split(';').next().unwrap_or_default().trim();
    let binary = || format!("[Binary reply: {media_type}, {size} bytes]");
    if !is_text(&media_type.to_ascii_lowercase()) {
        return binary();
    }
    let charset = charset_of(content_type).unwrap_or("utf-8");
    let Some(text) = decode(body, charset) else {
        return format!(
            "[{size} bytes of {media_type} in {charset:.40}, which cannot be read here]"
        );
    };
    if text.contains('\0') {
        return binary();
    }
    match rewrite_json(&text, redacted, remove_invisible_in_json) {
        Some(json) => json,
        None if redacted.is_empty() => text.into_owned(),
        None => {
            format!("[{size} bytes of {media_type}, withheld because only JSON can be redacted]")
        }
    }
}

fn is_text(media_type: &str) -> bool {
    media_type.is_empty()
        || media_type.starts_with("text/")
        || TEXT_ENDINGS.iter().any(|end| media_type.ends_with(end))
}

fn cut(text: &mut String, max_bytes: usize) {
    let all = text.len();
    if all <= max_bytes {
        return;
    }
    let kept = text.floor_char_boundary(max_bytes);
    text.truncate(kept);
    *text += &format!(
        "\n[Cut at {kept} of {all} bytes. Narrow the request, or ask for a smaller page.]"
    );
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_text_that_could_be_redacted_is_shown() {
        let cases = [
            (
                "application/json; charset=utf-8",
                "{ \"pin\": 1 }",
                r#"{"pin":"[redacted]"}"#,
            ),
            ("application/json", r#""a\r\n\u200b""#, r#""a\r\n""#),
            ("Application/JSON", "[1.10]", "[1.10]"),
            ("image/png", "abc", "[Binary reply: image/png, 3 bytes]"),
            ("text/plain", "a\0", "[Binary reply: text/plain, 2 bytes]"),
            (
                "text/plain",
                "pin",
                "[3 bytes of text/plain, withheld because only JSON can be redacted]",
            ),
        ];
        for (content_type, body, expected) in cases {
            let reply = http::Response::builder().header("content-type", content_type);
            let reply = reply.body(body.as_bytes().to_vec()).unwrap();
            assert_eq!(describe_body(&reply, &["pin".into()]), expected);
        }
    }

    #[test]
    fn a_cut_falls_between_characters_and_is_named() {
        let mut text = "año".to_owned();
        cut(&mut text, 2);
        assert!(text.starts_with("a\n[Cut at 1 of 4 bytes."), "{text}");
    }

    #[test]
    fn what_was_created_is_the_end_of_its_location() {
        for (url, expected) in [
            ("https://api.example/orders/7", "7"),
            ("/orders/7/", "7"),
            ("7", "7"),
            ("/orders/7?from=a/b", "7?from=a/b"),
            ("/orders?id=7", "orders?id=7"),
            ("https://api.example", ""),
            ("", ""),
        ] {
            assert_eq!(last_segment(url), expected, "{url}");
        }
    }
}
