//! Finding an API by what it does, and naming the package of one that is lacking.

use crate::support::*;
use serde_json::json;

const SEARCH: &str = "search_dotnet_docs";

fn with_library() -> Machine {
    let machine = Machine::new();
    for name in ["Contoso.Widgets.dll", "Contoso.Widgets.xml"] {
        let bytes = std::fs::read(fixture(&format!("api/v1/{name}"))).unwrap();
        machine.write(&format!("lib/{name}"), bytes);
    }
    machine.run(&["index", "add", "lib"]);
    machine
}

#[test]
fn the_scope_api_finds_a_member_by_its_summary_and_shows_its_signature() {
    let machine = with_library();
    let arguments = json!({ "query": "add sizes to a running total", "scope": "api" });
    check(
        &machine.stdio(&[]).text(SEARCH, arguments),
        &[
            "## 1. Widget.Measure method (Contoso.Widgets)",
            "Adds the sizes to a running total.",
            "```csharp\n",
            " Measure(",
        ],
    );
}

#[test]
fn what_is_not_public_is_not_found() {
    let machine = with_library();
    let arguments = json!({ "query": "polish", "scope": "API" });
    let reply = machine.stdio(&[]).text(SEARCH, arguments);
    check(&reply, &["!Widget.Polish", "!ERROR"]);
}

#[test]
fn a_reply_of_apis_keeps_to_its_size() {
    let machine = with_library();
    let tokens = *interface::tools::TOKENS.start();
    let arguments = json!({ "query": "widget", "scope": "API", "top": 10, "max_tokens": tokens });
    let reply = machine.stdio(&[]).text(SEARCH, arguments);
    check(&reply, &["## 1. "]);
    assert!(reply.len() <= tokens as usize * 4, "{reply}");
}

#[test]
fn with_no_apis_the_reply_says_how_to_add_them() {
    let machine = Machine::new();
    let arguments = json!({ "query": "split a string", "scope": "API" });
    let reply = machine.stdio(&[]).text(SEARCH, arguments);
    check(&reply, &["index sync sdk", "!ERROR"]);
}

#[test]
fn a_well_known_name_gets_its_package_but_no_denial_without_proof() {
    let machine = with_library();
    let mut session = machine.stdio(&[]);
    let mut look_up = |name: &str| session.text("lookup_dotnet_api", json!({ "name": name }));
    for (name, package) in [
        (
            "builder.Services.AddDbContext",
            "Microsoft.EntityFrameworkCore.",
        ),
        (
            "AddJwtBearer",
            "Microsoft.AspNetCore.Authentication.JwtBearer.",
        ),
        ("services.AddOpenApi", "Microsoft.AspNetCore.OpenApi."),
        ("JsonConvert.SerializeObject", "Newtonsoft.Json."),
    ] {
        let expected = ["could not be checked", package, "!NOT REFERENCED"];
        check(&look_up(name), &expected);
    }
    check(&look_up("Widget.AddDbContext"), &["!EntityFrameworkCore"]);
}

/// A library with the fixture as the reference pack of one version, which no SDK has.
fn with_pack(major: u16) -> Machine {
    let machine = Machine::new();
    let pack = format!("packs/Microsoft.NETCore.App.Ref/{major}.0.0");
    for name in ["Contoso.Widgets.dll", "Contoso.Widgets.xml"] {
        let bytes = std::fs::read(fixture(&format!("api/v1/{name}"))).unwrap();
        machine.write(&format!("{pack}/ref/net{major}.0/{name}"), bytes);
    }
    machine.run(&["index", "add", &pack]);
    machine
}

/// As [`with_pack`], with a project for .NET 7, which a server finds even if it is not named.
fn with_pack_and_project(major: u16) -> Machine {
    let machine = with_pack(major);
    machine.write(
        "work/Old.csproj",
        r#"<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><TargetFramework>net7.0</TargetFramework></PropertyGroup></Project>"#,
    );
    machine
}

#[test]
fn apis_of_another_version_are_marked_or_left_out() {
    let machine = with_pack(10);
    let mut session = machine.stdio(&[]);
    let mut arguments = json!({ "query": "add sizes to a running total", "version": "7" });
    check(
        &session.text(SEARCH, arguments.clone()),
        &["!Widget.Measure"],
    );
    arguments["scope"] = json!("API");
    check(
        &session.text(SEARCH, arguments),
        &[
            "Widget.Measure",
            "of .NET 10, so .NET 7 may lack it",
            "!Version: .NET 7",
        ],
    );
}

#[test]
fn a_project_without_its_pack_uses_the_librarys_or_is_told() {
    let query = "add sizes to a running total";
    let search = ["search", query, "--scope", "API", "--project", "work"];
    check(
        &with_pack_and_project(7).run(&search),
        &["Widget.Measure", "!was not searched"],
    );
    let arguments = json!({ "query": query, "scope": "API" });
    let machine = with_pack_and_project(10);
    let mut session = machine.stdio(&["--project", "work"]);
    eventually(|| {
        session
            .text(SEARCH, arguments.clone())
            .contains("for .NET 7 was not searched")
    });
    check(
        &session.text(SEARCH, arguments),
        &["Widget.Measure", "of .NET 10, so .NET 7 may lack it"],
    );
}

#[test]
fn the_package_to_add_fits_the_version() {
    let machine = with_library();
    let mut session = machine.stdio(&[]);
    for (name, expected) in [
        ("AddOpenApi", ["for .NET 9 and later", "!Pass `package`"]),
        ("AddJwtBearer", ["JwtBearer@8 ", "!and later"]),
        ("UseAzureSql", ["SqlServer@9 ", "!and later"]),
        ("JsonConvert", ["Newtonsoft.Json to read", "!and later"]),
    ] {
        let arguments = json!({ "name": name, "version": "8" });
        check(&session.text("lookup_dotnet_api", arguments), &expected);
    }
}
