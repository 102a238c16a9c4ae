//! Calls a catalogued API. Arguments stay data wherever they go, and a call is sent exactly once.
//!
//! ```text
//! route      GET /pets/{id}, with `id` in the path and `tag` in the query
//! arguments  {"id": "a/b", "tag": ["x", "y&z"]}
//! request    GET /pets/a%2Fb?tag=x&tag=y%26z
//! ```

mod body;
mod charset;
mod check;
mod encode;
mod headers;
mod reply;
mod request;
mod rewrite;

pub use charset::charset_of;
pub use check::{Checked, Library, check};
pub use headers::is_shown_header;
pub use rewrite::rewrite_json;

use crate::catalog::Operation;
use crate::platform::{API_TIME_LIMIT, NetError, Platform};
use crate::tool::{Failure, Reply};
use crate::trace::Span;

/// What a call to an API needs, apart from its route and arguments.
pub struct Gateway<'a> {
    pub platform: &'a dyn Platform,
    pub user_agent: &'a str,
    pub span: &'a Span,
}

impl Gateway<'_> {
    pub fn call(&self, operation: &Operation, checked: &Checked) -> Result<Reply, Failure> {
        let request = request::build(
            operation,
            &checked.arguments,
            self.user_agent,
            self.span,
            self.platform,
        );
        let request = request.map_err(|error| Failure::Invalid(error.to_string()))?;
        let method = request.method().clone();
        let response = self.platform.send_one(request, API_TIME_LIMIT);
        let response = response.map_err(|error| unanswered(&error, &method))?;

        let status = response.status();
        let mut text = reply::describe(operation, &response);
        if !status.is_success() {
            text = format!("The API answered {status}. {text}");
        } else if text.is_empty() {
            text = format!("The API answered {status}, with no content.");
        }
        let mut notes = headers::describe(operation, &response);
        if !checked.not_sent.is_empty() {
            notes.push(format!("[Not sent: {}.]", checked.not_sent.join("; ")));
        }
        if !notes.is_empty() {
            text = format!("{}\n\n{}", text.trim_end(), notes.join("\n"));
        }
        if status.is_success() {
            Ok(text.into())
        } else {
            Err(Failure::Unavailable(text))
        }
    }
}

fn unanswered(error: &NetError, method: &http::Method) -> Failure {
    let caution = if method.is_idempotent() || !error.may_have_arrived() {
        ""
    } else {
        " It may have acted all the same, so check before repeating the call."
    };
    Failure::Unavailable(format!("The API could not be used: {error}.{caution}"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::platform::NOT_SENT;

    #[test]
    fn only_a_request_that_may_have_arrived_may_have_acted() {
        for (error, expected) in [
            (NetError::Timeout, true),
            (NetError::Failed("reset".into()), true),
            (NetError::Failed(format!("no token{NOT_SENT}")), false),
            (NetError::Denied, false),
        ] {
            let Failure::Unavailable(text) = unanswered(&error, &http::Method::POST) else {
                panic!("the arguments were not at fault");
            };
            assert_eq!(text.contains("may have acted"), expected, "{text}");
        }
    }
}
