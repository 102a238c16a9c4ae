//! What the caller gave is what the API gets, and a reply keeps what the caller needs.

use crate::gateway::{SERVE, sign};
use crate::openapi::{assert_portable, catalog};
use crate::support::*;
use proptest::prelude::*;
use serde_json::json;

fn document(name: &str) -> Vec<u8> {
    std::fs::read(fixture("openapi").join(name)).unwrap()
}

/// A signed catalog of a document, and an API that only records.
fn gateway(name: &str, flags: &[&str]) -> (Machine, Site) {
    let api = Site::new(|_| reply("204 No Content", ""));
    let machine = Machine::new();
    sign(machine.write("api.json", document(name)), &api, flags);
    (machine, api)
}

/// A call as text, since a `Value` would round its numbers.
fn message(tool: &str, arguments: &str) -> String {
    let params = format!(r#"{{"name":"{tool}","arguments":{arguments}}}"#);
    format!(r#"{{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{params}}}"#)
}

/// The target and the body of the one request that the API has had.
fn received(api: &Site) -> String {
    let seen = api.take();
    assert_eq!(seen.len(), 1);
    let request = format!("{} {}", seen[0].target, seen[0].body);
    request.trim_end().to_owned()
}

/// What the API gets for a call, or else the refusal.
fn outcome(session: &mut Session, api: &Site, tool: &str, arguments: &str) -> String {
    session.send(message(tool, arguments));
    let text = text_of(&session.receive()["result"]);
    if text.starts_with("ERROR") {
        assert!(api.take().is_empty(), "{text}");
        return text;
    }
    received(api)
}

#[test]
fn digits_survive_every_transport() {
    let (machine, api) = gateway("values.json", &[]);
    let fields = r#""amount":99999999999999.99,"lines":[{"sku":9007199254740993,"price":1.10}]"#;
    let arguments = format!(r#"{{"id":1,{fields}}}"#);
    let expected = format!("/o/1 {{{fields}}}");

    let server = machine.http(&SERVE);
    let laptop = Machine::new();
    let sessions = [
        machine.stdio(&SERVE),
        laptop.stdio(&["--remote", &server.url]),
    ];
    for mut session in sessions {
        assert_eq!(outcome(&mut session, &api, "put", &arguments), expected);
    }
    let one = message("put", &arguments);
    let batch = format!(r#"[{{"jsonrpc":"2.0","id":2,"method":"ping"}},{one}]"#);
    for (line, body) in [
        ("POST /mcp", &one),
        ("POST /mcp", &batch),
        ("POST /execute/put", &arguments),
    ] {
        exchange(&server.url, line, &["content-type: application/json"], body);
        assert_eq!(received(&api), expected, "{body}");
    }
}

#[test]
fn any_decimal_reaches_a_query_and_a_body_as_it_was_written() {
    let (machine, api) = gateway("values.json", &[]);
    let server = machine.http(&SERVE);
    let config = ProptestConfig {
        cases: 50,
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    proptest!(config, |(number in r"-?(0|[1-9][0-9]{0,27})(\.[0-9]{1,28})?")| {
        let arguments = format!(r#"{{"id":1,"price":{number}}}"#);
        exchange(&server.url, "POST /execute/get", &[], &arguments);
        prop_assert_eq!(received(&api), format!("/o/1?price={number}"));

        let fields = format!(r#""amount":"{number}","vals":[{number}]"#);
        exchange(&server.url, "POST /execute/put", &[], &format!(r#"{{"id":1,{fields}}}"#));
        prop_assert_eq!(received(&api), format!("/o/1 {{{fields}}}"));
    });
}

#[test]
fn nulls_and_dotnets_forms_are_sent() {
    let (machine, api) = gateway("values.json", &["--catch-all", "path"]);
    for tool in catalog(&machine)["tools"].as_array().unwrap() {
        assert_portable(&tool["inputSchema"]);
    }
    let mut session = machine.stdio(&SERVE);
    for field in [
        r#""when":"2024-05-01T10:00:00""#,
        r#""step":19.99"#,
        r#""vals":[1,null]"#,
        r#""dict":{"a":null}"#,
        r#""note":null,"st":null"#,
        r#""u64":"18446744073709551615""#,
    ] {
        let arguments = format!(r#"{{"id":1,"amount":1,{field}}}"#);
        let expected = format!(r#"/o/1 {{"amount":1,{field}}}"#);
        assert_eq!(outcome(&mut session, &api, "put", &arguments), expected);
    }
    for (tool, arguments, expected) in [
        ("patch", r#"{"id":1,"note":null}"#, r#"/o/1 {"note":null}"#),
        (
            "get",
            r#"{"id":1,"price":0.000001,"st":null}"#,
            "/o/1?price=0.000001",
        ),
        ("get", r#"{"id":1,"t":"10:30:00"}"#, "/o/1?t=10%3A30%3A00"),
        (
            "get",
            r#"{"id":1,"ids":["9007199254740993"]}"#,
            "/o/1?ids=9007199254740993",
        ),
        ("file", r#"{"path":"a b/c?.txt"}"#, "/files/a%20b/c%3F.txt"),
        (
            "jp",
            r#"{"id":1,"body":[{"op":"replace","value":null}]}"#,
            r#"/jp/1 [{"op":"replace","value":null}]"#,
        ),
        (
            "put",
            r#"{"id":1,"amount":1,"pay":{"iban":"x","$type":"bank"}}"#,
            r#"/o/1 {"amount":1,"pay":{"$type":"bank","iban":"x"}}"#,
        ),
    ] {
        assert_eq!(outcome(&mut session, &api, tool, arguments), expected);
    }
    for (tool, arguments, reason) in [
        (
            "put",
            r#"{"id":1,"amount":1,"step":19.991}"#,
            "multiple of 0.01",
        ),
        ("put", r#"{"id":1,"amount":null}"#, "`amount` is required"),
        ("get", r#"{"id":1,"pageSize":"50000"}"#, "at most 100"),
        ("file", r#"{"path":"a/../b"}"#, "segment"),
    ] {
        check(
            &outcome(&mut session, &api, tool, arguments),
            &["ERROR", reason],
        );
    }
    check(
        &session.text("patch", json!({ "id": 1, "qty": null })),
        &["Not sent: `qty`, which cannot be null"],
    );
}

#[test]
fn an_integer_with_no_type_is_checked_and_capped() {
    let (machine, api) = gateway("untyped-int.json", &[]);
    let mut session = machine.stdio(&SERVE);
    for (tool, arguments, expected) in [
        ("ListCrates", r#"{"pageSize":50000}"#, "at most 100"),
        ("ListCrates", r#"{"bay":"north"}"#, "`bay` is not valid"),
        ("ListCrates", r#"{"pageSize":100}"#, "/crates?pageSize=100"),
        ("AddCrate", r#"{"bays":[1.5]}"#, "`bays/0` is not valid"),
    ] {
        check(&outcome(&mut session, &api, tool, arguments), &[expected]);
    }
}

#[test]
fn a_subtype_that_only_a_mapping_names_is_sent_with_its_tag_first() {
    let (machine, api) = gateway("discriminator-subtypes.json", &[]);
    let arguments = r#"{"height":3,"kind":"box"}"#;
    assert_eq!(
        outcome(&mut machine.stdio(&SERVE), &api, "AddParcel", arguments),
        r#"/parcels {"kind":"box","height":3}"#
    );
}

#[test]
fn a_renamed_argument_says_what_it_was() {
    let (machine, _) = gateway("renamed-arguments.json", &[]);
    let arguments = catalog(&machine)["tools"][0]["inputSchema"]["properties"].take();
    for (name, was) in [
        ("Packed_", "`Packed<`"),
        ("Packed__query", "`Packed>`"),
        ("top", "`$top`"),
    ] {
        check(&arguments[name]["description"].to_string(), &[was]);
    }
}

#[test]
fn a_served_document_gives_its_sound_operations_and_their_address() {
    let service = Site::new(|_| reply("200 OK", document("broken-ref.json")));
    let machine = Machine::new();
    let url = format!("{}/openapi/v1.json", service.url);
    check(
        &machine.run(&["catalog", "generate", &url, "-o", "catalog.json", "--all"]),
        &["skipped POST /rules", "points to nothing", "2 tools"],
    );
    let route = catalog(&machine)["routes"]["Ping"].take();
    assert_eq!(route["http"]["base_url"], service.url);
}

#[test]
fn references_lead_to_files_in_the_documents_folder_and_no_further() {
    let posting = |reference: &str| json!({ "post": { "parameters": [{ "in": "body", "schema": { "$ref": reference } }] } });
    let api = json!({
        "swagger": "2.0",
        "host": "api.example",
        "definitions": { "Count": { "type": "integer" } },
        "paths": {
            "/near": posting("parts/order.yaml"),
            "/far": posting("../outside.json"),
            "/absent": posting("absent.json"),
        },
    });
    let order = "properties:\n  count: {$ref: '../api.json#/definitions/Count'}\n  note: {$ref: '#/Note'}\n  cost: {$ref: 'cost.json'}\nNote: {type: string}\n";
    let machine = Machine::new();
    machine
        .write("spec/api.json", api.to_string())
        .write("spec/parts/order.yaml", order)
        .write("spec/parts/cost.json", r#"{"x-mcp-private":true}"#)
        .write("outside.json", "{}");
    check(
        &machine.run(&[
            "catalog",
            "generate",
            "spec/api.json",
            "-o",
            "catalog.json",
            "--all",
        ]),
        &["skipped POST /far", "skipped POST /absent", "1 tool"],
    );
    assert_eq!(
        catalog(&machine)["tools"][0]["inputSchema"]["properties"],
        json!({ "count": { "type": "integer" }, "note": { "type": "string" } })
    );
}

#[test]
fn a_reply_keeps_its_location_wait_paging_and_character_set_but_no_secret() {
    let api = Site::new(|seen| match seen.target.split('?').next().unwrap() {
        "/files/job" => reply("202 Accepted\r\nlocation: /jobs/7", ""),
        "/files/busy" => reply("429 Too Many Requests\r\nretry-after: 30", ""),
        "/files/list" => reply(
            "200 OK\r\nx-total-count: 42\r\nlink: </files/list?page=2&key=s3cret>\r\nset-cookie: a=b",
            "[]",
        ),
        "/files/wide" => reply(
            "200 OK\r\ncontent-type: text/plain; charset=utf-16",
            b"s\x003\0c\0r\0e\0t\0",
        ),
        _ => reply(
            "200 OK\r\ncontent-type: text/plain; charset=iso-8859-1",
            b"a\xf1o",
        ),
    });
    let mut machine = Machine::new();
    sign(
        machine.write("api.json", document("values.json")),
        &api,
        &[],
    );
    let upstream = format!(
        "origin = '{}'\nquery = 'key'\nsecret_env = 'API_SECRET'",
        api.url
    );
    machine.write("gateway.toml", format!("[[upstreams]]\n{upstream}"));
    machine.variables.extend([
        ("DOTNET_DOCS_CONFIG", "gateway.toml".into()),
        ("API_SECRET", "s3cret".into()),
    ]);
    let mut session = machine.stdio(&SERVE);
    let cases: [(&str, &[&str]); 5] = [
        ("job", &["202", "location: /jobs/7"]),
        ("busy", &["ERROR", "429", "retry-after: 30"]),
        (
            "list",
            &["x-total-count: 42", "page=2", "!s3cret", "!cookie"],
        ),
        ("wide", &["[credential]"]),
        ("latin", &["año"]),
    ];
    for (path, expected) in cases {
        check(&session.text("file", json!({ "path": path })), expected);
    }
}

#[test]
fn a_body_that_cannot_be_read_is_refused_with_the_reason() {
    let (machine, api) = gateway("values.json", &[]);
    let server = machine.http(&SERVE);
    let arguments = r#"{"id":1,"price":1e400}"#;
    let answer = exchange(&server.url, "POST /execute/get", &[], arguments);
    check(&answer.body, &["number out of range"]);
    assert!(api.take().is_empty());
}
