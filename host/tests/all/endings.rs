//! What happens when the other side stops reading, stops sending or goes away.

use crate::protocol::modern;
use crate::support::*;
use serde_json::{Value, json};
use std::io::{Read, Write};
use std::net::{Shutdown, TcpStream};
use std::time::Duration;

const MODERN_FETCH: &str = "mcp-protocol-version: 2026-07-28\r\n\
    mcp-method: tools/call\r\nmcp-name: fetch_dotnet_doc\r\n";

fn fetch() -> Value {
    let arguments = json!({ "url": format!("{LEARN}/dotnet/slow") });
    call(1, "fetch_dotnet_doc", arguments)
}

fn send(server: &Server, headers: &str, message: &Value) -> TcpStream {
    let address = server.url.trim_start_matches("http://");
    let body = message.to_string();
    let length = body.len();
    let head = format!("POST /mcp HTTP/1.1\r\nhost: {address}\r\ncontent-length: {length}\r\n");
    let mut stream = TcpStream::connect(address).unwrap();
    let whole = format!("{head}{headers}\r\n{body}");
    stream.write_all(whole.as_bytes()).unwrap();
    stream
}

#[test]
fn a_client_that_has_finished_sending_gets_its_reply() {
    let learn = Site::new(|_| {
        std::thread::sleep(Duration::from_millis(300));
        markdown_reply("# Slow\n\nAt last.")
    });
    let machine = Machine::with_learn(&learn);
    let server = machine.http(&[]);
    for (headers, message) in [(MODERN_FETCH, modern(fetch())), ("", fetch())] {
        let mut stream = send(&server, headers, &message);
        stream.shutdown(Shutdown::Write).unwrap();
        let mut reply = String::new();
        stream.read_to_string(&mut reply).unwrap();
        assert!(reply.starts_with("HTTP/1.1 200 OK\r\n"), "{reply}");
        check(&reply, &["At last"]);
    }
}

#[test]
fn a_modern_client_that_goes_away_cancels_its_call() {
    let latch = Latch::default();
    let own = latch.clone();
    let learn = Site::new(move |_| {
        own.wait();
        markdown_reply("# Slow")
    });
    let machine = Machine::with_learn(&learn);
    let server = machine.http(&["--audit-file", "audit.jsonl"]);
    let stream = send(&server, MODERN_FETCH, &modern(fetch()));
    eventually(|| learn.count() == 1);
    drop(stream);
    eventually(|| {
        machine
            .read("audit.jsonl")
            .contains("\"outcome\":\"cancelled\"")
    });
    latch.open();
}

#[test]
#[cfg(unix)]
fn a_signal_ends_a_server_whose_client_has_stopped_reading() {
    for signal in ["TERM", "INT"] {
        let machine = Machine::new();
        let mut session = machine.stdio(&[]);
        session.ask(&request(0, "ping", json!({})));
        // The requests fit in a pipe, and their replies do not.
        for id in 1..200 {
            session.send(request(id, "tools/list", json!({})).to_string());
        }
        session.receive();
        let kill = format!("kill -s {signal} {}", session.process.0.id());
        let mut shell = std::process::Command::new("sh");
        assert!(shell.args(["-c", &kill]).status().unwrap().success());
        eventually(|| session.process.0.try_wait().unwrap().is_some());
        assert!(session.process.0.wait().unwrap().success(), "{signal}");
    }
}

#[test]
fn a_closed_pipe_is_no_error() {
    let machine = Machine::new();
    for arguments in [
        &["search", "linq"][..],
        &["doctor"],
        &["setup"],
        &["--help"],
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = machine.command(arguments).stdout(writer).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stderr), "", "{arguments:?}");
        assert!(output.status.success(), "{arguments:?}");
    }
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = machine.command(&["setup", "cursor", "--print"]);
    assert!(command.stderr(writer).output().unwrap().status.success());
}
