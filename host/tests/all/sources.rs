//! Sets from repositories and sites, and how they stay fresh.

use crate::support::*;
use serde_json::json;
use std::process::Command;
use std::time::{Duration, Instant};

/// Commits all that is in a folder, which becomes a repository if it is none.
pub fn commit_all(machine: &Machine, folder: &str) {
    for arguments in ["init -q -b main", "add -A", "commit -qm change"] {
        let status = Command::new("git")
            .current_dir(machine.path(folder))
            .args(["-c", "user.name=A", "-c", "user.email=a@a.example"])
            .args(["-c", "commit.gpgsign=false"])
            .args(arguments.split(' '))
            .status();
        assert!(status.unwrap().success(), "{arguments}");
    }
}

pub fn file_url(machine: &Machine, path: &str) -> String {
    url::Url::from_file_path(machine.path(path)).unwrap().into()
}

fn html(title: &str) -> Vec<u8> {
    let page = format!(
        "<html><head><title>{title}</title></head><body><main><h1>{title}</h1><p>Oil the {title} weekly.</p></main></body></html>"
    );
    reply("200 OK\r\ncontent-type: text/html; charset=utf-8", page)
}

fn text(body: &str) -> Vec<u8> {
    reply("200 OK\r\ncontent-type: text/plain", body)
}

fn sitemap(seen: &Seen, element: &str, paths: &[&str]) -> Vec<u8> {
    let host = seen.header("host");
    let item = if element == "urlset" {
        "url"
    } else {
        "sitemap"
    };
    let mut xml = format!("<{element}>");
    for path in paths {
        xml += &format!("<{item}><loc>http://{host}{path}</loc></{item}>");
    }
    text(&format!("{xml}</{element}>"))
}

fn requests(site: &Site) -> Vec<String> {
    site.take().into_iter().map(|seen| seen.target).collect()
}

#[test]
fn a_site_is_read_by_its_sitemap_under_its_url_and_by_its_rules() {
    let site = Site::new(|seen| match seen.path() {
        "/robots.txt" => text("User-agent: *\nDisallow: /docs/secret\nSitemap: /maps.xml"),
        "/maps.xml" => sitemap(seen, "sitemapindex", &["/maps.xml", "/one.xml"]),
        "/one.xml" => {
            let paths = [
                "/blog/",
                "/docs/away",
                "/docs/gone",
                "/docs/old",
                "/docs/secret",
            ];
            sitemap(seen, "urlset", &paths)
        }
        "/docs/away" => reply("302 Found\r\nlocation: /blog/", ""),
        "/docs/old" => reply("301 Moved\r\nlocation: /docs/new/", ""),
        "/docs/new/" => html("Zorblax"),
        _ => reply("404 Not Found", ""),
    });
    let machine = Machine::new();
    let url = format!("{}/docs", site.url);
    let started = Instant::now();
    check(
        &machine.run(&["index", "add", &url, "--name", "site"]),
        &[
            "site: 1 page",
            "what is not under",
            "/docs/away: it leads to",
            "/docs/gone: the site answered 404",
            "/docs/secret: robots.txt forbids it",
        ],
    );
    let expected = [
        "/robots.txt",
        "/docs/sitemap.xml",
        "/maps.xml",
        "/one.xml",
        "/docs/away",
        "/docs/gone",
        "/docs/old",
        "/docs/new/",
    ];
    assert_eq!(requests(&site), expected);
    assert!(started.elapsed() >= Duration::from_millis(7 * 200));
    assert_eq!(urls(&machine.search(&["zorblax"])), [format!("{url}/new/")]);
    check(&machine.run(&["index", "sync", "site"]), &["site: 1 page"]);
}

#[test]
fn an_llms_file_gives_the_pages_that_it_lists() {
    let site = Site::new(|seen| match seen.path() {
        "/llms.txt" => text("# Gears\n\n- [Care](/care.md): Upkeep\n- [All](/llms-full.txt)"),
        "/care.md" => text("# Care\n\nOil the zorblax weekly."),
        _ => reply("404 Not Found", ""),
    });
    let machine = Machine::new();
    machine.run(&["index", "add", &format!("{}/llms.txt", site.url)]);
    assert_eq!(requests(&site), ["/robots.txt", "/llms.txt", "/care.md"]);
    check(
        &machine.run(&["search", "zorblax"]),
        &["/care", "Oil the zorblax"],
    );
}

#[test]
fn a_site_that_is_failing_busy_or_too_large_is_left_alone() {
    let machine = Machine::new();
    let refusal = |site: &Site| machine.exits(1, &["index", "add", &site.url]);

    let failing = Site::new(|_| reply("500 Broken", ""));
    check(&refusal(&failing), &["robots.txt", "500"]);
    assert_eq!(failing.count(), 1);

    let busy = Site::new(|seen| match seen.path() {
        "/robots.txt" => text(""),
        "/sitemap.xml" => sitemap(seen, "urlset", &["/a", "/b"]),
        _ => reply("429 Slow Down\r\nretry-after: 0", ""),
    });
    check(&refusal(&busy), &["fewer requests"]);
    assert_eq!(requests(&busy)[2..], ["/a", "/a"]);

    let large = Site::new(|seen| {
        let paths: Vec<String> = (0..=5000).map(|number| format!("/{number}")).collect();
        let paths: Vec<&str> = paths.iter().map(String::as_str).collect();
        sitemap(seen, "urlset", &paths)
    });
    check(&refusal(&large), &["5001 pages", "limit is 5000"]);
    assert_eq!(large.count(), 2);
}

#[test]
fn offline_a_url_elsewhere_is_refused() {
    let proxy = Site::new(|_| reply("502 Bad Gateway", ""));
    let mut machine = Machine::new();
    // Whatever was sent would come here.
    machine.variables.push(("NO_PROXY", String::new()));
    machine.variables.push(("https_proxy", proxy.url.clone()));
    for url in ["https://docs.invalid/", "https://git.invalid/docs.git"] {
        check(&machine.exits(1, &["index", "add", url]), &["--offline"]);
    }
    assert_eq!(proxy.count(), 0);
}

#[test]
fn a_repository_is_added_by_its_url_and_then_synced() {
    let machine = Machine::new();
    commit_all(machine.write("handbook/docs/a.md", "# Zorblax"), "handbook");
    let url = file_url(&machine, "handbook");
    machine.run(&["index", "add", &url, "--content", "docs"]);
    assert_eq!(urls(&machine.search(&["zorblax"])), ["docs://handbook/a"]);
    let sync = ["index", "sync", "handbook"];
    check(&machine.run(&sync), &["handbook: up to date"]);
    commit_all(machine.write("handbook/docs/b.md", "# New"), "handbook");
    check(&machine.run(&sync), &["handbook: 2 pages"]);

    let namesake = file_url(&machine, "other/handbook");
    check(&machine.exits(2, &["index", "add", &namesake]), &["--name"]);
}

#[test]
fn sync_gets_the_samples_that_pages_take_from_other_repositories() {
    let mut machine = Machine::new();
    let address = "https://git.invalid/code";
    let dependents = json!({ "dependent_repositories": [
        { "path_to_root": "_themes", "url": "https://git.invalid/themes" },
        { "path_to_root": "code", "url": address, "branch": "main" },
        { "path_to_root": "local", "url": file_url(&machine, "code") },
    ]});
    let page = "# Gears\n\n:::code language=\"csharp\" source=\"~/../code/src/gear.cs\":::\n\n\
        :::code language=\"csharp\" source=\"~/../local/Unused.cs\":::\n";
    machine
        .write(
            "origin/.openpublishing.publish.config.json",
            dependents.to_string(),
        )
        .write("origin/docs/gears.md", page)
        .write("code/Src/Gear.cs", "gear.Spin();")
        .write("code/Unused.cs", "class Unused;")
        .write(
            "config.toml",
            "[[sources]]\nname = 'team'\nrepository = 'origin'\ncontent = 'docs'",
        );
    commit_all(&machine, "origin");
    commit_all(&machine, "code");
    // Git takes the folder for the address, and may use no network at all.
    let instead = format!("url.{}.insteadOf", file_url(&machine, "code"));
    machine.variables = vec![
        ("DOTNET_DOCS_CONFIG", "config.toml".into()),
        ("GIT_ALLOW_PROTOCOL", "file".into()),
        ("GIT_CONFIG_COUNT", "1".into()),
        ("GIT_CONFIG_KEY_0", instead),
        ("GIT_CONFIG_VALUE_0", address.into()),
    ];
    let sync = ["index", "sync", "team"];
    let fetch = ["fetch", "docs://team/gears", "--offline"];
    check(&machine.run(&sync), &["`local`", "https://", "!_themes"]);
    check(&machine.run(&fetch), &["gear.Spin();", "!class Unused"]);
    let mut checkouts = machine.path("data/git").read_dir().unwrap();
    let checkout = checkouts.next().unwrap().unwrap().path();
    assert!(!checkout.join("code/Unused.cs").exists());

    check(&machine.run(&sync), &["team: up to date"]);
    commit_all(machine.write("code/Src/Gear.cs", "gear.Stop();"), "code");
    machine.run(&sync);
    check(&machine.run(&fetch), &["gear.Stop();"]);
}

#[test]
fn a_running_server_follows_the_edits_of_an_added_folder() {
    let machine = Machine::new();
    machine.write("team/docs/a.md", "# Zorblax\n\nUse oil.");
    machine.run(&["index", "add", "team", "--content", "docs"]);
    let mut session = machine.stdio(&[]);
    check(&session.search("zorblax"), &["Use oil."]);

    machine.write("team/docs/b.md", "# Zorblax\n\nUse graphite.");
    std::fs::remove_file(machine.path("team/docs/a.md")).unwrap();
    eventually(|| {
        let found = session.search("zorblax");
        found.contains("docs://team/b") && !found.contains("Use oil.")
    });
}

#[test]
fn with_one_setting_a_server_refreshes_what_was_synced() {
    let machine = Machine::new();
    commit_all(
        machine.write("handbook/a.md", "# Zorblax\n\nUse oil."),
        "handbook",
    );
    machine.run(&["index", "add", &file_url(&machine, "handbook")]);
    commit_all(
        machine.write("handbook/a.md", "# Zorblax\n\nUse graphite."),
        "handbook",
    );
    let mut session = machine.stdio(&["--refresh-hours", "24"]);
    eventually(|| session.search("zorblax").contains("Use graphite."));
}
