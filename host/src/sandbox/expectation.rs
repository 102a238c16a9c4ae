//! Tells a real answer from, say, a network's sign-in page, which also comes with status 200.
//!
//! The host knows no site's formats. The guest describes the answer in headers, which go no further:
//!
//! ```text
//! x-dotnet-docs-expect: "items"        an answer holds this text
//! x-dotnet-docs-expect-always: total   or is JSON with `"total": 0`; and a working site gives nothing else
//! ```
//!
//! They decide what is cached and what the breaker counts. The guest still checks whatever it is given.

use super::reply::Reply;
use http::{HeaderMap, StatusCode};
use mcp::platform::{EXPECT, EXPECT_ALWAYS};
use serde_json::Value;
use url::Url;

/// What a guest has said of the answer to its request.
#[derive(Clone)]
pub struct Expectation {
    /// The value of [`EXPECT`]. Every reply holds the empty text.
    text: String,
    /// The value of [`EXPECT_ALWAYS`]: the JSON key that is 0 in an empty answer.
    count_key: Option<String>,
}

impl Expectation {
    /// Reads the headers, and removes them from the request.
    pub fn take_from(headers: &mut HeaderMap) -> Self {
        Self {
            text: take_header(headers, EXPECT).unwrap_or_default(),
            count_key: take_header(headers, EXPECT_ALWAYS),
        }
    }

    /// Whether a reply that is no answer shows that the site is failing. A page may lack the expected
    /// text, but search results never do.
    pub fn is_strict(&self) -> bool {
        self.count_key.is_some()
    }

    /// Whether the reply to a request for `url` is an answer, or a redirect within the same origin.
    pub fn is_met_by(&self, url: &Url, reply: &Reply) -> bool {
        if reply.status.is_redirection() {
            let target = reply.location(url);
            return target.is_some_and(|target| target.origin() == url.origin());
        }
        if reply.status != StatusCode::OK {
            return false;
        }
        let has_text = String::from_utf8_lossy(&reply.body).contains(self.text.as_str());
        has_text || self.is_empty_answer(reply)
    }

    fn is_empty_answer(&self, reply: &Reply) -> bool {
        let Some(key) = self.count_key.as_deref() else {
            return false;
        };
        serde_json::from_slice::<Value>(&reply.body).is_ok_and(|json| json[key] == 0)
    }
}

fn take_header(headers: &mut HeaderMap, name: &str) -> Option<String> {
    let value = headers.remove(name)?;
    value.to_str().ok().map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_described_replies_are_answers() {
        let mut headers = HeaderMap::new();
        headers.insert(EXPECT, "items".parse().unwrap());
        headers.insert(EXPECT_ALWAYS, "total".parse().unwrap());
        let expectation = Expectation::take_from(&mut headers);
        assert!(headers.is_empty());
        assert!(expectation.is_strict());

        let url = Url::parse("https://a.example/search").unwrap();
        let cases = [
            (Reply::with_body(200, r#"{"items":[1]}"#), true),
            (Reply::with_body(200, r#"{"total":0}"#), true),
            (Reply::with_body(200, r#"{"total":3}"#), false),
            (Reply::with_body(200, "Sign in"), false),
            (Reply::with_body(500, "items"), false),
            (Reply::redirect("/moved"), true),
            (Reply::redirect("https://portal.example/"), false),
        ];
        for (number, (reply, expected)) in cases.into_iter().enumerate() {
            assert_eq!(expectation.is_met_by(&url, &reply), expected, "{number}");
        }
    }
}
