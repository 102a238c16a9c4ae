//! Puts the sandbox behind a guest's `wasi:http/outgoing-handler`.

use super::Sandbox;
use super::reply::{Failure, Reply};
use http_body_util::{BodyExt, Full};
use mcp::platform::NOT_SENT;
use wasmtime_wasi_http::{Error, RequestOptions, WasiBody, WasiHttpHooks};

/// Work that goes on after a message's head is handed over. There is none here: bodies are read whole.
type Done = Box<dyn Future<Output = Result<(), Error>> + Send>;

impl WasiHttpHooks for Sandbox {
    fn send_request(
        &mut self,
        request: http::Request<WasiBody>,
        _: Option<RequestOptions>,
        _: Done,
    ) -> Box<dyn Future<Output = Result<(http::Response<WasiBody>, Done), Error>> + Send> {
        let sandbox = self.clone();
        Box::new(async move {
            let reply = sandbox.send(request).await.map_err(wasi_error)?;
            let done: Done = Box::new(async { Ok(()) });
            Ok((wasi_response(reply), done))
        })
    }
}

fn wasi_error(failure: Failure) -> Error {
    match failure {
        Failure::Denied => Error::HttpRequestDenied,
        Failure::BreakerOpen => Error::DestinationUnavailable,
        Failure::Timeout => Error::HttpResponseTimeout,
        Failure::TooLarge => Error::HttpResponseBodySize(None),
        Failure::NotSent(reason) => Error::InternalError(Some(format!("{reason}{NOT_SENT}"))),
        other => Error::InternalError(Some(other.to_string())),
    }
}

fn wasi_response(reply: Reply) -> http::Response<WasiBody> {
    let body: WasiBody = Full::new(reply.body)
        .map_err(|never| match never {})
        .boxed_unsync();
    let mut response = http::Response::new(body);
    *response.status_mut() = reply.status;
    *response.headers_mut() = reply.headers;
    response
}
