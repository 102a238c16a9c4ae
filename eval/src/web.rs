//! A loopback server and an HTTP client, for the stand-in, the recorder and the MCP client.

use anyhow::{Result, anyhow};
use std::sync::Arc;
use std::time::Duration;
use url::Url;

pub struct Request {
    pub url: Url,
    pub accept: String,
    pub body: String,
}

impl Request {
    pub fn parameter(&self, name: &str) -> Option<String> {
        self.url
            .query_pairs()
            .find(|(found, _)| found == name)
            .map(|(_, value)| value.into_owned())
    }
}

#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub struct Reply {
    pub status: u16,
    pub headers: Vec<(String, String)>,
    pub body: String,
}

impl Reply {
    pub fn new(status: u16, media_type: &str, body: impl ToString) -> Self {
        Self {
            status,
            headers: vec![("content-type".into(), media_type.into())],
            body: body.to_string(),
        }
    }
}

/// Serves on a loopback port for the rest of the process's life, and returns its URL.
pub fn serve(answer: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Result<String> {
    let listener = std::net::TcpListener::bind("127.0.0.1:0")?;
    let (base, answer) = (
        format!("http://{}", listener.local_addr()?),
        Arc::new(answer),
    );
    // Connections inherit this. Without it each reply waits 40 ms for an acknowledgement.
    socket2::SockRef::from(&listener).set_tcp_nodelay(true)?;
    let server =
        Arc::new(tiny_http::Server::from_listener(listener, None).map_err(|error| anyhow!(error))?);
    for _ in 0..4 {
        let (server, answer, base) = (server.clone(), answer.clone(), base.clone());
        std::thread::spawn(move || {
            for mut incoming in server.incoming_requests() {
                let accept = incoming
                    .headers()
                    .iter()
                    .find(|header| header.field.equiv("accept"))
                    .map(|header| header.value.to_string());
                let body = std::io::read_to_string(incoming.as_reader()).unwrap_or_default();
                let Ok(url) = Url::parse(&format!("{base}{}", incoming.url())) else {
                    continue;
                };
                let reply = answer(&Request {
                    url,
                    accept: accept.unwrap_or_default(),
                    body,
                });
                let headers = reply
                    .headers
                    .into_iter()
                    .filter_map(|(name, value)| tiny_http::Header::from_bytes(name, value).ok());
                let response =
                    tiny_http::Response::from_data(reply.body).with_status_code(reply.status);
                // A client that has gone needs no answer.
                let _ = incoming.respond(headers.fold(response, tiny_http::Response::with_header));
            }
        });
    }
    Ok(base)
}

pub fn is_loopback(url: &str) -> bool {
    Url::parse(url)
        .is_ok_and(|url| matches!(url.host_str(), Some("127.0.0.1" | "localhost" | "[::1]")))
}

pub fn client(url: &str) -> Result<reqwest::blocking::Client> {
    #[allow(
        deprecated,
        reason = "the successor needs CMake and NASM to build on Windows"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let builder = reqwest::blocking::Client::builder()
        .timeout(Duration::from_secs(60))
        .redirect(reqwest::redirect::Policy::none());
    let builder = builder.user_agent(concat!("dotnet-docs-eval/", env!("CARGO_PKG_VERSION")));
    Ok(if is_loopback(url) {
        builder.no_proxy()
    } else {
        builder
    }
    .build()?)
}
