//! `wasi:http/incoming-handler`, which is how an edge runtime calls the component.

use waki::header::HeaderName;
use waki::{ErrorCode, Method, Request, Response};

#[waki::handler]
fn handle(request: Request) -> Result<Response, ErrorCode> {
    let mut body = Vec::new();
    // One byte past the limit is enough for the dispatcher to refuse the request.
    while body.len() <= mcp::MAX_MESSAGE {
        match request
            .chunk(64 << 10)
            .map_err(|_| ErrorCode::HttpRequestBodySize(None))?
        {
            Some(chunk) => body.extend(chunk),
            None => break,
        }
    }
    let method = match request.method() {
        Method::Get => "GET",
        Method::Head => "HEAD",
        Method::Post => "POST",
        Method::Options => "OPTIONS",
        _ => "OTHER",
    };
    let query: String = url::form_urlencoded::Serializer::new(String::new())
        .extend_pairs(request.query())
        .finish();
    let host = request
        .authority()
        .iter()
        .map(|authority| ("host".into(), authority.to_string()));
    let headers = request.headers().iter().map(|(name, value)| {
        (
            name.to_string(),
            String::from_utf8_lossy(value.as_bytes()).into(),
        )
    });
    let target = format!("{}?{query}", request.path());
    let response = crate::respond(&mcp::Request {
        method: method.into(),
        target,
        headers: host.chain(headers).collect(),
        body,
        peer: String::new(),
    });
    let length = [("content-length".into(), response.body.len().to_string())];
    let headers = response
        .headers
        .into_iter()
        .chain(length)
        .filter_map(|(name, value)| Some((HeaderName::try_from(name).ok()?, value)));
    Response::builder()
        .status_code(response.status)
        .headers(headers)
        .body(response.body)
        .build()
}
