//! What Learn's search and its API browser share: how they are asked, and the form of their replies.
//!
//! ```text
//! {"results": [{"url": "https://learn.microsoft.com/...", "title": "..."}], "count": 1}
//! {"count": 0}
//! ```

use super::client::{Fetched, Get};
use super::error::Error;
use index::dotnet::urls::LEARN;
use mcp::platform::{EXPECT, EXPECT_ALWAYS};
use serde_json::Value;
use url::Url;

/// The key that is 0 in an empty reply, which may have no list of results.
const COUNT: &str = "count";
const HEADERS: &[(&str, &str)] = &[
    ("accept", "application/json"),
    (EXPECT, "\"results\""),
    (EXPECT_ALWAYS, COUNT),
];

/// A request for a path on Learn.
pub fn request(path: &str, parameters: &[(&str, &str)]) -> Get {
    let mut url =
        Url::parse_with_params(&format!("{LEARN}{path}"), parameters).expect("the base is a URL");
    // A literal plus is already escaped, and `%20` is a space to every server.
    let query = url.query().map(|query| query.replace('+', "%20"));
    url.set_query(query.as_deref());
    Get {
        url,
        headers: HEADERS,
    }
}

/// The results in a reply. They stay untyped, so that an odd field spoils only itself.
pub fn results(fetched: &Fetched) -> Result<Vec<Value>, Error> {
    parse(fetched.reply.body())
}

fn parse(body: &[u8]) -> Result<Vec<Value>, Error> {
    let mut reply = mcp::json::parse(body).map_err(|_| Error::Unexpected("JSON"))?;
    let has_url = |result: &Value| result["url"].is_string();
    match reply.get_mut("results").map(Value::take) {
        Some(Value::Array(results)) if results.is_empty() || results.iter().any(has_url) => {
            Ok(results)
        }
        None | Some(Value::Null) if reply[COUNT] == 0 => Ok(Vec::new()),
        _ => Err(Error::UNKNOWN_FORM),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_known_forms_are_results() {
        for (body, count) in [
            (r#"{"results": [{"url": "a"}, {}]}"#, Ok(2)),
            (r#"{"results": []}"#, Ok(0)),
            (r#"{"count": 0}"#, Ok(0)),
            (r#"{"count": 3}"#, Err(Error::UNKNOWN_FORM)),
            (r#"{"results": [{"link": "a"}]}"#, Err(Error::UNKNOWN_FORM)),
            ("<html>Sign in</html>", Err(Error::Unexpected("JSON"))),
        ] {
            assert_eq!(parse(body.as_bytes()).map(|all| all.len()), count, "{body}");
        }
    }

    #[test]
    fn a_space_is_never_sent_as_a_plus() {
        let get = request("/api/search", &[("search", "c++ interop")]);
        assert_eq!(get.url.query(), Some("search=c%2B%2B%20interop"));
    }
}
