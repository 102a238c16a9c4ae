//! Outgoing requests. `waki` can neither time a read nor send requests side by side, so these use the
//! `wasi` crate.

use mcp::platform::{Incoming, MAX_REPLY, NetError, Outgoing};
use std::time::Duration;
use wasi::clocks::monotonic_clock::{self, Instant};
use wasi::http::outgoing_handler;
use wasi::http::types::{
    ErrorCode, Fields, FutureIncomingResponse, IncomingResponse, Method, OutgoingBody,
    OutgoingRequest, Scheme,
};
use wasi::io::poll::{Pollable, poll};
use wasi::io::streams::{OutputStream, StreamError};

/// The most bytes of a reply that are asked for at once.
const READ_SIZE: u64 = 1 << 20;

/// Starts every request before it waits for any.
pub fn send(requests: &[Outgoing], limit: Duration) -> Vec<Result<Incoming, NetError>> {
    let deadline = monotonic_clock::now() + limit.as_nanos() as u64;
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
    let bytes = request.body();
    let is_sent = bytes.is_empty()
        || body
            .write()
            .is_ok_and(|stream| write_body(&stream, bytes, deadline).is_some());
    // If the body cannot be sent, the reply says why.
    if is_sent {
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

/// An edge runtime takes a body only as fast as the other end does, so this too keeps to the deadline.
fn write_body(stream: &OutputStream, mut bytes: &[u8], deadline: Instant) -> Option<()> {
    while !bytes.is_empty() {
        wait(&stream.subscribe(), deadline).ok()?;
        let room = stream.check_write().ok()?.min(bytes.len() as u64);
        let chunk = bytes.split_off(..room as usize)?;
        stream.write(chunk).ok()?;
    }
    stream.flush().ok()?;
    wait(&stream.subscribe(), deadline).ok()
}

fn finish(pending: FutureIncomingResponse, deadline: Instant) -> Result<Incoming, NetError> {
    wait(&pending.subscribe(), deadline)?;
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
    let body = response.consume().map_err(cut_short)?;
    let stream = body.stream().map_err(cut_short)?;
    let mut bytes = Vec::new();
    loop {
        match stream.read(READ_SIZE) {
            Ok(chunk) if chunk.is_empty() => wait(&stream.subscribe(), deadline)?,
            Ok(chunk) if bytes.len() + chunk.len() > MAX_REPLY => return Err(NetError::TooLarge),
            Ok(chunk) => bytes.extend(chunk),
            Err(StreamError::Closed) => return Ok(bytes),
            Err(error) => return Err(cut_short(error)),
        }
    }
}

fn wait(event: &Pollable, deadline: Instant) -> Result<(), NetError> {
    /// The event's place in the list that is polled.
    const EVENT: u32 = 0;
    if event.ready() {
        return Ok(());
    }
    let timer = monotonic_clock::subscribe_instant(deadline);
    let ready = poll(&[event, &timer]);
    if ready.contains(&EVENT) {
        Ok(())
    } else {
        Err(NetError::Timeout)
    }
}

fn invalid_request<E>(_: E) -> NetError {
    NetError::Failed("the request is not valid".into())
}

fn cut_short<E>(_: E) -> NetError {
    NetError::Failed("its reply was cut short".into())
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
