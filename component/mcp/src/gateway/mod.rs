//! Calls a catalogued API. Arguments stay data wherever they go, and a call is sent exactly once.
//!
//! ```text
//! route      GET /pets/{id}, with `id` in the path and `tag` in the query
//! arguments  {"id": "a/b", "tag": ["x", "y&z"]}
//! request    GET /pets/a%2Fb?tag=x&tag=y%26z
//! ```

mod body;
mod encode;
mod reply;
mod request;
mod rewrite;

pub use rewrite::rewrite_json;

use crate::catalog::Operation;
use crate::platform::{API_TIME_LIMIT, NetError, Platform};
use crate::tool::{Arguments, Failure, Reply};
use crate::trace::Span;

/// What a call to an API needs, apart from its route and arguments.
pub struct Gateway<'a> {
    pub platform: &'a dyn Platform,
    pub user_agent: &'a str,
    pub span: &'a Span,
}

impl Gateway<'_> {
    pub fn call(&self, operation: &Operation, arguments: &Arguments) -> Result<Reply, Failure> {
        let request = request::build(
            operation,
            arguments,
            self.user_agent,
            self.span,
            self.platform,
        );
        let request = request.map_err(|error| Failure::Invalid(error.to_string()))?;
        let method = request.method().clone();
        let response = self.platform.send_one(request, API_TIME_LIMIT);
        let response = response.map_err(|error| unanswered(&error, &method))?;

        let status = response.status();
        let text = reply::describe(operation, &response);
        if !status.is_success() {
            return Err(Failure::Unavailable(format!(
                "The API answered {status}. {text}"
            )));
        }
        if text.is_empty() {
            return Ok(format!("The API answered {status}, with no content.").into());
        }
        Ok(text.into())
    }
}

fn unanswered(error: &NetError, method: &http::Method) -> Failure {
    let caution = if method.is_idempotent() {
        ""
    } else {
        " It may have acted all the same, so check before repeating the call."
    };
    Failure::Unavailable(format!("The API could not be used: {error}.{caution}"))
}
