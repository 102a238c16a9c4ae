//! What the host and the component agree on: the server's name, its [`settings`] and its [`tools`].
//!
//! Both link this crate, so it holds only descriptions. What a tool does is in `docs`, which the host
//! never links.

pub mod feed;
pub mod settings;
pub mod tools;

/// The name by which MCP clients know the server.
pub const SERVER_NAME: &str = "dotnet-docs";
/// The version of the host and of the component, which are released together.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The `User-Agent` of every request that the server sends.
pub fn user_agent() -> String {
    format!("dotnet-docs-mcp/{VERSION} (a .NET documentation server for AI assistants)")
}
