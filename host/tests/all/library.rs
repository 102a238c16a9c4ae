//! Adding, syncing and packing sets, how they combine with Learn, and that an update is safe.

use crate::support::*;
use serde_json::json;
use std::process::{Command, Stdio};

const EF: &str = "https://learn.microsoft.com/en-us/ef/";
const TRACKING: &str = "# Change tracking\n\nChange tracking records edits.\n\n## Snapshots\n\nA snapshot of each entity is compared when saving, which finds every edit.\n";

fn commit(machine: &Machine, date: Option<&str>) {
    for arguments in [
        "init -q",
        "add -A",
        "-c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit -qm change",
    ] {
        let mut git = Command::new("git");
        assert!(
            git.args(arguments.split(' '))
                .current_dir(machine.path("origin"))
                .envs(date.map(|date| ("GIT_COMMITTER_DATE", date)))
                .status()
                .unwrap()
                .success()
        );
    }
}

fn synced(mut machine: Machine, date: Option<&str>) -> Machine {
    machine
        .write("origin/docs/core/tracking.md", TRACKING)
        .write("origin/docs/big.png", "picture");
    machine.write(
        "config.toml",
        format!(
            "[[sources]]\nname = 'ef'\nrepository = 'origin'\ncontent = 'docs'\nbase_url = '{EF}'"
        ),
    );
    machine
        .variables
        .push(("DOTNET_DOCS_CONFIG", "config.toml".into()));
    commit(&machine, date);
    check(&machine.run(&["index", "sync", "ef"]), &["ef: 1 page"]);
    machine
}

#[test]
fn sync_is_shallow_and_sparse_and_redoes_only_what_changed() {
    let machine = synced(Machine::new(), None);
    check(&machine.run(&["index", "sync", "ef"]), &["ef: up to date"]);
    commit(machine.write("origin/docs/core/new.md", "# New"), None);
    check(&machine.run(&["index", "sync", "ef"]), &["ef: 2 pages"]);
    let clone = machine
        .path("data/git")
        .read_dir()
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path();
    assert!(clone.join(".git/shallow").exists() && !clone.join("docs/big.png").exists());
    std::fs::rename(machine.path("origin/.git"), machine.path("gone")).unwrap();
    check(
        &machine.exits(1, &["index", "sync", "ef"]),
        &["ef was not updated"],
    );
    check(
        &machine.run(&["index", "list"]),
        &["2 pages", "0 days old", "origin"],
    );
}

#[test]
fn learn_is_asked_only_when_the_library_is_stale_weak_or_lacks_the_page() {
    let learn = Site::new(|seen| match seen.target.starts_with("/api/") {
        true => results(&[(
            "/ef/core/vectors",
            "Vector search",
            "Vector search with embeddings.",
        )]),
        false => markdown_reply("# Live\n\nFrom Learn."),
    });
    let machine = synced(Machine::with_learn(&learn), None);
    let found = machine.search(&["entity snapshot", "--scope", "EF Core"]);
    check(
        &found.to_string(),
        &[
            "tracking#snapshots",
            "A snapshot of each entity",
            "library set `ef`, from today",
        ],
    );
    check(
        &machine.run(&["fetch", "/ef/core/tracking"]),
        &["records edits"],
    );
    assert_eq!(learn.count(), 0);
    assert_eq!(
        urls(&machine.search(&["vector search", "--scope", "EF Core"]))[0],
        "/ef/core/vectors"
    );
    check(
        &machine.run(&["fetch", "/ef/core/vectors"]),
        &["From Learn."],
    );

    learn.take();
    // The default scope has prefixes that this library does not cover.
    assert_eq!(
        urls(&machine.search(&["entity snapshot"]))[0],
        "/ef/core/tracking"
    );
    assert!(!learn.take().is_empty());
    let stale = synced(Machine::with_learn(&learn), Some("2020-01-01T00:00:00Z"));
    check(
        &stale
            .search(&["entity snapshot", "--scope", "EF Core"])
            .to_string(),
        &["years old", "Vector search"],
    );
    check(
        &stale.run(&["fetch", "/ef/core/tracking"]),
        &["From Learn."],
    );
    check(
        &stale.run(&["fetch", "/ef/core/tracking", "--offline"]),
        &["records edits"],
    );
}

#[test]
fn a_private_set_is_a_scope_and_leaves_the_machine_only_when_named() {
    let learn = Site::new(|_| results(&[]));
    let machine = synced(Machine::with_learn(&learn), None);
    machine
        .write(
            "team/README.md",
            "# Zorblax\n\nRestart Zorblax after a deployment.",
        )
        .run(&["index", "add", "team"]);
    check(
        &machine.run(&["search", "zorblax"]),
        &[
            "docs://team/readme",
            "private set `team`",
            "not sent to Microsoft Learn",
        ],
    );
    assert_eq!(
        urls(&machine.search(&["deployment", "--scope", "Team"])),
        ["docs://team/readme"]
    );
    assert_eq!(learn.count(), 0);
    let fetch = |flags: &[&str]| {
        machine
            .http(flags)
            .post(
                "/execute/fetch_dotnet_doc",
                &[],
                &json!({ "url": "docs://team/readme" }),
            )
            .body
    };
    check(&fetch(&["--public"]), &["!Restart"]);
    check(&fetch(&["--public", "--include-set", "team"]), &["Restart"]);

    for (flags, has_team) in [(&[][..], false), (&["--include-set", "team"], true)] {
        machine.run(&[&["index", "pack", "-o", "docs.pack"], flags].concat());
        let other = Machine::new();
        other.run(&["index", "add", machine.path("docs.pack").to_str().unwrap()]);
        check(
            &other.run(&["fetch", "/ef/core/tracking"]),
            &["records edits"],
        );
        assert_eq!(other.run(&["index", "list"]).contains("team"), has_team);
    }
    let mut pack =
        zip::ZipArchive::new(std::fs::File::open(machine.path("docs.pack")).unwrap()).unwrap();
    check(
        &std::io::read_to_string(pack.by_name("NOTICE.txt").unwrap()).unwrap(),
        &["made on 20", "CC BY 4.0"],
    );
}

#[test]
fn a_private_name_stays_on_the_machine_even_if_its_set_cannot_be_read() {
    let learn = Site::new(|_| results(&[]));
    let machine = Machine::with_learn(&learn);
    machine
        .write("team/a.md", "# FalconHarvest")
        .run(&["index", "add", "team"]);
    let file = machine
        .path("data/sets")
        .read_dir()
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path();
    let size = file.metadata().unwrap().len() as usize;
    for (path, len) in [
        (&file, size),
        (&file, size - 1),
        (&machine.path("data/library.json"), 9),
    ] {
        std::fs::write(path, vec![b'x'; len]).unwrap();
        check(
            &machine.run(&["search", "FalconHarvest retry"]),
            &["Microsoft Learn was asked for: retry.", "was left out"],
        );
    }
    let targets: String = learn.take().into_iter().map(|seen| seen.target).collect();
    check(&targets.to_lowercase(), &["search=retry", "!falcon"]);
}

#[test]
fn a_pack_never_replaces_a_set_of_ones_own() {
    let vendor = Machine::new();
    let machine = Machine::new();
    vendor
        .write("docs/a.md", "# Theirs")
        .run(&["index", "add", "docs"]);
    vendor.run(&[
        "index",
        "pack",
        "-o",
        machine.path("p.zip").to_str().unwrap(),
        "--include-set",
        "docs",
    ]);
    machine
        .write("docs/a.md", "# Ours")
        .run(&["index", "add", "docs"]);
    check(
        &machine.exits(2, &["index", "add", "p.zip"]),
        &["index remove docs"],
    );
    check(
        &machine.exits(2, &["index", "add", "p.zip", "--name", "vendor"]),
        &["keep their names"],
    );
    check(&machine.run(&["fetch", "docs://docs/a"]), &["# Ours"]);

    machine.run(&["index", "pack", "-o", "ours.zip", "--include-set", "docs"]);
    for (pack, code) in [("ours.zip", 0), ("ours.zip", 0), ("p.zip", 2)] {
        machine.exits(code, &["index", "add", pack, "--data-dir", "third"]);
    }
}

#[test]
fn a_command_finishes_its_work_when_its_output_is_not_read() {
    let machine = Machine::new();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut add = machine
        .write("team/a.md", "# Zorblax")
        .command(&["index", "add", "team"]);
    assert!(add.stdout(writer).status().unwrap().success());
    check(&machine.run(&["index", "list"]), &["1 page"]);
}

#[test]
fn a_teams_own_site_is_cited_in_the_case_of_its_files() {
    let machine = Machine::new();
    machine.write(
        "wiki/Docs/How To/GettingStarted.MD",
        "# Zorblax\n\nSee [all](../faq/index.md) and [more](../FAQ).",
    );
    machine.write("wiki/Docs/FAQ/Index.md", "# Questions");
    machine.run(&[
        "index",
        "add",
        "wiki",
        "--content",
        "docs",
        "--base-url",
        "https://wiki.example.com/Team",
    ]);
    let url = "https://wiki.example.com/Team/How%20To/GettingStarted";
    assert_eq!(urls(&machine.search(&["zorblax"])), [url]);
    check(
        &machine.run(&["fetch", &url.to_lowercase()]),
        &["/Team/FAQ/) and", "/Team/FAQ/)."],
    );
}

#[test]
fn a_set_tied_to_a_project_is_seen_only_from_it() {
    let machine = Machine::new();
    machine
        .write("one/docs/a.md", "# Zorblax")
        .write("two/docs/a.md", "# Other")
        .run(&["index", "add", "one/docs", "--project", "one"]);
    assert_eq!(
        urls(&machine.search(&["zorblax", "--project", "one"])),
        ["docs://docs/a"]
    );
    check(
        &machine.run(&["search", "zorblax", "--project", "two"]),
        &["!docs://docs"],
    );
    check(
        &machine.exits(2, &["index", "add", "two/docs"]),
        &["--name"],
    );
}

#[test]
fn a_running_server_picks_up_changes_and_concurrent_or_killed_indexers_do_no_harm() {
    let machine = Machine::new();
    let mut session = machine.stdio(&[]);
    check(
        &session.search("zorblax"),
        &["No .NET documentation matches"],
    );
    for number in 0..300 {
        machine.write(
            &format!("team/{number}.md"),
            format!("# Zorblax {number}\n\n{}", TRACKING.repeat(20)),
        );
    }
    let add = |name: &str| {
        machine
            .command(&["index", "add", "team", "--name", name])
            .stdout(Stdio::null())
            .spawn()
            .unwrap()
    };
    assert!(
        ["a", "b", "c"]
            .map(add)
            .iter_mut()
            .all(|indexer| indexer.wait().unwrap().success())
    );
    for delay in 0..12 {
        let _killed = Process(add("a"));
        std::thread::sleep(std::time::Duration::from_millis(delay * delay * 3));
        check(
            &session.text(
                "search_dotnet_docs",
                json!({ "query": "zorblax", "scope": "a" }),
            ),
            &["docs://a/", "!left out"],
        );
    }
    machine.run(&["index", "remove", "a"]);
    check(&session.search("zorblax"), &["docs://b/", "!docs://a/"]);
    assert!(cfg!(windows) || machine.path("data/sets").read_dir().unwrap().count() == 2);
}

#[test]
#[cfg(unix)]
fn a_write_that_runs_out_of_room_leaves_the_old_library_whole() {
    let machine = Machine::new();
    machine
        .write("team/a.md", "# Zorblax")
        .run(&["index", "add", "team"]);
    machine.write(
        "team/b.md",
        (0..9000)
            .map(|number| format!("word{number} "))
            .collect::<String>(),
    );
    // A limit on file size fails a write part-way, as a full disk does.
    let script = format!(
        "trap '' XFSZ; ulimit -f 8; exec '{}' --offline --data-dir data index add team",
        env!("CARGO_BIN_EXE_host")
    );
    let output = Command::new("sh")
        .args(["-c", &script])
        .current_dir(&machine.home)
        .output()
        .unwrap();
    check(&String::from_utf8_lossy(&output.stderr), &["cannot write"]);
    check(
        &machine.run(&["index", "list"]),
        &["1 page", "!Cannot be used"],
    );
}

#[test]
fn unreadable_pages_are_named_and_damaged_or_newer_files_say_what_to_do() {
    let machine = Machine::new();
    machine
        .write("team/a.md", "# Zorblax")
        .write("team/binary.md", b"# \xff\xfe\xfd")
        .write("team/huge.md", "x".repeat(5 << 20));
    check(
        &machine.run(&["index", "add", "team"]),
        &[
            "skipped binary.md",
            "skipped huge.md: it is larger than 4 MiB",
            "1 page",
        ],
    );
    let file = machine
        .path("data/sets")
        .read_dir()
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path();
    let mut bytes = std::fs::read(&file).unwrap();
    bytes[20] ^= 1;
    std::fs::write(&file, bytes).unwrap();
    check(
        &machine.run(&["search", "linq"]),
        &["built-in guide", "`team` was left out", "index add"],
    );
    check(&machine.exits(1, &["doctor"]), &["damaged"]);
    machine.write(
        "data/library.json",
        machine
            .read("data/library.json")
            .replace("\"format\": 1", "\"format\": 2"),
    );
    check(
        &machine.exits(1, &["index", "add", "team"]),
        &["format version 2", "update dotnet-docs"],
    );
    check(
        &machine.run(&["search", "linq"]),
        &["built-in guide", "doctor"],
    );
}

#[test]
fn codes_go_straight_to_their_page_and_upgrades_span_their_range() {
    let machine = Machine::new();
    machine.write("d/csharp/nullable.md", "---\nf1_keywords:\n - CS8618\n - CS8602\n---\n# Nullable warnings\n\nMany kinds.\n\n## CS8602: Dereference\n\nCheck the reference for null before you use it in any way.");
    machine
        .write(
            "d/csharp/types.md",
            "# The type or namespace could not be found\n\nA namespace is missing.",
        )
        .write(
            "d/csharp/cs0246.md",
            "# Compiler Error CS0246\n\nAdd a using directive.",
        );
    machine.write(
        "d/.openpublishing.redirection.json",
        r#"{"redirections":[{"source_path":"csharp/cs8600.md","redirect_url":"/dotnet/csharp/nullable"}]}"#,
    );
    for major in 6..=9 {
        machine.write(
            &format!("d/core/compatibility/{major}.0.md"),
            format!("# Breaking changes in .NET {major}"),
        );
    }
    machine.run(&[
        "index",
        "add",
        "d",
        "--base-url",
        &format!("{LEARN}/dotnet/"),
    ]);
    let first = |query: &str| urls(&machine.search(&[query]))[0].to_owned();
    assert_eq!(
        [first("cs8618"), first("CS8600")],
        ["/dotnet/csharp/nullable"; 2]
    );
    check(
        &machine.run(&["search", "CS8602"]),
        &["nullable#cs8602-dereference"],
    );
    assert_eq!(
        first(
            r"C:\src\A.cs(3,7): error CS0246: The type or namespace name 'X' could not be found [C:\src\A.csproj]"
        ),
        "/dotnet/csharp/cs0246"
    );
    assert_eq!(
        first("/src/A.cs(3,7): Fehler CS0246: Der Typ wurde nicht gefunden"),
        "/dotnet/csharp/cs0246"
    );
    check(
        &machine.run(&["search", "error CS0264"]),
        &["Unknown diagnostic code", "CS0264", "!cs0246"],
    );
    let found = machine.search(&["upgrade from .NET 6 to .NET 9", "--version", "6"]);
    assert_eq!(
        urls(&found)[..3],
        [7, 8, 9].map(|major| format!("/dotnet/core/compatibility/{major}.0"))
    );
}

#[cfg(target_os = "linux")]
#[test]
fn only_the_default_data_folder_is_closed_to_other_users() {
    use std::os::unix::fs::PermissionsExt;
    let machine = Machine::new();
    let mode_of = |folder: &str| {
        let metadata = machine.path(folder).metadata().unwrap();
        metadata.permissions().mode() & 0o777
    };
    let default = ".local/share/dotnet-docs";
    for folder in [default, "data"] {
        std::fs::create_dir_all(machine.path(folder)).unwrap();
        let open = std::fs::Permissions::from_mode(0o755);
        std::fs::set_permissions(machine.path(folder), open).unwrap();
    }
    machine.write("docs/burrows.md", "# Burrows\n\nBurrows are deep.\n");
    let add = ["index", "add", "docs"];

    machine.run(&add);
    assert_eq!(mode_of("data"), 0o755);

    let mut command = machine.command(&add);
    let output = command.env_remove("DOTNET_DOCS_DATA_DIR").output().unwrap();
    assert!(output.status.success(), "{output:?}");
    assert_eq!(mode_of(default), 0o700);
}
