//! The component's inner crates, run natively over bytes in memory.

use index::file::{Source, Span};
use index::manifest::{Kind, Set};
use mcp::platform::{Incoming, NetError, Outgoing, Platform};
use mcp::settings::Settings;
use std::cell::RefCell;
use std::rc::Rc;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

#[derive(Default)]
pub struct Canned {
    /// What every request gets: a media type and a body.
    pub reply: RefCell<(&'static str, Vec<u8>)>,
    pub last_record: RefCell<String>,
}

impl Platform for Canned {
    fn send(&self, requests: Vec<Outgoing>, _: Duration) -> Vec<Result<Incoming, NetError>> {
        let (media_type, body) = &*self.reply.borrow();
        let mut reply = Incoming::new(body.clone());
        reply.headers_mut().insert(
            "content-type",
            media_type.parse().expect("it is a header value"),
        );
        requests.iter().map(|_| Ok(reply.clone())).collect()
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

    fn record(&self, entry: &str) {
        entry.clone_into(&mut self.last_record.borrow_mut());
    }
}

struct Shared(Rc<Vec<u8>>);

impl Source for Shared {
    fn read(&self, spans: &[Span]) -> Vec<u8> {
        self.0.read(spans)
    }
}

pub fn guide_topics() -> Vec<String> {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../../host/guide"))
        .expect("the guide is in the checkout");
    folder
        .flatten()
        .filter_map(|entry| std::fs::read_to_string(entry.path()).ok())
        .collect()
}

/// The dispatcher, over the guide and `sets`. It is offline unless `platform` already has a reply.
pub fn server(mut sets: Vec<(Set, Vec<u8>)>, platform: Rc<Canned>) -> mcp::Server {
    let guide = Set {
        name: "guide".into(),
        kind: Kind::Guide,
        base_url: format!("{}/", index::urls::LEARN),
        ..Set::default()
    };
    static GUIDE: LazyLock<Vec<u8>> =
        LazyLock::new(|| indexer::guide::index(&guide_topics()).expect("the guide is valid"));
    sets.insert(0, (guide, GUIDE.clone()));
    let (sets, files): (_, Vec<_>) = sets
        .into_iter()
        .map(|(set, file)| (set, Rc::new(file)))
        .unzip();
    let mut settings = Settings::default();
    settings.docs.offline = platform.reply.borrow().0.is_empty();
    let library = docs::Library::new(sets, move |number| Box::new(Shared(files[number].clone())));
    let docs = Rc::new(docs::Docs::new(
        settings.docs.clone(),
        platform.clone(),
        library,
    ));
    mcp::Server::new(settings, platform, docs).expect("there is no catalog to refuse")
}

pub fn call(tool: &str, arguments: serde_json::Value) -> Vec<u8> {
    serde_json::json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": { "name": tool, "arguments": arguments } }).to_string().into()
}
