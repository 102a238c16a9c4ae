//! The network, clocks and randomness, on WASI. `waki` can neither time a read nor send requests side by
//! side, so outgoing requests use the `wasi` crate.

use crate::gate;
use mcp::platform::{Incoming, MAX_REPLY, NetError, Outgoing, Platform};
use std::time::Duration;
use wasi::clocks::{monotonic_clock, wall_clock};
use wasi::http::outgoing_handler;
use wasi::http::types::{
    ErrorCode, Fields, FutureIncomingResponse, Method, OutgoingBody, OutgoingRequest, Scheme,
};
use wasi::io::poll::{Pollable, poll};
use wasi::io::streams::{OutputStream, StreamError};
use wasi::random::random;

pub struct Wasi {
    /// There is no host to keep audit records.
    pub logs_records: bool,
}

impl Platform for Wasi {
    fn send(&self, requests: Vec<Outgoing>, limit: Duration) -> Vec<Result<Incoming, NetError>> {
        let deadline = monotonic_clock::now() + limit.as_nanos() as u64;
        let started: Vec<_> = requests
            .iter()
            .map(|request| start(request, deadline))
            .collect();
        started
            .into_iter()
            .map(|pending| finish(pending?, deadline))
            .collect()
    }

    fn now(&self) -> Duration {
        let now = wall_clock::now();
        Duration::new(now.seconds, now.nanoseconds)
    }

    fn ticks(&self) -> Duration {
        Duration::from_nanos(monotonic_clock::now())
    }

    fn random(&self) -> u64 {
        random::get_random_u64()
    }

    fn admit(&self, caller: &str) -> u32 {
        gate::admit(caller)
    }

    fn record(&self, entry: &str) {
        if !self.logs_records {
            gate::record(entry);
        } else if !mcp::audit::is_provisional(entry) {
            log(entry);
        }
    }
}

pub fn log(line: &str) {
    let stderr = wasi::cli::stderr::get_stderr();
    // There is nowhere else to report that stderr is closed.
    let _ = format!("{line}\n")
        .as_bytes()
        .chunks(4096)
        .try_for_each(|chunk| stderr.blocking_write_and_flush(chunk));
}

/// An edge runtime takes a body only as fast as the other end does, so this too keeps to the deadline.
fn write_body(stream: &OutputStream, mut bytes: &[u8], deadline: u64) -> Option<()> {
    while !bytes.is_empty() {
        wait(&stream.subscribe(), deadline).ok()?;
        let room = stream.check_write().ok()?.min(bytes.len() as u64);
        stream.write(bytes.split_off(..room as usize)?).ok()?;
    }
    stream.flush().ok()?;
    wait(&stream.subscribe(), deadline).ok()
}

fn failed<E>(what: &str) -> impl Fn(E) -> NetError {
    move |_| NetError::Failed(what.into())
}

fn start(request: &Outgoing, deadline: u64) -> Result<FutureIncomingResponse, NetError> {
    const INVALID: &str = "the request is not valid";
    let headers: Vec<_> = request
        .headers()
        .iter()
        .map(|(name, value)| (name.to_string(), value.as_bytes().to_vec()))
        .collect();
    let (outgoing, uri) = (
        OutgoingRequest::new(Fields::from_list(&headers).map_err(failed(INVALID))?),
        request.uri(),
    );
    let method = if request.method() == "GET" {
        Method::Get
    } else {
        Method::Other(request.method().to_string())
    };
    outgoing
        .set_method(&method)
        .and(
            outgoing.set_scheme(Some(if uri.scheme_str() == Some("http") {
                &Scheme::Http
            } else {
                &Scheme::Https
            })),
        )
        .and(outgoing.set_authority(uri.authority().map(|authority| authority.as_str())))
        .and(outgoing.set_path_with_query(uri.path_and_query().map(|path| path.as_str())))
        .map_err(failed(INVALID))?;
    let body = outgoing.body().map_err(failed(INVALID))?;
    let pending = outgoing_handler::handle(outgoing, None).map_err(net_error)?;
    // If the body cannot be sent, the reply says why.
    if request.body().is_empty()
        || body
            .write()
            .is_ok_and(|stream| write_body(&stream, request.body(), deadline).is_some())
    {
        let _ = OutgoingBody::finish(body, None);
    }
    Ok(pending)
}

fn wait(event: &Pollable, deadline: u64) -> Result<(), NetError> {
    let is_ready =
        event.ready() || poll(&[event, &monotonic_clock::subscribe_instant(deadline)]).contains(&0);
    if is_ready {
        Ok(())
    } else {
        Err(NetError::Timeout)
    }
}

fn finish(pending: FutureIncomingResponse, deadline: u64) -> Result<Incoming, NetError> {
    const CUT: &str = "its reply was cut short";
    wait(&pending.subscribe(), deadline)?;
    let response = pending
        .get()
        .and_then(Result::ok)
        .ok_or(NetError::Timeout)?
        .map_err(net_error)?;
    let mut reply = http::Response::builder().status(response.status());
    for (name, value) in response.headers().entries() {
        reply = reply.header(name, value);
    }
    let (body, mut bytes) = (response.consume().map_err(failed(CUT))?, Vec::new());
    let stream = body.stream().map_err(failed(CUT))?;
    loop {
        match stream.read(1 << 20) {
            Ok(chunk) if chunk.is_empty() => wait(&stream.subscribe(), deadline)?,
            Ok(chunk) if bytes.len() + chunk.len() > MAX_REPLY => return Err(NetError::TooLarge),
            Ok(chunk) => bytes.extend(chunk),
            Err(StreamError::Closed) => {
                return reply
                    .body(bytes)
                    .map_err(failed("its reply is not valid HTTP"));
            }
            Err(error) => return Err(failed(CUT)(error)),
        }
    }
}

fn net_error(code: ErrorCode) -> NetError {
    match code {
        ErrorCode::HttpRequestDenied | ErrorCode::DestinationIpProhibited => NetError::Denied,
        ErrorCode::DestinationUnavailable => NetError::Resting,
        ErrorCode::HttpResponseBodySize(_) => NetError::TooLarge,
        ErrorCode::HttpResponseTimeout
        | ErrorCode::ConnectionTimeout
        | ErrorCode::ConnectionReadTimeout => NetError::Timeout,
        ErrorCode::InternalError(Some(reason)) => NetError::Failed(reason),
        other => NetError::Failed(format!("the connection failed ({other})")),
    }
}

fn fill_random(bytes: &mut [u8]) -> Result<(), getrandom_02::Error> {
    bytes.copy_from_slice(&random::get_random_bytes(bytes.len() as u64));
    Ok(())
}
getrandom_02::register_custom_getrandom!(fill_random);

/// The hook that `getrandom_backend="custom"` calls.
#[unsafe(no_mangle)]
unsafe extern "Rust" fn __getrandom_v03_custom(
    start: *mut u8,
    len: usize,
) -> Result<(), getrandom::Error> {
    let bytes = random::get_random_bytes(len as u64);
    // SAFETY: getrandom passes a buffer of `len` bytes, and no more than that are copied.
    unsafe { start.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len().min(len)) };
    Ok(())
}
