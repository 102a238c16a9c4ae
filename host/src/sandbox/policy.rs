//! Which origins a guest may reach. It needs no runtime, so it is tested without one.
//!
//! A rule allows one exact scheme, host and port. With a rule for `https://a.example`:
//!
//! ```text
//! https://a.example/any/path   allowed
//! http://a.example/            denied, as are other ports and subdomains
//! https://me@a.example/        denied
//! ```

use super::access::Access;
use crate::options::{Config, Upstream, web_url};
use anyhow::{Result, bail};
use index::dotnet::urls::{ASPIRE, LEARN};
use interface::settings::DocsSettings;
use mcp::settings::{Jwt, Signed};
use std::collections::BTreeSet;
use url::{Origin, Url};

/// Why an origin is allowed, which decides how its requests are treated.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// A documentation site: read only, cached, and behind a breaker.
    Documentation,
    /// An identity provider. Its keys are cached only for a moment, since they rotate, but every instance
    /// shares one request for them, and they outlive a short outage.
    Keys,
    /// A catalogued API: never cached or retried.
    Api,
}

/// Who allowed an origin.
#[derive(Clone, Copy, PartialEq)]
pub enum AllowedBy {
    /// It is built in, so it must be at a public address.
    Default,
    /// The operator named it, so it may be at a private address.
    Operator,
}

/// One origin that a guest may reach.
pub struct Rule {
    origin: Origin,
    allowed_by: AllowedBy,
    pub purpose: Purpose,
    /// Only an API has a credential.
    pub access: Option<Access>,
}

impl Rule {
    /// A rule for the origin of `url`.
    pub fn new(url: &str, purpose: Purpose, allowed_by: AllowedBy) -> Result<Self> {
        Ok(Self {
            origin: web_url(url)?.origin(),
            allowed_by,
            purpose,
            access: None,
        })
    }

    fn allows(&self, url: &Url) -> bool {
        // A literal address is not resolved, and so would escape the check for private ones.
        let may_use_host = self.allowed_by == AllowedBy::Operator || url.domain().is_some();
        may_use_host && self.origin == url.origin()
    }

    fn has_host(&self, name: &str) -> bool {
        matches!(&self.origin, Origin::Tuple(_, host, _) if host.to_string() == name)
    }
}

/// The allow-list.
#[derive(Default)]
pub struct Policy {
    /// The first that allows a URL is the one that applies.
    pub rules: Vec<Rule>,
}

impl Policy {
    /// Allows the catalog's APIs, the identity provider and the documentation sites.
    pub fn new(config: &Config) -> Result<Self> {
        let server = &config.settings.server;
        let mut policy = Self::default();
        // APIs come first: if one shares the mirror's origin, its replies must not be cached.
        if let Some(signed) = &server.catalog {
            policy.allow_apis(signed)?;
        }
        if let Some(jwt) = &server.auth.jwt {
            policy.allow_identity_provider(jwt)?;
        }
        for upstream in &config.file.upstreams {
            policy.add_credential(upstream)?;
        }
        policy.allow_documentation(&config.settings.docs)?;
        Ok(policy)
    }

    fn allow(&mut self, url: &str, purpose: Purpose, allowed_by: AllowedBy) -> Result<()> {
        self.rules.push(Rule::new(url, purpose, allowed_by)?);
        Ok(())
    }

    fn allow_apis(&mut self, signed: &Signed) -> Result<()> {
        let mut base_urls = BTreeSet::new();
        for operation in signed.catalog.operations() {
            base_urls.insert(&operation.base_url);
        }
        for url in base_urls {
            self.allow(url, Purpose::Api, AllowedBy::Operator)?;
        }
        Ok(())
    }

    fn allow_identity_provider(&mut self, jwt: &Jwt) -> Result<()> {
        self.allow(&jwt.issuer, Purpose::Keys, AllowedBy::Operator)?;
        if let Some(url) = &jwt.jwks_url {
            self.allow(url, Purpose::Keys, AllowedBy::Operator)?;
        }
        Ok(())
    }

    fn allow_documentation(&mut self, settings: &DocsSettings) -> Result<()> {
        if settings.offline {
            return Ok(());
        }
        if let Some(mirror) = &settings.learn_url {
            return self.allow(mirror, Purpose::Documentation, AllowedBy::Operator);
        }
        self.allow(LEARN, Purpose::Documentation, AllowedBy::Default)?;
        self.allow(ASPIRE, Purpose::Documentation, AllowedBy::Default)
    }

    fn add_credential(&mut self, upstream: &Upstream) -> Result<()> {
        let origin = web_url(&upstream.origin)?.origin();
        let mut rules = self.rules.iter_mut();
        let found = rules.find(|rule| rule.origin == origin && rule.purpose == Purpose::Api);
        let Some(rule) = found else {
            bail!(
                "`upstreams` has credentials for {}, which the catalog does not call",
                upstream.origin
            )
        };
        rule.access = Some(Access::from_environment(upstream)?);
        Ok(())
    }

    /// The number of the rule that allows a URL. The same parsed URL must then be the one that is requested.
    pub fn allowing(&self, url: &Url) -> Option<usize> {
        let has_credentials = !url.username().is_empty() || url.password().is_some();
        if has_credentials {
            return None;
        }
        self.rules.iter().position(|rule| rule.allows(url))
    }

    /// Whether a host name must resolve to a public address. A proxy's name need not.
    pub fn requires_public_address(&self, name: &str) -> bool {
        let mut rules = self.rules.iter();
        rules.any(|rule| rule.allowed_by == AllowedBy::Default && rule.has_host(name))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn allows(policy: &Policy, url: &str) -> bool {
        policy.allowing(&Url::parse(url).unwrap()).is_some()
    }

    #[test]
    fn only_an_exact_origin_is_allowed() {
        let policy = Policy::new(&Config::default()).unwrap();
        let cases = [
            ("https://learn.microsoft.com/dotnet/", true),
            ("https://LEARN.microsoft.com:443/", true),
            ("https://aspire.dev/", true),
            ("http://learn.microsoft.com/", false),
            ("https://learn.microsoft.com:8443/", false),
            ("https://learn.microsoft.com.example/", false),
            ("https://me@learn.microsoft.com/", false),
        ];
        for (url, expected) in cases {
            assert_eq!(allows(&policy, url), expected, "{url}");
        }
        assert!(policy.requires_public_address("learn.microsoft.com"));
        assert!(!policy.requires_public_address("proxy.example"));
    }

    #[test]
    fn a_mirror_is_the_only_site_and_offline_there_is_none() {
        let mut config = Config::default();
        config.settings.docs.learn_url = Some("http://127.0.0.1:9/".into());
        let mirrored = Policy::new(&config).unwrap();
        assert!(allows(&mirrored, "http://127.0.0.1:9/page"));
        assert!(!allows(&mirrored, LEARN));

        config.settings.docs.offline = true;
        assert!(Policy::new(&config).unwrap().rules.is_empty());
    }
}
