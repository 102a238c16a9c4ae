//! Gets the document that a running service publishes.

use super::read::Document;
use crate::options::{Config, web_url};
use crate::web;
use anyhow::{Context, Result, ensure};
use std::time::Duration;

const TIME_LIMIT: Duration = Duration::from_secs(60);

/// The document at `url`. Its references may not lead out of it.
pub async fn fetch(config: &Config, url: &str) -> Result<Document> {
    let url = web_url(url)?;
    let client = web::client(&url, config.options.ca_file.as_deref(), TIME_LIMIT)?;
    let sent = client.get(url.clone()).send().await;
    let response = sent.with_context(|| format!("cannot reach {url}"))?;

    let status = response.status();
    let location = response.headers().get(http::header::LOCATION);
    let location = location.and_then(|location| location.to_str().ok());
    ensure!(
        !status.is_redirection(),
        "{url} redirects to {}; pass that address if it is the document's",
        location.unwrap_or("another page")
    );
    ensure!(status.is_success(), "{url} answered {status}");

    let body = web::body(response).await?;
    let text = indexer::decode(&body).with_context(|| format!("{url} is not UTF-8 text"))?;
    Document::served(&text, url)
}
