//! The sandbox and the pool, tried by a guest that makes no checks of its own.

use super::*;
use crate::sandbox::policy::{Policy, Purpose, Rule, is_public_address};
use proptest::prelude::*;
use std::io::{Read, Write};
use std::net::TcpListener;

/// A loopback site that gives one reply to everything, and counts its connections.
fn site(head: String) -> (String, Arc<AtomicUsize>) {
    let (listener, visits) = (
        TcpListener::bind("127.0.0.1:0").unwrap(),
        Arc::new(AtomicUsize::new(0)),
    );
    let (url, counted) = (
        format!("http://{}", listener.local_addr().unwrap()),
        visits.clone(),
    );
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            counted.fetch_add(1, Ordering::SeqCst);
            let _ = stream.read(&mut [0; 4096]).and_then(|_| {
                write!(
                    stream,
                    "HTTP/1.1 {head}\r\nconnection: close\r\ncontent-length: 2\r\n\r\nhi"
                )
            });
        }
    });
    (url, visits)
}

fn probe(rules: Vec<Rule>) -> Runtime {
    let config = Config {
        data_dir: "no library".into(),
        ..Config::default()
    };
    let component = code::copied(include_bytes!(concat!(env!("OUT_DIR"), "/probe.cwasm"))).unwrap();
    let sandbox = Sandbox::with(Policy(rules), &config.options);
    Runtime::of(
        component,
        Shelf::new(&config, None, false).unwrap(),
        Arc::default(),
        sandbox,
        2,
    )
    .unwrap()
}

async fn tell(runtime: &Runtime, order: &str) -> String {
    runtime.message(order.as_bytes()).await.map_or_else(
        |fault| fault.to_string(),
        |reply| String::from_utf8(reply).unwrap(),
    )
}

#[tokio::test]
async fn neither_a_request_nor_a_redirect_reaches_an_origin_off_the_list() {
    let (other, other_visits) = site("200 OK".into());
    let (allowed, allowed_visits) = site(format!("302 Found\r\nlocation: {other}/"));
    let runtime = probe(vec![
        Rule::new(&allowed, Purpose::Documentation, true).unwrap(),
    ]);
    assert_eq!(tell(&runtime, &format!("{allowed}/")).await, "302 hi");
    for url in [
        other,
        allowed.replace("http:", "https:"),
        allowed.replace("127.0.0.1", "localhost"),
    ] {
        assert!(
            tell(&runtime, &format!("{url}/"))
                .await
                .contains("HttpRequestDenied"),
            "{url}"
        );
    }
    assert_eq!(
        (
            allowed_visits.load(Ordering::SeqCst),
            other_visits.load(Ordering::SeqCst)
        ),
        (1, 0)
    );
}

#[tokio::test]
async fn a_name_that_resolves_to_a_private_address_is_refused_unless_the_operator_named_it() {
    let (url, visits) = site("200 OK".into());
    let url = url.replace("127.0.0.1", "localhost") + "/";
    let by_default = probe(vec![
        Rule::new(&url, Purpose::Documentation, false).unwrap(),
    ]);
    assert!(tell(&by_default, &url).await.contains("private address"));
    assert_eq!(visits.load(Ordering::SeqCst), 0);
    assert_eq!(
        tell(
            &probe(vec![Rule::new(&url, Purpose::Documentation, true).unwrap()]),
            &url
        )
        .await,
        "200 hi"
    );
}

#[tokio::test]
async fn a_trap_an_endless_loop_a_leak_or_exhausted_memory_costs_only_its_call_and_its_instance() {
    let runtime = probe(Vec::new());
    for (order, message) in [
        ("trap", "failed on this call"),
        ("hoard", "failed on this call"),
        ("hoard handles", "failed on this call"),
        ("leave a handle", "done"),
        ("spin", "longer than 2 s"),
    ] {
        assert_eq!(
            [tell(&runtime, "count").await, tell(&runtime, "count").await],
            ["1", "2"],
            "before {order}"
        );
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
    let wit_component::DecodedWasm::Component(resolve, world) =
        wit_component::decode(code::COMPONENT).unwrap()
    else {
        panic!("not a component")
    };
    let world = &resolve.worlds[world];
    let names = |keys: Vec<_>| {
        let mut names: Vec<_> = keys
            .into_iter()
            .map(|key| {
                resolve
                    .name_world_key(key)
                    .split('@')
                    .next()
                    .unwrap()
                    .to_owned()
            })
            .collect();
        names.sort();
        names.join(" ")
    };
    assert_eq!(
        names(world.imports.keys().collect()),
        "dotnet-docs:server/gate dotnet-docs:server/library wasi:cli/stderr wasi:clocks/monotonic-clock wasi:clocks/wall-clock \
         wasi:http/outgoing-handler wasi:http/types wasi:io/error wasi:io/poll wasi:io/streams wasi:random/random"
    );
    assert_eq!(
        names(world.exports.keys().collect()),
        "dotnet-docs:server/docs dotnet-docs:server/exchange wasi:http/incoming-handler"
    );
}

#[test]
fn private_and_link_local_addresses_are_not_public() {
    for address in [
        "10.0.0.1",
        "127.0.0.1",
        "169.254.0.9",
        "100.64.0.1",
        "0.0.0.0",
        "::1",
        "fe80::1",
        "fd00::1",
        "::ffff:192.168.0.1",
        "64:ff9b::a00:1",
    ] {
        assert!(!is_public_address(address.parse().unwrap()), "{address}");
    }
    assert!(
        ["203.0.113.7", "2001:db8::1"]
            .iter()
            .all(|address| is_public_address(address.parse().unwrap()))
    );
}

#[test]
fn the_allow_list_agrees_with_the_address_that_is_dialled() {
    let tokio = tokio::runtime::Runtime::new().unwrap();
    let ((allowed, allowed_visits), (other, other_visits)) =
        (site("200 OK".into()), site("200 OK".into()));
    let runtime = probe(vec![Rule::new(&allowed, Purpose::Api, true).unwrap()]);
    let ports = [&allowed, &other].map(|url| url.rsplit(':').next().unwrap().to_owned());
    // Every spelling here is of loopback, so even a failure of the test dials nothing else.
    let authority = || {
        (
            "127\\.0\\.0\\.1|127\\.1|0x7f\\.0\\.0\\.1|2130706433|localhost",
            "0?",
            prop::sample::select(ports.to_vec()),
        )
    };
    let url = (authority(), "/|@|/@|#@|\\?@|%40|\\\\@", authority()).prop_map(|(a, mark, b)| {
        format!("http://{}:{}{}{mark}{}:{}{}/", a.0, a.1, a.2, b.0, b.1, b.2)
    });
    let config = ProptestConfig {
        cases: 300,
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    proptest!(config, |(url in url)| {
        let before = allowed_visits.load(Ordering::SeqCst);
        let was_answered = tokio.block_on(tell(&runtime, &url)) == "200 hi";
        prop_assert_eq!((allowed_visits.load(Ordering::SeqCst) - before, other_visits.load(Ordering::SeqCst)), (usize::from(was_answered), 0));
    });
    assert!(allowed_visits.load(Ordering::SeqCst) > 10);
}
