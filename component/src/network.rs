//! Outgoing requests.

use crate::streams::{self, Fault};
use mcp::platform::{Incoming, MAX_REPLY, NetError, Outgoing};
use std::time::Duration;
use wasi::clocks::monotonic_clock::Instant;
use wasi::http::outgoing_handler;
use wasi::http::types::{
    ErrorCode, Fields, FutureIncomingResponse, IncomingResponse, Method, OutgoingBody,
    OutgoingRequest, Scheme,
};

/// Starts every request before it waits for any.
pub fn send(requests: &[Outgoing], limit: Duration) -> Vec<Result<Incoming, NetError>> {
    let deadline = streams::deadline_in(limit);
    let mut started = Vec::with_capacity(requests.len());
    for request in requests {
        started.push(start(request, deadline));
    }
    let replies = started
        .into_iter()
        .map(|pending| finish(pending?, deadline));
    replies.collect()
}

fn start(request: &Outgoing, deadline: Instant) -> Result<FutureIncomingResponse, NetError> {
    let outgoing = request_head(request)?;
    let body = outgoing.body().map_err(invalid_request)?;
    let pending = outgoing_handler::handle(outgoing, None).map_err(net_error)?;
    // If the body cannot be sent, the reply says why.
    if streams::write(&body, request.body(), deadline).is_ok() {
        let _ = OutgoingBody::finish(body, None);
    }
    Ok(pending)
}

fn request_head(request: &Outgoing) -> Result<OutgoingRequest, NetError> {
    let mut headers = Vec::with_capacity(request.headers().len());
    for (name, value) in request.headers() {
        headers.push((name.to_string(), value.as_bytes().to_vec()));
    }
    let headers = Fields::from_list(&headers).map_err(invalid_request)?;
    let method = match request.method().as_str() {
        "GET" => Method::Get,
        other => Method::Other(other.into()),
    };
    let uri = request.uri();
    let scheme = match uri.scheme_str() {
        Some("http") => Scheme::Http,
        _ => Scheme::Https,
    };
    let authority = uri.authority().map(|authority| authority.as_str());
    let path = uri.path_and_query().map(|path| path.as_str());

    let head = OutgoingRequest::new(headers);
    head.set_method(&method).map_err(invalid_request)?;
    head.set_scheme(Some(&scheme)).map_err(invalid_request)?;
    head.set_authority(authority).map_err(invalid_request)?;
    head.set_path_with_query(path).map_err(invalid_request)?;
    Ok(head)
}

fn finish(pending: FutureIncomingResponse, deadline: Instant) -> Result<Incoming, NetError> {
    streams::wait(&pending.subscribe(), deadline)?;
    let Some(Ok(arrived)) = pending.get() else {
        return Err(NetError::Timeout);
    };
    let response = arrived.map_err(net_error)?;
    let mut reply = http::Response::builder().status(response.status());
    for (name, value) in response.headers().entries() {
        reply = reply.header(name, value);
    }
    let bytes = read_body(&response, deadline)?;
    reply
        .body(bytes)
        .map_err(|_| NetError::Failed("its reply is not valid HTTP".into()))
}

fn read_body(response: &IncomingResponse, deadline: Instant) -> Result<Vec<u8>, NetError> {
    let body = response.consume().map_err(|()| Fault::Broken)?;
    let bytes = streams::read(&body, MAX_REPLY, deadline)?;
    if bytes.len() > MAX_REPLY {
        return Err(NetError::TooLarge);
    }
    Ok(bytes)
}

fn invalid_request<E>(_: E) -> NetError {
    NetError::Failed("the request is not valid".into())
}

impl From<Fault> for NetError {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Late => Self::Timeout,
            Fault::Broken => Self::Failed("its reply was cut short".into()),
        }
    }
}

fn net_error(code: ErrorCode) -> NetError {
    match code {
        ErrorCode::HttpRequestDenied | ErrorCode::DestinationIpProhibited => NetError::Denied,
        ErrorCode::DestinationUnavailable => NetError::BreakerOpen,
        ErrorCode::HttpResponseBodySize(_) => NetError::TooLarge,
        ErrorCode::HttpResponseTimeout
        | ErrorCode::ConnectionTimeout
        | ErrorCode::ConnectionReadTimeout => NetError::Timeout,
        ErrorCode::InternalError(Some(reason)) => NetError::Failed(reason),
        other => NetError::Failed(format!("the connection failed ({other})")),
    }
}
