//! Fetches from one site as a polite visitor: one request at a time, with a pause between them, and only what
//! `robots.txt` allows. Each hop of a redirect is judged afresh.

use super::files::path_under;
use super::robots::Robots;
use crate::web;
use anyhow::{Context, Result, ensure};
use http::StatusCode;
use http::header::{CONTENT_TYPE, HeaderMap, HeaderName, LOCATION, RETRY_AFTER};
use std::path::Path;
use std::time::{Duration, Instant};
use url::Url;

const PAUSE: Duration = Duration::from_millis(200);
/// The longest `Crawl-delay` or `Retry-After` that is waited for. A site that wants more is left alone.
const MAX_WAIT: Duration = Duration::from_secs(60);
/// The wait after a 429 or 503 that does not say how long, in seconds.
const DEFAULT_RETRY_SECONDS: u64 = 5;
const REQUEST_TIME: Duration = Duration::from_secs(60);
const MAX_REDIRECTS: usize = 5;
const MAX_ROBOTS_BYTES: usize = 1 << 20;
const MAX_TOTAL_BYTES: usize = 512 << 20;

/// Why something was not fetched or kept.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("robots.txt forbids it")]
    Forbidden,
    #[error("it leads to {0}, which is not under the URL that was given")]
    Outside(String),
    #[error("it redirects too often")]
    Redirects,
    #[error("the site answered {0}")]
    Status(StatusCode),
    #[error("the site asks for fewer requests; try again later")]
    Busy,
    #[error("the site could not be reached: {0:#}")]
    Unreachable(anyhow::Error),
    #[error("it is larger than {0} MiB")]
    TooLarge(usize),
    #[error("the site is larger than {} MiB; give the URL of a part of it", MAX_TOTAL_BYTES >> 20)]
    SiteTooLarge,
    #[error("it is not a sitemap, or is too large when unpacked")]
    NoSitemap,
    #[error("it is neither HTML nor Markdown")]
    NoPage,
    #[error("its URL has a query, or a name that no file can have")]
    NoFileName,
    #[error("it is the same page as an earlier one")]
    Duplicate,
    #[error("it cannot be saved: {0}")]
    Unsaved(#[from] std::io::Error),
}

impl Failure {
    /// Whether the fault is the site's as a whole, and not this URL's.
    pub fn is_the_sites(&self) -> bool {
        match self {
            Self::Status(status) => status.is_server_error(),
            Self::Unreachable(_) => true,
            _ => self.is_final(),
        }
    }

    /// Whether nothing more may be fetched.
    pub fn is_final(&self) -> bool {
        matches!(self, Self::Busy | Self::SiteTooLarge)
    }
}

/// What a site sent.
pub struct Reply {
    /// Where it came from, after any redirect.
    pub url: Url,
    pub body: Vec<u8>,
    status: StatusCode,
    headers: HeaderMap,
}

impl Reply {
    fn header(&self, name: HeaderName) -> &str {
        let value = self.headers.get(name).and_then(|value| value.to_str().ok());
        value.unwrap_or_default()
    }

    /// The media type in lower case, without its parameters.
    pub fn media_type(&self) -> String {
        let media_type = self.header(CONTENT_TYPE).split(';').next();
        media_type.unwrap_or_default().trim().to_ascii_lowercase()
    }

    pub fn is_html(&self) -> bool {
        matches!(
            self.media_type().as_str(),
            "text/html" | "application/xhtml+xml"
        )
    }

    /// How long the site wants to be left alone, if it is busy.
    fn wanted_wait(&self) -> Option<Duration> {
        let busy = [
            StatusCode::TOO_MANY_REQUESTS,
            StatusCode::SERVICE_UNAVAILABLE,
        ];
        let seconds = self.header(RETRY_AFTER).trim().parse::<u64>();
        let wait = Duration::from_secs(seconds.unwrap_or(DEFAULT_RETRY_SECONDS));
        busy.contains(&self.status).then_some(wait)
    }
}

/// A visit to one site. It blocks, and needs a tokio runtime.
pub struct Client {
    http: reqwest::Client,
    /// The top of the site.
    site: Url,
    robots: Robots,
    /// When the next request may be sent.
    next_at: Instant,
    /// How many bytes have been received.
    total: usize,
}

impl Client {
    /// Reads the `robots.txt` of the site that `url` is on. A site whose rules cannot be had is not visited.
    pub fn connect(url: &Url, ca_file: Option<&Path>) -> Result<Self> {
        let mut client = Self {
            http: web::client(url, ca_file, REQUEST_TIME)?,
            site: url.join("/")?,
            robots: Robots::default(),
            next_at: Instant::now(),
            total: 0,
        };
        let rules = url.join("/robots.txt")?;
        match client.get_from_site(&rules, MAX_ROBOTS_BYTES) {
            Ok(reply) => client.robots = Robots::parse(&String::from_utf8_lossy(&reply.body)),
            Err(Failure::Status(status)) if status.is_client_error() => {}
            Err(failure) => return Err(failure).with_context(|| format!("cannot get {rules}")),
        }
        ensure!(
            client.robots.delay <= MAX_WAIT,
            "{rules} asks for more than {} seconds between requests",
            MAX_WAIT.as_secs()
        );
        client.next_at = client.next_at.max(Instant::now() + client.robots.delay);
        Ok(client)
    }

    /// The sitemaps that `robots.txt` names.
    pub fn sitemaps(&self) -> Vec<Url> {
        let named = self.robots.sitemaps.iter();
        named.filter_map(|url| self.site.join(url).ok()).collect()
    }

    /// As [`Client::get`], from anywhere on the site.
    pub fn get_from_site(&mut self, url: &Url, limit: usize) -> Result<Reply, Failure> {
        let site = self.site.clone();
        self.get(url, &site, limit)
    }

    /// Up to `limit` bytes from a URL, which must be under `root`, as must each that it redirects to.
    pub fn get(&mut self, url: &Url, root: &Url, limit: usize) -> Result<Reply, Failure> {
        let mut url = url.clone();
        for _ in 0..=MAX_REDIRECTS {
            if path_under(root, &url).is_none() {
                return Err(Failure::Outside(url.into()));
            }
            if !self
                .robots
                .allows(&url[url::Position::BeforePath..url::Position::AfterQuery])
            {
                return Err(Failure::Forbidden);
            }
            let reply = self.send_patiently(&url, limit)?;
            if reply.status == StatusCode::OK {
                return Ok(reply);
            }
            let location = reply.header(LOCATION);
            let is_redirect = reply.status.is_redirection() && !location.is_empty();
            url = match reply.url.join(location) {
                Ok(next) if is_redirect => next,
                _ => return Err(Failure::Status(reply.status)),
            };
        }
        Err(Failure::Redirects)
    }

    /// A site that is busy is asked once more, after the time that it names.
    fn send_patiently(&mut self, url: &Url, limit: usize) -> Result<Reply, Failure> {
        let reply = self.send(url, limit)?;
        let Some(wait) = reply.wanted_wait() else {
            return Ok(reply);
        };
        if wait > MAX_WAIT {
            return Err(Failure::Busy);
        }
        std::thread::sleep(wait);
        let reply = self.send(url, limit)?;
        if reply.status == StatusCode::TOO_MANY_REQUESTS {
            return Err(Failure::Busy);
        }
        Ok(reply)
    }

    fn send(&mut self, url: &Url, limit: usize) -> Result<Reply, Failure> {
        if self.total > MAX_TOTAL_BYTES {
            return Err(Failure::SiteTooLarge);
        }
        std::thread::sleep(self.next_at.saturating_duration_since(Instant::now()));
        let exchange = exchange(&self.http, url, limit);
        let outcome =
            tokio::task::block_in_place(|| tokio::runtime::Handle::current().block_on(exchange));
        self.next_at = Instant::now() + PAUSE.max(self.robots.delay);
        let reply = outcome.map_err(|error| Failure::Unreachable(error.without_url().into()))?;
        self.total += reply.as_ref().map_or(limit, |reply| reply.body.len());
        reply.ok_or(Failure::TooLarge(limit >> 20))
    }
}

/// `None` if the body is longer than `limit`.
async fn exchange(
    http: &reqwest::Client,
    url: &Url,
    limit: usize,
) -> reqwest::Result<Option<Reply>> {
    let response = http.get(url.clone()).send().await?;
    let status = response.status();
    let headers = response.headers().clone();
    let body = web::body_within(response, limit).await?;
    Ok(body.map(|body| Reply {
        url: url.clone(),
        body,
        status,
        headers,
    }))
}
