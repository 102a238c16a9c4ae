//! `setup`, `doctor`, `export`, the configuration file, and the generated references.

use crate::support::*;
use serde_json::{Value, json};

#[test]
fn setup_keeps_comments_and_other_entries_and_is_safe_to_repeat() {
    let machine = Machine::new();
    let json = "{\r\n  // Ours.\r\n  \"servers\": { \"other\": { \"command\": \"x\" }, \"dotnet-docs\": { \"command\": \"old\", \"env\": {} }, },\r\n}\r\n";
    machine.write(".vscode/mcp.json", json).write(
        ".codex/config.toml",
        "model = \"m\" # Ours.\n[mcp_servers.other]\ncommand = \"x\"\n",
    );
    for (client, file) in [
        ("vscode", ".vscode/mcp.json"),
        ("codex", ".codex/config.toml"),
    ] {
        let said = machine.run(&["setup", client, "--workspace", "--rule"]);
        assert_eq!(
            said.contains("`command` is replaced; it was \"old\""),
            client == "vscode",
            "{said}"
        );
        check(
            &machine.read(file),
            &["Ours.", "other", "\"dotnet-docs\"", "--stdio", "!\"old"],
        );
        check(
            &machine.run(&["setup", client, "--workspace"]),
            &["already set up"],
        );
    }
    check(&machine.read(".vscode/mcp.json"), &["\"env\": {}", "\r\n"]);
    check(
        &machine.read(".github/instructions/dotnet-docs.instructions.md"),
        &["lookup_dotnet_api"],
    );
    machine.write(".mcp.json", "{ \"mcpServers\": ");
    check(
        &machine.exits(1, &["setup", "claude-code", "--workspace"]),
        &["left as it is"],
    );
    assert_eq!(machine.read(".mcp.json"), "{ \"mcpServers\": ");
}

#[test]
fn each_client_gets_its_own_shape() {
    let machine = Machine::new();
    for (client, table, url_key) in [
        ("claude-code", "mcpServers", "url"),
        ("claude-desktop", "mcpServers", "args"),
        ("cursor", "mcpServers", "url"),
        ("vscode", "servers", "url"),
        ("visual-studio", "servers", "url"),
        ("rider", "mcpServers", "url"),
        ("rider-copilot", "servers", "url"),
        ("copilot", "mcpServers", "url"),
        ("gemini", "mcpServers", "httpUrl"),
    ] {
        let entry = |flags: &[&str]| {
            let output = machine
                .command(&[&["setup", client, "--print"], flags].concat())
                .output()
                .unwrap();
            serde_json::from_slice::<Value>(&output.stdout).unwrap()[table]["dotnet-docs"].take()
        };
        assert!(
            std::path::Path::new(entry(&[])["command"].as_str().unwrap()).is_absolute(),
            "{client}"
        );
        check(
            &entry(&["--ca-file", "ca.pem"])["args"].to_string(),
            &["--ca-file"],
        );
        check(
            &entry(&["--url", "https://docs.example.com/mcp"])[url_key].to_string(),
            &["https://docs.example.com/mcp"],
        );
    }
    assert_eq!(machine.home.path().read_dir().unwrap().count(), 0);
    machine.run(&["setup", "cursor"]);
    check(&machine.read(".cursor/mcp.json"), &["--stdio"]);
}

#[test]
fn doctor_fails_only_when_something_is_broken() {
    check(
        &Machine::new().run(&["doctor"]),
        &["index sync", "--offline is on", "built-in guide"],
    );
    let learn = Site::new(|_| results(&[("/dotnet/di", "Dependency injection", "")]));
    check(
        &Machine::with_learn(&learn).run(&["doctor"]),
        &["it answers searches"],
    );
    check(
        &Machine::with_learn(&Site::new(|_| reply("503 Down", ""))).exits(1, &["doctor"]),
        &["503", "HTTPS_PROXY"],
    );
}

#[test]
fn plain_http_needs_no_certificates() {
    let learn = Site::new(|_| results(&[("/dotnet/di", "Dependency injection", "")]));
    let mut machine = Machine::with_learn(&learn);
    machine.write("none/empty.pem", "");
    machine.variables.extend([
        ("SSL_CERT_FILE", "none/empty.pem".to_owned()),
        ("SSL_CERT_DIR", "none".to_owned()),
    ]);
    check(&machine.run(&["doctor"]), &["it answers searches"]);

    let server = machine.http(&[]);
    let mut bridge = machine.stdio(&["--remote", &server.url]);
    assert_eq!(
        bridge.ask(&request(1, "ping", json!({})))["result"],
        json!({})
    );
}

#[test]
fn a_proxy_url_that_would_be_misread_is_refused_and_never_shown() {
    let learn = Site::new(|_| results(&[]));
    let proxy = Site::new(|_| results(&[]));
    for credentials in [
        r"CORP\ann:hunter2",
        "ann:p@hunter2",
        "ann:hunter2 x",
        "ann:hunter2/x",
    ] {
        let mut machine = Machine::with_learn(&learn);
        let url = proxy.url.replace("//", &format!("//{credentials}@"));
        machine
            .variables
            .extend([("HTTP_PROXY", url), ("NO_PROXY", String::new())]);
        check(
            &machine.run(&["search", "linq"]),
            &["built-in guide", "HTTP_PROXY is not a URL", "!hunter2"],
        );
        check(&machine.exits(1, &["doctor"]), &["%40", "!hunter2"]);
    }
    assert_eq!((learn.count(), proxy.count()), (0, 0));
    // A variable that this request would not use is no obstacle.
    for (http_proxy, no_proxy, reached) in
        [(proxy.url.as_str(), "", &proxy), ("", "127.0.0.1", &learn)]
    {
        let mut machine = Machine::with_learn(&learn);
        let variables = [
            ("ALL_PROXY", "socks://127.0.0.1:1"),
            ("HTTP_PROXY", http_proxy),
            ("NO_PROXY", no_proxy),
        ];
        machine
            .variables
            .extend(variables.map(|(name, value)| (name, value.into())));
        machine.run(&["search", "linq"]);
        assert!(reached.count() > 0);
    }
}

#[test]
fn options_come_from_flags_then_variables_then_the_file_and_an_unknown_key_is_an_error() {
    let mut machine = Machine::new();
    machine
        .write("etc/a.toml", "\u{feff}data-dir = 'library'\r\n")
        .write("team/a.md", "# A");
    machine.run(&["--config", "etc/a.toml", "index", "add", "team"]);
    machine.run(&[
        "index",
        "add",
        "team",
        "--config",
        "etc/a.toml",
        "--data-dir",
        "flag",
    ]);
    assert!(
        machine
            .command(&["--config", "etc/a.toml", "index", "add", "team"])
            .env_remove("DOTNET_DOCS_DATA_DIR")
            .output()
            .unwrap()
            .status
            .success()
    );
    assert!(
        ["data", "flag", "etc/library"]
            .iter()
            .all(|folder| machine.path(folder).join("library.json").exists())
    );
    for (text, cause) in [
        ("ofline = true", "ofline"),
        ("[auth]\nkey = []", "key"),
        ("public = true", "only from the command line"),
    ] {
        check(
            &machine
                .write("bad.toml", text)
                .exits(2, &["doctor", "--config", "bad.toml"]),
            &["bad.toml", cause],
        );
    }
    machine
        .variables
        .push(("DOTNET_DOCS_PUBLIC", "true".into()));
    check(&machine.exits(2, &["--http", "0.0.0.0:0"]), &["--public"]);
}

#[test]
fn an_export_imports_only_wasi_and_holds_a_private_set_only_when_named() {
    let machine = Machine::new();
    machine
        .write("team/a.md", "# Zorblax")
        .run(&["index", "add", "team", "--name", "quux"]);
    // The component's own text has `docs://team` as an example.
    for (flags, has_team) in [(&[][..], false), (&["--include-set", "quux"], true)] {
        machine.run(&[&["export", "-o", "edge.wasm", "--model", "never"], flags].concat());
        let bytes = std::fs::read(machine.path("edge.wasm")).unwrap();
        assert_eq!(
            bytes.windows(11).any(|window| window == b"docs://quux"),
            has_team
        );
        assert!(bytes.len() < 8 << 20, "{} bytes", bytes.len());
        let wit_component::DecodedWasm::Component(resolve, world) =
            wit_component::decode(&bytes).unwrap()
        else {
            panic!("not a component")
        };
        assert!(
            resolve.worlds[world]
                .imports
                .keys()
                .all(|key| resolve.name_world_key(key).starts_with("wasi:"))
        );
    }
    for flags in [["--rate-limit", "5"], ["--audit-file", "a"]] {
        check(
            &machine.exits(2, &[&["export", "-o", "no.wasm"], &flags[..]].concat()),
            &["cannot be exported"],
        );
    }
}

/// Compares a page of the manual with what it should be, or rewrites it if `UPDATE_DOCS` is set.
fn reference(name: &str, text: &str) {
    let path = std::path::Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../docs")
        .join(name);
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&path, text).unwrap();
    }
    assert!(
        std::fs::read_to_string(path).is_ok_and(|found| found == text),
        "docs/{name} is out of date; run `UPDATE_DOCS=1 cargo test --workspace`"
    );
}

#[test]
fn the_tool_reference_is_current() {
    let listed = Machine::new()
        .stdio(&[])
        .ask(&request(1, "tools/list", json!({})));
    let mut page = "# Tools\n\nGenerated from what `tools/list` gives.\n".to_owned();
    for tool in listed["result"]["tools"].as_array().unwrap() {
        let text = |value: &Value| value.as_str().unwrap().replace('<', "&lt;");
        page += &format!(
            "\n## `{}`\n\n{}\n\n| Argument | Type | Meaning |\n| --- | --- | --- |\n",
            text(&tool["name"]),
            text(&tool["description"])
        );
        for (name, schema) in tool["inputSchema"]["properties"].as_object().unwrap() {
            let required = if tool["inputSchema"]["required"][0] == *name {
                ", required"
            } else {
                ""
            };
            let range = schema.get("default").map_or(String::new(), |default| {
                format!(
                    ", {} to {}, default {default}",
                    schema["minimum"], schema["maximum"]
                )
            });
            page += &format!(
                "| `{name}` | {}{required}{range} | {} |\n",
                text(&schema["type"]),
                text(&schema["description"])
            );
        }
    }
    reference("tools.md", &page);
}

#[test]
fn the_option_reference_is_current() {
    let machine = Machine::new();
    let help = |command: &str| {
        machine.run(
            &format!("{command} -h")
                .split_whitespace()
                .collect::<Vec<_>>(),
        )
    };
    let mut page = format!(
        "# Commands and options\n\nGenerated from `--help`. Each option under Sources and Gateway is accepted before or after any command,\n\
         as the variable shown, and as a key of the `--config` file (`data_dir = \"library\"`), in that order of\n\
         precedence. Paths in the file are relative to it.\n\n```text\n{}```\n",
        help("")
    );
    let commands = "search, fetch, api, samples, index add, index sync, index list, index remove, index pack, setup, doctor, api-key, export, completions, \
        catalog generate, catalog keygen, catalog sign, catalog verify, catalog publish, catalog diff, catalog enrich";
    for command in commands.split(", ") {
        let text = help(command);
        let mut is_global = false;
        let own = text
            .split("\n\n")
            .filter(|block| !block.starts_with("Sources:") && !block.starts_with("Gateway:"))
            .collect::<Vec<_>>()
            .join("\n\n");
        let is_own = |line: &&str| {
            if !line.starts_with("          ") {
                is_global = ["--config", "--public", "--include-set", "-h,"]
                    .iter()
                    .any(|flag| line.trim_start().starts_with(flag));
            }
            !is_global
        };
        page += &format!(
            "\n## `{command}`\n\n```text\n{}\n```\n",
            own.lines()
                .filter(is_own)
                .collect::<Vec<_>>()
                .join("\n")
                .trim_end()
                .trim_end_matches("Options:")
                .trim_end()
        );
    }
    reference("options.md", &page);
}
