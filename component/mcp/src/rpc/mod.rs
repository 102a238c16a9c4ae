//! MCP over JSON-RPC. Each message says by itself which era it is from, so nothing is remembered.
//!
//! ```text
//! legacy  {"jsonrpc":"2.0","id":1,"method":"tools/list"}
//! modern  {"jsonrpc":"2.0","id":1,"method":"tools/list","params":{"_meta":{
//!             "io.modelcontextprotocol/protocolVersion":"2026-07-28",
//!             "io.modelcontextprotocol/clientCapabilities":{}}}}
//! ```

mod dispatch;
mod methods;
mod results;
mod revision;

pub use crate::jsonrpc::{INTERNAL_ERROR, REFUSED, error, too_large};
pub(crate) use dispatch::answer;
pub use revision::{LEGACY, MODERN, VERSION_KEY};
