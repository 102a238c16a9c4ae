//! The one hook through which all of a guest's traffic passes. It denies by default and follows no
//! redirect, so each hop that a guest makes is judged afresh.

mod cache;
pub mod policy;
mod site;

use crate::options::Config;
use crate::web;
use bytes::Bytes;
use http_body_util::{BodyExt, Full, Limited};
use mcp::platform::{API_TIME_LIMIT, EXPECT, MAX_REPLY};
use policy::{Place, Policy, Purpose, Rule};
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use site::Site;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::Duration;
use url::Url;
use wasmtime_wasi_http::{Error, RequestOptions, WasiBody, WasiHttpHooks};

const KEYS_FRESH: Duration = Duration::from_secs(1);
/// Form encoding can triple a message.
const MAX_REQUEST: usize = 4 * mcp::MAX_MESSAGE;

#[derive(Clone, Default)]
struct Reply {
    status: http::StatusCode,
    headers: http::HeaderMap,
    body: Bytes,
}

#[derive(Debug, Clone, thiserror::Error)]
enum Failure {
    #[error("denied")]
    Denied,
    #[error("its name resolves to a private address, which the sandbox refuses")]
    PrivateAddress,
    #[error("resting")]
    Resting,
    #[error("timed out")]
    Timeout,
    #[error("too large")]
    TooLarge,
    #[error("{0}")]
    Other(String),
}

type Outcome = Result<Reply, Failure>;

#[derive(Clone)]
pub struct Sandbox(Arc<Shared>);

struct Shared {
    policy: Arc<Policy>,
    /// By rule.
    sites: Vec<Arc<Site>>,
    ca_file: Option<PathBuf>,
    /// Made on first use, since reading the system's certificates would slow every start.
    /// The second uses no proxy.
    clients: [OnceLock<Result<reqwest::Client, Failure>>; 2],
}

struct GuardedResolver(Arc<Policy>);

impl Resolve for GuardedResolver {
    fn resolve(&self, name: Name) -> Resolving {
        let is_guarded = self.0.guards(name.as_str());
        Box::pin(async move {
            let addresses = tokio::net::lookup_host((name.as_str(), 0)).await?;
            let allowed: Vec<_> = addresses
                .filter(|address| !is_guarded || policy::is_public_address(address.ip()))
                .collect();
            if allowed.is_empty() {
                Err(Failure::PrivateAddress.into())
            } else {
                Ok(Box::new(allowed.into_iter()) as Addrs)
            }
        })
    }
}

impl Sandbox {
    pub fn new(config: &Config) -> anyhow::Result<Self> {
        Ok(Self::with(Policy::new(config)?, &config.options))
    }

    pub fn with(policy: Policy, options: &crate::options::Options) -> Self {
        let seconds = |set: Option<u64>, default| Duration::from_secs(set.unwrap_or(default));
        let site = |rule: &Rule| match rule.purpose {
            Purpose::Keys => Arc::new(Site::new(KEYS_FRESH, KEYS_FRESH)),
            _ => Arc::new(Site::new(
                seconds(options.cache_seconds, 900),
                seconds(options.rest_seconds, 15),
            )),
        };
        let sites = policy.0.iter().map(site).collect();
        Self(Arc::new(Shared {
            policy: policy.into(),
            sites,
            ca_file: options.ca_file.clone(),
            clients: Default::default(),
        }))
    }

    async fn send(self, request: http::Request<WasiBody>) -> Outcome {
        let (mut head, body) = request.into_parts();
        let url = Url::parse(&head.uri.to_string()).map_err(|_| Failure::Denied)?;
        let number = self.0.policy.allowing(&url).ok_or(Failure::Denied)?;
        let rule = &self.0.policy.0[number];
        let body = Limited::new(body, MAX_REQUEST)
            .collect()
            .await
            .map_err(|_| Failure::Denied)?
            .to_bytes();
        let text = |value: Option<http::HeaderValue>| {
            value
                .and_then(|value| Some(value.to_str().ok()?.to_owned()))
                .unwrap_or_default()
        };
        let (expect, accept) = (
            text(head.headers.remove(EXPECT)),
            text(head.headers.get("accept").cloned()),
        );
        head.headers.remove("host");
        let mut dialled = url.clone();
        match rule
            .credential
            .as_ref()
            .map(|credential| (&credential.place, &credential.secret))
        {
            Some((Place::Header(name, value), _)) => drop(head.headers.insert(name, value.clone())),
            Some((Place::Query(name), secret)) => {
                dialled.query_pairs_mut().append_pair(name, secret);
            }
            None => {}
        }
        let mut request = reqwest::Request::new(head.method, dialled);
        *request.headers_mut() = head.headers;
        *request.timeout_mut() = Some(if rule.purpose == Purpose::Api {
            API_TIME_LIMIT
        } else {
            site::TIME_LIMIT
        });
        if rule.purpose != Purpose::Api {
            // Nothing is ever written to any other site.
            return match *request.method() {
                http::Method::GET => {
                    self.0.sites[number]
                        .clone()
                        .get(
                            (url, accept),
                            expect,
                            self.clone().dial(request, rule.purpose),
                        )
                        .await
                }
                _ => Err(Failure::Denied),
            };
        }
        *request.body_mut() = (!body.is_empty()).then(|| body.into());
        let mut reply = self.clone().dial(request, rule.purpose).await?;
        if let Some((secret, text)) = rule
            .credential
            .as_ref()
            .map(|credential| &credential.secret)
            .zip(
                Some(&*String::from_utf8_lossy(&reply.body.clone()))
                    .filter(|text| !text.contains('\0')),
            )
        {
            // JSON may spell the secret with escapes, which the guest would undo.
            let blank = |text: &mut String| *text = text.replace(secret, "[credential]");
            let mut text = mcp::rewrite_json(text, &[], blank).unwrap_or(text.into());
            blank(&mut text);
            reply.body = text.into();
            // A query may repeat the secret in any encoding, and a guest has no use for one.
            if let Some(location) = reply.headers.remove("location") {
                let mut path = location
                    .to_str()
                    .unwrap_or_default()
                    .split(['?', '#'])
                    .next()
                    .unwrap_or_default()
                    .to_owned();
                blank(&mut path);
                reply
                    .headers
                    .extend(path.parse().ok().map(|path| (http::header::LOCATION, path)));
            }
        }
        Ok(reply)
    }

    async fn dial(self, request: reqwest::Request, purpose: Purpose) -> Outcome {
        let is_direct = purpose != Purpose::Documentation && web::is_direct(request.url());
        if !is_direct {
            web::check_proxy(request.url()).map_err(|error| Failure::Other(error.to_string()))?;
        }
        let client = self.0.clients[usize::from(is_direct)].get_or_init(|| {
            let builder = web::builder(self.0.ca_file.as_deref(), is_direct)
                .map_err(|error| Failure::Other(format!("{error:#}")))?;
            builder
                .dns_resolver(GuardedResolver(self.0.policy.clone()))
                .build()
                .map_err(failure)
        });
        let response = client
            .as_ref()
            .map_err(Failure::clone)?
            .execute(request)
            .await
            .map_err(failure)?;
        // Cookies and the like are no business of a guest's.
        let wanted = ["content-type", "location", "retry-after"].map(http::HeaderName::from_static);
        let headers = wanted
            .into_iter()
            .filter_map(|name| Some((name.clone(), response.headers().get(name)?.clone())))
            .collect();
        let status = response.status();
        let body = web::body_within(response, MAX_REPLY)
            .await
            .map_err(failure)?
            .ok_or(Failure::TooLarge)?;
        Ok(Reply {
            status,
            headers,
            body: body.into(),
        })
    }
}

fn failure(error: reqwest::Error) -> Failure {
    // Only the cause is passed on, since the URL may be an internal route.
    if error.is_timeout() {
        Failure::Timeout
    } else {
        Failure::Other(format!(
            "the connection failed ({})",
            anyhow::Error::new(error.without_url()).root_cause()
        ))
    }
}

type Done = Box<dyn Future<Output = Result<(), Error>> + Send>;

impl WasiHttpHooks for Sandbox {
    fn send_request(
        &mut self,
        request: http::Request<WasiBody>,
        _: Option<RequestOptions>,
        _: Done,
    ) -> Box<dyn Future<Output = Result<(http::Response<WasiBody>, Done), Error>> + Send> {
        let sandbox = self.clone();
        Box::new(async move {
            let reply = sandbox
                .send(request)
                .await
                .map_err(|failure| match failure {
                    Failure::Denied => Error::HttpRequestDenied,
                    Failure::Resting => Error::DestinationUnavailable,
                    Failure::Timeout => Error::HttpResponseTimeout,
                    Failure::TooLarge => Error::HttpResponseBodySize(None),
                    other => Error::InternalError(Some(other.to_string())),
                })?;
            let mut response = http::Response::new(
                Full::new(reply.body)
                    .map_err(|never| match never {})
                    .boxed_unsync(),
            );
            (*response.status_mut(), *response.headers_mut()) = (reply.status, reply.headers);
            Ok((response, Box::new(async { Ok(()) }) as Done))
        })
    }
}
