//! The one path of every tool call: authorise, admit, validate, call, audit.

use crate::audit::{STARTED, Trace};
use crate::auth::Caller;
use crate::catalog::Place;
use crate::tool::{Arguments, Failure, Reply};
use crate::{Request, Server, gateway};
use serde_json::Value;
use std::time::Duration;

/// Who is calling, and how.
pub struct Context<'a> {
    pub caller: Caller,
    /// `None` on stdio.
    pub request: Option<&'a Request>,
}

impl Context<'_> {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.request?.header(name)
    }

    pub fn trace_headers(&self) -> (Option<&str>, Option<&str>) {
        (self.header("traceparent"), self.header("tracestate"))
    }
}

pub enum Outcome {
    Ran(Result<Reply, Failure>),
    UnknownTool,
    /// The caller's token would need one of these roles.
    Forbidden(Vec<String>),
    /// The seconds to wait.
    Limited(u32),
}

impl Server {
    pub(crate) fn execute(
        &self,
        context: &Context,
        name: &str,
        arguments: Arguments,
        meta: &Value,
    ) -> Outcome {
        let start = self.platform.ticks();
        let in_message = (meta["traceparent"].as_str(), meta["tracestate"].as_str());
        let trace = Trace::new([in_message, context.trace_headers()], &*self.platform);
        self.audit(context, &trace, Some(name), STARTED, Duration::ZERO);
        let outcome = self.run(context, name, arguments, &trace);
        let label = match outcome {
            Outcome::Ran(Ok(_)) => "ok",
            Outcome::Ran(Err(Failure::Invalid(_))) => "invalid",
            Outcome::Ran(Err(Failure::Unavailable(_))) => "failed",
            Outcome::UnknownTool => "unknown_tool",
            Outcome::Forbidden(_) => "forbidden",
            Outcome::Limited(_) => "rate_limited",
        };
        self.audit(
            context,
            &trace,
            Some(name),
            label,
            self.platform.ticks() - start,
        );
        match outcome {
            // Only a token can be traded for a better one, so nobody else learns that the tool exists.
            Outcome::Forbidden(_) if !context.caller.has_token() => Outcome::UnknownTool,
            outcome => outcome,
        }
    }

    fn run(&self, context: &Context, name: &str, arguments: Arguments, trace: &Trace) -> Outcome {
        if let wait @ 1.. = self.platform.admit(&context.caller.id) {
            return Outcome::Limited(wait);
        }
        let Some(tool) = self.tools.iter().find(|tool| tool.name == name) else {
            return Outcome::UnknownTool;
        };
        if !context.caller.has_any(&tool.route.roles) {
            return Outcome::Forbidden(tool.route.roles.clone());
        }
        // In a merge patch, null does not mean "not given": it clears the field.
        let patch =
            tool.route.http.as_ref().filter(|operation| {
                operation.body.as_deref() == Some("application/merge-patch+json")
            });
        let is_field = |name: &String| {
            patch
                .and_then(|operation| operation.arguments.get(name))
                .is_some_and(|parameter| parameter.place == Place::Field)
        };
        let cleared: Vec<_> = arguments
            .iter()
            .filter(|(name, value)| value.is_null() && is_field(name))
            .map(|(name, _)| (name.clone(), Value::Null))
            .collect();
        let checked = tool
            .validator
            .check(&tool.definition["inputSchema"], arguments)
            .map_err(Failure::Invalid);
        Outcome::Ran(checked.and_then(|arguments| match &tool.route.http {
            Some(operation) => gateway::call(
                operation,
                &arguments.into_iter().chain(cleared).collect(),
                trace,
                &*self.platform,
            ),
            None => {
                let version = context
                    .request
                    .and_then(|request| request.parameter("version"));
                self.built_in
                    .call(name, arguments, &context.caller, version.as_deref())
            }
        }))
    }
}
