//! Packages that are not on the machine, from a feed on loopback.

use crate::support::*;
use serde_json::json;
use std::io::{BufRead, BufReader, Cursor, Write};
use std::process::Stdio;

/// Only an id of public words is sent, and `Contoso` is none.
const ID: &str = "Serilog.Widgets";
const ADDED: &str = "Widget.Fold";
const PACK: &str = "Microsoft.NETCore.App.Ref";

fn nuspec(id: &str, version: &str) -> String {
    format!("<package><metadata><id>{id}</id><version>{version}</version></metadata></package>")
}

/// Only `v2` has [`ADDED`].
fn assembly(edition: &str) -> Vec<u8> {
    std::fs::read(fixture(&format!("api/{edition}/Contoso.Widgets.dll"))).unwrap()
}

fn package(id: &str, version: &str, folder: &str, edition: &str) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in [
        (format!("{id}.nuspec"), nuspec(id, version).into_bytes()),
        (format!("{folder}/Contoso.Widgets.dll"), assembly(edition)),
    ] {
        let options = zip::write::SimpleFileOptions::default();
        archive.start_file(name, options).unwrap();
        archive.write_all(&bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn response(status: &str, body: &[u8]) -> Vec<u8> {
    let length = body.len();
    let head =
        format!("HTTP/1.1 {status}\r\nconnection: close\r\ncontent-length: {length}\r\n\r\n");
    [head.as_bytes(), body].concat()
}

/// 1.0.0 is deprecated, 2.0.0 is the newest that is listed and stable, and 0.1.0 is no archive.
fn answer(seen: &Seen) -> Vec<u8> {
    let base = format!("http://{}", seen.header("host"));
    let file = |bytes: Vec<u8>| response("200 OK", &bytes);
    let document = match seen.path() {
        "/index.json" => json!({ "version": "3.0.0", "resources": [
            { "@id": format!("{base}/flat/"), "@type": "PackageBaseAddress/3.0.0" },
            { "@id": format!("{base}/meta"), "@type": "RegistrationsBaseUrl/3.6.0" },
        ] }),
        "/flat/serilog.widgets/index.json" => {
            json!({ "versions": ["0.1.0", "1.0.0", "2.0.0", "2.1.0", "3.0.0-rc.1"] })
        }
        "/meta/serilog.widgets/index.json" => json!({ "items": [
            { "@id": format!("{base}/page.json"), "lower": "0.1.0", "upper": "3.0.0-rc.1" },
        ] }),
        "/page.json" => json!({ "items": [
            { "catalogEntry": { "version": "1.0.0", "deprecation": { "reasons": ["Legacy"] } } },
            { "catalogEntry": { "version": "2.1.0", "listed": false } },
        ] }),
        "/flat/microsoft.netcore.app.ref/index.json" => json!({ "versions": ["7.0.2", "7.0.11"] }),
        "/flat/serilog.widgets/0.1.0/serilog.widgets.0.1.0.nupkg" => return file(vec![0; 64]),
        "/flat/serilog.widgets/1.0.0/serilog.widgets.1.0.0.nupkg" => {
            return file(package(ID, "1.0.0", "lib/net8.0", "v1"));
        }
        "/flat/serilog.widgets/2.0.0/serilog.widgets.2.0.0.nupkg" => {
            return file(package(ID, "2.0.0", "lib/net8.0", "v2"));
        }
        "/flat/microsoft.netcore.app.ref/7.0.11/microsoft.netcore.app.ref.7.0.11.nupkg" => {
            return file(package(PACK, "7.0.11", "ref/net7.0", "v2"));
        }
        _ => return response("404 Not Found", b""),
    };
    file(document.to_string().into_bytes())
}

/// The feed also stands in for Learn, so that nothing else can be contacted.
fn machine_with(feed: &Site) -> Machine {
    let mut machine = Machine::with_learn(feed);
    let index = format!("{}/index.json", feed.url.trim_end_matches('/'));
    machine.variables.push(("DOTNET_DOCS_NUGET_URL", index));
    machine
}

fn downloads(feed: &Site) -> usize {
    let seen = feed.take();
    let is_download = |seen: &&Seen| seen.path().ends_with(".nupkg");
    seen.iter().filter(is_download).count()
}

#[test]
fn the_newest_listed_version_is_downloaded_once_and_then_read_offline() {
    let feed = Site::new(answer);
    let machine = machine_with(&feed);
    for expected in [1, 0] {
        let page = machine.run(&["api", ADDED, "--package", "serilog.widgets"]);
        check(&page, &["Fold()", "Serilog.Widgets 2.0.0"]);
        assert_eq!(downloads(&feed), expected);
    }
    let page = machine.run(&["api", ADDED, "--package", ID, "--offline"]);
    check(&page, &["Fold()"]);
    assert_eq!(feed.count(), 0);
}

#[test]
fn an_older_version_says_that_it_is_deprecated_and_denies_nothing() {
    let feed = Site::new(answer);
    let machine = machine_with(&feed);
    let mut session = machine.stdio(&[]);
    let arguments = json!({ "name": ADDED, "package": "Serilog.Widgets@1" });
    check(
        &session.text("lookup_dotnet_api", arguments),
        &[
            "could not be checked: only Serilog.Widgets 1.0.0",
            "The newest stable version is 2.0.0",
            "Deprecated: Legacy",
        ],
    );
}

#[test]
fn each_refusal_gives_its_reason() {
    let feed = Site::new(answer);
    let machine = machine_with(&feed);
    let mut session = machine.stdio(&[]);
    for (package, reason) in [
        ("Absent", "no such package"),
        ("Serilog.Widgets@9.0.0", "its newest are 2.1.0, 2.0.0"),
        ("Serilog.Widgets@0.1.0", "is not a package"),
        ("../Widgets", "is written like"),
    ] {
        let arguments = json!({ "name": ADDED, "package": package });
        let text = session.text("lookup_dotnet_api", arguments);
        check(&text, &["ERROR", reason]);
    }
}

#[test]
fn a_restored_version_needs_no_request() {
    let feed = Site::new(answer);
    let machine = machine_with(&feed);
    let folder = "nuget/serilog.widgets/2.0.0";
    machine.write(&format!("{folder}/w.nuspec"), nuspec(ID, "2.0.0"));
    machine.write(&format!("{folder}/lib/net8.0/W.dll"), assembly("v2"));
    let page = machine.run(&["api", ADDED, "--package", "Serilog.Widgets@2.0.0"]);
    check(&page, &["Fold()"]);
    assert_eq!(feed.count(), 0);
}

#[test]
fn an_id_like_that_of_a_private_set_is_not_sent() {
    let feed = Site::new(answer);
    let machine = machine_with(&feed);
    machine.write(
        "own.nupkg",
        package("Serilog.Own", "1.0.0", "lib/net8.0", "v1"),
    );
    machine.run(&["index", "add", "own.nupkg"]);
    let text = machine.exits(1, &["api", ADDED, "--package", ID]);
    check(&text, &["may be private"]);
    assert_eq!(feed.count(), 0);
}

#[test]
fn an_id_that_is_not_known_to_be_public_is_not_sent() {
    let feed = Site::new(answer);
    let machine = machine_with(&feed);
    for command in [
        &["api", ADDED, "--package", "Zorblax.Payroll"][..],
        &["fetch", "nuget:sk-9fQ2xLw7"],
        &["compare", "Microsoft.Zorblax", "--from", "1"],
    ] {
        check(&machine.exits(1, command), &["may be private"]);
    }
    assert_eq!(feed.count(), 0);
}

#[test]
fn offline_there_is_no_feed() {
    let feed = Site::new(answer);
    let text = machine_with(&feed).exits(1, &["api", ADDED, "--package", ID, "--offline"]);
    check(&text, &["contacts no feed"]);
    assert_eq!(feed.count(), 0);
}

#[test]
fn the_credential_is_not_taken_to_another_origin() {
    let other = Site::new(answer);
    let status = format!("302 Found\r\nlocation: {}", other.url);
    let feed = Site::new(move |_| response(&status, b""));
    let mut machine = machine_with(&feed);
    let token = ("DOTNET_DOCS_NUGET_TOKEN", "me:pw".to_owned());
    machine.variables.push(token);
    let text = machine.exits(1, &["api", ADDED, "--package", ID]);
    check(&text, &["outside its own origin"]);
    assert_eq!(feed.take()[0].header("authorization"), "Basic bWU6cHc=");
    assert_eq!(other.count(), 0);
}

#[test]
fn a_version_with_no_sdk_is_answered_from_its_reference_pack() {
    let feed = Site::new(answer);
    let page = machine_with(&feed).run(&["api", ADDED, "--version", "7"]);
    check(&page, &["Fold()", "7.0.11"]);
    assert_eq!(downloads(&feed), 1);
}

#[test]
fn an_id_that_was_restored_from_another_feed_is_not_sent_unless_it_is_well_known() {
    let feed = Site::new(answer);
    let machine = machine_with(&feed);
    let origin = r#"{"source":"https://packages.example/v3/index.json"}"#;
    for id in ["secret.core", "microsoft.payroll.build", "dapper"] {
        machine.write(&format!("nuget/{id}/1.0.0/.nupkg.metadata"), origin);
    }
    for address in [
        "nuget:Secret.Core@2",
        "nuget:Secret.Data",
        "nuget:Microsoft.Payroll.Build@2",
    ] {
        check(&machine.exits(1, &["fetch", address]), &["may be private"]);
    }
    assert_eq!(feed.count(), 0);
    check(
        &machine.exits(1, &["fetch", "nuget:Dapper@2"]),
        &["no such package"],
    );
}

#[test]
fn the_url_of_a_borrowed_api_can_be_fetched() {
    let feed = Site::new(answer);
    let machine = machine_with(&feed);
    let url = "docs://packages/serilog.widgets/2.0.0/api/contoso.widgets.widget.fold";
    check(&machine.run(&["api", ADDED, "--package", ID]), &[url]);
    check(&machine.run(&["fetch", url]), &["Fold()", url]);
}

#[test]
fn a_search_of_apis_gets_the_reference_pack_of_its_version() {
    let feed = Site::new(answer);
    let search = [
        "search",
        "paint a widget",
        "--scope",
        "API",
        "--version",
        "7",
    ];
    check(
        &machine_with(&feed).run(&search),
        &[
            "WidgetExtensions.Paint",
            "7.0.11",
            "Microsoft.AspNetCore.App.Ref for .NET 7 was not searched",
        ],
    );
}

#[test]
fn an_export_refuses_a_feed_and_refreshing() {
    let feed = Site::new(answer);
    let mut refreshing = Machine::with_learn(&feed);
    let hours = ("DOTNET_DOCS_REFRESH_HOURS", "24".to_owned());
    refreshing.variables.push(hours);
    for (machine, expected) in [
        (machine_with(&feed), "`nuget_url` cannot be exported"),
        (refreshing, "`refresh_hours` cannot be exported"),
    ] {
        check(&machine.exits(2, &["export", "-o", "no.wasm"]), &[expected]);
    }
}

#[test]
fn a_borrowed_page_that_shows_learns_url_can_be_fetched_from_its_own() {
    let feed = Site::new(answer);
    let machine = machine_with(&feed);
    let folder = "nuget/microsoft.widgets/2.0.0";
    let origin = r#"{"source":"https://api.nuget.org/v3/index.json"}"#;
    machine.write(&format!("{folder}/.nupkg.metadata"), origin);
    machine.write(
        &format!("{folder}/w.nuspec"),
        nuspec("Microsoft.Widgets", "2.0.0"),
    );
    machine.write(&format!("{folder}/lib/net8.0/W.dll"), assembly("v2"));
    let slug = "contoso.widgets.widget.fold";
    let on_learn = format!("/dotnet/api/{slug}");
    let url = format!("docs://packages/microsoft.widgets/2.0.0/api/{slug}");
    check(&machine.run(&["fetch", &url]), &["Fold()", &on_learn]);
    let url = format!("docs://api/{slug}");
    check(
        &machine.run(&["fetch", &url, "--version", "7"]),
        &["Fold()", "7.0.11"],
    );
}

#[test]
fn a_feed_that_is_named_wins_over_nuget_config() {
    let feed = Site::new(answer);
    let machine = machine_with(&feed);
    let text = "<configuration><packageSources><clear/></packageSources></configuration>";
    machine.write("nuget.config", text);
    check(&machine.run(&["api", ADDED, "--package", ID]), &["Fold()"]);
    assert_eq!(downloads(&feed), 1);
}

/// What an HTTP server writes to stderr, up to the line that says that it listens.
fn log_of_start(machine: &Machine, flags: &[&str]) -> String {
    let mut command = machine.command(&["--http", "127.0.0.1:0"]);
    command.args(flags).stderr(Stdio::piped());
    let mut server = Process(command.spawn().unwrap());
    let stderr = BufReader::new(server.0.stderr.take().unwrap());
    let mut log = String::new();
    for line in stderr.lines() {
        log += &line.unwrap();
        if log.contains("Listening on") {
            return log;
        }
    }
    panic!("the server did not start: {log}");
}

#[test]
fn a_server_that_opens_a_feeds_credential_to_anyone_warns() {
    const WARNING: &str = "anyone who can reach this server";
    let feed = Site::new(answer);
    let mut machine = machine_with(&feed);
    assert!(!log_of_start(&machine, &["--public"]).contains(WARNING));

    let token = ("DOTNET_DOCS_NUGET_TOKEN", "hunter2".to_owned());
    machine.variables.push(token);
    check(
        &log_of_start(&machine, &["--public"]),
        &[WARNING, "!hunter2"],
    );

    let hash = "0".repeat(64);
    let keys = format!("[[auth.keys]]\nname = 'a'\nhash = 'sha256:{hash}'");
    machine.write("keys.toml", keys);
    for flags in [&[][..], &["--public", "--config", "keys.toml"][..]] {
        assert!(
            !log_of_start(&machine, flags).contains(WARNING),
            "{flags:?}"
        );
    }
}
