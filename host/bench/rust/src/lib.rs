//! The component's inner crates, run natively over bytes in memory.

use index::format::file::{ByteSource, Span};
use index::format::manifest::{Kind, Set};
use interface::settings::Settings;
use mcp::audit::Record;
use mcp::platform::{Incoming, NetError, Outgoing, Platform};
use serde_json::{Value, json};
use std::cell::RefCell;
use std::rc::Rc;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

/// A platform that gives every request the same reply. It keeps no history, which over millions of
/// calls would fill the memory.
#[derive(Default)]
pub struct Canned {
    reply: RefCell<Option<Incoming>>,
    last_record: RefCell<Option<Record>>,
}

impl Canned {
    /// Sets what every request gets from here on.
    pub fn reply_with(&self, media_type: &str, body: impl Into<Vec<u8>>) {
        let mut reply = Incoming::new(body.into());
        let media_type = media_type.parse().expect("it is a header value");
        reply.headers_mut().insert("content-type", media_type);
        self.reply.replace(Some(reply));
    }

    /// The audit record of the latest call.
    pub fn last_record(&self) -> Option<Record> {
        self.last_record.borrow().clone()
    }
}

impl Platform for Canned {
    fn send(&self, requests: Vec<Outgoing>, _: Duration) -> Vec<Result<Incoming, NetError>> {
        let reply = self.reply.borrow();
        requests
            .iter()
            .map(|_| reply.clone().ok_or(NetError::Timeout))
            .collect()
    }

    fn now(&self) -> Duration {
        Duration::ZERO
    }

    fn ticks(&self) -> Duration {
        static START: LazyLock<Instant> = LazyLock::new(Instant::now);
        START.elapsed()
    }

    fn random(&self) -> u64 {
        1
    }

    fn admit(&self, _: &str) -> u32 {
        0
    }

    fn record(&self, record: &Record) {
        self.last_record.replace(Some(record.clone()));
    }
}

/// An index file that every reader of a set shares.
struct SharedFile(Rc<Vec<u8>>);

impl ByteSource for SharedFile {
    fn read(&self, spans: &[Span]) -> Vec<u8> {
        self.0.read(spans)
    }
}

/// The text of each of the guide's files.
pub fn guide_topics() -> Vec<String> {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../guide");
    let entries = std::fs::read_dir(folder).expect("the guide is in the checkout");
    entries
        .flatten()
        .filter_map(|entry| std::fs::read_to_string(entry.path()).ok())
        .collect()
}

/// The dispatcher, over the guide and `indexed`. It is offline unless `platform` already has a reply.
pub fn server(indexed: Vec<(Set, Vec<u8>)>, platform: Rc<Canned>) -> mcp::Server {
    server_with(Settings::default(), indexed, platform).expect("there is no catalog to refuse")
}

/// As [`server`], with settings that may hold a catalog.
pub fn server_with(
    mut settings: Settings,
    indexed: Vec<(Set, Vec<u8>)>,
    platform: Rc<Canned>,
) -> Result<mcp::Server, mcp::catalog::Error> {
    static GUIDE: LazyLock<Vec<u8>> =
        LazyLock::new(|| indexer::guide::index(&guide_topics()).expect("the guide is valid"));
    let guide = Set {
        name: "guide".into(),
        kind: Kind::Guide,
        base_url: format!("{}/", index::dotnet::urls::LEARN),
        ..Set::default()
    };
    let mut sets = vec![guide];
    let mut files = vec![Rc::new(GUIDE.clone())];
    for (set, file) in indexed {
        sets.push(set);
        files.push(Rc::new(file));
    }
    let library = docs::Library::new(sets, move |number| {
        Box::new(SharedFile(files[number].clone()))
    });

    settings.docs.offline = platform.reply.borrow().is_none();
    let application = docs::Documentation::new(settings.docs, platform.clone(), library);
    mcp::Server::new(settings.server, platform, Rc::new(application))
}

/// The message that calls a tool.
pub fn call(tool: &str, arguments: Value) -> Vec<u8> {
    let params = json!({ "name": tool, "arguments": arguments });
    let message = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params });
    message.to_string().into_bytes()
}
