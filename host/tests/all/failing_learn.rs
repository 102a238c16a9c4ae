//! Whatever Learn does, a call ends with a labelled answer, and Learn is not hammered.

use crate::support::*;
use serde_json::json;
use std::io::Write;
use std::net::TcpStream;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

const HEAD: &[u8] = b"HTTP/1.1 200 OK\r\ncontent-type: application/json\r\n\r\n";
type Fault = fn(&Seen, &mut TcpStream) -> std::io::Result<()>;

fn good() -> Vec<u8> {
    results(&[("/dotnet/csharp/linq/", "LINQ", "LINQ queries.")])
}

fn sign_in() -> Vec<u8> {
    reply(
        "200 OK\r\ncontent-type: text/html",
        "<html><body><main><h1>Hotel Wi-Fi</h1></main></body></html>",
    )
}

#[test]
fn every_failure_ends_in_the_guide_or_a_clear_error() {
    let faults: [(Fault, &str); 10] = [
        (
            |_, stream| std::io::copy(stream, &mut std::io::sink()).map(drop),
            "in time",
        ),
        (
            |_, stream| {
                HEAD.iter()
                    .chain([b' '].iter().cycle())
                    .take(2000)
                    .try_for_each(|byte| {
                        stream
                            .write_all(&[*byte])
                            .map(|()| std::thread::sleep(Duration::from_millis(20)))
                    })
            },
            "in time",
        ),
        (
            |_, stream| stream.write_all(&good()[..120]),
            "connection failed",
        ),
        (
            |_, stream| {
                (0..4096).try_for_each(|number| {
                    stream.write_all(if number == 0 { HEAD } else { &[b' '; 65536] })
                })
            },
            "larger than 8 MiB",
        ),
        (
            |_, stream| {
                stream.write_all(b"HTTP/1.1 200 OK\r\ncontent-encoding: gzip\r\n\r\n")?;
                let mut bomb = flate2::write::GzEncoder::new(stream, flate2::Compression::fast());
                (0..1024).try_for_each(|_| bomb.write_all(&[b' '; 65536]))
            },
            "larger than 8 MiB",
        ),
        (
            |_, stream| stream.write_all(&reply("503 Service Unavailable", "")),
            "503",
        ),
        (
            |_, stream| stream.write_all(&reply("429 Too Many Requests", "")),
            "Microsoft Learn was left out",
        ),
        (
            |seen, stream| {
                stream.write_all(&reply(
                    &format!("302 Found\r\nlocation: {}", seen.target),
                    "",
                ))
            },
            "loop",
        ),
        (|_, stream| stream.write_all(&sign_in()), "sign-in page"),
        (
            |_, stream| stream.write_all(&json_reply(json!({ "hits": [{ "link": "x" }] }))),
            "known form",
        ),
    ];
    std::thread::scope(|scope| {
        for (fault, cause) in faults {
            let machine = Arc::new(Machine::with_learn(&Site::raw(fault)));
            let other = machine.clone();
            scope.spawn(move || {
                check(
                    &machine.run(&["search", "linq"]),
                    &["built-in guide", "Microsoft Learn was left out", cause],
                )
            });
            scope.spawn(move || {
                check(
                    &other.exits(1, &["fetch", "/dotnet/csharp/linq/"]),
                    &["cannot be read", "dotnet-docs search", "!Hotel"],
                )
            });
        }
    });
    let closed = std::net::TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap();
    let machine = Machine {
        variables: vec![("DOTNET_DOCS_LEARN_URL", format!("http://{closed}"))],
        ..Machine::new()
    };
    check(
        &machine.run(&["search", "linq"]),
        &["built-in guide", "connection failed"],
    );
}

/// A Learn that gives the reply whose number is set.
fn switchable(replies: Vec<Vec<u8>>) -> (Site, Arc<AtomicUsize>) {
    let switch = Arc::new(AtomicUsize::new(0));
    let own = switch.clone();
    (
        Site::new(move |_| replies[own.load(SeqCst)].clone()),
        switch,
    )
}

#[test]
fn the_breaker_spares_later_calls_and_recovers_by_itself() {
    for failure in [
        "500 Oops",
        "429 Slow Down",
        "429 Slow Down\r\nretry-after: 3",
    ] {
        let (learn, switch) = switchable(vec![reply(failure, ""), good()]);
        let mut session = Machine::with_learn(&learn).stdio(&[
            "--rest-seconds",
            if failure.contains("retry") {
                "500"
            } else {
                "3"
            },
        ]);
        check(&session.search("linq"), &["built-in guide"]);
        assert!((1..=4).contains(&learn.take().len()));
        check(&session.search("span"), &["built-in guide", "left alone"]);
        assert_eq!(learn.count(), 0, "{failure}");
        switch.store(1, SeqCst);
        eventually(|| session.search("linq").contains("Microsoft Learn, live"));
    }
}

#[test]
fn answers_are_cached_failures_are_not_and_a_stale_answer_is_labelled() {
    let (learn, switch) = switchable(vec![sign_in(), good(), reply("500 Oops", "")]);
    let machine = Machine::with_learn(&learn);
    let mut session = machine.stdio(&[]);
    let mut forgetful = machine.stdio(&["--cache-seconds", "0"]);
    check(&session.search("linq"), &["built-in guide"]);
    switch.store(1, SeqCst);
    check(&session.search("linq"), &["Microsoft Learn, live"]);
    check(&forgetful.search("linq"), &["Microsoft Learn, live"]);
    learn.take();
    switch.store(2, SeqCst);
    check(
        &session.search("linq"),
        &["Source: Microsoft Learn", "!stale"],
    );
    assert!(
        learn
            .take()
            .iter()
            .all(|seen| !seen.target.starts_with("/api/"))
    );
    check(
        &forgetful.search("linq"),
        &["stale cached copy", "!built-in guide"],
    );
}

#[test]
fn identical_requests_become_one_and_at_most_four_run_at_once() {
    let latch = Latch::default();
    let own = latch.clone();
    let learn = Site::new(move |seen| {
        own.wait();
        markdown_reply(&format!("# Page\n\nIt is {}.", seen.target))
    });
    let mut session = Machine::with_learn(&learn).stdio(&[]);
    for id in 0..18 {
        session.send(
            call(
                id,
                "fetch_dotnet_doc",
                json!({ "url": format!("{LEARN}/dotnet/p{}", id % 6) }),
            )
            .to_string(),
        );
    }
    eventually(|| learn.count() >= 4);
    std::thread::sleep(Duration::from_millis(400));
    assert_eq!(learn.count(), 4);
    latch.open();
    for reply in (0..18).map(|_| session.receive()) {
        check(
            &text_of(&reply["result"]),
            &[&format!(
                "It is /en-us/dotnet/p{}.",
                reply["id"].as_u64().unwrap() % 6
            )],
        );
    }
    assert_eq!(learn.count(), 6);
}
