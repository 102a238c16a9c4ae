//! An operation with its place in the document, and the reasons why one cannot be a tool.

use serde_json::Value;
use std::fmt;

/// One method of one path.
pub struct Endpoint<'a> {
    /// In upper case.
    pub method: String,
    pub path: &'a str,
    /// The path item, which holds what the path's operations share.
    pub item: &'a Value,
    pub operation: &'a Value,
}

impl Endpoint<'_> {
    /// Such as `GET /orders/{id}`.
    pub fn label(&self) -> String {
        format!("{} {}", self.method, self.path)
    }
}

/// Why an operation cannot be a tool.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Obstacle {
    NoReply,
    Stream,
    PrivateReply,
    PrivatePathParameter,
    BinaryUpload,
}

impl fmt::Display for Obstacle {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::NoReply => "HEAD has no reply to show",
            Self::Stream => "stream",
            Self::PrivateReply => "its whole reply is private",
            Self::PrivatePathParameter => "its path needs a private parameter",
            Self::BinaryUpload => "binary upload",
        })
    }
}
