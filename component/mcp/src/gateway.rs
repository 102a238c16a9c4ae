//! Calls a catalogued API. Arguments stay data wherever they go, and a call is sent exactly once.

use crate::audit::Trace;
use crate::catalog::{Operation, Parameter, Place};
use crate::platform::{self, Incoming, Outgoing, Platform};
use crate::tool::{self, Arguments, Failure, Reply};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::de::IgnoredAny;
use serde_json::Value;

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');

pub fn call(
    operation: &Operation,
    arguments: &Arguments,
    trace: &Trace,
    platform: &dyn Platform,
) -> Result<Reply, Failure> {
    let request = request(operation, arguments, trace, platform).map_err(Failure::Invalid)?;
    let caution = if request.method().is_idempotent() {
        ""
    } else {
        " It may have acted all the same, so check before repeating the call."
    };
    let reply = platform.send_one(request, platform::API_TIME_LIMIT);
    let reply = reply.map_err(|error| {
        Failure::Unavailable(format!("The API could not be used: {error}.{caution}"))
    })?;
    match (reply.status(), describe(operation, &reply)) {
        (status, text) if !status.is_success() => Err(Failure::Unavailable(format!(
            "The API answered {status}. {text}"
        ))),
        (status, text) if text.is_empty() => {
            Ok(format!("The API answered {status}, with no content.").into())
        }
        (_, text) => Ok(text.into()),
    }
}

fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), Into::into)
}

fn encoded(text: &str) -> String {
    utf8_percent_encode(text, RESERVED).to_string()
}

fn items(value: &Value) -> Vec<String> {
    match value {
        Value::Array(items) => items.iter().map(text).collect(),
        Value::Object(fields) => vec![
            fields
                .iter()
                .flat_map(|(name, value)| [name.clone(), text(value)])
                .collect::<Vec<_>>()
                .join(","),
        ],
        _ => vec![text(value)],
    }
}

/// The names and values that an argument adds to a query or a form.
fn pairs(parameter: &Parameter, value: &Value) -> Vec<(String, String)> {
    let name = &parameter.name;
    match (value, &parameter.separator) {
        _ if parameter.json => vec![(name.clone(), value.to_string())],
        // Fields are spread only under the parameter's own name, so that they cannot pose as other parameters.
        (Value::Object(fields), _) if parameter.deep => fields
            .iter()
            .map(|(field, value)| (format!("{name}[{field}]"), text(value)))
            .collect(),
        (_, Some(separator)) => vec![(name.clone(), items(value).join(separator))],
        (_, None) => items(value)
            .into_iter()
            .map(|item| (name.clone(), item))
            .collect(),
    }
}

fn form(pairs: &[(String, String)], separator: &str) -> String {
    pairs
        .iter()
        .map(|(name, value)| format!("{}={}", encoded(name), encoded(value)))
        .collect::<Vec<_>>()
        .join(separator)
}

fn has_dot_segment(path: &str) -> bool {
    // Some servers decode twice, treat a backslash as a slash, or drop what follows a semicolon.
    let path = percent_encoding::percent_decode_str(path).decode_utf8_lossy();
    path.split(['/', '\\'])
        .any(|segment| matches!(segment.split(';').next().map(str::trim), Some("." | "..")))
}

fn request(
    operation: &Operation,
    arguments: &Arguments,
    trace: &Trace,
    platform: &dyn Platform,
) -> Result<Outgoing, String> {
    let mut request = http::Request::builder()
        .method(operation.method.as_str())
        .header("accept", "application/json, text/*;q=0.8, */*;q=0.5")
        .header("user-agent", platform::user_agent())
        .header("traceparent", trace.traceparent());
    if let Some(state) = &trace.state {
        request = request.header("tracestate", state);
    }
    let mut path = operation.path.clone();
    let (mut query, mut cookies, mut fields, mut whole) =
        (Vec::new(), Vec::new(), Vec::new(), None);
    for (argument, value) in arguments {
        let parameter = operation
            .arguments
            .get(argument)
            .ok_or_else(|| format!("Unknown argument `{argument}`."))?;
        match parameter.place {
            Place::Path => {
                let value = items(value).join(",");
                if value.is_empty() || has_dot_segment(&value) {
                    return Err(format!(
                        "The argument `{argument}` goes in a path, so it cannot be empty or hold a `.` or `..` segment."
                    ));
                }
                path = path.replace(&format!("{{{}}}", parameter.name), &encoded(&value));
            }
            Place::Header => {
                let value = items(value).join(",");
                if !value.bytes().all(|byte| (b' '..=b'~').contains(&byte)) {
                    return Err(format!(
                        "The argument `{argument}` goes in a header, so it must be printable ASCII."
                    ));
                }
                request = request.header(&parameter.name, value);
            }
            Place::Query => query.extend(pairs(parameter, value)),
            Place::Cookie => cookies.extend(pairs(parameter, value)),
            Place::Field => fields.push((parameter, value)),
            Place::Body => whole = Some(value),
        }
    }
    if path.contains('{') || has_dot_segment(&path) {
        return Err(
            "The path arguments must all be given, and cannot form a `.` or `..` segment.".into(),
        );
    }
    if !cookies.is_empty() {
        request = request.header("cookie", form(&cookies, "; "));
    }
    let mut body = String::new();
    let has_fields = operation
        .arguments
        .values()
        .any(|parameter| parameter.place == Place::Field);
    if let Some(media_type) = operation
        .body
        .as_deref()
        .filter(|_| has_fields || whole.is_some())
    {
        let (media_type, text) = encode_body(media_type, whole, &fields, platform);
        (request, body) = (request.header("content-type", media_type), text);
    }
    if !body.is_empty() || matches!(operation.method.as_str(), "POST" | "PUT" | "PATCH") {
        request = request.header("content-length", body.len());
    }
    let mark = if query.is_empty() {
        ""
    } else if path.contains('?') {
        "&"
    } else {
        "?"
    };
    let url = format!(
        "{}{path}{mark}{}",
        operation.base_url.trim_end_matches('/'),
        form(&query, "&")
    );
    request
        .uri(url)
        .body(body.into_bytes())
        .map_err(|error| format!("The arguments do not make a valid request: {error}."))
}

/// The body's media type and text.
fn encode_body(
    media_type: &str,
    whole: Option<&Value>,
    fields: &[(&Parameter, &Value)],
    platform: &dyn Platform,
) -> (String, String) {
    let form_pairs = || match whole.and_then(Value::as_object) {
        Some(object) => object
            .iter()
            .map(|(name, value)| (name.clone(), text(value)))
            .collect(),
        None => fields
            .iter()
            .flat_map(|(parameter, value)| pairs(parameter, value))
            .collect::<Vec<_>>(),
    };
    let body = match (media_type, whole) {
        ("application/x-www-form-urlencoded", _) => form(&form_pairs(), "&"),
        ("multipart/form-data", _) => {
            let boundary = format!("{:016x}{:016x}", platform.random(), platform.random());
            let part = |(name, value): &(String, String)| {
                let name = name.replace('"', "%22").replace(['\r', '\n'], "");
                format!(
                    "--{boundary}\r\nContent-Disposition: form-data; name=\"{name}\"\r\n\r\n{value}\r\n"
                )
            };
            let parts: String = form_pairs().iter().map(part).collect();
            return (
                format!("{media_type}; boundary={boundary}"),
                format!("{parts}--{boundary}--\r\n"),
            );
        }
        (_, Some(whole)) if media_type.ends_with("json") => whole.to_string(),
        (_, Some(whole)) => text(whole),
        (_, None) => fields
            .iter()
            .map(|(parameter, value)| (parameter.name.clone(), (*value).clone()))
            .collect::<Value>()
            .to_string(),
    };
    (media_type.into(), body)
}

/// The reply as a model may see it: redacted, visible and bounded.
fn describe(operation: &Operation, reply: &Incoming) -> String {
    let (body, media_type) = (reply.body(), platform::header(reply, "content-type"));
    let media_type = media_type.split(';').next().unwrap_or_default().trim();
    let is_text = media_type.is_empty()
        || media_type.starts_with("text/")
        || ["json", "xml", "yaml", "urlencoded"]
            .iter()
            .any(|end| media_type.ends_with(end));
    let body_text = String::from_utf8_lossy(body);
    let mut text = match rewrite_json(&body_text, &operation.redact, tool::remove_invisible) {
        // What was created is often named only by its URL, the rest of which is an internal route.
        _ if body.is_empty() => platform::header(reply, "location")
            .rsplit_once('/')
            .filter(|_| reply.status() == 201)
            .map_or(String::new(), |(_, id)| format!("Created: {id}")),
        _ if !is_text || body.contains(&0) => {
            format!("[Binary reply: {media_type}, {} bytes]", body.len())
        }
        Some(json) => json,
        None if operation.redact.is_empty() => body_text.into(),
        None => format!(
            "[{} bytes of {media_type}, withheld because only JSON can be redacted]",
            body.len()
        ),
    };
    if text.len() > operation.max_reply_bytes {
        let (all, kept) = (
            text.len(),
            text.floor_char_boundary(operation.max_reply_bytes),
        );
        text.truncate(kept);
        text += &format!(
            "\n[Cut at {kept} of {all} bytes. Narrow the request, or ask for a smaller page.]"
        );
    }
    text
}

/// Compact JSON, with each string and key edited and the values of `redacted` keys withheld; `None` if the
/// text is not JSON. Numbers keep their digits, which a `decimal` would lose by way of a parsed value.
pub fn rewrite_json(json: &str, redacted: &[String], edit: impl Fn(&mut String)) -> Option<String> {
    fn take<'a, T: serde::Deserialize<'a>>(rest: &mut &'a str) -> Option<T> {
        let mut values = serde_json::Deserializer::from_str(rest).into_iter();
        let value = values.next()?.ok()?;
        *rest = &rest[values.byte_offset()..];
        Some(value)
    }
    let (mut rest, mut rewritten) = (
        json.trim_start_matches('\u{feff}'),
        String::with_capacity(json.len()),
    );
    serde_json::from_str::<IgnoredAny>(rest).ok()?;
    loop {
        let (between, from_quote) = rest.split_at(rest.find('"').unwrap_or(rest.len()));
        rewritten.extend(between.split_ascii_whitespace());
        rest = from_quote;
        if rest.is_empty() {
            return Some(rewritten);
        }
        let mut text: String = take(&mut rest)?;
        edit(&mut text);
        let value = rest
            .trim_start()
            .strip_prefix(':')
            .filter(|_| redacted.iter().any(|name| name.eq_ignore_ascii_case(&text)));
        rewritten += &Value::from(text).to_string();
        if let Some(value) = value {
            rest = value;
            take::<IgnoredAny>(&mut rest)?;
            rewritten += ":\"[redacted]\"";
        }
    }
}
