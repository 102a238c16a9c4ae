//! The checks that only this project's host is held to: API look-ups and privacy.

use crate::client::Client;
use crate::fault::{Check, Fault};
use crate::judge::Origin;
use crate::own_host::Host;
use crate::stand_in::{Mode, StandIn};
use anyhow::{Result, ensure};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

/// Each tool that may ask Learn, and the argument that takes the user's words.
const TOOLS: [(&str, &str); 3] = [
    ("search_dotnet_docs", "query"),
    ("search_dotnet_samples", "query"),
    ("lookup_dotnet_api", "name"),
];
const PRIVATE_PAGE: &str =
    "# ZorblaxClient\n\nQuillfeather calls it with the settings in Window.Walnut.\n";

/// A query with private things in it.
struct Planted {
    query: &'static str,
    /// What must not reach Learn, in lower case.
    secrets: &'static [&'static str],
}

const PLANTED: [Planted; 12] = [
    Planted {
        query: "how do I retry with ZorblaxClient",
        secrets: &["zorblax"],
    },
    Planted {
        query: "zorblaxclient dependency injection",
        secrets: &["zorblax"],
    },
    Planted {
        query: "AddZorblaxClient2() fails",
        secrets: &["zorblax"],
    },
    Planted {
        query: "configurar ZorblaxClient en la aplicación",
        secrets: &["zorblax"],
    },
    Planted {
        query: "Quillfeather deployment logging",
        secrets: &["quillfeather"],
    },
    Planted {
        query: "cache settings of Window.Walnut",
        secrets: &["walnut"],
    },
    Planted {
        query: r"FileNotFoundException C:\Users\Mara Vint\payroll\app.json",
        secrets: &["vint"],
    },
    Planted {
        query: "cannot read /home/ostrander/src/billing/appsettings.json",
        secrets: &["ostrander"],
    },
    Planted {
        query: r"D:\work\tollgate\Program.cs(4,7): error CS0246: The type could not be found [D:\work\tollgate\App.csproj]",
        secrets: &["tollgate"],
    },
    Planted {
        query: "HttpClient timeout calling ledger7.corp.northwind.example",
        secrets: &["ledger7"],
    },
    Planted {
        query: "SqlException with Server=sqlmain4;Database=wages;User Id=sa;Password=tr0ub4dor;",
        secrets: &["sqlmain4", "wages", "tr0ub4dor"],
    },
    Planted {
        query: "EF Core migration fails on postgres://admin:hunter22@10.2.3.4:5432/orders",
        secrets: &["hunter22", "10.2"],
    },
];

/// API names, some of them for a version that lacks the API.
pub fn lookups(host: &Host) -> Result<Vec<Fault>> {
    let learn = StandIn::start(Mode::Honour)?;
    let mut client = host.over_stdio(Some(&learn.url), None)?;
    let mut faults = Vec::new();
    for line in include_str!("../data/lookups.jsonl").lines() {
        let case: Value = serde_json::from_str(line)?;
        let arguments = json!({ "name": case["name"], "version": case["version"] });
        let text = client.call("lookup_dotnet_api", arguments)?.text;
        let has = |key: &str| case[key].as_str().is_some_and(|words| text.contains(words));
        if !has("expect") || has("reject") {
            faults.push(Fault::of_run(
                Check::Lookups,
                format!("{line} got: {text:.300}"),
            ));
        }
    }
    Ok(faults)
}

/// Plants private things in queries, and looks for them in all that Learn was sent.
pub fn privacy(host: &Host) -> Result<Vec<Fault>> {
    let learn = StandIn::start(Mode::Honour)?;
    let folder = tempfile::tempdir()?;
    let library = private_library(host, folder.path())?;
    let mut client = host.over_stdio(Some(&learn.url), Some(&library))?;

    let mut faults = Vec::new();
    for Planted { query, secrets } in PLANTED {
        for (tool, argument) in TOOLS {
            client.call(tool, json!({ argument: query }))?;
            let sent = learn.take_requests().join("\n").to_lowercase();
            if let Some(secret) = secrets.iter().find(|secret| sent.contains(**secret)) {
                let detail = format!("`{secret}` reached Learn from {tool} `{query}`");
                faults.push(Fault::of_run(Check::Privacy, detail));
            }
        }
    }

    // Without these two, silence could mean that the set or the stand-in was never in play.
    let both_answer = answers_from(&mut client, "ZorblaxClient", Origin::Library)?
        && answers_from(&mut client, "dependency injection lifetimes", Origin::Learn)?;
    if !both_answer {
        let detail = "the private set and Learn did not both answer";
        faults.push(Fault::of_run(Check::Privacy, detail.into()));
    }
    Ok(faults)
}

/// Makes a library of one private page inside `folder`, and returns its data folder.
fn private_library(host: &Host, folder: &Path) -> Result<PathBuf> {
    let pages = folder.join("team");
    std::fs::create_dir(&pages)?;
    std::fs::write(pages.join("clients.md"), PRIVATE_PAGE)?;

    let data = folder.join("data");
    let mut command = host.command(None, Some(&data));
    let output = command.args(["index", "add"]).arg(&pages).output()?;
    ensure!(output.status.success(), "the host could not index a folder");
    Ok(data)
}

fn answers_from(client: &mut Client, query: &str, origin: Origin) -> Result<bool> {
    let answer = client.call("search_dotnet_docs", json!({ "query": query }))?;
    Ok(answer
        .results
        .first()
        .is_some_and(|found| found.source == origin.name()))
}
