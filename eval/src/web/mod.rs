//! A loopback server and an HTTP client, for the stand-in, the recorder and the MCP client.

mod client;
mod message;
mod server;

pub use client::{client, is_loopback};
pub use message::{Reply, Seen};
pub use server::{Connection, Site, listen, serve};
