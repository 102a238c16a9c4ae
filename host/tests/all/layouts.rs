//! Each way that a solution can say what it compiles against.

use crate::support::*;
use serde_json::json;

const ASSEMBLY: &str = "Contoso.Widgets.dll";
const SPIN: &str = "public double Spin(int turns, bool clockwise = true)";
const NET8: &str = "<PropertyGroup><TargetFramework>net8.0</TargetFramework></PropertyGroup>";

fn place_assembly(machine: &Machine, folder: &str) {
    let bytes = std::fs::read(fixture(&format!("api/v2/{ASSEMBLY}"))).unwrap();
    machine.write(&format!("{folder}/{ASSEMBLY}"), bytes);
}

fn write_project(machine: &Machine, path: &str, body: &str) {
    machine.write(path, format!("\u{feff}<Project>\r\n{body}\r\n</Project>"));
}

fn look_up(machine: &Machine, project: &str, name: &str) -> String {
    let mut session = machine.stdio(&["--project", project]);
    session.text("lookup_dotnet_api", json!({ "name": name }))
}

#[test]
fn a_dependency_is_read_from_the_artifacts_folder_as_the_restore_chose_it() {
    let machine = Machine::new();
    let props = "<PropertyGroup><UseArtifactsOutput>true</UseArtifactsOutput></PropertyGroup>";
    write_project(&machine, "work/Directory.Build.props", props);
    write_project(&machine, "work/src/App/App.csproj", NET8);
    let chosen = format!("lib/net8.0-windows7.0/{ASSEMBLY}");
    let package = json!({ "type": "package", "compile": { chosen: {} } });
    let assets = json!({ "targets": { "net8.0": { "Contoso.Widgets/2.0.0": package } } });
    machine.write(
        "work/artifacts/obj/App/project.assets.json",
        assets.to_string(),
    );
    place_assembly(
        &machine,
        "nuget/contoso.widgets/2.0.0/lib/net8.0-windows7.0",
    );
    check(&look_up(&machine, "work", "Widget.Spin"), &[SPIN, "2.0.0"]);
}

#[test]
fn an_imported_framework_counts_and_an_unrestored_project_denies_nothing() {
    let machine = Machine::new();
    write_project(&machine, "work/build/Common.props", NET8);
    let import = r#"<Import Project="..\build\Common.props"/>"#;
    write_project(&machine, "work/App/App.csproj", import);
    let report = machine.run(&["doctor", "--project", "work"]);
    check(&report, &["targets net8.0"]);
    let reply = look_up(&machine, "work", "Widget.Spin");
    check(&reply, &["could not be checked", "!No API named"]);
}

#[test]
fn a_filtered_project_sees_the_build_of_one_that_is_left_out() {
    let machine = Machine::new();
    let reference =
        r#"<ItemGroup><ProjectReference Include="..\Lib\Contoso.Widgets.csproj"/></ItemGroup>"#;
    write_project(
        &machine,
        "work/App/App.csproj",
        &format!("{NET8}{reference}"),
    );
    write_project(&machine, "work/Lib/Contoso.Widgets.csproj", NET8);
    place_assembly(&machine, "work/Lib/obj/Debug/net8.0");
    let filter = json!({ "solution": { "path": "All.sln", "projects": [r"App\App.csproj"] } });
    machine.write("work/App.slnf", filter.to_string());
    check(&look_up(&machine, "work/App.slnf", "Widget.Spin"), &[SPIN]);
}

#[test]
fn an_assembly_is_read_by_its_path_with_or_without_packages_config() {
    let machine = Machine::new();
    let folder = "packages/Contoso.Widgets.2.0.0/lib/net45";
    let body = format!(
        "<PropertyGroup><TargetFrameworkVersion>v4.8</TargetFrameworkVersion></PropertyGroup>
        <ItemGroup><Reference Include='Contoso.Widgets'><HintPath>$(SolutionDir){folder}/{ASSEMBLY}</HintPath></Reference></ItemGroup>"
    );
    machine.write("work/All.sln", "");
    write_project(&machine, "work/Old/Old.csproj", &body);
    place_assembly(&machine, &format!("work/{folder}"));
    check(&look_up(&machine, "work", "Widget.Spin"), &[SPIN]);

    let listed = "<packages><package id='Contoso.Widgets' version='2.0.0'/></packages>";
    machine.write("work/Old/packages.config", listed);
    check(
        &look_up(&machine, "work", "Widget.Spin"),
        &[SPIN, "Contoso.Widgets 2.0.0"],
    );
}

#[test]
fn a_file_based_program_has_its_packages() {
    let machine = Machine::new();
    machine.write("work/tool.cs", "#:package Contoso.Widgets@2.0.0\r\nRun();");
    place_assembly(&machine, "nuget/contoso.widgets/2.0.0/lib/net8.0");
    machine.write(
        "nuget/contoso.widgets/2.0.0/contoso.widgets.nuspec",
        "<package><metadata><id>Contoso.Widgets</id><version>2.0.0</version></metadata></package>",
    );
    check(&look_up(&machine, "work", "Widget.Spin"), &[SPIN]);
}
