//! A look-up's verdicts and next steps.

use crate::support::*;
use serde_json::json;
use std::time::{Duration, SystemTime};

const TOOL: &str = "lookup_dotnet_api";

fn place(machine: &Machine, version: &str, folder: &str) {
    for name in ["Contoso.Widgets.dll", "Contoso.Widgets.xml"] {
        let bytes = std::fs::read(fixture(&format!("api/{version}/{name}"))).unwrap();
        machine.write(&format!("{folder}/{name}"), bytes);
    }
}

fn with_library() -> Machine {
    let machine = Machine::new();
    place(&machine, "v1", "lib");
    machine.run(&["index", "add", "lib"]);
    machine
}

#[test]
fn several_names_get_a_line_each_and_with_no_project_none_is_denied() {
    let names = "Widget.Rotate\r\n\nWidget.Spinning\nWidget<int>\nhow to spin";
    let reply = with_library()
        .stdio(&[])
        .text(TOOL, json!({ "name": names }));
    check(
        &reply,
        &[
            "\n`Widget.Rotate`: exists: method `Contoso.Widgets.Widget.Rotate`",
            "It is obsolete",
            "\n`Widget.Spinning`: `Widget.Spinning` could not be checked: no project was found",
            "\n`Widget<int>`: `Widget<>` could not be checked",
            "The nearest spelling is `Contoso.Widgets.Widget`.",
            "\n`how to spin`: this is not an API name.",
            "!ERROR",
            "!No API named",
        ],
    );
}

#[test]
fn a_reply_helps_to_the_next_step() {
    let machine = with_library();
    let mut session = machine.stdio(&[]);
    for (name, expected) in [
        ("Widget", "- With `using Contoso.Widgets;`: `Paint`"),
        (
            "IDrawable",
            "## Implemented by\n\n- `Contoso.Widgets.Widget` (class)",
        ),
        (
            "Widget.Rotating",
            "Similar names: `Contoso.Widgets.Widget.Rotate`",
        ),
        ("Contoso.Gadgets.Widget", "`Contoso.Widgets.Widget`"),
        (
            "WidgetExtensions.Paint(Widget, WidgetColor)",
            "!None of the overloads",
        ),
        ("Widget.Paint(WidgetColor)", "!None of the overloads"),
        ("Widget.Paint(WidgetColor)", "!Not checked"),
        (
            "Widget.Paint(IDrawable)",
            "None of the overloads that were read takes (IDrawable).",
        ),
        (
            "A.cs(1,1): error CS1061: 'Widget' does not contain a definition for 'Paint'",
            "needs a using: add `using Contoso.Widgets;`",
        ),
        (
            "error CS0246: The type or namespace name 'WidgetColor' could not be found",
            "needs a using: add `using Contoso.Widgets;`",
        ),
    ] {
        check(&session.text(TOOL, json!({ "name": name })), &[expected]);
    }
}

fn holds() -> Vec<u8> {
    std::fs::read(fixture("holds/Holds.dll")).unwrap()
}

fn with_holds() -> Machine {
    let machine = Machine::new();
    machine.write("lib/Holds.dll", holds());
    machine.run(&["index", "add", "lib"]);
    machine
}

#[test]
fn a_confirmation_says_what_was_not_checked() {
    let machine = with_holds();
    let mut session = machine.stdio(&[]);
    for (name, expected) in [
        (
            "Hold<string>.Total",
            "It extends only `Hold<int>`.\nNot checked: whether the receiver fits.",
        ),
        (
            "Hold<string>.Chill",
            "It extends only `Hold<T> where T : IPerishable`.",
        ),
        (
            "Hold<string>.Total\nHold",
            "It extends only `Hold<int>`. Not checked: whether the receiver fits.",
        ),
        (
            "error CS1061: 'Hold<string>' does not contain a definition for 'Total'",
            "`using Holds;`. It extends only `Hold<int>`.",
        ),
        ("Hold<int>.Total", "!Not checked"),
        ("Hold<string>.Clear", "!Not checked"),
        ("HoldExtensions.Total", "!Not checked"),
        ("cargo.Stow", "Not checked: the type of `cargo`."),
        (
            "Hold.Stow<int>",
            "Not checked: the method's type arguments.",
        ),
        ("Hold.Seal()", "!Not checked"),
        ("Hold.Stow()", "Not checked: the arguments."),
        ("Hold.Stow(1, 2)", "Not checked: the arguments."),
        ("Hold<int>.Stow(IPerishable)", "Not checked: generics, "),
        ("Hold", "Some may need other type arguments."),
    ] {
        let reply = session.text(TOOL, json!({ "name": name }));
        check(&reply, &[expected, "!ERROR"]);
    }
}

#[test]
fn a_line_says_that_a_member_is_static_or_protected() {
    let machine = with_holds();
    for (name, expected) in [
        ("Hold.Empty", "It is static."),
        ("Hold.Seal", "It is protected."),
        ("Hold.Clear", "!It is "),
    ] {
        let names = format!("{name}\nHold.Stow");
        check(&machine.run(&["api", &names]), &[expected]);
    }
}

#[test]
fn an_assembly_of_net_framework_is_not_taken_to_be_referenced() {
    let machine = Machine::new();
    let pack = "nuget/microsoft.netframework.referenceassemblies.net48/1.0.999";
    machine.write(
        &format!("{pack}/build/.NETFramework/v4.8/Holds.dll"),
        holds(),
    );
    machine.write(
        "Ledger/Ledger.csproj",
        r#"<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><TargetFramework>net48</TargetFramework></PropertyGroup></Project>"#,
    );
    check(
        &machine.run(&["api", "Hold.Stow", "--project", "Ledger"]),
        &["Not checked: whether the project references Holds.dll."],
    );
}

/// Writes a restored project, with this version of the fixture's package or with none.
fn restore(machine: &Machine, name: &str, version: Option<&str>) {
    let reference = version.map_or(String::new(), |version| {
        format!(r#"<PackageReference Include="Contoso.Widgets" Version="{version}" />"#)
    });
    machine.write(
        &format!("shop/{name}/{name}.csproj"),
        format!(
            r#"<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><TargetFramework>net8.0</TargetFramework></PropertyGroup><ItemGroup>{reference}</ItemGroup></Project>"#
        ),
    );
    let mut assets = json!({
        "targets": { "net8.0": {} },
        "packageFolders": { machine.path("nuget").to_str().unwrap(): {} },
    });
    if let Some(version) = version {
        assets["targets"]["net8.0"][format!("Contoso.Widgets/{version}")] =
            json!({ "type": "package", "compile": { "lib/net8.0/Contoso.Widgets.dll": {} } });
    }
    machine.write(
        &format!("shop/{name}/obj/project.assets.json"),
        assets.to_string(),
    );
}

#[test]
fn each_project_has_its_own_view_and_a_denial_needs_its_reference_pack() {
    let machine = Machine::new();
    place(&machine, "v1", "nuget/contoso.widgets/1.0.0/lib/net8.0");
    place(&machine, "v2", "nuget/contoso.widgets/2.0.0/lib/net8.0");
    restore(&machine, "Old", Some("1.0.0"));
    restore(&machine, "New", Some("2.0.0"));
    restore(&machine, "Bare", None);
    let mut session = machine.stdio(&["--project", "shop"]);
    let mut ask =
        |name: &str, project: &str| session.text(TOOL, json!({ "name": name, "project": project }));

    eventually(|| ask("Widget.Fold", "New").starts_with("URL: "));
    check(
        &ask("Widget.Fold", "New/Parts/A.cs"),
        &["Contoso.Widgets 2.0.0", "!could not"],
    );
    check(&ask("Widget", "old"), &["Package: Contoso.Widgets 1.0.0"]);
    check(
        &ask("Widget.Fold", ""),
        &["DIFFERS by project: `Widget.Fold` exists in New."],
    );
    check(
        &ask("Widget", "Absent"),
        &["ERROR", "Its projects: Bare, New, Old."],
    );
    check(
        &ask("Widget", "../Old/A.cs"),
        &["ERROR", "is not a project of this workspace"],
    );
    // No project here is built, and the machine may have no reference pack.
    for (name, project) in [("Widget.Fold", "Old"), ("Widget", "Bare"), ("Gizmo", "New")] {
        check(
            &ask(name, project),
            &[
                "could not be checked",
                "!NOT REFERENCED",
                "!NOT AVAILABLE",
                "!No API named",
            ],
        );
    }
}

#[test]
fn a_fallback_to_another_product_is_asked_again_and_denies_nothing() {
    let learn = Site::new(|seen| {
        let path = "/en-us/dotnet/api/microsoft.extensions.mvc.addcontrollers";
        let view = seen.parameter("view");
        if !seen.target.contains("/dotnet/api/") {
            let row =
                json!({ "displayName": "Mvc.AddControllers", "itemType": "Method", "url": path });
            json_reply(json!({ "results": [row] }))
        } else if view.starts_with("net-") {
            let location = format!("{path}?view=aspnetcore-9.0&viewFallbackFrom={view}");
            reply(&format!("302 Found\r\nlocation: {location}"), "")
        } else {
            markdown_reply(&format!("# AddControllers for {view}"))
        }
    });
    let machine = Machine::with_learn(&learn);
    check(
        &machine.run(&["api", "services.AddControllers", "--version", "8"]),
        &[
            "for aspnetcore-8.0",
            "asked only for `AddControllers`",
            "!missing",
        ],
    );
}

#[test]
fn nothing_is_denied_to_a_project_that_a_package_names_as_its_friend() {
    let mut machine = Machine::new();
    let pack = "sdk/packs/Microsoft.NETCore.App.Ref/8.0.999/ref/net8.0";
    place(&machine, "v1", pack);
    let sdk = machine.path("sdk").display().to_string();
    machine.variables.push(("DOTNET_ROOT", sdk));
    let friendly = std::fs::read(fixture("friendly/Friendly.dll")).unwrap();
    machine.write("nuget/friendly/1.0.0/lib/net8.0/Friendly.dll", friendly);
    let cache = machine.path("nuget").display().to_string();
    let assets = json!({
        "targets": { "net8.0": { "Friendly/1.0.0": {
            "type": "package",
            "compile": { "lib/net8.0/Friendly.dll": {} },
        } } },
        "libraries": { "Friendly/1.0.0": { "type": "package", "path": "friendly/1.0.0" } },
        "packageFolders": { cache: {} },
    });
    let project = r#"<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><TargetFramework>net8.0</TargetFramework></PropertyGroup></Project>"#;
    let build = std::fs::read(fixture("harbor/Harbor.dll")).unwrap();
    for (name, expected) in [
        ("Old", "Friendly opens its internal API"),
        ("Other", "No API named `Latch`"),
    ] {
        machine.write(&format!("{name}/{name}.csproj"), project);
        machine.write(
            &format!("{name}/obj/project.assets.json"),
            assets.to_string(),
        );
        machine.write(&format!("{name}/obj/Debug/net8.0/{name}.dll"), &build);
        let reply = machine.exits(1, &["api", "Latch", "--project", name]);
        check(&reply, &[expected]);
    }
}

#[test]
fn windows_forms_is_confirmed_only_in_a_project_that_asks_for_it() {
    let mut machine = Machine::new();
    let runtime = "sdk/packs/Microsoft.NETCore.App.Ref/8.0.999/ref/net8.0";
    place(&machine, "v1", runtime);
    let desktop = "sdk/packs/Microsoft.WindowsDesktop.App.Ref/8.0.999/ref/net8.0";
    let forms = std::fs::read(fixture("desktop/System.Windows.Forms.Sample.dll")).unwrap();
    machine.write(&format!("{desktop}/Forms.dll"), forms);
    let wpf = std::fs::read(fixture("desktop/PresentationSample.dll")).unwrap();
    machine.write(&format!("{desktop}/Wpf.dll"), wpf);
    machine.write(&format!("{desktop}/Holds.dll"), holds());
    let sdk = machine.path("sdk").display().to_string();
    machine.variables.push(("DOTNET_ROOT", sdk));
    let project = r#"<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><TargetFramework>net8.0-windows</TargetFramework></PropertyGroup></Project>"#;
    let build = std::fs::read(fixture("harbor/Harbor.dll")).unwrap();
    for (name, expected) in [
        ("WPF", ["NOT REFERENCED by WPF", "<UseWindowsForms>"]),
        ("WindowsForms", ["# Dialog class", "!NOT REFERENCED"]),
    ] {
        let shared = format!("Microsoft.WindowsDesktop.App.{name}");
        let assets = json!({
            "targets": { "net8.0-windows": {} },
            "project": { "frameworks": { "net8.0-windows": { "frameworkReferences": { shared: {} } } } },
        });
        machine.write(&format!("{name}/{name}.csproj"), project);
        machine.write(
            &format!("{name}/obj/project.assets.json"),
            assets.to_string(),
        );
        machine.write(
            &format!("{name}/obj/Debug/net8.0-windows/{name}.dll"),
            &build,
        );
        check(
            &machine.run(&["api", "Dialog", "--project", name]),
            &expected,
        );
    }
    // The namesake in Windows Forms declares it, and the type that the project has inherits it.
    let reply = machine.run(&["api", "Panel.Width", "--project", "WPF"]);
    check(
        &reply,
        &["Element.Width", "!NOT REFERENCED", "!Not checked"],
    );
    check(
        &machine.run(&["api", "Hold.Stow", "--project", "WPF"]),
        &["Not checked: whether the project references Holds.dll."],
    );
}

#[test]
fn a_build_that_is_missing_or_out_of_date_is_named() {
    let machine = Machine::new();
    restore(&machine, "Holds", None);
    machine.write("shop/Holds/Hold.cs", "class Hold { }");
    let arguments = ["api", "Hold.Stow", "--project", "shop"];
    check(
        &machine.exits(1, &arguments),
        &["in Holds, the project itself is not built"],
    );
    check(
        &machine.run(&["doctor", "--project", "shop"]),
        &["Holds: a name", "!since Holds"],
    );

    let build = "shop/Holds/obj/Debug/net8.0/Holds.dll";
    machine.write(build, holds());
    check(&machine.run(&arguments), &["!as of the last build"]);

    let file = std::fs::File::options()
        .write(true)
        .open(machine.path(build));
    let earlier = SystemTime::now() - Duration::from_secs(3600);
    file.unwrap().set_modified(earlier).unwrap();
    check(
        &machine.run(&arguments),
        &["This is as of the last build, and Holds changed after it."],
    );
}
