//! What differs most on Windows: the forms of paths, files that are in use, and the console.
//!
//! `endings` has the closed pipe, and the signals of Unix.

use crate::support::*;
use crate::workspace::{look_up, offer_roots};
use serde_json::json;
use std::path::{Path, PathBuf};
use url::Url;

const SPIN: &str = "public double Spin(int turns, bool clockwise = true)";
const ACCENTED: &str = "Zoë's Projekte (größer) #1";

/// Deeper than the 260 characters that Windows' older calls take.
fn long_folder() -> String {
    ["a folder with a rather long name"; 9].join("/")
}

/// The ways to write an absolute path. On Windows they include both slashes, a drive in lower case, the
/// verbatim form, and the drive's share on loopback.
fn spellings(path: &Path) -> Vec<String> {
    let usual = path.components().collect::<PathBuf>().display().to_string();
    if !cfg!(windows) {
        return vec![usual];
    }
    let (drive, rest) = usual.split_once(':').unwrap();
    let mut all = vec![
        usual.clone(),
        format!("{}:{}", drive.to_lowercase(), rest.replace('\\', "/")),
        format!(r"\\?\{usual}"),
    ];
    let share = format!(r"\\127.0.0.1\{drive}$");
    if Path::new(&format!(r"{share}\")).exists() {
        all.push(format!("{share}{rest}"));
    } else {
        note_skipped(&format!("{share} is not shared with this user"));
    }
    all
}

fn place_assembly(machine: &Machine, folder: &str) {
    let bytes = std::fs::read(fixture("api/v2/Contoso.Widgets.dll")).unwrap();
    machine.write(&format!("{folder}/Contoso.Widgets.dll"), bytes);
}

fn write_project(machine: &Machine, folder: &str, items: &str) {
    machine.write(
        &format!("{folder}/App.csproj"),
        format!(
            "<Project><PropertyGroup><TargetFramework>net8.0</TargetFramework></PropertyGroup>\
            <ItemGroup>{items}</ItemGroup></Project>"
        ),
    );
}

/// A project that names its reference by an absolute path, which MSBuild works out.
fn write_solution(machine: &Machine, folder: &str) {
    let hint = r"$(MSBuildThisFileDirectory)..\lib\Contoso.Widgets.dll";
    let reference = format!(r#"<Reference Include="W"><HintPath>{hint}</HintPath></Reference>"#);
    write_project(machine, &format!("{folder}/App"), &reference);
    place_assembly(machine, &format!("{folder}/lib"));
}

#[test]
fn a_project_is_found_however_its_path_is_written() {
    for folder in [ACCENTED.to_owned(), long_folder()] {
        let machine = Machine::new();
        write_solution(&machine, &folder);
        for path in spellings(&machine.path(&folder)) {
            let reply = machine.run(&["api", "Widget.Spin", "--project", &path]);
            check(&reply, &[SPIN, "targets net8.0"]);
        }
    }
}

#[test]
fn a_package_is_found_however_the_assets_file_writes_its_folder() {
    let machine = Machine::new();
    let packages = format!("{ACCENTED}/{}", long_folder());
    place_assembly(
        &machine,
        &format!("{packages}/contoso.widgets/2.0.0/lib/net8.0"),
    );
    write_project(&machine, "work", "");
    let package = json!({ "type": "package", "compile": { "lib/net8.0/Contoso.Widgets.dll": {} } });
    for folder in spellings(&machine.path(&packages)) {
        let assets = json!({
            "targets": { "net8.0": { "Contoso.Widgets/2.0.0": package } },
            "packageFolders": { folder: {} },
        });
        machine.write("work/obj/project.assets.json", assets.to_string());
        let reply = machine.run(&["api", "Widget.Spin", "--project", "work"]);
        check(&reply, &[SPIN, "2.0.0"]);
    }
}

#[test]
fn a_root_is_found_however_the_client_writes_it() {
    let machine = Machine::new();
    write_solution(&machine, ACCENTED);
    let mut roots = Vec::new();
    for path in spellings(&machine.path(ACCENTED)) {
        roots.push(Url::from_file_path(&path).unwrap().to_string());
    }
    // VS Code escapes the drive's colon.
    let rest = roots[0].strip_prefix("file:").unwrap().replace(':', "%3A");
    roots.push(format!("file:{rest}"));
    roots.dedup();

    for root in roots {
        let mut session = machine.stdio(&[]);
        let asked = offer_roots(&mut session);
        let result = json!({ "roots": [{ "uri": root }] });
        session.send(json!({ "jsonrpc": "2.0", "id": asked["id"], "result": result }).to_string());
        let reply = look_up(&mut session, "Widget.Spin");
        assert!(reply.contains(SPIN), "{root}: {reply}");
    }
}

#[test]
fn the_data_folder_and_pages_may_have_long_paths_with_accents() {
    let machine = Machine::new();
    let folder = format!("{ACCENTED}/{}", long_folder());
    let data = format!("data/{folder}");
    machine.write(&format!("{folder}/Größe.md"), "# Zorblax für 日本");
    write_solution(&machine, "work");
    let run = |arguments: &[&str]| machine.run(&[arguments, &["--data-dir", &data]].concat());

    run(&["index", "add", ACCENTED, "--name", "team"]);
    // A pipe gets UTF-8 with no colour, whatever the console's code page is.
    let found = run(&["search", "zorblax"]);
    check(&found, &["Zorblax für 日本", "!\u{1b}", "!\r"]);

    check(&run(&["api", "Widget.Spin", "--project", "work"]), &[SPIN]);
    let cache = machine.path(&data).join("packages");
    let mut cached = cache.read_dir().unwrap().flatten();
    assert!(cached.any(|file| indexer::has_extension(file.path(), &["set"])));
}

#[test]
fn a_set_is_replaced_and_removed_while_a_server_has_it_open() {
    let machine = Machine::new();
    let add = ["index", "add", "team"];
    machine.write("team/a.md", "# Zorblax, first").run(&add);
    let mut session = machine.stdio(&[]);
    check(&session.search("zorblax"), &["first"]);

    machine.write("team/a.md", "# Zorblax, second").run(&add);
    check(&session.search("zorblax"), &["second", "!first"]);
    machine.run(&["index", "remove", "team"]);
    check(&session.search("zorblax"), &["!docs://team/"]);

    // What could not be deleted while it was mapped goes with the next change.
    drop(session);
    machine.run(&add);
    assert_eq!(machine.path("data/sets").read_dir().unwrap().count(), 1);
}

#[test]
fn the_manifest_is_replaced_while_someone_is_reading_it() {
    let machine = Machine::new();
    machine.write("team/a.md", "# Zorblax");
    machine.run(&["index", "add", "team", "--name", "alpha"]);
    let _reader = std::fs::File::open(machine.path("data/library.json")).unwrap();
    machine.run(&["index", "add", "team", "--name", "omega"]);
    check(&machine.run(&["index", "list"]), &["alpha", "omega"]);
}

#[cfg(windows)]
mod console {
    use crate::support::*;
    use serde_json::json;
    use std::os::windows::process::CommandExt;
    use std::process::Command;

    const CREATE_NO_WINDOW: u32 = 0x0800_0000;
    const CTRL_C_EVENT: u32 = 0;
    const WHOLE_CONSOLE: u32 = 0;
    /// Set in the run that has a console to itself.
    const OWN_CONSOLE: &str = "TEST_HAS_OWN_CONSOLE";

    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn GenerateConsoleCtrlEvent(event: u32, group: u32) -> i32;
        fn SetConsoleCtrlHandler(handler: *const (), add: i32) -> i32;
    }

    /// The processes that this one starts from now on inherit the choice.
    fn ignore_ctrl_c(should_ignore: bool) {
        // SAFETY: with no handler, the call only sets a flag of this process.
        let is_done = unsafe { SetConsoleCtrlHandler(std::ptr::null(), should_ignore.into()) };
        assert_ne!(is_done, 0);
    }

    fn press_ctrl_c() {
        // SAFETY: the call takes only numbers.
        let is_done = unsafe { GenerateConsoleCtrlEvent(CTRL_C_EVENT, WHOLE_CONSOLE) };
        assert_ne!(is_done, 0);
    }

    /// Ctrl+C goes to every process of a console, so the test runs itself again in a hidden one.
    #[test]
    fn ctrl_c_ends_both_kinds_of_server_cleanly() {
        if std::env::var_os(OWN_CONSOLE).is_none() {
            let output = Command::new(std::env::current_exe().unwrap())
                .args([
                    "--exact",
                    "windows_paths::console::ctrl_c_ends_both_kinds_of_server_cleanly",
                ])
                .env(OWN_CONSOLE, "true")
                .creation_flags(CREATE_NO_WINDOW)
                .output()
                .unwrap();
            check(&String::from_utf8_lossy(&output.stdout), &["ok. 1 passed"]);
            return;
        }
        let machine = Machine::new();
        ignore_ctrl_c(false);
        let mut server = machine.http(&[]);
        let mut session = machine.stdio(&[]);
        session.ask(&request(0, "ping", json!({})));
        ignore_ctrl_c(true);
        press_ctrl_c();
        for process in [&mut server.process.0, &mut session.process.0] {
            eventually(|| process.try_wait().unwrap().is_some());
            assert!(process.wait().unwrap().success());
        }
    }
}
