//! The data folder stays small, and a server outlives what is done to it.

use crate::sources::{commit_all, file_url};
use crate::support::*;
use std::path::PathBuf;

fn files_in(machine: &Machine, folder: &str) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(machine.path(folder))
        .into_iter()
        .flatten();
    let files = entries.filter(|entry| entry.file_type().is_file());
    files.map(|file| file.into_path()).collect()
}

fn size_of_folder(machine: &Machine, folder: &str) -> u64 {
    let files = files_in(machine, folder);
    files
        .iter()
        .map(|file| file.metadata().unwrap().len())
        .sum()
}

/// A page of about 9 KB that shares little with that of any other seed.
fn page(seed: u32) -> String {
    let word = |number: u32| {
        format!(
            "{:08x}",
            crc32fast::hash(format!("{seed} {number}").as_bytes())
        )
    };
    let words: Vec<String> = (0..1000).map(word).collect();
    format!("# Zorblax\n\n{}", words.join(" "))
}

#[test]
fn a_checkout_goes_with_the_last_set_that_was_made_from_it() {
    let machine = Machine::new();
    commit_all(machine.write("handbook/a.md", "# Zorblax"), "handbook");
    let url = file_url(&machine, "handbook");
    for name in ["one", "two"] {
        machine.run(&["index", "add", &url, "--name", name]);
    }
    check(
        &machine.run(&["index", "list"]),
        &["The data folder takes", "MB of sets", "MB of checkouts"],
    );
    machine.run(&["index", "remove", "one"]);
    assert!(size_of_folder(&machine, "data/git") > 0);
    machine.run(&["index", "remove", "two"]);
    assert_eq!(size_of_folder(&machine, "data/git"), 0);

    machine.run(&["index", "add", &url]);
    machine.run(&["index", "add", "handbook", "--name", "handbook"]);
    assert_eq!(size_of_folder(&machine, "data/git"), 0);
}

/// Set `UPKEEP_ROUNDS` for a longer run.
#[test]
fn the_size_is_level_after_many_syncs_and_package_versions() {
    let rounds: u32 = std::env::var("UPKEEP_ROUNDS").map_or(24, |text| text.parse().unwrap());
    let machine = Machine::new();
    let assembly = std::fs::read(fixture("api/v1/Contoso.Widgets.dll")).unwrap();
    commit_all(machine.write("handbook/a.md", "# Zorblax"), "handbook");
    machine.run(&["index", "add", &file_url(&machine, "handbook")]);
    let mut sizes = Vec::new();
    let mut cached = Vec::new();
    for round in 0..rounds {
        commit_all(machine.write("handbook/a.md", page(round)), "handbook");
        machine.run(&["index", "sync", "handbook"]);

        let version = format!("1.0.{round}");
        let project = format!(
            r#"<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><TargetFramework>net8.0</TargetFramework></PropertyGroup>
            <ItemGroup><PackageReference Include="Contoso.Widgets" Version="{version}"/></ItemGroup></Project>"#
        );
        let file = format!("nuget/contoso.widgets/{version}/lib/net8.0/Contoso.Widgets.dll");
        machine
            .write(&file, &assembly)
            .write("work/App.csproj", project);
        check(
            &machine.run(&["api", "Widget.Spin", "--project", "work"]),
            &[&version],
        );
        sizes.push(size_of_folder(&machine, "data"));
        cached.push(files_in(&machine, "data/packages").len());
    }
    // A checkout grows for a few rounds and starts again, so the peaks are compared.
    let (early, late) = sizes.split_at(sizes.len() / 2);
    let peak = |sizes: &[u64]| sizes.iter().copied().max().unwrap();
    assert!(peak(late) < peak(early) + 20_000, "{sizes:?}");
    assert_eq!(cached.first(), cached.last());
}

#[test]
#[cfg(unix)]
fn writing_over_a_live_library_costs_only_a_note() {
    let machine = Machine::new();
    for number in 0..20 {
        machine.write(&format!("team/{number}.md"), page(number));
    }
    machine.run(&["index", "add", "team"]);
    let mut session = machine.stdio(&[]);
    check(&session.search("zorblax"), &["docs://team/"]);
    let file = files_in(&machine, "data/sets").remove(0);
    let whole = std::fs::read(&file).unwrap();

    std::fs::write(&file, "").unwrap();
    check(&session.search("zorblax"), &["`team` was left out"]);

    std::thread::scope(|scope| {
        let copier = scope.spawn(|| {
            for _ in 0..300 {
                std::fs::write(&file, &whole).unwrap();
                std::thread::sleep(std::time::Duration::from_millis(3));
            }
        });
        while !copier.is_finished() {
            // This fails if the server has died.
            session.search("zorblax");
        }
    });
    eventually(|| session.search("zorblax").contains("docs://team/"));
}
