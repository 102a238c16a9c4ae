//! How the host proves itself to a catalogued API: with a fixed secret, or with tokens that it renews.

use super::client::Client;
use super::credential::Credential;
use super::policy::Purpose;
use super::reply::Outcome;
use super::token::TokenSource;
use crate::options::Upstream;
use anyhow::{Result, ensure};
use http::StatusCode;

/// Where an API's credential comes from.
pub enum Access {
    /// The same secret goes in every request.
    Fixed(Credential),
    /// The secret buys tokens, and only those reach the API.
    OAuth(Box<TokenSource>),
}

impl Access {
    /// Reads the secret from the variable that `upstream` names.
    pub fn from_environment(upstream: &Upstream) -> Result<Self> {
        let variable = &upstream.secret_env;
        let origin = &upstream.origin;
        let text = std::env::var(variable).unwrap_or_default();
        let secret = text.trim();
        ensure!(
            !secret.is_empty(),
            "the variable {variable} must hold the secret for {origin}"
        );
        let Some(oauth) = &upstream.oauth else {
            return Ok(Self::Fixed(Credential::new(upstream, secret)?));
        };
        ensure!(
            upstream.header.is_none() && upstream.query.is_none() && upstream.prefix.is_empty(),
            "the upstream {origin} has `oauth`, so it takes no `header`, `query` or `prefix`"
        );
        Ok(Self::OAuth(Box::new(TokenSource::new(oauth, secret)?)))
    }

    /// Sends a request with the credential, once: a call that the API refuses is not repeated.
    pub async fn send(&self, client: &Client, request: reqwest::Request) -> Outcome {
        match self {
            Self::Fixed(credential) => send_with(credential, client, request).await,
            Self::OAuth(source) => {
                let token = source.current(client).await?;
                let reply = send_with(&token, client, request).await?;
                if reply.status == StatusCode::UNAUTHORIZED {
                    source.discard(&token).await;
                }
                Ok(reply)
            }
        }
    }
}

async fn send_with(
    credential: &Credential,
    client: &Client,
    mut request: reqwest::Request,
) -> Outcome {
    credential.add_to(&mut request);
    let mut reply = client.send(request, Purpose::Api).await?;
    credential.redact(&mut reply);
    Ok(reply)
}
