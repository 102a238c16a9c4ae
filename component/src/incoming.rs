//! `wasi:http/incoming-handler`, which is how an edge runtime calls the component.
//!
//! Every request gets a response, even if its client has gone. An error in its place, or a trap, would end
//! `jco serve` for every other client too.

use crate::Component;
use crate::streams::{self, Fault};
use mcp::BODY_TIME_LIMIT;
use wasi::exports::http::incoming_handler::Guest;
use wasi::http::types::{
    Fields, IncomingRequest, Method, OutgoingBody, OutgoingResponse, ResponseOutparam,
};

wasi::http::proxy::export!(Component);

impl Guest for Component {
    fn handle(request: IncomingRequest, destination: ResponseOutparam) {
        let response = match read(&request) {
            Ok(request) => crate::respond(&request),
            Err(Fault::Late) => mcp::Response::refusal(408, "The body took too long to arrive."),
            Err(Fault::Broken) => mcp::Response::refusal(400, "The body was cut short."),
        };
        // Only after the first request, since many runtimes give each request a new instance.
        crate::weights::start_keeping();
        send(response, destination);
    }
}

fn read(request: &IncomingRequest) -> Result<mcp::Request, Fault> {
    let body = request.consume().map_err(|()| Fault::Broken)?;
    let deadline = streams::deadline_in(BODY_TIME_LIMIT);
    Ok(mcp::Request {
        method: method_of(request).into(),
        target: request.path_with_query().unwrap_or_default(),
        headers: headers_of(request),
        // One byte past the limit is enough for the dispatcher to refuse the request.
        body: streams::read(&body, mcp::MAX_MESSAGE, deadline)?,
        peer: String::new(),
    })
}

fn method_of(request: &IncomingRequest) -> &'static str {
    match request.method() {
        Method::Get => "GET",
        Method::Head => "HEAD",
        Method::Post => "POST",
        Method::Options => "OPTIONS",
        _ => "OTHER",
    }
}

/// WASI gives the host apart from the headers. It goes first, since the first of a name counts.
fn headers_of(request: &IncomingRequest) -> Vec<(String, String)> {
    let mut headers = Vec::new();
    if let Some(authority) = request.authority() {
        headers.push(("host".to_owned(), authority));
    }
    for (name, value) in request.headers().entries() {
        let value = String::from_utf8_lossy(&value);
        headers.push((name.to_ascii_lowercase(), value.into_owned()));
    }
    headers
}

fn send(response: mcp::Response, destination: ResponseOutparam) {
    let length = response.body.len().to_string();
    let response = response.with("content-length", length);
    let headers = Fields::new();
    for (name, value) in &response.headers {
        // A runtime refuses the headers that it keeps for itself.
        let _ = headers.append(name, value.as_bytes());
    }
    let head = OutgoingResponse::new(headers);
    let status = head.set_status_code(response.status);
    status.expect("the dispatcher's statuses are valid");
    let body = head.body().expect("a new response has its body");
    ResponseOutparam::set(destination, Ok(head));

    // If these fail, there is nobody left to tell.
    let deadline = streams::deadline_in(BODY_TIME_LIMIT);
    let _ = streams::write(&body, response.body.as_ref(), deadline);
    let _ = OutgoingBody::finish(body, None);
}
