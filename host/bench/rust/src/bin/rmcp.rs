//! `rmcp ADDR`: the official Rust SDK, listing one tool, statelessly and with JSON replies.

use rmcp::model::{ListToolsResult, PaginatedRequestParams, Tool};
use rmcp::service::RequestContext;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{ErrorData, RoleServer, ServerHandler};

struct Peer;

impl ServerHandler for Peer {
    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let schema = serde_json::Map::from_iter([("type".into(), "object".into())]);
        Ok(ListToolsResult::with_all_items(vec![Tool::new(
            "nothing",
            "Does nothing.",
            schema,
        )]))
    }
}

#[tokio::main]
async fn main() -> std::io::Result<()> {
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true);
    let service =
        StreamableHttpService::new(|| Ok(Peer), NeverSessionManager::default().into(), config);
    let listener =
        tokio::net::TcpListener::bind(std::env::args().nth(1).unwrap_or_default()).await?;
    axum::serve(listener, axum::Router::new().nest_service("/mcp", service)).await
}
