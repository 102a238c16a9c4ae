//! The entry points, one for each transport.

use crate::auth::Authenticator;
use crate::caller::Caller;
use crate::context::Context;
use crate::exchange::{Request, Response};
use crate::platform::Platform;
use crate::service::Service;
use crate::settings::Settings;
use crate::tool::Application;
use crate::{catalog, routes, rpc};
use std::rc::Rc;

/// One dispatcher for every transport. What it keeps between requests is only what it could rebuild.
pub struct Server {
    service: Service,
    authenticator: Authenticator,
}

impl Server {
    /// Fails if the settings name a catalog that its key does not vouch for.
    pub fn new(
        settings: Settings,
        platform: Rc<dyn Platform>,
        application: Rc<dyn Application>,
    ) -> Result<Self, catalog::Error> {
        Ok(Self {
            service: Service::new(settings, platform, application)?,
            authenticator: Authenticator::default(),
        })
    }

    /// Answers an HTTP request.
    pub fn respond(&self, request: &Request) -> Response {
        routes::respond(&self.service, &self.authenticator, request)
    }

    /// Answers a line from a stdio client, who started the process and so has its rights. The answer is
    /// empty if the line asks for none.
    pub fn message(&self, line: &[u8]) -> Vec<u8> {
        let context = Context {
            caller: Caller::owner(),
            request: None,
        };
        rpc::answer(&self.service, &context, line).body
    }
}

#[cfg(test)]
mod tests;
