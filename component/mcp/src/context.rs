//! Who sent a message, and how.

use crate::caller::Caller;
use crate::exchange::Request;
use crate::trace::Parent;

/// The caller, and the HTTP request that brought its message.
pub struct Context<'a> {
    pub caller: Caller,
    /// `None` on stdio.
    pub request: Option<&'a Request>,
}

impl Context<'_> {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.request?.header(name)
    }

    /// The query of the endpoint's URL.
    pub fn query(&self) -> &str {
        self.request.map_or("", Request::query)
    }

    /// The span that the request's headers name.
    pub fn parent_span(&self) -> Parent<'_> {
        Parent {
            traceparent: self.header("traceparent"),
            tracestate: self.header("tracestate"),
        }
    }
}
