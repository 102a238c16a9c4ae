//! Sends the requests that the policy has allowed, and checks addresses at the moment of connecting.

use super::address::is_public;
use super::policy::{Policy, Purpose};
use super::reply::{Failure, Outcome, Reply};
use crate::web::{self, Route};
use http::HeaderMap;
use http::header::CONTENT_TYPE;
use mcp::platform::MAX_REPLY;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use url::Url;

/// Made on first use, since reading the system's certificates would slow every start.
type LazyClient = OnceLock<Result<reqwest::Client, Failure>>;

/// The clients of one [`Route`].
#[derive(Default)]
struct Pools {
    with_certificates: LazyClient,
    /// For plain HTTP, which must work on a machine that has no certificates.
    plain: LazyClient,
}

/// Pools of connections for each [`Route`].
pub struct Client {
    policy: Arc<Policy>,
    ca_file: Option<PathBuf>,
    proxied: Pools,
    direct: Pools,
}

impl Client {
    /// `ca_file` holds certificates to trust beside the system's.
    pub fn new(policy: Arc<Policy>, ca_file: Option<PathBuf>) -> Self {
        Self {
            policy,
            ca_file,
            proxied: Pools::default(),
            direct: Pools::default(),
        }
    }

    /// Sends a request, and reads the whole reply.
    pub async fn send(&self, request: reqwest::Request, purpose: Purpose) -> Outcome {
        self.send_within(request, purpose, MAX_REPLY).await
    }

    /// As [`Self::send`], for a reply of up to `limit` bytes.
    pub async fn send_within(
        &self,
        request: reqwest::Request,
        purpose: Purpose,
        limit: usize,
    ) -> Outcome {
        let route = match purpose {
            Purpose::Documentation => Route::SystemProxy,
            Purpose::Keys | Purpose::Api => Route::to(request.url()),
        };
        if route == Route::SystemProxy {
            web::check_proxy(request.url()).map_err(|error| Failure::Other(error.to_string()))?;
        }
        let client = self.for_url(request.url(), route)?;
        let response = match client.execute(request).await {
            Ok(response) => response,
            Err(error) if purpose == Purpose::Api && error.is_connect() => {
                return Err(Failure::NotSent(failure(error).to_string()));
            }
            Err(error) => return Err(failure(error)),
        };
        let status = response.status();
        let headers = headers_for_guest(response.headers());
        let body = web::body_within(response, limit).await;
        let body = body.map_err(failure)?.ok_or(Failure::TooLarge)?;
        let mut reply = Reply {
            status,
            headers,
            body: body.into(),
        };
        if purpose == Purpose::Api {
            reply.decode_text();
        }
        Ok(reply)
    }

    fn for_url(&self, url: &Url, route: Route) -> Result<&reqwest::Client, Failure> {
        let pools = match route {
            Route::SystemProxy => &self.proxied,
            Route::Direct => &self.direct,
        };
        let lazy = if web::proxy::needs_certificates(url, route) {
            &pools.with_certificates
        } else {
            &pools.plain
        };
        let built = lazy.get_or_init(|| self.build(url, route));
        built.as_ref().map_err(Failure::clone)
    }

    fn build(&self, url: &Url, route: Route) -> Result<reqwest::Client, Failure> {
        let builder = web::builder(self.ca_file.as_deref(), route)
            .map_err(|error| Failure::Other(format!("{error:#}")))?;
        let builder = web::proxy::without_needless_certificates(builder, url, route);
        let resolver = GuardedResolver(self.policy.clone());
        builder.dns_resolver(resolver).build().map_err(failure)
    }
}

/// Cookies and the like are no business of a guest's.
fn headers_for_guest(all: &HeaderMap) -> HeaderMap {
    let mut kept = HeaderMap::new();
    for (name, value) in all {
        if name == CONTENT_TYPE || mcp::is_shown_header(name.as_str()) {
            kept.append(name, value.clone());
        }
    }
    kept
}

fn failure(error: reqwest::Error) -> Failure {
    if error.is_timeout() {
        return Failure::Timeout;
    }
    // Only the cause is passed on, since the URL may be an internal route.
    let error = anyhow::Error::new(error.without_url());
    Failure::Other(format!("the connection failed ({})", error.root_cause()))
}

/// Leaves out the private addresses of a name that must have a public one.
struct GuardedResolver(Arc<Policy>);

impl Resolve for GuardedResolver {
    fn resolve(&self, name: Name) -> Resolving {
        let must_be_public = self.0.requires_public_address(name.as_str());
        Box::pin(async move {
            let addresses = tokio::net::lookup_host((name.as_str(), 0)).await?;
            let allowed: Vec<_> = addresses
                .filter(|address| !must_be_public || is_public(address.ip()))
                .collect();
            if allowed.is_empty() {
                Err(Failure::PrivateAddress.into())
            } else {
                Ok(Box::new(allowed.into_iter()) as Addrs)
            }
        })
    }
}
