//! The one hook through which all of a guest's traffic passes. It denies by default and follows no
//! redirect, so each hop that a guest makes is judged afresh.
//!
//! ```text
//! hooks           takes a request from `wasi:http`
//! policy          finds the rule that allows its origin, or denies it
//!   access        for a catalogued API: adds its `credential` or `token`, and removes that from the reply
//!   site          for any other origin: asks the `cache`, and then the `breaker`
//! client          sends it, to an `address` that the rule permits
//! ```

mod access;
mod address;
mod breaker;
mod cache;
mod client;
mod credential;
mod echo;
mod expectation;
mod hooks;
pub mod policy;
mod reply;
mod site;
mod token;

pub use client::Client;
pub use reply::Failure;

use crate::options::{Config, Options};
use bytes::Bytes;
use cache::Key;
use expectation::Expectation;
use http::Method;
use http::header::HOST;
use http_body_util::{BodyExt, Limited};
use mcp::platform::API_TIME_LIMIT;
use policy::{Policy, Purpose, Rule};
use reply::Outcome;
use site::Site;
use std::sync::Arc;
use std::time::Duration;
use url::Url;
use wasmtime_wasi_http::WasiBody;

const DEFAULT_CACHE_SECONDS: u64 = 900;
const DEFAULT_PAUSE_SECONDS: u64 = 15;
/// How long an identity provider's keys are cached, and how long a failing provider is first left alone.
const KEYS_INTERVAL: Duration = Duration::from_secs(1);
/// Form encoding can triple a message.
const MAX_REQUEST: usize = 4 * mcp::MAX_MESSAGE;

/// The network as guests see it. Its clones share their caches and connections.
#[derive(Clone)]
pub struct Sandbox(Arc<Shared>);

struct Shared {
    policy: Arc<Policy>,
    /// One for each of the policy's rules, in their order.
    sites: Vec<Arc<Site>>,
    client: Arc<Client>,
}

impl Sandbox {
    /// A sandbox that allows only the origins that the configuration needs.
    pub fn new(config: &Config) -> anyhow::Result<Self> {
        Ok(Self::with_policy(Policy::new(config)?, &config.options))
    }

    /// A sandbox that allows what `policy` does.
    pub fn with_policy(policy: Policy, options: &Options) -> Self {
        let mut sites = Vec::new();
        for rule in &policy.rules {
            sites.push(Arc::new(site_for(rule.purpose, options)));
        }
        let policy = Arc::new(policy);
        let client = Arc::new(Client::new(policy.clone(), options.ca_file.clone()));
        Self(Arc::new(Shared {
            policy,
            sites,
            client,
        }))
    }

    async fn send(self, request: http::Request<WasiBody>) -> Outcome {
        let (mut head, body) = request.into_parts();
        let url = Url::parse(&head.uri.to_string()).map_err(|_| Failure::Denied)?;
        let rule_number = self.0.policy.allowing(&url).ok_or(Failure::Denied)?;
        let rule = &self.0.policy.rules[rule_number];
        let body = Limited::new(body, MAX_REQUEST).collect().await;
        let body = body.map_err(|_| Failure::Denied)?.to_bytes();

        let expectation = Expectation::take_from(&mut head.headers);
        head.headers.remove(HOST);
        let mut request = reqwest::Request::new(head.method, url);
        *request.headers_mut() = head.headers;

        if rule.purpose == Purpose::Api {
            return self.call_api(rule, request, body).await;
        }
        // Nothing is ever written to any other site.
        if *request.method() != Method::GET {
            return Err(Failure::Denied);
        }
        *request.timeout_mut() = Some(site::TIME_LIMIT);
        let key = Key::new(request.url().clone(), request.headers());
        let client = self.0.client.clone();
        let purpose = rule.purpose;
        let send = async move { client.send(request, purpose).await };
        let site = self.0.sites[rule_number].clone();
        site.get(key, expectation, send).await
    }

    async fn call_api(&self, rule: &Rule, mut request: reqwest::Request, body: Bytes) -> Outcome {
        *request.timeout_mut() = Some(API_TIME_LIMIT);
        if !body.is_empty() {
            *request.body_mut() = Some(body.into());
        }
        match &rule.access {
            Some(access) => access.send(&self.0.client, request).await,
            None => self.0.client.send(request, rule.purpose).await,
        }
    }
}

fn site_for(purpose: Purpose, options: &Options) -> Site {
    if purpose == Purpose::Keys {
        return Site::new(KEYS_INTERVAL, KEYS_INTERVAL);
    }
    let cache_seconds = options.cache_seconds.unwrap_or(DEFAULT_CACHE_SECONDS);
    let pause_seconds = options.rest_seconds.unwrap_or(DEFAULT_PAUSE_SECONDS);
    Site::new(
        Duration::from_secs(cache_seconds),
        Duration::from_secs(pause_seconds),
    )
}
