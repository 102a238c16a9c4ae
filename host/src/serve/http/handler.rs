//! Takes one HTTP request to the component: reads its body, admits it, and runs it.

use super::socket::Socket;
use crate::gate::Unfinished;
use crate::options::Config;
use crate::runtime::exchange;
use crate::serve::cancel::{CancellableCalls, Registration, unless_cancelled};
use crate::serve::envelope::Envelope;
use crate::serve::http1::{self, Response};
use crate::serve::service::{Service, capacity};
use crate::util::lock;
use bytes::Bytes;
use http::request::Parts;
use http::{HeaderMap, StatusCode};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use hyper::body::{Body, Incoming};
use mcp::audit::Outcome;
use mcp::rpc::{self, INTERNAL_ERROR, REFUSED};
use mcp::{BODY_TIME_LIMIT, MAX_MESSAGE};
use serde_json::Value;
use std::convert::Infallible;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// A body that declares more than this is refused at its first bytes, and not read up to the limit.
const MAX_DECLARED_BODY: u64 = 8 * MAX_MESSAGE as u64;
/// The most characters that are kept of an address in `X-Forwarded-For`.
const MAX_FORWARDED_ADDRESS: usize = 64;

/// Since when a connection has been waiting on its client; `None` while its call runs. Clones share it.
#[derive(Clone)]
pub struct Waiting(Arc<Mutex<Option<Instant>>>);

impl Waiting {
    /// The state of a new connection.
    pub fn from_now() -> Self {
        Self(Arc::new(Mutex::new(Some(Instant::now()))))
    }

    /// When the wait began, if the connection is waiting.
    pub fn since(&self) -> Option<Instant> {
        *lock(&self.0)
    }

    fn stop(&self) {
        *lock(&self.0) = None;
    }

    fn restart(&self) {
        *lock(&self.0) = Some(Instant::now());
    }
}

/// What the requests of all connections share.
pub struct Handler {
    service: Arc<Service>,
    capacity: usize,
    /// One for each request that may be running or waiting.
    permits: Arc<Semaphore>,
    calls: Arc<CancellableCalls>,
    is_behind_proxy: bool,
}

/// Why a request never reaches the component.
#[derive(Clone, Copy)]
enum Refusal {
    TooLarge,
    Incomplete,
    Overloaded,
}

/// A request that has been let in.
struct Admitted {
    request: exchange::Request,
    envelope: Envelope,
    tool: Option<String>,
    is_health_check: bool,
    registration: Option<Registration>,
    /// Only a health check goes without.
    _permit: Option<OwnedSemaphorePermit>,
}

impl Handler {
    /// A handler with the configuration's limits.
    pub fn new(config: &Config, service: Arc<Service>) -> Self {
        let capacity = capacity(config);
        Self {
            service,
            capacity,
            permits: Arc::new(Semaphore::new(capacity)),
            calls: Arc::default(),
            is_behind_proxy: config.options.behind_proxy == Some(true),
        }
    }

    /// Returns once no call is running or waiting.
    pub async fn wait_until_idle(&self) {
        drop(self.permits.acquire_many(self.capacity as u32).await);
    }

    /// Answers a request from `peer`, on the connection whose state is `waiting`.
    pub async fn handle(
        self: Arc<Self>,
        request: hyper::Request<Incoming>,
        peer: SocketAddr,
        waiting: Waiting,
        socket: Socket,
    ) -> Result<Response, Infallible> {
        let (head, body) = request.into_parts();
        let peer = self.client_address(&head.headers, peer);
        let tool_in_path = head.uri.path().strip_prefix("/execute/").map(String::from);
        let body = match read_body(body).await {
            Ok(body) => body,
            Err(refusal) => {
                return Ok(self.refuse(refusal, &peer, tool_in_path, &Envelope::default()));
            }
        };

        let envelope = Envelope::of(&body);
        if let Some(key) = cancellation_key(&head.headers, envelope.cancels()) {
            self.calls.cancel(&key);
        }
        let tool = tool_in_path.or_else(|| envelope.tool().map(String::from));

        // A busy server is healthy, so a health check neither queues nor is turned away.
        let is_health_check = head.uri.path() == "/healthz";
        let permit = self.permits.clone().try_acquire_owned().ok();
        if permit.is_none() && !is_health_check {
            return Ok(self.refuse(Refusal::Overloaded, &peer, tool, &envelope));
        }
        let key = cancellation_key(&head.headers, envelope.id.as_ref());
        let registration = key.map(|key| self.calls.register(key));

        // Only in the newest revision does a disconnect cancel. In the others the call runs on.
        let is_modern = last_header(&head.headers, "mcp-protocol-version") == Some(rpc::MODERN);
        let outlives_client = tool.is_some() && !is_modern;
        let call = self.answer(Admitted {
            request: exchange_request(&head, body, peer),
            envelope,
            tool,
            is_health_check,
            registration,
            _permit: permit,
        });

        waiting.stop();
        let response = if outlives_client {
            let joined = tokio::spawn(call).await;
            joined.unwrap_or_else(|_| http1::json(StatusCode::INTERNAL_SERVER_ERROR, Vec::new()))
        } else {
            tokio::select! {
                biased;
                response = call => response,
                // No one is there to read this.
                () = socket.abandoned() => http1::json(StatusCode::BAD_REQUEST, Vec::new()),
            }
        };
        waiting.restart();
        Ok(response)
    }

    async fn answer(self: Arc<Self>, admitted: Admitted) -> Response {
        let caller = unverified_caller(&admitted.request.peer);
        let respond = self.service.runtime.respond(&admitted.request);
        let result = if admitted.is_health_check {
            Some(respond.await)
        } else {
            let call = self.service.run(&caller, admitted.tool, respond);
            unless_cancelled(admitted.registration, call).await
        };
        match result {
            Some(Ok(reply)) => http1::response(reply.status, reply.headers, reply.body),
            Some(Err(fault)) => {
                let body = admitted.envelope.error(INTERNAL_ERROR, &fault.to_string());
                http1::json(StatusCode::INTERNAL_SERVER_ERROR, body)
            }
            None => {
                let body = admitted.envelope.error(REFUSED, "The call was cancelled.");
                http1::json(StatusCode::OK, body)
            }
        }
    }

    /// Records a refusal, and makes its response.
    fn refuse(
        &self,
        refusal: Refusal,
        peer: &str,
        tool: Option<String>,
        envelope: &Envelope,
    ) -> Response {
        self.service.runtime.gate.record_unfinished(Unfinished {
            provisional: None,
            caller: &unverified_caller(peer),
            tool,
            outcome: refusal.outcome(),
            duration: Duration::ZERO,
        });
        refusal.response(envelope)
    }

    /// The client's address. Behind a proxy it is the last in `X-Forwarded-For`, the only one that the client
    /// cannot have written.
    fn client_address(&self, headers: &HeaderMap, peer: SocketAddr) -> String {
        if self.is_behind_proxy
            && let Some(list) = last_header(headers, "x-forwarded-for")
            && let Some(last) = list.rsplit(',').next()
        {
            return last.trim().chars().take(MAX_FORWARDED_ADDRESS).collect();
        }
        peer.ip().to_string()
    }
}

impl Refusal {
    fn outcome(self) -> Outcome {
        match self {
            Self::TooLarge => Outcome::TooLarge,
            Self::Incomplete => Outcome::Incomplete,
            Self::Overloaded => Outcome::Overloaded,
        }
    }

    fn response(self, envelope: &Envelope) -> Response {
        match self {
            Self::TooLarge => {
                let body = rpc::too_large().to_string().into_bytes();
                http1::json(StatusCode::PAYLOAD_TOO_LARGE, body)
            }
            Self::Incomplete => {
                let body = envelope.error(REFUSED, "The request's body did not arrive in time.");
                http1::json(StatusCode::REQUEST_TIMEOUT, body)
            }
            Self::Overloaded => {
                let body = envelope.error(REFUSED, "The server is busy. Try again in a moment.");
                http1::json(StatusCode::SERVICE_UNAVAILABLE, body)
            }
        }
    }
}

async fn read_body(body: Incoming) -> Result<Bytes, Refusal> {
    let is_far_too_large = body.size_hint().lower() > MAX_DECLARED_BODY;
    let limit = if is_far_too_large { 0 } else { MAX_MESSAGE };
    let reading = Limited::new(body, limit).collect();
    match tokio::time::timeout(BODY_TIME_LIMIT, reading).await {
        Ok(Ok(body)) => Ok(body.to_bytes()),
        Ok(Err(error)) if error.is::<LengthLimitError>() => Err(Refusal::TooLarge),
        _ => Err(Refusal::Incomplete),
    }
}

/// What audit records call a client whose credentials the component has not checked.
fn unverified_caller(peer: &str) -> String {
    format!("unverified:{peer}")
}

fn last_header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    let value = headers.get_all(name).iter().next_back()?;
    value.to_str().ok()
}

/// The key of the call with this id. A session's id is unguessable, and the credential binds it to its
/// caller. Outside a session there is no key, and so no message can cancel the call.
fn cancellation_key(headers: &HeaderMap, id: Option<&Value>) -> Option<String> {
    let id = id?;
    let session = last_header(headers, "mcp-session-id")?;
    let authorization = last_header(headers, "authorization");
    let credential = authorization.or_else(|| last_header(headers, "x-api-key"));
    Some(format!("{session} {credential:?} {id}"))
}

fn exchange_request(head: &Parts, body: Bytes, peer: String) -> exchange::Request {
    let target = head.uri.path_and_query();
    let mut headers = Vec::with_capacity(head.headers.len());
    for (name, value) in &head.headers {
        let value = String::from_utf8_lossy(value.as_bytes());
        headers.push((name.as_str().to_owned(), value.into_owned()));
    }
    exchange::Request {
        method: head.method.to_string(),
        target: target.map_or("/", |target| target.as_str()).to_owned(),
        headers,
        body: body.into(),
        peer,
    }
}
