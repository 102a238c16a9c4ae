//! HTTP/1.1 requests and replies, as much of them as the host and eval use.

use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use std::io::{BufRead, Read};

/// A request, as the server saw it.
#[derive(Clone, Debug, Serialize)]
pub struct Seen {
    /// The method, such as `GET`.
    pub method: String,
    /// The path and the query, undecoded. A proxy sees a whole URL here.
    pub target: String,
    /// The headers, by their names in lower case.
    pub headers: HashMap<String, String>,
    /// The body, which is as long as `content-length` says.
    pub body: String,
}

impl Seen {
    /// Reads the next request of a connection; `None` at its end, or if it is not HTTP.
    pub(super) fn read(input: &mut impl BufRead) -> Option<Self> {
        let mut lines = input.by_ref().lines().map_while(Result::ok);
        let request_line = lines.next()?;
        let mut words = request_line.split(' ');
        let method = words.next()?.to_owned();
        let target = words.next()?.to_owned();

        let mut headers = HashMap::new();
        for line in lines.take_while(|line| !line.is_empty()) {
            if let Some((name, value)) = line.split_once(": ") {
                headers.insert(name.to_lowercase(), value.to_owned());
            }
        }

        let length: u64 = match headers.get("content-length") {
            Some(length) => length.parse().ok()?,
            None => 0,
        };
        let body = std::io::read_to_string(input.by_ref().take(length)).ok()?;
        Some(Self {
            method,
            target,
            headers,
            body,
        })
    }

    /// The target without its query.
    pub fn path(&self) -> &str {
        self.target.split('?').next().unwrap_or_default()
    }

    /// The decoded names and values of the query.
    pub fn parameters(&self) -> url::form_urlencoded::Parse<'_> {
        let query = self.target.split_once('?').map_or("", |(_, query)| query);
        url::form_urlencoded::parse(query.as_bytes())
    }

    /// A parameter's first value, if it is there.
    pub fn find_parameter(&self, name: &str) -> Option<String> {
        let (_, value) = self.parameters().find(|(found, _)| found == name)?;
        Some(value.into_owned())
    }

    /// A parameter's first value, which is empty if it is absent.
    pub fn parameter(&self, name: &str) -> String {
        self.find_parameter(name).unwrap_or_default()
    }

    /// A header's value, which is empty if it is absent. `name` is in lower case.
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", String::as_str)
    }
}

/// A whole reply. Recordings and scripts store it as JSON.
#[derive(Clone, Serialize, Deserialize)]
pub struct Reply {
    /// The status code.
    pub status: u16,
    /// Names and values, without `content-length`.
    pub headers: Vec<(String, String)>,
    /// The body.
    pub body: String,
}

impl Reply {
    /// A reply whose only header is its media type.
    pub fn new(status: u16, media_type: &str, body: impl ToString) -> Self {
        Self {
            status,
            headers: vec![("content-type".into(), media_type.into())],
            body: body.to_string(),
        }
    }

    /// A temporary redirect.
    pub fn redirect(location: String) -> Self {
        Self {
            status: 302,
            headers: vec![("location".into(), location)],
            body: String::new(),
        }
    }

    /// The reply as it is sent.
    pub fn to_bytes(&self) -> Vec<u8> {
        let status = reqwest::StatusCode::from_u16(self.status).ok();
        let reason = status.and_then(|status| status.canonical_reason());
        let mut text = format!(
            "HTTP/1.1 {} {}\r\n",
            self.status,
            reason.unwrap_or("Unknown")
        );
        for (name, value) in &self.headers {
            text += &format!("{name}: {value}\r\n");
        }
        text += &format!("content-length: {}\r\n\r\n", self.body.len());
        text += &self.body;
        text.into_bytes()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn requests_on_one_connection_are_read_in_turn() {
        let text =
            "POST /a?q=c%23+x&q=2 HTTP/1.1\r\nContent-Length: 2\r\n\r\nhiGET /b HTTP/1.1\r\n\r\n";
        let mut input = text.as_bytes();

        let first = Seen::read(&mut input).unwrap();
        assert_eq!(first.path(), "/a");
        assert_eq!(first.parameter("q"), "c# x");
        assert_eq!(first.find_parameter("absent"), None);
        assert_eq!(first.body, "hi");

        assert_eq!(Seen::read(&mut input).unwrap().target, "/b");
        assert!(Seen::read(&mut input).is_none());
    }

    #[test]
    fn what_is_not_a_request_is_refused() {
        for text in [
            "",
            "hello\r\n\r\n",
            "POST / HTTP/1.1\r\ncontent-length: many\r\n\r\n",
        ] {
            assert!(Seen::read(&mut text.as_bytes()).is_none(), "{text}");
        }
    }

    #[test]
    fn a_replys_length_is_in_bytes() {
        let expected = "HTTP/1.1 200 OK\r\ncontent-type: text/plain\r\ncontent-length: 2\r\n\r\né";
        assert_eq!(
            Reply::new(200, "text/plain", "é").to_bytes(),
            expected.as_bytes()
        );
    }
}
