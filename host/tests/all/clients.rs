//! The entries that `setup` writes and removes, and `doctor`'s trial of them.

use crate::support::*;
use serde_json::{Value, json};
use std::env::consts::EXE_SUFFIX;
use std::path::PathBuf;
use std::process::Command;

const PROJECT: &str = r#"<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup><TargetFramework>net8.0</TargetFramework></PropertyGroup>
</Project>"#;

/// A build for Windows that was made elsewhere is given a path with no drive.
fn host() -> PathBuf {
    std::path::absolute(env!("CARGO_BIN_EXE_host")).unwrap()
}

/// The findings about clients of a `doctor` that must exit with `code`.
#[track_caller]
fn client_findings(machine: &Machine, code: i32, flags: &[&str]) -> Vec<Value> {
    findings_of(machine.command(&["doctor", "--json"]).args(flags), code)
}

#[track_caller]
fn findings_of(doctor: &mut Command, code: i32) -> Vec<Value> {
    let output = doctor.output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(output.status.code(), Some(code), "{report:#}");
    assert_eq!(report["ok"], code == 0);
    let findings = report["findings"].as_array().unwrap().iter();
    let of_clients = findings.filter(|finding| finding["subject"] == "client");
    of_clients.cloned().collect()
}

fn write_entry(machine: &Machine, file: &str, entry: Value) {
    let servers = json!({ "mcpServers": { "dotnet-docs": entry } });
    machine.write(file, servers.to_string());
}

#[test]
fn setup_lists_the_clients_that_it_finds_and_removes_only_its_own_entry() {
    let machine = Machine::new();
    let file = ".copilot/mcp-config.json";
    machine.write(file, r#"{ "mcpServers": { "other": { "command": "x" } } }"#);
    check(
        &machine.run(&["setup"]),
        &["not set up", "mcp-config.json", "!config.toml"],
    );

    machine.run(&["setup", "copilot"]);
    check(&machine.read(file), &["dotnet-docs", "\"tools\""]);
    check(&machine.run(&["setup"]), &["set up", "!not set up"]);

    check(
        &machine.run(&["setup", "copilot", "--remove"]),
        &["entry removed"],
    );
    check(&machine.read(file), &["other", "!dotnet-docs"]);
    check(&machine.run(&["setup", "codex", "--remove"]), &["no entry"]);
    assert!(!machine.path(".codex").exists());
    machine.exits(2, &["setup", "--remove"]);

    // Here, in the home folder, the user's file is the workspace's too.
    machine.run(&["setup", "codex"]);
    assert_eq!(machine.run(&["setup"]).matches("config.toml").count(), 1);
}

#[test]
fn setup_names_the_options_that_a_workspace_entry_lacks() {
    let machine = Machine::new();
    check(
        &machine.run(&["setup", "claude-code", "--workspace", "--offline"]),
        &["will run without", "--offline"],
    );
    check(&machine.read(".mcp.json"), &["!--offline"]);
    check(
        &machine.run(&["setup", "claude-code", "--offline"]),
        &["!will run without"],
    );
}

fn read_entry(machine: &Machine, file: &str) -> Value {
    let mut servers: Value = serde_json::from_str(&machine.read(file)).unwrap();
    servers["mcpServers"]["dotnet-docs"].take()
}

#[test]
fn setup_renews_the_command_and_keeps_the_options_until_the_entry_is_removed() {
    let machine = Machine::new();
    let file = ".cursor/mcp.json";
    let arguments = json!(["--stdio", "--offline", "--project", "shop"]);
    let old = json!({ "command": "gone", "args": arguments });
    write_entry(&machine, file, old);
    let setup = ["setup", "cursor", "--workspace"];
    machine.run(&setup);
    let renewed = json!({ "command": "dotnet-docs", "args": arguments });
    assert_eq!(read_entry(&machine, file), renewed);
    check(&machine.run(&setup), &["already set up", "!--offline"]);

    machine.run(&["setup", "cursor", "--workspace", "--remove"]);
    machine.run(&setup);
    check(&machine.read(file), &["workspaceFolder", "!--offline"]);
}

#[test]
fn an_option_that_setup_is_given_replaces_the_earlier_one() {
    let machine = Machine::new();
    let file = ".codex/config.toml";
    machine.run(&["setup", "codex", "--offline", "--project", "Shop.sln"]);
    machine.run(&["setup", "codex", "--ca-file", "first.pem"]);
    check(&machine.read(file), &["--offline", "Shop.sln", "first.pem"]);
    machine.run(&["setup", "codex", "--offline=false", "--ca-file", "next.pem"]);
    check(
        &machine.read(file),
        &["!--offline", "Shop.sln", "next.pem", "!first.pem"],
    );
}

#[test]
fn setup_keeps_a_remote_server_and_its_key() {
    let machine = Machine::new();
    let file = ".cursor/mcp.json";
    let url = "https://docs.example.com/mcp";
    machine.run(&["setup", "cursor"]);
    machine.run(&["setup", "cursor", "--url", url]);
    check(&machine.run(&["setup", "cursor"]), &["remote server"]);
    assert_eq!(read_entry(&machine, file), json!({ "url": url }));

    let bridged = json!(["--stdio", "--remote", url, "--public-key", "key.pub"]);
    write_entry(
        &machine,
        file,
        json!({ "command": "gone", "args": bridged }),
    );
    machine.run(&["setup", "cursor"]);
    machine.run(&["setup", "cursor", "--url", url]);
    assert_eq!(read_entry(&machine, file)["args"], bridged);
}

#[test]
fn a_rule_is_removed_unless_it_was_edited() {
    let machine = Machine::new();
    let rule = ".aiassistant/rules/dotnet-docs.md";
    let remove = ["setup", "rider", "--workspace", "--rule", "--remove"];
    machine.run(&["setup", "rider", "--workspace", "--rule"]);
    assert!(machine.path(rule).exists());
    machine.run(&remove);
    assert!(!machine.path(rule).exists());
    check(&machine.read(".ai/mcp/mcp.json"), &["!dotnet-docs"]);

    check(&machine.write(rule, "Ours.").run(&remove), &["kept"]);
    assert_eq!(machine.read(rule), "Ours.");
}

#[test]
fn doctor_starts_each_entry_where_its_client_would() {
    let machine = Machine::new();
    let none = client_findings(&machine, 0, &[]);
    check(&none[0].to_string(), &["note", "dotnet-docs setup"]);

    // The home folder itself is never taken for a project.
    machine.write("shop/Shop.csproj", PROJECT);
    for client in ["claude-desktop", "cursor", "codex"] {
        machine.run(&["setup", client]);
    }
    let mut doctor = machine.command(&["doctor", "--json"]);
    let findings = findings_of(doctor.current_dir(machine.path("shop")), 0);
    let expected = [
        ("claude-desktop", "no project was found"),
        ("cursor", "targets net8.0"),
        ("codex", "targets net8.0"),
    ];
    assert_eq!(findings.len(), expected.len(), "{findings:?}");
    for (finding, (client, project)) in findings.iter().zip(expected) {
        assert_eq!(finding["client"], client);
        assert_eq!(finding["status"], "ok", "{finding}");
        assert_eq!(finding["sources"][0], "guide");
        check(&finding["notes"].to_string(), &[project]);
    }
}

#[test]
fn doctor_names_an_entry_that_cannot_work() {
    let machine = Machine::new();
    let gone = machine.path("gone/dotnet-docs");
    let wrong = ["--stdio", "--config", "absent.toml"];
    for (entry, cause) in [
        (
            json!({ "command": gone, "args": ["--stdio"] }),
            "does not exist",
        ),
        (json!({ "command": host(), "args": wrong }), "absent.toml"),
    ] {
        write_entry(&machine, ".cursor/mcp.json", entry);
        let findings = client_findings(&machine, 1, &[]);
        check(&findings[0].to_string(), &["broken", cause, "setup cursor"]);
    }
}

#[test]
fn doctor_passes_offline_mode_on() {
    let learn = Site::new(|_| results(&[]));
    let machine = Machine::with_learn(&learn);
    let arguments = ["--stdio", "--offline=false"];
    let variables = json!({ "DOTNET_DOCS_OFFLINE": "false" });
    let local = json!({ "command": host(), "args": arguments, "env": variables });
    write_entry(&machine, ".cursor/mcp.json", local);
    write_entry(
        &machine,
        ".gemini/settings.json",
        json!({ "httpUrl": learn.url }),
    );
    let findings = client_findings(&machine, 0, &["--offline"]);
    assert_eq!(findings[0]["status"], "ok", "{findings:?}");
    check(&findings[1].to_string(), &["not started", "--offline"]);
    assert_eq!(learn.count(), 0);
}

#[test]
fn doctor_reaches_a_team_server() {
    let team = Machine::new();
    let server = team.http(&[]);
    let learn = Site::new(|_| results(&[("/dotnet/di", "Dependency injection", "")]));
    let machine = Machine::with_learn(&learn);
    let url = format!("{}/mcp?version=8", server.url);
    machine.run(&["setup", "cursor", "--url", &url]);
    let findings = client_findings(&machine, 0, &[]);
    check(&findings[0].to_string(), &["\"ok\"", "guide", ".NET 8"]);
}

#[test]
fn doctor_does_not_start_what_a_repository_asks_for() {
    let machine = Machine::new();
    let arguments = ["--stdio", "--audit-file", "written.jsonl"];
    write_entry(
        &machine,
        ".mcp.json",
        json!({ "command": host(), "args": arguments }),
    );
    let findings = client_findings(&machine, 0, &[]);
    assert_eq!(findings.len(), 1, "{findings:?}");
    check(&findings[0].to_string(), &["not started", "repository"]);
    assert!(!machine.path("written.jsonl").exists());
}

#[test]
fn doctor_finds_a_workspaces_bare_command_on_path() {
    let mut machine = Machine::new();
    // Beside the program, so that it can be linked and need not be copied.
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let path = folder.path().display().to_string();
    machine.variables.push(("PATH", path));
    machine.run(&["setup", "vscode", "--workspace"]);
    check(
        &client_findings(&machine, 1, &[])[0].to_string(),
        &["not on PATH"],
    );

    std::fs::hard_link(
        host(),
        folder.path().join(format!("dotnet-docs{EXE_SUFFIX}")),
    )
    .unwrap();
    let findings = client_findings(&machine, 0, &[]);
    assert_eq!(findings[0]["status"], "ok", "{findings:?}");
}
