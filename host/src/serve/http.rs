//! MCP over HTTP. The routes are the component's; this accepts connections and keeps any one client from
//! starving the others.

use super::{Cancellable, Envelope, Service, places, stop_signal, unless_cancelled};
use crate::gate::Gate;
use crate::options::Config;
use crate::runtime::exchange;
use crate::{Usage, lock};
use anyhow::{Context, Result, ensure};
use bytes::Bytes;
use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use hyper::body::{Body, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use mcp::rpc::{self, REFUSED};
use std::convert::Infallible;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use tokio::task::JoinHandle;

/// Under the usual limit of 1,024 open files. One more closes the one that has waited longest on its client.
const MAX_CONNECTIONS: usize = 700;
/// Longer than load balancers keep an idle connection, so that they close first.
const IDLE_LIMIT: Duration = Duration::from_secs(75);
const BODY_LIMIT: Duration = Duration::from_secs(10);
const MAX_HEADERS: usize = 64 << 10;

type Response = hyper::Response<Full<Bytes>>;
/// Since when a connection has been waiting on its client; `None` while its call runs.
type Waiting = Arc<Mutex<Option<Instant>>>;

struct Listener {
    service: Arc<Service>,
    places: Arc<Semaphore>,
    calls: Arc<Cancellable>,
    is_behind_proxy: bool,
}

fn connection() -> http1::Builder {
    let mut builder = http1::Builder::new();
    builder
        .timer(TokioTimer::new())
        .header_read_timeout(IDLE_LIMIT)
        .max_buf_size(MAX_HEADERS)
        .max_header_size(MAX_HEADERS);
    builder
}

async fn bind(address: SocketAddr) -> Result<TcpListener> {
    TcpListener::bind(address)
        .await
        .with_context(|| format!("cannot listen on {address}"))
}

pub async fn run(mut config: Config, address: &str) -> Result<()> {
    config.load_catalog()?;
    let with_host = if address.trim_start_matches(':').parse::<u16>().is_ok() {
        format!("127.0.0.1:{}", address.trim_start_matches(':'))
    } else {
        address.into()
    };
    let resolved = tokio::net::lookup_host(&with_host)
        .await
        .ok()
        .and_then(|mut found| found.next());
    let address = resolved.context(Usage(format!(
        "`{address}` is not an address like 127.0.0.1:8080"
    )))?;
    config.settings.loopback = address.ip().is_loopback();
    let has_auth = config.settings.auth.is_on();
    ensure!(
        config.settings.loopback || has_auth || config.public,
        Usage(format!(
            "anyone who can reach {address} could use this server; configure authentication, or pass --public"
        ))
    );
    // A public URL means that a proxy brings other machines' requests to loopback.
    ensure!(
        config.settings.public_url.is_none() || has_auth || config.public,
        Usage(
            "`public_url` opens this server to other machines; configure authentication, or pass --public"
                .into()
        )
    );
    let service = Service::start(&config, config.public).await?;
    service.runtime.tools().await?;
    let (socket, stop) = (bind(address).await?, stop_signal()?);
    eprintln!("Listening on http://{}/mcp", socket.local_addr()?);

    let (places, is_behind_proxy) = (places(&config), config.options.behind_proxy == Some(true));
    let listener = Arc::new(Listener {
        service,
        places: Semaphore::new(places).into(),
        calls: Arc::default(),
        is_behind_proxy,
    });
    let (graceful, mut open) = (
        GracefulShutdown::new(),
        Vec::<(JoinHandle<_>, Waiting)>::new(),
    );
    tokio::pin!(stop);
    loop {
        let accepted = tokio::select! {
            accepted = socket.accept() => accepted,
            () = &mut stop => break,
        };
        open.retain(|(task, _)| !task.is_finished());
        if open.len() >= MAX_CONNECTIONS || accepted.is_err() {
            let longest = (0..open.len())
                .filter_map(|at| Some(((*lock(&open[at].1))?, at)))
                .min();
            longest.inspect(|&(_, at)| open.swap_remove(at).0.abort());
        }
        let Ok((stream, peer)) = accepted else {
            tokio::time::sleep(Duration::from_millis(10)).await;
            continue;
        };
        let _ = stream.set_nodelay(true);
        let (listener, waiting) = (listener.clone(), Waiting::new(Some(Instant::now()).into()));
        let own = waiting.clone();
        let handle = service_fn(move |request| listener.clone().handle(request, peer, own.clone()));
        open.push((
            tokio::spawn(
                graceful.watch(connection().serve_connection(TokioIo::new(stream), handle)),
            ),
            waiting,
        ));
    }
    drop(socket);
    // Calls are finished. A client that is merely slow gets two seconds more.
    tokio::select! {
        () = graceful.shutdown() => {}
        _ = async {
            drop(listener.places.acquire_many(places as u32).await);
            tokio::time::sleep(Duration::from_secs(2)).await;
        } => {}
    }
    drop(listener.places.acquire_many(places as u32).await);
    listener.service.runtime.gate.flush().await;
    Ok(())
}

fn response(status: u16, headers: Vec<(String, String)>, body: Vec<u8>) -> Response {
    let builder = headers.into_iter().fold(
        hyper::Response::builder().status(status),
        |builder, (name, value)| builder.header(name, value),
    );
    builder
        .body(body.into())
        .unwrap_or_else(|_| response(500, Vec::new(), Vec::new()))
}

fn json(status: u16, body: Vec<u8>) -> Response {
    let retry = (status == 503).then(|| ("retry-after".into(), "1".into()));
    response(
        status,
        [("content-type".into(), "application/json".into())]
            .into_iter()
            .chain(retry)
            .collect(),
        body,
    )
}

impl Listener {
    async fn handle(
        self: Arc<Self>,
        request: hyper::Request<Incoming>,
        peer: SocketAddr,
        waiting: Waiting,
    ) -> Result<Response, Infallible> {
        let (head, body) = request.into_parts();
        let header = |name: &str| {
            head.headers
                .get_all(name)
                .iter()
                .next_back()
                .and_then(|value| value.to_str().ok())
        };
        let forwarded = header("x-forwarded-for")
            .filter(|_| self.is_behind_proxy)
            .and_then(|list| list.rsplit(',').next());
        let peer = forwarded.map_or_else(
            || peer.ip().to_string(),
            |address| format!("{:.64}", address.trim()),
        );
        let in_path = head.uri.path().strip_prefix("/execute/").map(String::from);
        let refuse = |tool, outcome, status, body| {
            self.service.runtime.gate.record_unfinished(
                "",
                &format!("unverified:{peer}"),
                tool,
                outcome,
                Duration::ZERO,
            );
            Ok(json(status, body))
        };
        let is_too_large = body.size_hint().lower() > 8 * mcp::MAX_MESSAGE as u64;
        let body = match tokio::time::timeout(
            BODY_LIMIT,
            Limited::new(body, if is_too_large { 0 } else { mcp::MAX_MESSAGE }).collect(),
        )
        .await
        {
            Ok(Ok(body)) => body.to_bytes(),
            Ok(Err(error)) if error.is::<LengthLimitError>() => {
                return refuse(
                    in_path,
                    "too_large",
                    413,
                    rpc::too_large().to_string().into(),
                );
            }
            _ => {
                return refuse(
                    in_path,
                    "incomplete",
                    408,
                    Envelope::default()
                        .error(REFUSED, "The request's body did not arrive in time."),
                );
            }
        };
        let envelope = Envelope::of(&body);
        // A session's id is unguessable, and the credential binds it to its caller.
        let key = |id: &serde_json::Value| {
            Some(format!(
                "{} {:?} {id}",
                header("mcp-session-id")?,
                header("authorization").or(header("x-api-key"))
            ))
        };
        envelope
            .cancels()
            .and_then(key)
            .inspect(|key| self.calls.cancel(key));
        let tool = in_path.or(envelope.params.name.clone());
        // A busy server is healthy, so a probe neither queues nor is turned away.
        let (is_probe, place) = (
            head.uri.path() == "/healthz",
            self.places.clone().try_acquire_owned(),
        );
        if place.is_err() && !is_probe {
            return refuse(
                tool,
                "overloaded",
                503,
                envelope.error(REFUSED, "The server is busy. Try again in a moment."),
            );
        }
        let registered = envelope
            .id
            .as_ref()
            .and_then(key)
            .map(|key| self.calls.register(key));
        // Only in the newest revision does a disconnect cancel. In the others the call runs on.
        let outlives_client = tool.is_some() && header("mcp-protocol-version") != Some(rpc::MODERN);
        let request = exchange::Request {
            method: head.method.to_string(),
            target: head
                .uri
                .path_and_query()
                .map_or("/", |target| target.as_str())
                .into(),
            headers: head
                .headers
                .iter()
                .map(|(name, value)| {
                    (
                        name.as_str().into(),
                        String::from_utf8_lossy(value.as_bytes()).into(),
                    )
                })
                .collect(),
            body: body.into(),
            peer,
        };
        let call = async move {
            let (_place, caller) = (place, format!("unverified:{}", request.peer));
            let respond = self.service.runtime.respond(&request);
            let outcome = if is_probe {
                Some(respond.await)
            } else {
                unless_cancelled(registered, self.service.run(&caller, tool, respond)).await
            };
            match outcome {
                Some(Ok(exchange::Response {
                    status,
                    headers,
                    body,
                })) => response(status, headers, body),
                Some(Err(fault)) => {
                    json(500, envelope.error(rpc::INTERNAL_ERROR, &fault.to_string()))
                }
                None => json(200, envelope.error(REFUSED, "The call was cancelled.")),
            }
        };
        *lock(&waiting) = None;
        let response = if outlives_client {
            tokio::spawn(call)
                .await
                .unwrap_or_else(|_| json(500, Vec::new()))
        } else {
            call.await
        };
        *lock(&waiting) = Some(Instant::now());
        Ok(response)
    }
}

/// Metrics have a listener of their own, so that callers of the gateway cannot read them.
pub async fn serve_metrics(address: SocketAddr, gate: Arc<Gate>) -> Result<()> {
    let socket = bind(address).await?;
    eprintln!("Metrics at http://{}/metrics", socket.local_addr()?);
    tokio::spawn(async move {
        loop {
            let Ok((stream, _)) = socket.accept().await else {
                tokio::time::sleep(Duration::from_millis(100)).await;
                continue;
            };
            let text = gate
                .metrics
                .as_ref()
                .map(ToString::to_string)
                .unwrap_or_default();
            let media_type = vec![(
                "content-type".to_owned(),
                "text/plain; version=0.0.4".to_owned(),
            )];
            let answer = service_fn(move |_| {
                std::future::ready(Ok::<_, Infallible>(response(
                    200,
                    media_type.clone(),
                    text.clone().into(),
                )))
            });
            tokio::spawn(tokio::time::timeout(
                BODY_LIMIT,
                connection()
                    .keep_alive(false)
                    .serve_connection(TokioIo::new(stream), answer),
            ));
        }
    });
    Ok(())
}
