//! An HTTP request to this server, and its response, as plain data.

use crate::jsonrpc::{self, REFUSED};
use serde_json::Value;
use std::time::Duration;

/// How long a client has to send a body. An export gives it as long again to take the reply.
pub const BODY_TIME_LIMIT: Duration = Duration::from_secs(10);

/// A request, with its whole body.
#[derive(Debug, Default)]
pub struct Request {
    /// Such as `POST`.
    pub method: String,
    /// The path and the query.
    pub target: String,
    /// Names are in lower case.
    pub headers: Vec<(String, String)>,
    /// The body's bytes.
    pub body: Vec<u8>,
    /// The client's address, where the runtime tells it.
    pub peer: String,
}

impl Request {
    /// The first header of this name, which must be in lower case.
    pub fn header(&self, name: &str) -> Option<&str> {
        let (_, value) = self.headers.iter().find(|(found, _)| found == name)?;
        Some(value.trim())
    }

    pub(crate) fn path(&self) -> &str {
        self.target.split('?').next().unwrap_or_default()
    }

    pub(crate) fn query(&self) -> &str {
        self.target.split_once('?').map_or("", |(_, query)| query)
    }
}

/// A response, with its whole body.
#[derive(Debug)]
pub struct Response {
    /// The HTTP status.
    pub status: u16,
    /// Names are in lower case.
    pub headers: Vec<(String, String)>,
    /// The body's bytes. On stdio, nothing else is sent.
    pub body: Vec<u8>,
}

impl Response {
    /// A response with no headers and no body.
    pub fn empty(status: u16) -> Self {
        Self {
            status,
            headers: Vec::new(),
            body: Vec::new(),
        }
    }

    /// A response whose body is JSON text.
    pub fn json(status: u16, body: impl Into<Vec<u8>>) -> Self {
        let mut response = Self::empty(status);
        response.body = body.into();
        response.with("content-type", "application/json")
    }

    /// A JSON-RPC error for a request that was turned away before its message was read.
    pub fn refusal(status: u16, message: &str) -> Self {
        Self::error(status, None, REFUSED, message)
    }

    pub(crate) fn error(status: u16, id: Option<&Value>, code: i32, message: &str) -> Self {
        Self::json(status, jsonrpc::error(id, code, message).to_string())
    }

    /// Adds a header.
    pub fn with(mut self, name: &str, value: impl Into<String>) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }
}
