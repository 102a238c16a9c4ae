//! The `exchange` interface, which is how our host calls the component.

use crate::exports::dotnet_docs::server::exchange::{Guest, Request, Response};
use crate::{Component, with_state};

impl Guest for Component {
    fn respond(request: Request) -> Response {
        let response = crate::respond(&mcp::Request {
            method: request.method,
            target: request.target,
            headers: request.headers,
            body: request.body,
            peer: request.peer,
        });
        Response {
            status: response.status,
            headers: response.headers,
            body: response.body,
        }
    }

    fn message(line: Vec<u8>) -> Vec<u8> {
        let reply = with_state(|state| state.server.message(&line));
        reply.unwrap_or_else(|fault| mcp::Response::refusal(500, &fault).body)
    }
}
