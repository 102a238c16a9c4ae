//! Fuzzes what reads a NuGet feed's replies and a package's manifest.

#[path = "../../src/library/package_pages/nuspec.rs"]
mod nuspec;
#[path = "../../src/feed/protocol.rs"]
mod protocol;
#[path = "../../src/feed/version.rs"]
mod version;

use version::{Version, Wanted};

/// Takes the place of the host's client, which would use the network.
mod client {
    use interface::feed::Refusal;
    use serde::de::DeserializeOwned;
    use std::cell::RefCell;
    use std::collections::VecDeque;

    pub struct Client {
        pub replies: RefCell<VecDeque<String>>,
    }

    impl Client {
        pub fn document<T: DeserializeOwned>(&self, _: &str) -> Result<Option<T>, Refusal> {
            let Some(reply) = self.replies.borrow_mut().pop_front() else {
                return Ok(None);
            };
            serde_json::from_str(&reply).map_err(|_| failed("sent bad JSON"))
        }

        pub fn package(&self, _: &str) -> Result<Option<bytes::Bytes>, Refusal> {
            Ok(None)
        }
    }

    pub fn failed(what: &str) -> Refusal {
        Refusal::Failed(what.into())
    }
}

/// The text is a nuspec. Its first line is also a wanted version, and each later line a reply of the feed.
pub fn fuzz(text: &str) {
    let _ = nuspec::Nuspec::parse(text);

    let mut lines = text.lines();
    let first = lines.next();
    if let Some(version) = first.and_then(Version::parse) {
        let _ = version.to_string();
    }
    let Some(wanted) = Wanted::parse(first) else {
        return;
    };
    let replies = std::cell::RefCell::new(lines.map(String::from).collect());
    let remote = protocol::Remote {
        index: url::Url::parse("https://feed.example/index.json").expect("it is a URL"),
        client: client::Client { replies },
    };
    let _ = remote.find("a", &wanted);
}
