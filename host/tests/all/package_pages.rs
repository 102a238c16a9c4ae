//! What packages say of themselves, and the manuals that they point to.

use crate::support::*;
use serde_json::json;
use std::process::Command;

const EXAMPLE: &str = r#"<doc><members><member name="T:Contoso.Widgets.Widget"><summary>A widget.</summary>
<example><code>var gizmo = Widget.Calibrate();</code></example></member></members></doc>"#;

/// Puts a version of the fixture in the global packages folder.
fn restore(machine: &Machine, version: &str, readme: &str, repository: &str) {
    let folder = format!("nuget/contoso.widgets/{version}");
    let nuspec = format!(
        r#"<package><metadata><id>Contoso.Widgets</id><version>{version}</version>
        <description>Widgets.</description><readme>docs\Start.md</readme>{repository}
        <releaseNotes>Sprockets no longer jam.</releaseNotes>
        <dependencies><group targetFramework="net8.0"><dependency id="Gears" version="2.0.0"/></group></dependencies>
        </metadata></package>"#
    );
    let assembly = std::fs::read(fixture("api/v1/Contoso.Widgets.dll")).unwrap();
    let origin = r#"{"source":"https://api.nuget.org/v3/index.json"}"#;
    machine
        .write(&format!("{folder}/contoso.widgets.nuspec"), nuspec)
        .write(&format!("{folder}/.nupkg.metadata"), origin)
        .write(&format!("{folder}/docs/Start.md"), readme)
        .write(&format!("{folder}/lib/net8.0/Contoso.Widgets.xml"), EXAMPLE)
        .write(
            &format!("{folder}/lib/net8.0/Contoso.Widgets.dll"),
            assembly,
        );
}

fn write_project(machine: &Machine, name: &str, version: &str) {
    machine.write(
        &format!("work/{name}/{name}.csproj"),
        format!(
            r#"<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><TargetFramework>net8.0</TargetFramework></PropertyGroup>
            <ItemGroup><PackageReference Include="Contoso.Widgets" Version="{version}"/></ItemGroup></Project>"#
        ),
    );
}

fn two_versions() -> Machine {
    let machine = Machine::new();
    for (name, version, advice) in [("Old", "1.0.0", "oil"), ("New", "2.0.0", "graphite")] {
        let readme =
            format!("# Widgets\n\n## Lubricate a widget\n\nLubricate a widget with {advice}.\n");
        restore(&machine, version, &readme, "");
        write_project(&machine, name, version);
    }
    machine
}

#[test]
fn a_package_is_read_at_the_projects_version_by_any_of_its_addresses() {
    let machine = two_versions();
    for address in [
        "nuget:contoso.widgets",
        "https://www.nuget.org/packages/Contoso.Widgets/1.0.0#readme-body-tab",
    ] {
        check(
            &machine.run(&["fetch", address, "--project", "work/Old"]),
            &[
                "Contoso.Widgets 1.0.0",
                "its authors' text",
                "Frameworks: net8.0",
                "Gears 2.0.0",
                "Main entry points",
                "with oil",
                "Sprockets no longer jam",
                "Widget.Calibrate",
                "!graphite",
            ],
        );
    }
}

#[test]
fn a_search_has_the_readme_of_the_version_that_the_project_uses() {
    let machine = two_versions();
    let mut session = machine.stdio(&["--project", "work"]);
    let arguments = json!({ "query": "lubricate a widget in .NET", "project": "New" });
    let mut search = || session.text("search_dotnet_docs", arguments.clone());
    eventually(|| search().contains("graphite"));
    check(
        &search(),
        &[
            "docs://packages/contoso.widgets/2.0.0/",
            "its authors' text",
            "!with oil",
        ],
    );
}

#[test]
fn a_package_that_is_not_restored_says_so() {
    let machine = Machine::new();
    write_project(&machine, "Old", "1.0.0");
    check(
        &machine.exits(
            1,
            &["fetch", "nuget:Contoso.Widgets", "--project", "work/Old"],
        ),
        &["contacts no feed", "run `dotnet restore`", "!being indexed"],
    );
}

fn git(machine: &Machine, arguments: &str) -> String {
    let output = Command::new("git")
        .current_dir(machine.path("remote"))
        .args(["-c", "user.name=A", "-c", "user.email=a@a.example"])
        .args(["-c", "commit.gpgsign=false"])
        .args(arguments.split(' '))
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8_lossy(&output.stdout).trim().into()
}

#[test]
fn a_manual_is_indexed_at_the_packages_commit() {
    let mut machine = Machine::new();
    machine.write("remote/docs/care.md", "# Care\n\nPolish it weekly.\n");
    git(&machine, "init --quiet");
    git(&machine, "add .");
    git(&machine, "commit --quiet -m one");
    let commit = git(&machine, "rev-parse HEAD");
    machine.write("remote/docs/care.md", "# Care\n\nNever polish it.\n");
    git(&machine, "commit --quiet -am two");
    let address = "https://git.invalid/widgets";
    let repository = format!(r#"<repository url="{address}" commit="{commit}"/>"#);
    restore(&machine, "1.0.0", "", &repository);
    write_project(&machine, "Old", "1.0.0");
    let add = ["index", "add", "nuget:Contoso.Widgets"];
    check(&machine.exits(1, &add), &["--offline"]);

    // Git takes the folder for the address, and may use no network at all.
    let remote = url::Url::from_file_path(machine.path("remote")).unwrap();
    machine.variables = vec![
        ("DOTNET_DOCS_LEARN_URL", "http://127.0.0.1:9".into()),
        ("GIT_ALLOW_PROTOCOL", "file".into()),
        ("GIT_CONFIG_COUNT", "1".into()),
        ("GIT_CONFIG_KEY_0", format!("url.{remote}.insteadOf")),
        ("GIT_CONFIG_VALUE_0", address.into()),
    ];
    check(&machine.run(&add), &["contoso.widgets: 1 page"]);
    check(
        &machine.run(&["fetch", "docs://contoso.widgets/care"]),
        &["Polish it weekly", "package Contoso.Widgets 1.0.0"],
    );
    check(
        &machine.run(&["index", "sync", "packages", "--project", "work"]),
        &["contoso.widgets: up to date"],
    );

    restore(&machine, "2.0.0", "", "");
    write_project(&machine, "New", "2.0.0");
    for command in [
        ["fetch", "docs://contoso.widgets/care"],
        ["search", "polish it weekly"],
    ] {
        for (project, expected) in [
            ("work/New", "the project uses 2.0.0"),
            ("work/Old", "!the project uses"),
        ] {
            let arguments = [command[0], command[1], "--project", project, "--offline"];
            check(&machine.run(&arguments), &["Polish it weekly", expected]);
        }
    }
}

#[test]
fn a_repository_that_is_not_on_https_is_not_followed() {
    let machine = Machine::new();
    restore(
        &machine,
        "1.0.0",
        "",
        r#"<repository url="file:///absent"/>"#,
    );
    check(
        &machine.exits(1, &["index", "add", "nuget:Contoso.Widgets"]),
        &["https://"],
    );
}
