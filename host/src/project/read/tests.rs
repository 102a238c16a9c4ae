//! Whole solutions on disk, in each layout.

use super::*;
use serde_json::json;
use std::time::{Duration, SystemTime};

const PROJECT: &str =
    "<Project><PropertyGroup><TargetFramework>net9.0</TargetFramework></PropertyGroup></Project>";
const ASSETS: &str = r#"{"targets":{"net8.0":{}}}"#;

fn write(path: &Path, text: &str, hours_old: u64) {
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, text).unwrap();
    let file = std::fs::File::options().write(true).open(path).unwrap();
    let time = SystemTime::now() - Duration::from_secs(hours_old * 3600);
    file.set_modified(time).unwrap();
}

#[test]
fn the_newer_readable_file_gives_the_framework() {
    // The project, its age in hours, the assets (two hours old), the framework, and how many errors.
    let cases = [
        (PROJECT, 3, ASSETS, "net8.0", 0),
        (PROJECT, 1, ASSETS, "net9.0", 0),
        ("<Project/>", 1, ASSETS, "net8.0", 0),
        ("<Project", 1, ASSETS, "net8.0", 1),
        (PROJECT, 3, "{", "net9.0", 1),
    ];
    for (project, hours_old, assets, framework, errors) in cases {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path();
        write(&root.join("a.csproj"), project, hours_old);
        write(&root.join("obj/project.assets.json"), assets, 2);
        let solution = Solution::read(root, None);
        assert_eq!(solution.frameworks, [framework], "{project} {assets}");
        assert_eq!(solution.errors.len(), errors, "{project} {assets}");
    }
}

/// A folder in which each file is written with an age in hours.
struct Disk(tempfile::TempDir);

impl Disk {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn write(&self, path: &str, text: &str, hours_old: u64) {
        write(&self.0.path().join(path), text, hours_old);
    }

    fn project(&self, path: &str, properties: &str, items: &str, hours_old: u64) {
        let text = format!(
            "<Project><PropertyGroup>{properties}</PropertyGroup><ItemGroup>{items}</ItemGroup></Project>"
        );
        self.write(path, &text, hours_old);
    }

    fn member(&self, path: &str) -> ProjectReferences {
        let cache = self.0.path().join("nuget");
        Solution::read(&self.0.path().join(path), Some(&cache))
            .members
            .remove(0)
    }

    /// A member's assemblies, from this folder.
    fn files(&self, member: &ProjectReferences) -> Vec<String> {
        let mut all: Vec<&PathBuf> = Vec::new();
        for reference in &member.references {
            match reference {
                Reference::Package { files, .. } | Reference::Project { files, .. } => {
                    all.extend(files)
                }
                Reference::File { path } => all.push(path),
                Reference::Framework { .. } => {}
            }
        }
        let inner = all
            .iter()
            .map(|file| file.strip_prefix(self.0.path()).unwrap());
        inner
            .map(|file| file.to_string_lossy().replace('\\', "/"))
            .collect()
    }
}

const NET8: &str = "<TargetFramework>net8.0</TargetFramework>";

#[test]
fn the_restore_and_the_build_are_found_wherever_they_were_moved() {
    for (property, folder, assembly) in [
        ("", "src/obj", "Release/net8.0/App.dll"),
        (
            "<UseArtifactsOutput>true</UseArtifactsOutput>",
            "artifacts/obj/App",
            "debug/App.dll",
        ),
        (
            "<ArtifactsPath>$(MSBuildThisFileDirectory)out</ArtifactsPath>",
            "out/obj/App",
            "debug_net8.0/App.dll",
        ),
        (
            r"<BaseIntermediateOutputPath>..\tmp\$(MSBuildProjectName)\</BaseIntermediateOutputPath><AssemblyName>Other</AssemblyName>",
            "tmp/App",
            "Debug/net8.0/Other.dll",
        ),
    ] {
        let disk = Disk::new();
        disk.project("Directory.Build.props", property, "", 3);
        disk.project("src/App.csproj", NET8, "", 3);
        disk.write("src/Program.cs", "", 3);
        disk.write(&format!("{folder}/project.assets.json"), ASSETS, 2);
        disk.write(&format!("{folder}/{assembly}"), "", 1);
        let member = disk.member("src");
        assert!(member.gaps.is_empty(), "{property}: {:?}", member.gaps);
        assert_eq!(disk.files(&member), [format!("{folder}/{assembly}")]);
    }
}

#[test]
fn each_step_that_is_missing_or_stale_is_a_gap() {
    let disk = Disk::new();
    let gaps = || disk.member("App.csproj").gaps;
    let not_built = Gap::NotBuilt {
        project: "App".into(),
    };
    let build_is_stale = Gap::BuildIsStale {
        project: "App".into(),
    };
    let assembly = "obj/Debug/net8.0/App.dll";
    disk.project("App.csproj", NET8, "", 9);
    disk.write("Program.cs", "", 9);
    assert_eq!(gaps(), [not_built.clone(), Gap::NotRestored]);
    disk.write("obj/project.assets.json", ASSETS, 8);
    assert_eq!(gaps(), [not_built]);
    disk.write(assembly, "", 7);
    assert!(gaps().is_empty());
    disk.write("Models/New.cs", "", 6);
    assert_eq!(gaps(), std::slice::from_ref(&build_is_stale));
    disk.project("App.csproj", NET8, "", 5);
    assert_eq!(gaps(), [build_is_stale, Gap::RestoreIsStale]);

    // The build's restore found nothing new, and so wrote nothing.
    disk.write(assembly, "", 4);
    assert!(gaps().is_empty());
    // A build without a restore does not bring in a new package.
    disk.project(
        "App.csproj",
        NET8,
        "<PackageReference Include='A' Version='1.0.0'/>",
        3,
    );
    disk.write(assembly, "", 2);
    assert_eq!(gaps(), [Gap::RestoreIsStale]);
    disk.write(
        "obj/project.assets.json",
        r#"{"targets":{"net8.0":{}},"logs":[{"level":"Error"}]}"#,
        1,
    );
    assert_eq!(gaps(), [Gap::NotRestored]);
}

#[test]
fn a_forced_restore_counts_although_it_leaves_the_assets_alone() {
    let disk = Disk::new();
    let is_stale = || {
        disk.member("App.csproj")
            .gaps
            .contains(&Gap::RestoreIsStale)
    };
    disk.write("obj/project.assets.json", ASSETS, 9);
    disk.write("obj/project.nuget.cache", "{}", 9);
    disk.project("App.csproj", NET8, "", 5);
    assert!(is_stale());
    disk.write("obj/project.nuget.cache", "{}", 3);
    assert!(!is_stale());
}

#[test]
fn a_project_sees_its_packages_files_and_the_nearest_build_of_other_projects() {
    let disk = Disk::new();
    let items = r"<ProjectReference Include='..\Lib\Lib.csproj'/>
        <ProjectReference Include='../Analyser/Analyser.csproj' ReferenceOutputAssembly='false'/>
        <Reference Include='Plain'><HintPath>..\libs\Plain.dll</HintPath></Reference>";
    disk.project("App/App.csproj", NET8, items, 3);
    disk.project(
        "Lib/Lib.csproj",
        "<TargetFrameworks>net6.0;net10.0</TargetFrameworks>",
        "",
        3,
    );
    let package = json!({ "type": "package", "compile": { "ref/net8.0/A.dll": {} } });
    let assets = json!({ "targets": { "net8.0": { "A/1.0.0": package } } });
    disk.write(
        "App/obj/project.assets.json",
        &format!("\u{feff}{assets}"),
        2,
    );
    assert_eq!(
        disk.member("App").gaps,
        [
            Gap::MissingFile {
                name: "A 1.0.0".into()
            },
            Gap::MissingFile {
                name: "Plain".into()
            },
            Gap::NotBuilt {
                project: "Lib".into()
            },
        ]
    );

    let files = [
        "nuget/a/1.0.0/ref/net8.0/A.dll",
        "libs/Plain.dll",
        "Lib/obj/Debug/net6.0/Lib.dll",
    ];
    for file in files {
        disk.write(file, "", 1);
    }
    disk.write("Lib/obj/Debug/net10.0/Lib.dll", "", 0);
    let member = disk.member("App");
    assert!(member.gaps.is_empty(), "{:?}", member.gaps);
    assert_eq!(disk.files(&member), files);
}

#[test]
fn a_packages_build_file_may_add_an_assembly() {
    let disk = Disk::new();
    disk.project("App.csproj", NET8, "", 3);
    disk.write("obj/project.assets.json", ASSETS, 2);
    let import = "<Project><Import Project='../nuget/a/A.targets'/></Project>";
    disk.write("obj/App.csproj.nuget.g.targets", import, 2);
    let items =
        "<Reference Include='$(MSBuildThisFileDirectory)Extra.dll'/><Reference Include='Absent'/>";
    disk.project("nuget/a/A.targets", "", items, 0);
    disk.write("nuget/a/Extra.dll", "", 0);
    let member = disk.member("App.csproj");
    assert!(member.gaps.is_empty(), "{:?}", member.gaps);
    assert_eq!(disk.files(&member), ["nuget/a/Extra.dll"]);
}

#[test]
fn a_project_from_before_the_sdk_needs_no_assets() {
    let disk = Disk::new();
    let items = r"<Reference Include='System.Xml'/>
        <Reference Include='A, Version=1.0.0.0'><HintPath>..\packages\A.1.0.0\lib\net45\A.dll</HintPath></Reference>";
    disk.project(
        "Old/Old.csproj",
        "<TargetFrameworkVersion>v4.8</TargetFrameworkVersion>",
        items,
        2,
    );
    disk.write(
        "Old/packages.config",
        "<packages><package id='A' version='1.0.0'/></packages>",
        2,
    );
    let files = ["Old/bin/Debug/Old.exe", "packages/A.1.0.0/lib/net45/A.dll"];
    for file in files {
        disk.write(file, "", 1);
    }
    let member = disk.member("Old");
    assert!(member.gaps.is_empty(), "{:?}", member.gaps);
    assert_eq!(member.framework, "net48");
    assert_eq!(member.packages["a"], "1.0.0");
    assert_eq!(disk.files(&member), files);
}
