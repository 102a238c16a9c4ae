//! The HTTP/1 settings and responses that the MCP and metrics listeners share.

use anyhow::{Context, Result};
use bytes::Bytes;
use http_body_util::Full;
use hyper::StatusCode;
use hyper::server::conn::http1::Builder;
use hyper_util::rt::TokioTimer;
use std::net::SocketAddr;
use std::time::Duration;
use tokio::net::TcpListener;

/// Longer than load balancers keep an idle connection, so that they close first.
const IDLE_LIMIT: Duration = Duration::from_secs(75);
const MAX_HEADER_BYTES: usize = 64 << 10;

/// A response whose body is all in hand.
pub type Response = hyper::Response<Full<Bytes>>;

/// Listens at an address.
pub async fn bind(address: SocketAddr) -> Result<TcpListener> {
    let bound = TcpListener::bind(address).await;
    bound.with_context(|| format!("cannot listen on {address}"))
}

/// The settings of a connection, which bound what a slow or wordy client can cost.
pub fn connection_builder() -> Builder {
    let mut builder = Builder::new();
    builder
        .timer(TokioTimer::new())
        // A client that has finished sending may still be reading.
        .half_close(true)
        .header_read_timeout(IDLE_LIMIT)
        .max_buf_size(MAX_HEADER_BYTES)
        .max_header_size(MAX_HEADER_BYTES);
    builder
}

/// A response from its parts; or a bare 500, if HTTP cannot carry them.
pub fn response(status: u16, headers: Vec<(String, String)>, body: Vec<u8>) -> Response {
    let mut builder = hyper::Response::builder().status(status);
    for (name, value) in headers {
        builder = builder.header(name, value);
    }
    builder.body(body.into()).unwrap_or_else(|_| {
        let mut failure = Response::default();
        *failure.status_mut() = StatusCode::INTERNAL_SERVER_ERROR;
        failure
    })
}

/// A response that holds JSON. A 503 tells the client when to try again.
pub fn json(status: StatusCode, body: Vec<u8>) -> Response {
    let mut headers = vec![("content-type".to_owned(), "application/json".to_owned())];
    if status == StatusCode::SERVICE_UNAVAILABLE {
        headers.push(("retry-after".to_owned(), "1".to_owned()));
    }
    response(status.as_u16(), headers, body)
}
