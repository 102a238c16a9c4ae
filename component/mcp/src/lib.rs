//! Everything between a caller and a tool: HTTP routes, both eras of MCP, authentication, the signed
//! catalog and the OpenAPI gateway. It knows no WASI and nothing of documentation: the runtime is a
//! [`platform::Platform`], and the built-in tools are a [`tool::Application`].
//!
//! A request goes one way:
//!
//! ```text
//! Server::respond ─▶ routes ─▶ auth
//!                      │
//! Server::message ─▶  rpc ─▶ execute ─▶ validate ─▶ the application's tool
//!                               └─────▶ gateway ──▶ a catalogued API
//! ```
#![warn(missing_docs)]

pub mod audit;
pub mod auth;
mod caller;
pub mod catalog;
mod context;
mod exact;
mod exchange;
mod execute;
mod gateway;
mod given;
mod hash;
pub mod json;
mod jsonrpc;
pub mod memory;
pub mod platform;
mod routes;
pub mod rpc;
mod sanitise;
mod server;
mod service;
pub mod settings;
pub mod tool;
mod trace;
pub mod validate;

pub use exchange::{BODY_TIME_LIMIT, Request, Response};
pub use gateway::{charset_of, is_shown_header, rewrite_json};
pub use hash::{digest, hex};
pub use jsonrpc::MAX_MESSAGE;
pub use server::Server;
