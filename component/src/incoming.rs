//! `wasi:http/incoming-handler`, which is how an edge runtime calls the component.

use waki::header::HeaderName;
use waki::{ErrorCode, Method, Request, Response};

/// The most bytes of a body that are asked for at once.
const READ_SIZE: u64 = 64 << 10;

#[waki::handler]
fn handle(request: Request) -> Result<Response, ErrorCode> {
    let body = read_body(&request).ok_or(ErrorCode::HttpRequestBodySize(None))?;
    let mut response = crate::respond(&mcp::Request {
        method: method_of(&request).into(),
        target: target_of(&request),
        headers: headers_of(&request),
        body,
        peer: String::new(),
    });
    // Only after the first request, since many runtimes give each request a new instance.
    crate::weights::start_keeping();
    let length = response.body.len().to_string();
    response = response.with("content-length", length);
    let headers = response.headers.into_iter();
    let headers =
        headers.filter_map(|(name, value)| Some((HeaderName::try_from(name).ok()?, value)));
    Response::builder()
        .status_code(response.status)
        .headers(headers)
        .body(response.body)
        .build()
}

fn read_body(request: &Request) -> Option<Vec<u8>> {
    let mut body = Vec::new();
    // One byte past the limit is enough for the dispatcher to refuse the request.
    while body.len() <= mcp::MAX_MESSAGE {
        match request.chunk(READ_SIZE).ok()? {
            Some(chunk) => body.extend(chunk),
            None => break,
        }
    }
    Some(body)
}

fn method_of(request: &Request) -> &'static str {
    match request.method() {
        Method::Get => "GET",
        Method::Head => "HEAD",
        Method::Post => "POST",
        Method::Options => "OPTIONS",
        _ => "OTHER",
    }
}

/// `waki` gives the query only as pairs, so it is written out again.
fn target_of(request: &Request) -> String {
    let query: String = url::form_urlencoded::Serializer::new(String::new())
        .extend_pairs(request.query())
        .finish();
    format!("{}?{query}", request.path())
}

/// WASI gives the host apart from the headers. It goes first, since the first of a name counts.
fn headers_of(request: &Request) -> Vec<(String, String)> {
    let mut headers = Vec::new();
    if let Some(authority) = request.authority() {
        headers.push(("host".to_owned(), authority.to_string()));
    }
    for (name, value) in request.headers() {
        let value = String::from_utf8_lossy(value.as_bytes());
        headers.push((name.to_string(), value.into_owned()));
    }
    headers
}
