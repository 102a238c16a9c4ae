//! Finding the workspace, and indexing what it compiles against with no command.

use crate::support::*;
use serde_json::{Value, json};

/// A member that only the second version of the fixture has.
const ADDED: &str = "Widget.Fold";

fn assembly(version: &str) -> Vec<u8> {
    std::fs::read(fixture(&format!("api/{version}/Contoso.Widgets.dll"))).unwrap()
}

fn write_project(machine: &Machine, name: &str, framework: &str, items: &str) {
    machine.write(
        &format!("work/{name}/{name}.csproj"),
        format!(
            r#"<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><TargetFramework>{framework}</TargetFramework></PropertyGroup><ItemGroup>{items}</ItemGroup></Project>"#
        ),
    );
}

/// Two projects, and an SDK whose packs are the fixture. Their patch is later than any that is installed.
fn machine() -> Machine {
    let mut machine = Machine::new();
    for (name, major, version) in [("Old", 8, "v1"), ("New", 10, "v2")] {
        let pack = format!("sdk/packs/Microsoft.NETCore.App.Ref/{major}.0.999");
        machine.write(&format!("{pack}/ref/net{major}.0/W.dll"), assembly(version));
        write_project(&machine, name, &format!("net{major}.0"), "");
    }
    let sdk = machine.path("sdk").display().to_string();
    machine.variables.push(("DOTNET_ROOT", sdk));
    machine
}

pub fn look_up(session: &mut Session, name: &str) -> String {
    session.text("lookup_dotnet_api", json!({ "name": name }))
}

/// Sends a notification, and returns the request for roots that it causes.
fn notify(session: &mut Session, method: &str) -> Value {
    let asked = session.ask(&json!({ "jsonrpc": "2.0", "method": method }));
    assert_eq!(asked["method"], "roots/list");
    asked
}

pub fn offer_roots(session: &mut Session) -> Value {
    let params = json!({
        "protocolVersion": "2025-11-25",
        "capabilities": { "roots": { "listChanged": true } },
        "clientInfo": { "name": "test", "version": "1" },
    });
    session.ask(&request(0, "initialize", params));
    notify(session, "notifications/initialized")
}

fn give_root(session: &mut Session, asked: &Value, machine: &Machine, folder: &str) {
    let uri = url::Url::from_file_path(machine.path(folder)).unwrap();
    let result = json!({ "roots": [{ "uri": uri.as_str() }] });
    session.send(json!({ "jsonrpc": "2.0", "id": asked["id"], "result": result }).to_string());
}

#[test]
fn the_first_look_up_waits_for_the_sdk_to_be_indexed() {
    let machine = machine();
    let mut session = machine.stdio(&["--project", "work/Old"]);
    check(
        &look_up(&mut session, "Widget.Spin"),
        &["8.0.999", "!ERROR"],
    );
    check(
        &machine.run(&["api", ADDED, "--project", "work/New"]),
        &["10.0.999"],
    );
    check(&machine.run(&["index", "list"]), &["library is empty"]);
}

#[test]
fn the_clients_roots_are_the_workspace_and_their_changes_are_followed() {
    let machine = machine();
    let mut session = machine.stdio(&["--project", "${workspaceFolder}"]);
    let asked = offer_roots(&mut session);
    give_root(&mut session, &asked, &machine, "work/Old");
    check(&look_up(&mut session, "Widget.Spin"), &["8.0.999"]);

    let asked = notify(&mut session, "notifications/roots/list_changed");
    give_root(&mut session, &asked, &machine, "work/New");
    check(
        &look_up(&mut session, "Widget.Spin"),
        &["10.0.999", "!8.0.999"],
    );
}

#[test]
fn a_client_that_never_gives_its_roots_is_told_that_there_is_no_project() {
    let machine = machine();
    let mut session = machine.stdio(&["--project", ""]);
    offer_roots(&mut session);
    check(
        &session.search("dependency injection"),
        &["no project was found"],
    );
}

#[test]
fn in_the_terminal_a_name_or_a_path_picks_a_project_of_the_working_directory() {
    let machine = machine();
    machine.write("work/New/Pages/Cart.cs", "");
    let ask = |project: &str| {
        let mut command = machine.command(&["api", "Widget.Spin", "--project", project]);
        command.current_dir(machine.path("work")).output().unwrap()
    };
    for (project, pack) in [("old", "8.0.999"), ("New/Pages/Cart.cs", "10.0.999")] {
        check(&String::from_utf8_lossy(&ask(project).stdout), &[pack]);
    }
    assert_eq!(ask("Absent").status.code(), Some(2));
}

#[test]
fn a_corrupt_reference_costs_only_itself() {
    let machine = machine();
    machine.write("work/Old/Bad.dll", "MZ");
    let reference = r#"<Reference Include="Bad"><HintPath>Bad.dll</HintPath></Reference>"#;
    write_project(&machine, "Old", "net8.0", reference);
    check(
        &machine.run(&["api", "Widget.Spin", "--project", "work/Old"]),
        &["8.0.999", "bad-file was not indexed"],
    );
    check(
        &machine.exits(1, &["api", "Gizmo.Whirl", "--project", "work/Old"]),
        &["could not be checked", "!No API named"],
    );
}

#[test]
fn an_internal_type_is_denied_only_outside_its_own_project() {
    let machine = machine();
    let reference = r#"<ProjectReference Include="../Old/Old.csproj" />"#;
    write_project(&machine, "User", "net8.0", reference);
    for name in ["Old", "User"] {
        let assets = r#"{"targets":{"net8.0":{}}}"#;
        machine.write(&format!("work/{name}/obj/project.assets.json"), assets);
    }
    let build = std::fs::read(fixture("harbor/Harbor.dll")).unwrap();
    machine.write("work/Old/obj/Debug/net8.0/Old.dll", build);
    let mut session = machine.stdio(&["--project", "work"]);
    for (name, project, expected) in [
        (
            "ISecret",
            "Old",
            "Old has private or internal API named `ISecret`",
        ),
        ("ISecret", "User", "No API named `ISecret`"),
        ("Crane.Varnish", "Old", "has no member `Varnish`"),
    ] {
        let arguments = json!({ "name": name, "project": project });
        check(&session.text("lookup_dotnet_api", arguments), &[expected]);
    }
}

#[test]
fn a_torn_file_in_the_cache_is_made_again() {
    let machine = machine();
    let arguments = ["api", "Widget.Spin", "--project", "work/Old"];
    machine.run(&arguments);
    for entry in machine.path("data/packages").read_dir().unwrap() {
        std::fs::write(entry.unwrap().path(), [0; 100]).unwrap();
    }
    check(&machine.run(&arguments), &["8.0.999"]);
}

/// Windows refuses to cut a file that is mapped.
#[test]
#[cfg(unix)]
fn a_file_of_the_cache_that_is_cut_under_a_server_is_made_again() {
    let machine = machine();
    let mut session = machine.stdio(&["--project", "work/Old"]);
    check(&look_up(&mut session, "Widget.Spin"), &["double Spin("]);
    for entry in machine.path("data/packages").read_dir().unwrap() {
        std::fs::write(entry.unwrap().path(), "").unwrap();
    }
    eventually(|| {
        let reply = look_up(&mut session, "Widget.Spin");
        check(&reply, &["!No API named"]);
        reply.contains("double Spin(")
    });
}

#[test]
fn a_set_from_an_older_reader_is_rebuilt_if_its_source_is_there() {
    let machine = Machine::new();
    for name in ["kept", "gone"] {
        machine.write(&format!("{name}/W.dll"), assembly("v1"));
        machine.run(&["index", "add", name]);
    }
    let manifest = || serde_json::from_str::<Value>(&machine.read("data/library.json")).unwrap();
    let mut older = manifest();
    for set in older["sets"].as_array_mut().unwrap() {
        set.as_object_mut().unwrap().remove("reader").unwrap();
    }
    machine.write("data/library.json", older.to_string());
    std::fs::remove_dir_all(machine.path("gone")).unwrap();

    machine.run(&["api", "Widget.Spin"]);
    let rebuilt = manifest();
    assert_eq!(rebuilt["sets"][0], older["sets"][0]);
    assert_eq!(rebuilt["sets"][1]["name"], "kept");
    assert_eq!(rebuilt["sets"][1]["reader"], assemblies::READER_VERSION);
}
