//! Which origins a guest may reach. It needs no runtime, so it is tested without one.

use crate::options::Config;
use anyhow::{Context, Result, bail};
use http::{HeaderName, HeaderValue};
use index::urls::{ASPIRE, LEARN};
use std::net::IpAddr;
use url::{Origin, Url};

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// Read only, cached and spared.
    Documentation,
    /// An identity provider. Its keys are cached only for a moment, since they rotate, but every instance
    /// shares one request for them, and they outlive a short outage.
    Keys,
    /// Never cached or retried.
    Api,
}

pub struct Rule {
    pub origin: Origin,
    pub purpose: Purpose,
    /// The operator named this origin, so it may be at a private address.
    pub is_named: bool,
    pub credential: Option<Credential>,
}

pub enum Place {
    Header(HeaderName, HeaderValue),
    Query(String),
}

pub struct Credential {
    pub place: Place,
    /// The secret part of the value, which is blanked if a reply echoes it.
    pub secret: String,
}

#[derive(Default)]
pub struct Policy(pub Vec<Rule>);

impl Rule {
    pub fn new(url: &str, purpose: Purpose, is_named: bool) -> Result<Self> {
        Ok(Self {
            origin: crate::options::web_url(url)?.origin(),
            purpose,
            is_named,
            credential: None,
        })
    }
}

impl Policy {
    pub fn new(config: &Config) -> Result<Self> {
        let (settings, mut rules) = (&config.settings, Vec::new());
        // APIs come first: if one shares the mirror's origin, its replies must not be cached.
        let apis = settings
            .catalog
            .iter()
            .flat_map(|signed| signed.catalog.operations())
            .map(|operation| &operation.base_url);
        let provider = settings
            .auth
            .jwt
            .iter()
            .flat_map(|jwt| [&jwt.issuer].into_iter().chain(&jwt.jwks_url));
        for url in apis.collect::<std::collections::BTreeSet<_>>() {
            rules.push(Rule::new(url, Purpose::Api, true)?);
        }
        for url in provider {
            rules.push(Rule::new(url, Purpose::Keys, true)?);
        }
        for upstream in &config.file.upstreams {
            let origin = crate::options::web_url(&upstream.origin)?.origin();
            let Some(rule) = rules
                .iter_mut()
                .find(|rule| rule.origin == origin && rule.purpose == Purpose::Api)
            else {
                bail!(
                    "`upstreams` has credentials for {}, which the catalog does not call",
                    upstream.origin
                )
            };
            let secret = std::env::var(&upstream.secret_env)
                .ok()
                .filter(|secret| !secret.trim().is_empty());
            let secret = secret.with_context(|| {
                format!(
                    "the variable {} must hold the secret for {}",
                    upstream.secret_env, upstream.origin
                )
            })?;
            let mut value = HeaderValue::try_from(format!("{}{}", upstream.prefix, secret.trim()))
                .with_context(|| format!("{} cannot go in a header", upstream.secret_env))?;
            value.set_sensitive(true);
            let place = match (&upstream.header, &upstream.query) {
                (Some(name), None) => Place::Header(
                    name.parse()
                        .with_context(|| format!("`{name}` is not a header name"))?,
                    value,
                ),
                (None, Some(name)) => Place::Query(name.clone()),
                _ => bail!(
                    "the upstream {} needs either `header` or `query`",
                    upstream.origin
                ),
            };
            rule.credential = Some(Credential {
                place,
                secret: secret.trim().into(),
            });
        }
        match &settings.docs.learn_url {
            _ if settings.docs.offline => {}
            Some(mirror) => rules.push(Rule::new(mirror, Purpose::Documentation, true)?),
            None => rules.extend([
                Rule::new(LEARN, Purpose::Documentation, false)?,
                Rule::new(ASPIRE, Purpose::Documentation, false)?,
            ]),
        }
        Ok(Self(rules))
    }

    /// The number of the rule that allows a URL. The same parsed URL is then the one that is dialled.
    pub fn allowing(&self, url: &Url) -> Option<usize> {
        let has_credentials = !url.username().is_empty() || url.password().is_some();
        self.0.iter().position(|rule| {
            rule.origin == url.origin()
                && !has_credentials
                && (rule.is_named || url.domain().is_some())
        })
    }

    /// Whether a host name must resolve to a public address. A proxy's name need not.
    pub fn guards(&self, name: &str) -> bool {
        self.0.iter().any(|rule| {
            !rule.is_named
                && matches!(&rule.origin, Origin::Tuple(_, host, _) if host.to_string() == name)
        })
    }
}

pub fn is_public_address(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(v4) => {
            let [a, b, ..] = v4.octets();
            let is_shared = a == 100 && (64..128).contains(&b);
            !(v4.is_private()
                || v4.is_loopback()
                || v4.is_link_local()
                || is_shared
                || a == 0
                || a >= 224)
        }
        // A NAT64 address is as public as the IPv4 address inside it.
        IpAddr::V6(v6) if v6.segments()[..6] == [0x64, 0xff9b, 0, 0, 0, 0] => {
            is_public_address(std::net::Ipv4Addr::from(v6.to_bits() as u32).into())
        }
        IpAddr::V6(v6) => v6.segments()[0] & 0xe000 == 0x2000,
    }
}
