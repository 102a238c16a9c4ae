//! The sandbox and the pool, tried by a guest that makes no checks of its own.

use super::{Runtime, code};
use crate::library::LiveLibrary;
use crate::options::Config;
use crate::sandbox::Sandbox;
use crate::sandbox::policy::{AllowedBy, Policy, Purpose, Rule};
use proptest::prelude::*;
use std::io::{Read, Write};
use std::net::TcpListener;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

static PROBE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/probe.cwasm"));
const TIME_LIMIT: Duration = Duration::from_secs(2);

/// A loopback site that gives one reply to everything, and counts its connections.
struct Site {
    port: u16,
    url: String,
    visits: Arc<AtomicUsize>,
}

impl Site {
    /// `head` is the reply's status, and any headers.
    fn start(head: &str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let reply = format!("HTTP/1.1 {head}\r\nconnection: close\r\ncontent-length: 2\r\n\r\nhi");
        let visits = Arc::new(AtomicUsize::new(0));
        let counter = visits.clone();
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                counter.fetch_add(1, Ordering::SeqCst);
                let request = stream.read(&mut [0; 4096]);
                let _ = request.and_then(|_| stream.write_all(reply.as_bytes()));
            }
        });
        Self {
            port,
            url: format!("http://127.0.0.1:{port}/"),
            visits,
        }
    }

    fn visits(&self) -> usize {
        self.visits.load(Ordering::SeqCst)
    }
}

fn probe(rules: Vec<Rule>) -> Runtime {
    let config = Config {
        data_dir: "no library".into(),
        ..Config::default()
    };
    let component = code::load_copy(PROBE).unwrap();
    let library = LiveLibrary::new(&config, None, false).unwrap();
    let sandbox = Sandbox::with_policy(Policy { rules }, &config.options);
    Runtime::from_parts(component, library, Arc::default(), sandbox, TIME_LIMIT).unwrap()
}

fn probe_allowing(url: &str, purpose: Purpose, allowed_by: AllowedBy) -> Runtime {
    probe(vec![Rule::new(url, purpose, allowed_by).unwrap()])
}

/// What the probe says to an order or a URL, or else the fault that stopped it.
async fn tell(runtime: &Runtime, order: &str) -> String {
    match runtime.message(order.as_bytes()).await {
        Ok(reply) => String::from_utf8(reply).unwrap(),
        Err(fault) => fault.to_string(),
    }
}

#[tokio::test]
async fn neither_a_request_nor_a_redirect_reaches_an_origin_off_the_list() {
    let other = Site::start("200 OK");
    let allowed = Site::start(&format!("302 Found\r\nlocation: {}", other.url));
    let runtime = probe_allowing(&allowed.url, Purpose::Documentation, AllowedBy::Operator);
    assert_eq!(tell(&runtime, &allowed.url).await, "302 hi");
    let denied = [
        other.url.clone(),
        allowed.url.replace("http:", "https:"),
        allowed.url.replace("127.0.0.1", "localhost"),
    ];
    for url in denied {
        let reply = tell(&runtime, &url).await;
        assert!(reply.contains("HttpRequestDenied"), "{url}");
    }
    assert_eq!(allowed.visits(), 1);
    assert_eq!(other.visits(), 0);
}

#[tokio::test]
async fn a_name_that_resolves_to_a_private_address_is_refused_unless_the_operator_named_it() {
    let site = Site::start("200 OK");
    let url = site.url.replace("127.0.0.1", "localhost");

    let by_default = probe_allowing(&url, Purpose::Documentation, AllowedBy::Default);
    assert!(tell(&by_default, &url).await.contains("private address"));
    assert_eq!(site.visits(), 0);

    let by_operator = probe_allowing(&url, Purpose::Documentation, AllowedBy::Operator);
    assert_eq!(tell(&by_operator, &url).await, "200 hi");
}

#[tokio::test]
async fn a_trap_an_endless_loop_a_leak_or_exhausted_memory_costs_only_its_call_and_its_instance() {
    let runtime = probe(Vec::new());
    let cases = [
        ("trap", "failed on this call"),
        ("hoard", "failed on this call"),
        ("hoard handles", "failed on this call"),
        ("leave a handle", "done"),
        ("spin", "longer than 2 s"),
    ];
    for (order, message) in cases {
        assert_eq!(tell(&runtime, "count").await, "1", "before {order}");
        assert_eq!(tell(&runtime, "count").await, "2", "before {order}");
        assert!(tell(&runtime, order).await.contains(message), "{order}");
    }
}

#[tokio::test]
async fn a_guest_that_spins_holds_up_no_other_even_on_one_thread() {
    let runtime = probe(Vec::new());
    tokio::select! {
        biased;
        _ = tell(&runtime, "spin") => panic!("the other call waited for the deadline"),
        count = tell(&runtime, "count") => assert_eq!(count, "1"),
    }
}

#[test]
fn the_component_can_do_only_what_these_imports_allow() {
    let decoded = wit_component::decode(code::COMPONENT).unwrap();
    let wit_component::DecodedWasm::Component(resolve, world) = decoded else {
        panic!("not a component")
    };
    let world = &resolve.worlds[world];
    let sorted_names = |keys: Vec<_>| {
        let mut names = Vec::new();
        for key in keys {
            let with_version = resolve.name_world_key(key);
            names.push(with_version.split('@').next().unwrap().to_owned());
        }
        names.sort();
        names
    };
    let imports = [
        "dotnet-docs:server/feed",
        "dotnet-docs:server/gate",
        "dotnet-docs:server/library",
        "wasi:cli/stderr",
        "wasi:clocks/monotonic-clock",
        "wasi:clocks/wall-clock",
        "wasi:http/outgoing-handler",
        "wasi:http/types",
        "wasi:io/error",
        "wasi:io/poll",
        "wasi:io/streams",
        "wasi:random/random",
    ];
    assert_eq!(sorted_names(world.imports.keys().collect()), imports);
    let exports = [
        "dotnet-docs:server/command-line",
        "dotnet-docs:server/docs",
        "dotnet-docs:server/exchange",
        "wasi:http/incoming-handler",
    ];
    assert_eq!(sorted_names(world.exports.keys().collect()), exports);
}

/// A host and one of `ports`. Every spelling is of loopback, so even a failing test reaches nothing else.
fn authority(ports: [u16; 2]) -> impl Strategy<Value = String> {
    let host = "127\\.0\\.0\\.1|127\\.1|0x7f\\.0\\.0\\.1|2130706433|localhost";
    let leading_zero = "0?";
    let port = prop::sample::select(ports.to_vec());
    (host, leading_zero, port).prop_map(|(host, zero, port)| format!("{host}:{zero}{port}"))
}

/// A URL with two authorities, of which different parsers might take different ones.
fn ambiguous_url(ports: [u16; 2]) -> impl Strategy<Value = String> {
    let separator = "/|@|/@|#@|\\?@|%40|\\\\@";
    let parts = (authority(ports), separator, authority(ports));
    parts.prop_map(|(first, separator, second)| format!("http://{first}{separator}{second}/"))
}

#[test]
fn the_allow_list_agrees_with_the_address_that_is_dialled() {
    let tokio = tokio::runtime::Runtime::new().unwrap();
    let allowed = Site::start("200 OK");
    let other = Site::start("200 OK");
    let runtime = probe_allowing(&allowed.url, Purpose::Api, AllowedBy::Operator);
    let urls = ambiguous_url([allowed.port, other.port]);
    let config = ProptestConfig {
        cases: 300,
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    proptest!(config, |(url in urls)| {
        let before = allowed.visits();
        let was_answered = tokio.block_on(tell(&runtime, &url)) == "200 hi";
        prop_assert_eq!(allowed.visits() - before, usize::from(was_answered));
        prop_assert_eq!(other.visits(), 0);
    });
    assert!(allowed.visits() > 10);
}
