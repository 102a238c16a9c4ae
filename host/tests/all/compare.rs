//! Comparing two versions, with no feed.

use crate::support::*;
use serde_json::json;

fn assembly(version: &str) -> Vec<u8> {
    std::fs::read(fixture(&format!("api/{version}/Contoso.Widgets.dll"))).unwrap()
}

/// An SDK with these assemblies as its packs of 8 and 10, and a project for 8.
fn machine(older: Vec<u8>, newer: Vec<u8>) -> Machine {
    let mut machine = Machine::new();
    for (major, bytes) in [(8, older), (10, newer)] {
        let pack = format!("sdk/packs/Microsoft.NETCore.App.Ref/{major}.0.999");
        machine.write(&format!("{pack}/ref/net{major}.0/W.dll"), bytes);
    }
    machine.write(
        "work/Shop/Shop.csproj",
        r#"<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><TargetFramework>net8.0</TargetFramework></PropertyGroup></Project>"#,
    );
    let sdk = machine.path("sdk").display().to_string();
    machine.variables.push(("DOTNET_ROOT", sdk));
    machine
}

#[test]
fn the_projects_version_is_compared_with_the_newest() {
    let machine = machine(assembly("v1"), assembly("v2"));
    let mut session = machine.stdio(&["--project", "work"]);
    let arguments = json!({ "package": ".NET", "name": "Widget" });
    check(
        &session.text("compare_dotnet_versions", arguments),
        &[
            "# .NET: 8.0.999 to 10.0.999",
            "What Shop uses could not be checked",
            "/dotnet/core/compatibility/9.0",
            "## Added\n\n- `Contoso.Widgets.Widget.Fold`: `public void Fold()`",
        ],
    );
}

#[test]
fn the_summary_says_which_uses_a_build_does_not_show() {
    let machine = machine(assembly("v2"), assembly("v1"));
    let build = std::fs::read(fixture("harbor/Harbor.dll")).unwrap();
    machine.write("work/Shop/obj/Debug/net8.0/Shop.dll", build);
    check(
        &machine.run(&["compare", ".NET", "--name", "Widget", "--project", "work"]),
        &["builds refer to nothing", "Uses through reflection"],
    );
}

#[test]
fn a_member_that_is_gone_is_listed_as_removed() {
    let machine = machine(assembly("v2"), assembly("v1"));
    let arguments = [
        "compare",
        ".NET",
        "--from",
        "8",
        "--name",
        "Widget.Fold",
        "--json",
    ];
    check(
        &machine.run(&arguments),
        &["Removed: 1. Changed: 0.", "`Contoso.Widgets.Widget.Fold`"],
    );
}

#[test]
fn what_cannot_be_compared_says_why() {
    let machine = Machine::new();
    let mut session = machine.stdio(&[]);
    for (arguments, expected) in [
        (
            json!({ "package": "Polly" }),
            "give the older version as `from`",
        ),
        (
            json!({ "package": "Polly", "from": "7.0.0" }),
            "Polly 7.0.0 could not be read",
        ),
        (
            json!({ "package": ".NET", "from": "net48" }),
            ".NET Core 3 or later",
        ),
    ] {
        let reply = session.text("compare_dotnet_versions", arguments);
        check(&reply, &["ERROR ", expected]);
    }
}

#[test]
fn a_type_that_is_gone_may_be_in_a_dependency_that_was_gained() {
    let machine = Machine::new();
    let harbor = std::fs::read(fixture("harbor/Harbor.dll")).unwrap();
    for (version, bytes, gained) in [
        ("1.0.0", harbor, ""),
        (
            "2.0.0",
            assembly("v1"),
            "<dependency id='Docks' version='2.0.0'/>",
        ),
    ] {
        let nuspec = format!(
            "<package><metadata><id>Harbor</id><version>{version}</version><dependencies><dependency id='Ropes' version='1.0.0'/>{gained}</dependencies></metadata></package>"
        );
        machine.write(&format!("nuget/harbor/{version}/harbor.nuspec"), nuspec);
        machine.write(&format!("nuget/harbor/{version}/lib/net8.0/H.dll"), bytes);
    }
    check(
        &machine.run(&["compare", "Harbor", "--from", "1.0.0", "--to", "2.0.0"]),
        &[
            "it may have moved into a dependency, such as Docks)",
            "!Ropes",
        ],
    );
}
