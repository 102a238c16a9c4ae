//! Accepts connections. When there are too many it closes the one that has waited longest on its client, so
//! that idle and slow clients cannot keep others out.

use super::handler::{Handler, Waiting};
use super::socket::Socket;
use crate::serve::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use hyper_util::server::graceful::GracefulShutdown;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::AbortHandle;

/// Under the usual limit of 1,024 open files.
const MAX_CONNECTIONS: usize = 700;
const PAUSE_AFTER_FAILED_ACCEPT: Duration = Duration::from_millis(10);

struct Connection {
    task: AbortHandle,
    waiting: Waiting,
}

/// Serves connections until `stop` ends, and then closes the socket. The result winds down those still open.
pub async fn accept_until(
    stop: impl Future<Output = ()>,
    socket: TcpListener,
    handler: &Arc<Handler>,
) -> GracefulShutdown {
    let graceful = GracefulShutdown::new();
    let mut open: Vec<Connection> = Vec::new();
    tokio::pin!(stop);
    loop {
        let accepted = tokio::select! {
            accepted = socket.accept() => accepted,
            () = &mut stop => return graceful,
        };
        open.retain(|connection| !connection.task.is_finished());
        // A failure to accept may mean that the process has run out of files.
        if open.len() >= MAX_CONNECTIONS || accepted.is_err() {
            close_longest_waiting(&mut open);
        }
        match accepted {
            Ok((stream, peer)) => open.push(spawn(stream, peer, handler.clone(), &graceful)),
            Err(_) => tokio::time::sleep(PAUSE_AFTER_FAILED_ACCEPT).await,
        }
    }
}

fn spawn(
    stream: TcpStream,
    peer: SocketAddr,
    handler: Arc<Handler>,
    graceful: &GracefulShutdown,
) -> Connection {
    let _ = stream.set_nodelay(true);
    let waiting = Waiting::from_now();
    let shared = waiting.clone();
    let socket = Socket::new(stream);
    let io = TokioIo::new(socket.clone());
    let service = service_fn(move |request| {
        let handler = handler.clone();
        handler.handle(request, peer, shared.clone(), socket.clone())
    });
    let connection = http1::connection_builder().serve_connection(io, service);
    let task = tokio::spawn(graceful.watch(connection));
    Connection {
        task: task.abort_handle(),
        waiting,
    }
}

/// A connection whose call is running is never closed.
fn close_longest_waiting(open: &mut Vec<Connection>) {
    let numbered = open.iter().enumerate();
    let waiting = numbered.filter_map(|(at, connection)| Some((connection.waiting.since()?, at)));
    let longest = waiting.min();
    if let Some((_, at)) = longest {
        open.swap_remove(at).task.abort();
    }
}
