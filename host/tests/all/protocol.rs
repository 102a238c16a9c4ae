//! Both eras of MCP on both transports, and input that is broken or too large.

use crate::support::*;
use serde_json::{Value, json};
use std::io::Write;

pub const REVISIONS: [&str; 5] = [
    "2024-11-05",
    "2025-03-26",
    "2025-06-18",
    "2025-11-25",
    "2026-07-28",
];

pub fn modern(mut message: Value) -> Value {
    message["params"]["_meta"] = json!({ "io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {} });
    message
}

/// A Learn whose pages wait for the latch.
fn slow_learn() -> (Site, Latch) {
    let latch = Latch::default();
    let own = latch.clone();
    let site = Site::new(move |_| {
        own.wait();
        markdown_reply("# Slow\n\nAt last.")
    });
    (site, latch)
}

fn slow_fetch(id: u32) -> Value {
    call(
        id,
        "fetch_dotnet_doc",
        json!({ "url": format!("{LEARN}/dotnet/slow{id}") }),
    )
}

#[test]
fn every_revision_gets_the_same_answer_on_both_transports() {
    let machine = Machine::new();
    let mut session = machine.stdio(&[]);
    let server = machine.http(&[]);
    let search = call(
        0,
        "search_dotnet_docs",
        json!({ "query": "IAsyncEnumerable cancellation token best practices", "top": "2", "scope": null }),
    );
    let expected = machine.search(&[
        "IAsyncEnumerable cancellation token best practices",
        "--top",
        "2",
    ]);
    check(
        &expected["results"][0].to_string(),
        &[
            "EnumeratorCancellation",
            "model-written",
            "\"source\":\"guide\"",
        ],
    );
    for revision in &REVISIONS[..4] {
        let result = &session.ask(&request(
            1,
            "initialize",
            json!({ "protocolVersion": revision }),
        ))["result"];
        assert_eq!(
            (&result["protocolVersion"], &result["serverInfo"]["name"]),
            (&json!(revision), &json!("dotnet-docs"))
        );
        let reply = server
            .post(
                "/mcp",
                &[&format!("mcp-protocol-version: {revision}")],
                &search,
            )
            .json();
        assert_eq!(
            (
                &reply["id"],
                &reply["result"]["structuredContent"],
                &reply["result"]["resultType"]
            ),
            (&json!(0), &expected, &Value::Null)
        );
    }
    assert_eq!(
        session.ask(&request(
            1,
            "initialize",
            json!({ "protocolVersion": "2026-07-28" })
        ))["result"]["protocolVersion"],
        "2025-11-25"
    );
    let reply = session.ask(&modern(search));
    assert_eq!(
        (
            &reply["result"]["structuredContent"],
            &reply["result"]["resultType"]
        ),
        (&expected, &json!("complete"))
    );
    check(
        &session
            .ask(&modern(request(2, "tools/list", json!({}))))
            .to_string(),
        &["ttlMs", "cacheScope", "!$schema"],
    );
}

#[test]
fn modern_requests_must_mirror_their_headers() {
    let server = Machine::new().http(&[]);
    let version = "mcp-protocol-version: 2026-07-28";
    let list = modern(request(1, "tools/list", json!({})));
    let search = modern(call(1, "search_dotnet_docs", json!({ "query": "span" })));
    for (headers, message, status, code) in [
        (
            &[version, "mcp-method: tools/list"][..],
            &list,
            200,
            Value::Null,
        ),
        (
            &[
                version,
                "mcp-method: tools/call",
                "mcp-name: =?base64?c2VhcmNoX2RvdG5ldF9kb2Nz?=",
            ],
            &search,
            200,
            Value::Null,
        ),
        (
            &[version, "mcp-method: tools/call", "mcp-name: other"],
            &search,
            400,
            json!(-32020),
        ),
        (&[version], &list, 400, json!(-32020)),
        (
            &[version, "mcp-method: tools/list"],
            &request(1, "tools/list", json!({})),
            400,
            json!(-32602),
        ),
        (
            &[version, "mcp-method: ping"],
            &modern(request(1, "ping", json!({}))),
            404,
            json!(-32601),
        ),
        (
            &["mcp-protocol-version: 1999-01-01"],
            &request(1, "ping", json!({})),
            400,
            json!(-32022),
        ),
        (
            &[],
            &request(1, "prompts/list", json!({})),
            200,
            json!(-32601),
        ),
    ] {
        let reply = server.post("/mcp", headers, message);
        assert_eq!(
            (reply.status, &reply.json()["error"]["code"]),
            (status, &code),
            "{headers:?} {message}"
        );
    }
    let notification = json!({ "jsonrpc": "2.0", "method": "notifications/initialized" });
    let refusal = server
        .post("/mcp", &["mcp-protocol-version: 1999-01-01"], &notification)
        .json();
    check(
        &refusal["error"]["data"].to_string(),
        &[r#""requested":"1999-01-01""#, "2026-07-28"],
    );
}

#[test]
fn headers_are_refused_just_past_their_limit() {
    let server = Machine::new().http(&[]);
    let status = |size: usize| {
        server
            .get("/healthz", &[&format!("x-long: {}", "a".repeat(size))])
            .status
    };
    assert_eq!([status(63 << 10), status(65 << 10)], [200, 431]);
}

#[test]
fn http_guards_come_before_everything() {
    let server = Machine::new().http(&[]);
    let ping = request(1, "ping", json!({}));
    assert_eq!(
        server
            .post("/mcp", &["origin: https://evil.example"], &ping)
            .status,
        403
    );
    assert_eq!(
        server.post("/mcp", &["host: evil.example"], &ping).status,
        403
    );
    assert_eq!(
        server
            .post("/mcp", &[&format!("origin: {}", server.url)], &ping)
            .status,
        200
    );
    assert_eq!(server.get("/mcp", &[]).status, 405);
    assert_eq!(
        server
            .post(
                "/mcp",
                &[],
                &json!({ "jsonrpc": "2.0", "method": "notifications/initialized" })
            )
            .status,
        202
    );
    assert_eq!(
        server.post("/mcp", &[], &json!("x".repeat(1 << 20))).status,
        413
    );
    assert_eq!(
        server
            .post("/mcp", &[], &json!([ping, ping]))
            .json()
            .as_array()
            .unwrap()
            .len(),
        2
    );
    assert_eq!(
        server.post("/mcp", &[], &json!(vec![&ping; 33])).status,
        400
    );
    assert_eq!(
        server
            .post(
                "/mcp",
                &["mcp-protocol-version: 2025-06-18"],
                &json!([ping])
            )
            .status,
        400
    );
    assert_eq!(
        server.get("/healthz", &["host: balancer.example"]).status,
        200
    );
    let statuses = [
        ("search_dotnet_docs", json!({ "query": "linq" })),
        ("search_dotnet_docs", json!({})),
        ("nothing", json!({})),
    ];
    assert_eq!(
        statuses.map(|(tool, body)| server.post(&format!("/execute/{tool}"), &[], &body).status),
        [200, 400, 404]
    );
}

#[test]
fn a_client_may_write_more_than_a_pipe_holds_before_it_reads() {
    let mut session = Machine::new().stdio(&[]);
    session.ask(&request(0, "ping", json!({})));
    let writer = std::thread::spawn(move || {
        for id in 0..100 {
            session.send(
                request(id, "tools/list", json!({ "padding": "x".repeat(4000) })).to_string(),
            );
            // So that each call is the only one, until replies back up.
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
        session
    });
    eventually(|| writer.is_finished());
    let mut session = writer.join().unwrap();
    assert!((0..100).all(|_| session.receive()["result"]["tools"].is_array()));
}

#[test]
fn a_bad_line_gets_one_error_and_the_next_is_served() {
    let mut session = Machine::new().stdio(&[]);
    let oversized = vec![b'x'; 5 << 20];
    let nested = vec![b'['; 100_000];
    for (line, code) in [
        (&b"{broken"[..], -32700),
        (b"\xff\xfe", -32700),
        (&oversized, -32600),
        (&nested, -32700),
        (
            b"{\"id\":null,\"jsonrpc\":\"2.0\",\"method\":\"ping\"}",
            -32600,
        ),
    ] {
        session.send(line);
        let reply = session.receive();
        assert_eq!(
            (&reply["error"]["code"], reply.get("id")),
            (&json!(code), None)
        );
        session.send(format!("\u{feff}{}\r", request(7, "ping", json!({}))));
        assert_eq!(session.receive()["id"], 7);
    }
}

#[test]
fn a_bad_argument_is_a_result_that_says_what_to_do() {
    let mut session = Machine::new().stdio(&[]);
    for (arguments, advice) in [
        (json!({}), "`query` is required"),
        (json!({ "query": "  " }), "is empty"),
        (json!({ "query": "x".repeat(200_001) }), "200000"),
        (json!({ "query": "x", "top": 21 }), "20"),
        (
            json!({ "query": "x", "limit": 3 }),
            "This tool takes: query, top",
        ),
        (
            json!({ "query": "x", "scope": "Java" }),
            "Entity Framework Core",
        ),
        (json!({ "query": "x", "version": "newest" }), "net48"),
        (json!({ "query": "x", "locale": "en-us&$top=1" }), "es-es"),
    ] {
        check(
            &session.text("search_dotnet_docs", arguments),
            &["ERROR", advice],
        );
    }
    check(
        &session.text(
            "search_dotnet_docs",
            json!({ "query": "routing", "scope": "aspnet-CORE", "version": 8 }),
        ),
        &["/aspnet/core/", ".NET 8"],
    );
}

#[test]
fn a_slow_call_holds_up_no_other_and_a_cancelled_one_is_never_answered() {
    let (learn, latch) = slow_learn();
    let mut session = Machine::with_learn(&learn).stdio(&[]);
    [1, 2]
        .map(slow_fetch)
        .iter()
        .for_each(|fetch| session.send(fetch.to_string()));
    eventually(|| learn.count() == 2);
    session.send(
        json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": { "requestId": 1 } })
            .to_string(),
    );
    assert_eq!(session.ask(&request(3, "ping", json!({})))["id"], 3);
    // Closing stdin finishes what is pending.
    session.process.0.stdin.take();
    latch.open();
    assert_eq!(
        [session.receive()["id"].clone(), session.receive()],
        [json!(2), Value::Null]
    );
    assert!(session.process.0.wait().unwrap().success());
}

#[test]
fn a_session_lets_its_own_client_cancel_over_http() {
    let (learn, _latch) = slow_learn();
    let machine = Machine::with_learn(&learn);
    let server = machine.http(&["--sessions", "--audit-file", "audit.jsonl"]);
    let head = server
        .post("/mcp", &[], &request(0, "initialize", json!({})))
        .head;
    let session = head
        .lines()
        .find(|line| line.starts_with("mcp-session-id"))
        .unwrap();
    std::thread::scope(|scope| {
        let pending = scope.spawn(|| server.post("/mcp", &[session], &slow_fetch(1)));
        eventually(|| learn.count() == 1);
        server.post(
            "/mcp",
            &[session],
            &json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": { "requestId": 1 } }),
        );
        check(&pending.join().unwrap().body, &["cancelled"]);
    });
    check(
        &machine.read("audit.jsonl"),
        &[
            "\"outcome\":\"cancelled\"",
            "anonymous:127.0.0.1",
            "\"session\":",
        ],
    );
}

#[test]
fn a_full_queue_sheds_load_and_a_signal_finishes_what_is_pending() {
    let (learn, latch) = slow_learn();
    let mut server = Machine::with_learn(&learn).http(&["--max-calls", "1", "--max-queue", "0"]);
    std::thread::scope(|scope| {
        let pending = scope.spawn(|| server.post("/mcp", &[], &slow_fetch(1)));
        eventually(|| learn.count() == 1);
        check(
            &server.post("/mcp", &[], &slow_fetch(2)).head,
            &["503", "retry-after"],
        );
        assert_eq!(server.get("/healthz", &[]).status, 200);
        if cfg!(unix) {
            std::process::Command::new("sh")
                .args(["-c", &format!("kill {}", server.process.0.id())])
                .status()
                .unwrap();
            eventually(|| std::net::TcpStream::connect(&server.url[7..]).is_err());
        }
        latch.open();
        check(&pending.join().unwrap().body, &["At last"]);
    });
    assert!(cfg!(windows) || server.process.0.wait().unwrap().success());
}

#[test]
#[cfg_attr(
    target_os = "macos",
    ignore = "it opens more files than macOS allows by default"
)]
fn idle_and_slow_clients_cannot_starve_others() {
    let server = Machine::new().http(&[]);
    let stall = |number: usize| {
        let mut stream = std::net::TcpStream::connect(&server.url[7..]).unwrap();
        stream
            .write_all(
                [
                    &b""[..],
                    b"POST /mcp HT",
                    b"POST /mcp HTTP/1.1\r\ncontent-length: 99\r\n\r\n{",
                ][number % 3],
            )
            .unwrap();
        stream
    };
    let _held: Vec<_> = (0..760).map(stall).collect();
    assert_eq!(
        server
            .post(
                "/execute/search_dotnet_docs",
                &[],
                &json!({ "query": "linq" })
            )
            .status,
        200
    );
}
