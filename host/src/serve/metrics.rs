//! Metrics have a listener of their own, so that callers of the gateway cannot read them.

use super::http1::{self, Response};
use crate::gate::Gate;
use crate::terminal;
use anyhow::Result;
use hyper::StatusCode;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use std::convert::Infallible;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;
use tokio::net::{TcpListener, TcpStream};

const MEDIA_TYPE: &str = "text/plain; version=0.0.4";
const CONNECTION_LIMIT: Duration = Duration::from_secs(10);
const PAUSE_AFTER_FAILED_ACCEPT: Duration = Duration::from_millis(100);

/// Listens at `address`, and answers every request there with the gate's metrics.
pub async fn start(address: SocketAddr, gate: Arc<Gate>) -> Result<()> {
    let socket = http1::bind(address).await?;
    let bound = socket.local_addr()?;
    terminal::note(format_args!("Metrics at http://{bound}/metrics"));
    tokio::spawn(accept(socket, gate));
    Ok(())
}

async fn accept(socket: TcpListener, gate: Arc<Gate>) {
    loop {
        match socket.accept().await {
            Ok((stream, _)) => spawn_connection(stream, gate.metrics_text()),
            Err(_) => tokio::time::sleep(PAUSE_AFTER_FAILED_ACCEPT).await,
        }
    }
}

fn spawn_connection(stream: TcpStream, text: String) {
    let answer = service_fn(move |_| std::future::ready(Ok::<_, Infallible>(response(&text))));
    let mut builder = http1::connection_builder();
    builder.keep_alive(false);
    let connection = builder.serve_connection(TokioIo::new(stream), answer);
    tokio::spawn(tokio::time::timeout(CONNECTION_LIMIT, connection));
}

fn response(text: &str) -> Response {
    let headers = vec![("content-type".to_owned(), MEDIA_TYPE.to_owned())];
    http1::response(StatusCode::OK.as_u16(), headers, text.into())
}
