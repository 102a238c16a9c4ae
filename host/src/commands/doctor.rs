//! `doctor`: what is installed, which sources will answer, and what to do about each problem.

use super::terminal::{self, BAD, GOOD, WARNING, count};
use crate::library::store::Store;
use crate::library::{Lent, Shelf, sync};
use crate::options::Config;
use crate::project::Project;
use crate::runtime::{Runtime, docs};
use anyhow::{Result, ensure};
use hyper_util::client::proxy::matcher::Matcher;
use index::manifest::Kind;

#[derive(Default)]
struct Report {
    broken: u32,
}

enum Finding {
    Fine(String),
    Advice(String),
    Broken(String),
}
use Finding::{Advice, Broken, Fine};

impl Report {
    fn say(&mut self, subject: &str, finding: Finding) -> Result<()> {
        self.broken += u32::from(matches!(finding, Broken(_)));
        let (style, label, text) = match finding {
            Fine(text) => (GOOD, "ok", text),
            Advice(text) => (WARNING, "note", text),
            Broken(text) => (BAD, "broken", text),
        };
        Ok(terminal::print(format_args!(
            "{}",
            terminal::wrapped(&format!("{style}{label:6}{style:#} {subject:8} {text}"))
        ))?)
    }
}

pub async fn run(mut config: Config) -> Result<()> {
    let mut report = Report::default();
    report.say(
        "program",
        Fine(format!(
            "dotnet-docs {} at {}",
            mcp::VERSION,
            std::env::current_exe()?.display()
        )),
    )?;
    if config.options.catalog.is_some() {
        report.say(
            "catalog",
            config.load_catalog().map_or_else(
                |error| Broken(format!("{error:#}")),
                |()| Fine("its signature holds".into()),
            ),
        )?;
    }
    let has_guides = library(&config, &mut report)?;
    if let Some(solution) = Project::locate(&config, true)?
        .map(|project| project.solution())
        .filter(|solution| !solution.frameworks.is_empty())
    {
        let restored = solution
            .packages
            .values()
            .filter(|package| package.folder.is_some())
            .count();
        let text = format!(
            "targets {}; {restored} of its {} can be looked up",
            solution.frameworks.join(", "),
            count(solution.packages.len() as u32, "package")
        );
        report.say(
            "project",
            if restored == 0 && !solution.packages.is_empty() {
                Advice(text + ". Run `dotnet restore`")
            } else {
                Fine(text)
            },
        )?;
    } else {
        report.say(
            "project",
            Advice(
                "none here, so answers are for the newest stable .NET. Pass --project to name one"
                    .into(),
            ),
        )?;
    }
    let is_offline = config.settings.docs.offline;
    if !is_offline {
        report.say("proxy", proxy(&config))?;
    }
    let has_learn = match learn(&config).await {
        Err(error) => report
            .say("server", Broken(format!("{error:#}")))
            .map(|()| false)?,
        Ok(_) if is_offline => report
            .say("Learn", Fine("not contacted, since --offline is on".into()))
            .map(|()| false)?,
        Ok(None) => report
            .say("Learn", Fine("it answers searches".into()))
            .map(|()| true)?,
        Ok(Some(fault)) => {
            let advice = "Check the network and HTTPS_PROXY; if a company authority signs the proxy's certificates, pass --ca-file. To work without Learn, run `index sync` once and use --offline";
            report
                .say("Learn", Broken(format!("{fault} {advice}")))
                .map(|()| false)?
        }
    };
    let sources = match (has_guides, has_learn) {
        (true, true) => "the library, and Microsoft Learn for what it lacks",
        (true, false) => "the library alone",
        (false, true) => "Microsoft Learn, with the built-in guide as a fallback",
        (false, false) => "the built-in guide, and any private sets",
    };
    report.say("answers", Fine(format!("will come from {sources}")))?;
    ensure!(
        report.broken == 0,
        "{} to fix",
        count(report.broken, "problem")
    );
    Ok(())
}

/// Returns whether the library has any of Microsoft's guides.
fn library(config: &Config, report: &mut Report) -> Result<bool> {
    let store = Store(config.data_dir.clone());
    let sets: Vec<_> = match store.sets() {
        Ok(sets) => sets
            .into_iter()
            .map(|stored| Lent::open(&store, stored))
            .collect(),
        Err(error) => {
            return report
                .say("library", Broken(format!("{error:#}")))
                .map(|()| false);
        }
    };
    let place = format!(
        "{} in {}",
        count(sets.len() as u32, "set"),
        store.0.display()
    );
    report.say(
        "library",
        if sets.is_empty() {
            Advice(place + ". `dotnet-docs index sync` gets Microsoft's guides for offline use")
        } else {
            Fine(place)
        },
    )?;
    let is_guides = |lent: &Lent| lent.stored.set.kind == Kind::Pages && !lent.stored.set.private;
    for lent in &sets {
        let (name, days) = (
            &lent.stored.set.name,
            terminal::days_since(lent.stored.set.date),
        );
        let age = format!("{name} is {} old", count(days, "day"));
        report.say(
            "set",
            match lent.fault() {
                Some(fault) => Broken(format!("{name}: {fault}")),
                None if is_guides(lent) && days > 30 => {
                    Advice(age + ". Update it with `index sync`, or add it again")
                }
                None => Fine(age),
            },
        )?;
    }
    let packs = sync::reference_packs();
    let new = packs
        .iter()
        .filter(|pack| {
            !sets
                .iter()
                .any(|lent| lent.stored.set.package.as_ref() == Some(&pack.package))
        })
        .count() as u32;
    report.say(
        "SDK",
        match (packs.len(), new) {
            (0, _) => Advice("none was found. If one is installed, set DOTNET_ROOT".into()),
            (all, 0) => Fine(format!("{} indexed", count(all as u32, "reference pack"))),
            _ => Advice(format!(
                "{} not indexed. `dotnet-docs index sync sdk` gives exact signatures offline",
                count(new, "reference pack")
            )),
        },
    )?;
    Ok(sets.iter().any(is_guides))
}

fn proxy(config: &Config) -> Finding {
    let site = config
        .settings
        .docs
        .learn_url
        .as_deref()
        .unwrap_or(index::urls::LEARN);
    if let Ok(Err(error)) = site.parse().map(|url| crate::web::check_proxy(&url)) {
        return Broken(error.to_string());
    }
    let [found, in_variables] = [Matcher::from_system(), Matcher::from_env()]
        .map(|matcher| matcher.intercept(&site.parse().ok()?));
    let advice =
        "set HTTPS_PROXY to an http:// or https:// proxy, with user:password@ if it needs them";
    let script = ["auto_proxy", "AUTO_PROXY", "HTTPS_PROXY", "https_proxy"]
        .iter()
        .filter_map(|name| std::env::var(name).ok())
        .any(|url| url.ends_with(".pac") || url.ends_with("wpad.dat"));
    match found.as_ref().map(|proxy| proxy.uri()) {
        _ if script => Broken(format!("a proxy script (PAC) cannot be used; {advice}")),
        // The client takes Windows' `https=proxy:8080` for a proxy that itself speaks TLS.
        Some(uri) if uri.scheme_str() == Some("https") && in_variables.is_none() => {
            Advice(format!(
                "the system's setting was read as {uri}. If that proxy speaks plain HTTP, {advice}"
            ))
        }
        Some(uri) if matches!(uri.scheme_str(), Some("http" | "https")) => Fine(format!(
            "{uri}, with Basic credentials or none; NTLM and Kerberos cannot be used"
        )),
        Some(uri) => Broken(format!(
            "{uri} is a SOCKS proxy, which cannot be used; {advice}"
        )),
        None => Fine(format!(
            "none. If this network uses a proxy script (PAC), which cannot be used, {advice}"
        )),
    }
}

/// Searches with no library, as a new user's assistant would. Returns what was wrong with Learn, if anything.
async fn learn(config: &Config) -> Result<Option<String>> {
    let empty = tempfile::tempdir()?;
    let mut settings = config.settings.clone();
    settings.docs.set_roles.clear();
    Shelf::new(config, None, false)?;
    let bare = Config {
        settings,
        data_dir: empty.path().into(),
        ..Config::default()
    };
    let runtime = Runtime::new(config, Shelf::new(&bare, None, false)?)?;
    let query = docs::Query {
        text: "dependency injection".into(),
        top: None,
        scope: None,
        version: None,
    };
    let results = runtime
        .docs(async |docs, store| docs.call_search(store, &query, None, false).await)
        .await??;
    ensure!(
        !results.hits.is_empty(),
        "the component found nothing, even in its guide"
    );
    let fault = results
        .notes
        .into_iter()
        .find(|note| note.contains("left out"))
        .unwrap_or("It gave no .NET pages.".into());
    Ok(results
        .hits
        .iter()
        .all(|hit| hit.source != "learn")
        .then_some(fault))
}
