//! `catalog generate`.

use crate::gateway::{SERVE, sign};
use crate::support::*;
use serde_json::{Value, json};

pub fn catalog(machine: &Machine) -> Value {
    serde_json::from_str(&machine.read("catalog.json")).unwrap()
}

/// Makes a catalog from `api.json`, which must exit with `code`.
#[track_caller]
fn generate(machine: &Machine, code: i32, flags: &[&str]) -> String {
    let command = [
        "catalog",
        "generate",
        "api.json",
        "-o",
        "catalog.json",
        "--base-url",
        "http://127.0.0.1:1",
    ];
    machine.exits(code, &[&command, flags].concat())
}

/// Asserts that a schema has nothing that some client refuses.
pub fn assert_portable(schema: &Value) {
    assert!(
        schema.get("$ref").is_none()
            && !schema["type"].is_array()
            && (schema["type"] != "array" || schema["items"].is_object()),
        "{schema}"
    );
    let inner = schema["properties"]
        .as_object()
        .into_iter()
        .flat_map(|fields| fields.values())
        .chain(schema["anyOf"].as_array().into_iter().flatten());
    inner.chain(schema.get("items")).for_each(assert_portable);
}

#[test]
fn nothing_is_exposed_unless_chosen_and_never_what_is_private() {
    let machine = Machine::new();
    machine.write("api.json", std::fs::read(fixture("orders.json")).unwrap());
    let generate = |code, flags: &[&str]| generate(&machine, code, flags);
    check(&generate(2, &[]), &["--include"]);
    check(
        &generate(2, &["--include", "purgeOrder"]),
        &["matches no operation"],
    );
    for pattern in ["getOrder", "reading", "/orders/*", "GET /orders*"] {
        generate(0, &["--include", pattern]);
        check(
            &machine.read("catalog.json"),
            &[
                "getOrder",
                "!addOrder",
                "!purgeOrder",
                "!debug",
                "!search_dotnet_docs",
            ],
        );
    }
    machine.run(&["catalog", "generate", "-o", "catalog.json"]);
    assert_eq!(catalog(&machine)["tools"].as_array().unwrap().len(), 5);
}

#[test]
fn cycles_clashes_and_every_kind_of_text_body_work() {
    let machine = Machine::new();
    let api = Site::new(|_| reply("204 No Content", ""));
    let body = |media_type: &str, schema: Value| json!({ "requestBody": { "content": { media_type: { "schema": schema } } } });
    let node = json!({ "$ref": "#/components/schemas/Node" });
    let fields = json!({ "id": { "type": ["integer", "string", "null"], "pattern": "^\\d+$" }, "children": { "type": "array", "items": node }, "cost": { "x-mcp-private": true } });
    machine.write("api.json", json!({
        "openapi": "3.1.0",
        "components": { "schemas": { "Node": { "type": "object", "properties": fields } } },
        "paths": {
            "/nodes/{id}": { "put": body("application/merge-patch+json", node.clone()), "head": {} },
            "/form": { "post": body("application/x-www-form-urlencoded", json!({ "properties": { "a b": { "type": "string" } } })) },
            "/text": { "post": body("text/plain", json!({ "type": "string" })) },
            "/file": { "post": body("application/octet-stream", json!({ "type": "string", "format": "binary" })) },
            "/events": { "get": { "responses": { "200": { "content": { "text/event-stream": {} } } } } },
            "/a": { "get": { "operationId": "same" } },
            "/b": { "get": { "operationId": "same" }, "put": { "operationId": "long".repeat(30) } },
        },
    }).to_string());
    check(
        &sign(&machine, &api, &[]),
        &[
            "HEAD /nodes/{id}",
            "POST /file: binary upload",
            "GET /events: stream",
            "6 tools",
        ],
    );
    for tool in catalog(&machine)["tools"].as_array().unwrap() {
        assert_portable(&tool["inputSchema"]);
        assert!(tool["name"].as_str().unwrap().len() <= 48);
    }
    let mut session = machine.stdio(&SERVE);
    let put = json!({ "id": 5, "id_path": "x", "children": [{}] });
    for (tool, arguments, sent) in [
        (
            "put_nodes_by_id",
            put,
            r#"/nodes/x application/merge-patch+json {"id":5,"children":[{}]}"#,
        ),
        (
            "post_form",
            json!({ "a_b": "c&d" }),
            "/form application/x-www-form-urlencoded a%20b=c%26d",
        ),
        ("post_text", json!({ "body": "é" }), "/text text/plain é"),
    ] {
        check(&session.text(tool, arguments), &["204"]);
        let seen = api.take().remove(0);
        assert_eq!(
            format!(
                "{} {} {}",
                seen.target, seen.headers["content-type"], seen.body
            ),
            sent
        );
    }
    check(
        &session.text(
            "put_nodes_by_id",
            json!({ "id_path": "x", "children": [{ "cost": 1 }] }),
        ),
        &["ERROR"],
    );
}

#[test]
fn a_private_mark_holds_in_every_form_and_a_slip_in_roles_is_an_error() {
    let machine = Machine::new();
    let secret = json!({ "$ref": "#/components/schemas/Secret" });
    let base = json!({ "properties": { "kept": {}, "a": {}, "b": { "items": secret }, "c": { "oneOf": [{ "type": "null" }, secret] } } });
    let schema = json!({ "allOf": [base, { "properties": { "a": { "x-mcp-private": true } } }] });
    let mut api = json!({ "openapi": "3.1.0", "components": { "schemas": { "Secret": { "x-mcp-private": true } } } });
    api["paths"]["/x"]["post"]["requestBody"]["content"]["application/json"]["schema"] = schema;
    generate(machine.write("api.json", api.to_string()), 0, &["--all"]);
    assert_eq!(
        catalog(&machine)["tools"][0]["inputSchema"]["properties"],
        json!({ "kept": {} })
    );
    for (key, value) in [
        ("x-mcp-roles", json!([1001])),
        ("x-mcp-role", json!(["admin"])),
    ] {
        api["paths"]["/x"]["post"][key] = value;
        check(
            &generate(machine.write("api.json", api.to_string()), 1, &["--all"]),
            &[&format!("`{key}`")],
        );
    }
}

#[test]
fn a_marked_field_of_a_reply_never_reaches_the_model() {
    let person = json!({ "name": "kept-1", "ssn": "lost", "card": "lost", "pin": "lost", "keys": ["lost"], "home": { "city": "kept-3", "door": "lost" }, "notes": [{ "text": "lost" }], "boss": { "name": "kept-2", "ssn": "lost" } });
    let site = Site::new(move |_| json_reply(json!([person])));
    let schema = |name: &str| json!({ "$ref": format!("#/components/schemas/{name}") });
    let fields = json!({ "name": {}, "ssn": { "x-mcp-private": true }, "card": { "x-mcp-redact": true }, "keys": { "items": schema("Key") }, "home": { "properties": { "city": {}, "door": {} }, "x-mcp-redact": "door" }, "id": {}, "notes": { "items": schema("Note") }, "boss": schema("Person") });
    let mut api = json!({ "openapi": "3.1.0" });
    api["components"]["schemas"] = json!({ "Person": { "properties": fields, "x-mcp-redact": ["pin"] }, "Note": { "x-mcp-private": true, "properties": { "id": {} } }, "Key": { "x-mcp-redact": true } });
    api["components"]["responses"]["People"]["content"]["application/json"]["schema"]["items"] =
        schema("Person");
    api["paths"]["/people"]["get"]["responses"]["200"]["$ref"] =
        "#/components/responses/People".into();
    api["paths"]["/people"]["get"]["responses"]["500"]["content"]["application/json"]["schema"] =
        schema("Note");
    api["paths"]["/notes"]["get"]["responses"]["200"]["content"]["application/json"]["schema"]["items"] =
        schema("Note");
    let machine = Machine::new();
    check(
        &sign(machine.write("api.json", api.to_string()), &site, &[]),
        &[
            "its whole reply is private",
            "`id` is marked in one schema",
            "!`door`",
        ],
    );
    check(
        &machine.stdio(&SERVE).text("get_people", json!({})),
        &["kept-1", "kept-2", "kept-3", "!lost"],
    );
}

#[test]
fn references_that_multiply_give_a_small_catalog() {
    let next = |number| json!({ "$ref": format!("#/definitions/{number}") });
    let mut api = json!({ "swagger": "2.0", "host": "api.example", "definitions": { "30": { "type": "string" } } });
    for number in 0..30 {
        api["definitions"][number.to_string()] = json!({ "allOf": [next(number + 1), next(number + 1)], "oneOf": [{ "minLength": 1 }, { "maxLength": 9 }] });
    }
    api["paths"]["/x"]["post"]["parameters"] =
        json!([{ "in": "body", "name": "body", "schema": next(0) }]);
    let machine = Machine::new();
    generate(machine.write("api.json", api.to_string()), 0, &["--all"]);
    assert!(machine.read("catalog.json").len() < 20_000);
}

#[test]
fn swagger_in_yaml_saved_on_windows_converts() {
    let machine = Machine::new();
    let yaml = "\u{feff}swagger: '2.0'\nhost: api.example\nbasePath: /v1\npaths:\n  /pets:\n    post:\n      responses:\n        200: {description: ok}\n      parameters:\n      - {name: on, in: query, type: array, items: {type: string}}\n      - {name: pet, in: body, schema: {properties: {name: {type: string}}}}\n";
    machine.write("api.yaml", yaml.replace('\n', "\r\n")).run(&[
        "catalog",
        "generate",
        "api.yaml",
        "-o",
        "catalog.json",
        "--all",
    ]);
    let route = &catalog(&machine)["routes"]["post_pets"]["http"];
    assert_eq!(
        (
            &route["base_url"],
            &route["arguments"]["on"]["separator"],
            &route["arguments"]["name"]["in"]
        ),
        (
            &json!("https://api.example/v1"),
            &json!(","),
            &json!("field")
        )
    );
}

#[test]
fn a_dictionary_that_is_not_sent_in_its_declared_style_gets_a_warning() {
    let machine = Machine::new();
    let schema = json!({ "type": "object", "additionalProperties": { "type": "string" } });
    let parameters = json!([
        { "in": "query", "name": "bare", "schema": schema },
        { "in": "query", "name": "deep", "schema": schema, "style": "deepObject" },
        { "in": "query", "name": "joined", "schema": schema, "explode": false },
        { "in": "header", "name": "header", "schema": schema },
    ]);
    let operation = json!({ "operationId": "find", "parameters": parameters });
    let document = json!({ "openapi": "3.0.3", "paths": { "/a": { "get": operation } } });
    machine.write("api.json", document.to_string());
    let output = generate(&machine, 0, &["--all"]);
    check(
        &output,
        &["find: the dictionary `bare` is sent as `bare[key]=value`"],
    );
    assert_eq!(output.matches("the dictionary").count(), 1, "{output}");
}
