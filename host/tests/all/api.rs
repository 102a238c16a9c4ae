//! Exact API reference, versions and projects.

use crate::support::*;
use serde_json::json;
use std::io::Write;

/// Puts a version of the fixture's assembly and XML in a folder.
fn place(machine: &Machine, version: &str, folder: &str) {
    for name in ["Contoso.Widgets.dll", "Contoso.Widgets.xml"] {
        machine.write(
            &format!("{folder}/{name}"),
            std::fs::read(fixture(&format!("api/{version}/{name}"))).unwrap(),
        );
    }
}

fn nuspec(version: &str) -> String {
    format!(
        "<package><metadata><id>Contoso.Widgets</id><version>{version}</version></metadata></package>"
    )
}

/// A member that only the second version has.
const ADDED: &str = "Widget.Fold";

#[test]
fn members_are_shown_as_csharp_however_their_names_are_spelt() {
    let machine = Machine::new();
    place(&machine, "v1", "lib");
    check(&machine.run(&["index", "add", "lib"]), &["5 types"]);
    let mut session = machine.stdio(&[]);
    let spin = "public double Spin(int turns, bool clockwise = true)";
    for (name, expected) in [
        (
            "Widget.Spin",
            &[
                "public void Spin()",
                spin,
                "`turns`: The number of turns.",
                "`ArgumentOutOfRangeException`",
                "Namespace: Contoso.Widgets",
            ][..],
        ),
        ("contoso.widgets.widget.spin(3, x => x > 1)", &[spin]),
        (
            "M:Contoso.Widgets.Widget.Spin(System.Int32,System.Boolean)",
            &[spin],
        ),
        ("Widgte.Spin", &[spin, "nearest spelling"]),
        (
            "Widget.TryParse",
            &["public static bool TryParse(string? text, out Widget? result)"],
        ),
        ("Widget.Measure", &["(ref long total, params int[] sizes)"]),
        (
            "Widget.Copy<Gear>()",
            &[
                "public List<T> Copy<T>(T? part, string prefix = \"copy\") where T : class, IDrawable, new()",
            ],
        ),
        (
            "new Widget(\"a.b\")",
            &["public Widget(string name, WidgetColor color = WidgetColor.Red)"],
        ),
        (
            "Widget.Label",
            &["public string? Label { get; protected set; }"],
        ),
        (
            "Widget.Rotate",
            &["[Obsolete(\"Use Spin instead.\")]", "It is obsolete"],
        ),
        (
            "Widget.Draw",
            &["Draws the item on a canvas.", "The name of the canvas."],
        ),
        ("WidgetColor.Green", &["Green = 3"]),
        (
            "[WidgetPart]",
            &["public sealed class WidgetPartAttribute : Attribute"],
        ),
        (
            "gear.Paint(color)",
            &["public static Widget Paint(this Widget widget, WidgetColor color)"],
        ),
        ("Widget", &["`TryParse` Reads a widget", "!Polish"]),
        (
            "Draw",
            &[
                "could be any of these",
                "`Contoso.Widgets.IDrawable.Draw` (method): docs://lib/",
            ],
        ),
        (
            "Widget.Polish",
            &["ERROR", "could not be checked", "does not list it"],
        ),
        (
            "Gizmo.Whirl",
            &["ERROR", "could not be checked", "!No API named"],
        ),
    ] {
        check(
            &session.text("lookup_dotnet_api", json!({ "name": name })),
            expected,
        );
    }
    check(
        &session.search("WidgetExtensions.Paint"),
        &["## 1. WidgetExtensions.Paint method"],
    );
    check(
        &session.text(
            "fetch_dotnet_doc",
            json!({ "url": "docs://lib/contoso.widgets.widget.spin" }),
        ),
        &[spin],
    );
}

#[test]
fn either_file_alone_gives_what_it_can() {
    let machine = Machine::new();
    place(&machine, "v1", "both");
    for (extension, expected) in [
        ("dll", ["public ", "!Only XML"]),
        ("xml", ["Only XML documentation", "!public "]),
    ] {
        let other = Machine::new();
        other
            .write(
                &format!("lib/W.{extension}"),
                std::fs::read(machine.path(&format!("both/Contoso.Widgets.{extension}"))).unwrap(),
            )
            .write("lib/native.dll", "MZ");
        check(
            &other.run(&["index", "add", "lib"]),
            &["skipped native.dll"],
        );
        check(&other.run(&["api", "Contoso.Widgets.Widget"]), &expected);
    }
}

#[test]
fn a_package_is_read_without_being_unpacked_and_is_private() {
    let learn = Site::new(|_| results(&[]));
    let machine = Machine::with_learn(&learn);
    let mut package = zip::ZipWriter::new(std::fs::File::create(machine.path("w.nupkg")).unwrap());
    let file =
        |name: &str| std::fs::read(fixture(&format!("api/{name}/Contoso.Widgets.dll"))).unwrap();
    for (name, bytes) in [
        ("w.nuspec", nuspec("2.0.0").into()),
        ("lib/net48/W.dll", file("v1")),
        ("lib/net8.0/W.dll", file("v2")),
    ] {
        package
            .start_file(name, zip::write::SimpleFileOptions::default())
            .unwrap();
        package.write_all(&bytes).unwrap();
    }
    package.finish().unwrap();
    machine.run(&["index", "add", "w.nupkg"]);
    check(
        &machine.run(&["api", ADDED]),
        &[
            "Contoso.Widgets 2.0.0 (net8.0)",
            "private set",
            "URL: docs://",
        ],
    );
    machine.exits(1, &["api", "Contoso.Widgets.Absent"]);
    assert_eq!(learn.count(), 0);
}

#[test]
fn learn_tells_a_generic_type_from_its_plain_twin() {
    let learn = Site::new(|seen| {
        let row = |name, slug| json!({ "displayName": name, "itemType": "Class", "url": format!("/dotnet/api/{slug}") });
        match seen.target.split_once("/dotnet/api/") {
            Some((_, slug)) => {
                markdown_reply(&format!("# Page of {}.", slug.split('?').next().unwrap()))
            }
            None => json_reply(
                json!({ "results": [row("Tasks.Task", "tasks.task"), row("Tasks.Task<TResult>", "tasks.task-1")] }),
            ),
        }
    });
    let machine = Machine::with_learn(&learn);
    for (name, page) in [
        ("Task", "task."),
        ("Tasks.Task<int>", "task-1."),
        ("Task`1", "task-1."),
    ] {
        check(
            &machine.run(&["api", name]),
            &[&format!("Page of tasks.{page}")],
        );
    }
}

#[test]
fn two_build_folders_of_one_name_are_two_sets() {
    let machine = Machine::new();
    place(&machine, "v1", "a/net8.0");
    place(&machine, "v2", "b/net8.0");
    machine.run(&["index", "add", "a/net8.0"]);
    check(
        &machine.exits(2, &["index", "add", "b/net8.0"]),
        &["--name"],
    );
    machine.run(&["index", "add", "b/net8.0", "--name", "other"]);
    check(
        &machine.run(&["api", ADDED]),
        &["Package: other", "!NOT AVAILABLE"],
    );
}

#[test]
fn pages_beside_build_output_are_indexed_as_pages() {
    let machine = Machine::new();
    // Whichever way the system lists a folder, some assemblies come before the page.
    for folder in ["a", "b", "c", "x", "y", "z"] {
        place(&machine, "v1", &format!("site/{folder}/bin"));
    }
    check(
        &machine
            .write("site/m.md", "# Page")
            .run(&["index", "add", "site"]),
        &["1 page"],
    );
}

#[test]
fn the_version_chooses_the_reference_pack_and_says_what_is_missing() {
    let mut machine = Machine::new();
    place(
        &machine,
        "v1",
        "nuget/microsoft.contoso.app.ref/8.0.3/ref/net8.0",
    );
    place(
        &machine,
        "v2",
        "sdk/packs/Microsoft.Contoso.App.Ref/10.0.1/ref/net10.0",
    );
    machine
        .variables
        .push(("DOTNET_ROOT", machine.path("sdk").display().to_string()));
    check(
        &machine.run(&["index", "sync"]),
        &[
            "microsoft.contoso.app.ref-8.0.3",
            "microsoft.contoso.app.ref-10.0.1",
            "dotnet: skipped",
        ],
    );
    check(
        &machine.run(&["api", ADDED, "--version", "10"]),
        &[
            &format!("URL: {LEARN}/dotnet/api/contoso.widgets."),
            "10.0.1",
            "!NOT AVAILABLE",
        ],
    );
    machine.write(
        "app/Directory.Build.props",
        "<Project><PropertyGroup><Tfm>net8.0</Tfm></PropertyGroup></Project>",
    );
    machine.write("app/src/App.csproj", "\u{feff}<Project><PropertyGroup>\r\n<TargetFrameworks>$(Tfm)-windows;net10.0</TargetFrameworks></PropertyGroup></Project>");
    check(
        &machine.run(&["api", ADDED, "--project", "app"]),
        &[
            "could not be checked",
            "!NOT AVAILABLE",
            "10.0.1",
            "Version: .NET 8 (app targets net10.0, net8.0-windows)",
        ],
    );
    let fetched = |version| {
        machine.run(&[
            "fetch",
            "/dotnet/api/contoso.widgets.widget.fold",
            "--version",
            version,
        ])
    };
    check(&fetched("8"), &["NOT AVAILABLE", "8.0.3"]);
    check(&fetched("10"), &["!NOT AVAILABLE"]);
    let batch = json!([call(1, "lookup_dotnet_api", json!({ "name": ADDED }))]);
    check(
        &machine.stdio(&["--project", "app"]).ask(&batch).to_string(),
        &["could not be checked"],
    );
    let reply = machine.http(&[]).post(
        "/execute/lookup_dotnet_api?version=8",
        &[],
        &json!({ "name": ADDED }),
    );
    check(&reply.body, &["NOT AVAILABLE", "the endpoint's `version`"]);
    check(
        &machine.run(&["api", "Contoso.Widgets.Widget", "--version", "net47"]),
        &["no reference pack for .NET Framework 4.7"],
    );
}

#[test]
fn a_projects_packages_become_available_by_themselves_and_only_to_it() {
    let machine = Machine::new();
    for (folder, version) in [("v1", "1.0.0"), ("v2", "2.0.0")] {
        place(
            &machine,
            folder,
            &format!("nuget/contoso.widgets/{version}/lib/net8.0"),
        );
        machine.write(
            &format!("nuget/contoso.widgets/{version}/contoso.widgets.nuspec"),
            nuspec(version),
        );
    }
    machine.write("app/Directory.Packages.props", r#"<Project><ItemGroup><PackageVersion Include="Contoso.Widgets" Version="1.0.0" /></ItemGroup></Project>"#);
    machine.write("app/App.csproj", r#"<Project><PropertyGroup><TargetFramework>net8.0</TargetFramework></PropertyGroup><ItemGroup><PackageReference Include="contoso.widgets" /></ItemGroup></Project>"#);
    let mut session = machine.stdio(&["--project", "app"]);
    let mut package_is = |version: &str| {
        session
            .text("lookup_dotnet_api", json!({ "name": "Widget" }))
            .contains(&format!("Package: Contoso.Widgets {version}"))
    };
    eventually(|| package_is("1.0.0"));
    let library = json!({ "Contoso.Widgets/2.0.0": { "type": "package", "compile": { "lib/net8.0/Contoso.Widgets.dll": {} } } });
    let assets = json!({ "targets": { "net8.0": library }, "packageFolders": { machine.path("nuget").to_str().unwrap(): {} } });
    machine.write("app/obj/project.assets.json", assets.to_string());
    eventually(|| package_is("2.0.0"));
    machine.exits(1, &["api", "Widget", "--project", "nuget"]);
}
