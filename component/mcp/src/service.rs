//! What every request shares: the settings, the tools that are served, and the audit log.

use crate::audit::{MAX_TOOL_NAME, Outcome, Record};
use crate::caller::Caller;
use crate::catalog::{self, Catalog, Route, Seal};
use crate::context::Context;
use crate::gateway::Library;
use crate::platform::Platform;
use crate::settings::Settings;
use crate::tool::{Application, Identity};
use crate::trace::Span;
use crate::validate::Validator;
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};
use std::rc::Rc;
use std::time::Duration;

/// The most characters of a session id that are recorded, since a caller can send any.
const MAX_SESSION_ID: usize = 64;

/// The state of a server.
pub struct Service {
    pub settings: Settings,
    pub platform: Rc<dyn Platform>,
    pub application: Rc<dyn Application>,
    pub identity: Identity,
    /// The signed catalog's manifest and signature.
    pub seal: Option<Seal>,
    catalog_digest: Option<String>,
    tools: Vec<ServedTool>,
}

/// A tool that is served.
pub struct ServedTool {
    name: String,
    pub definition: Value,
    /// The definition as JSON text, since `tools/list` is the commonest request.
    pub json: Box<RawValue>,
    pub route: Route,
    /// For a built-in tool.
    pub validator: Validator,
    /// For a tool that calls an API.
    pub library: Library,
}

impl Service {
    /// Fails if the settings name a catalog that its key does not vouch for.
    pub fn new(
        mut settings: Settings,
        platform: Rc<dyn Platform>,
        application: Rc<dyn Application>,
    ) -> Result<Self, catalog::Error> {
        let mut seal = None;
        let catalog = match settings.catalog.take() {
            Some(signed) => {
                seal = Some(signed.catalog.verify(&signed.public_key)?);
                signed.catalog
            }
            None => Catalog::of_built_in(application.definitions()),
        };
        Ok(Self {
            settings,
            platform,
            identity: application.identity(),
            application,
            catalog_digest: seal.as_ref().map(Seal::digest),
            seal,
            tools: served_tools(catalog),
        })
    }

    pub fn tool(&self, name: &str) -> Option<&ServedTool> {
        self.tools.iter().find(|tool| tool.name == name)
    }

    /// The tools that the caller may use, in the catalog's order.
    pub fn visible_to<'a>(&'a self, caller: &'a Caller) -> impl Iterator<Item = &'a ServedTool> {
        self.tools
            .iter()
            .filter(|tool| caller.has_any(&tool.route.roles))
    }

    /// The seconds that the caller must wait, if it is over its rate limit. Asking counts as a call.
    pub fn rate_limit(&self, caller: &Caller) -> Option<u32> {
        let wait = self.platform.admit(&caller.id);
        (wait > 0).then_some(wait)
    }

    /// Records a call.
    pub fn audit(
        &self,
        context: &Context,
        span: &Span,
        tool: Option<&str>,
        outcome: Outcome,
        taken: Duration,
    ) {
        let session = context
            .header("mcp-session-id")
            .filter(|_| self.settings.sessions);
        self.platform.record(&Record {
            outcome,
            time_ms: self.platform.now().as_millis() as u64,
            caller: context.caller.id.clone(),
            tool: tool.map(|name| format!("{name:.MAX_TOOL_NAME$}")),
            duration_us: taken.as_micros() as u64,
            catalog: self.catalog_digest.clone(),
            trace_id: span.trace_id.clone(),
            span_id: span.id.clone(),
            parent_span_id: span.parent_id.clone(),
            session: session.map(|id| format!("{id:.MAX_SESSION_ID$}")),
        });
    }

    /// Records a request that was turned away before it reached a tool.
    pub fn audit_refusal(&self, context: &Context, outcome: Outcome) {
        let span = Span::new(&[context.parent_span()], &*self.platform);
        self.audit(context, &span, None, outcome, Duration::ZERO);
    }
}

fn served_tools(mut catalog: Catalog) -> Vec<ServedTool> {
    let mut tools = Vec::with_capacity(catalog.tools.len());
    for definition in catalog.tools {
        let name = catalog::name_of(&definition).to_owned();
        tools.push(ServedTool {
            route: catalog.routes.remove(&name).unwrap_or_default(),
            name,
            json: to_raw_value(&definition).expect("a value is always JSON"),
            definition,
            validator: Validator::default(),
            library: Library::default(),
        });
    }
    tools
}
