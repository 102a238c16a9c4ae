//! `doctor`: what is installed, which sources will answer, and what to do about each problem.

use crate::library::store::Store;
use crate::library::{LiveLibrary, MappedSet, sdk};
use crate::options::Config;
use crate::project::{Plan, Solution, Workspace};
use crate::runtime::Runtime;
use crate::runtime::command_line::LearnOutcome;
use crate::terminal::{self, BAD, GOOD, WARNING, count};
use anyhow::{Result, ensure};
use hyper_util::client::proxy::matcher::Matcher;
use index::format::manifest::Kind;
use std::collections::{BTreeMap, BTreeSet};

/// Microsoft's guides are worth updating once they are older than this many days.
const STALE_AFTER_DAYS: u32 = 30;
/// A large solution can have a reason for each of its projects.
const MAX_GAPS_SHOWN: usize = 10;
/// Both Learn and the built-in guide have pages on this.
const TRIAL_QUERY: &str = "dependency injection";
/// The variables in which people put the URL of a proxy script.
const SCRIPT_VARIABLES: [&str; 4] = ["auto_proxy", "AUTO_PROXY", "HTTPS_PROXY", "https_proxy"];
const PROXY_ADVICE: &str =
    "set HTTPS_PROXY to an http:// or https:// proxy, with user:password@ if it needs them";
const LEARN_ADVICE: &str = "Check the network and HTTPS_PROXY; if a company authority signs the proxy's certificates, \
    pass --ca-file. To work without Learn, run `index sync` once and use --offline";

/// The outcome of one check. Only a broken one makes the command fail.
enum Finding {
    Fine(String),
    Advice(String),
    Broken(String),
}

/// Prints each finding as it is made, since a later check may be slow.
#[derive(Default)]
struct Report {
    broken: u32,
}

impl Report {
    fn say(&mut self, subject: &str, finding: Finding) -> Result<()> {
        if matches!(finding, Finding::Broken(_)) {
            self.broken += 1;
        }
        let line = match finding {
            Finding::Fine(text) => row(GOOD, "ok", subject, &text),
            Finding::Advice(text) => row(WARNING, "note", subject, &text),
            Finding::Broken(text) => row(BAD, "broken", subject, &text),
        };
        terminal::print(format_args!("{line}"))?;
        Ok(())
    }
}

fn row(style: anstyle::Style, label: &str, subject: &str, text: &str) -> String {
    terminal::wrapped(&format!("{style}{label:6}{style:#} {subject:8} {text}"))
}

/// Runs every check, and fails if any found something broken.
pub async fn run(mut config: Config) -> Result<()> {
    let mut report = Report::default();
    report.say("program", check_program()?)?;
    if config.options.catalog.is_some() {
        report.say("catalog", check_catalog(&mut config))?;
    }
    let has_guides = report_library(&config, &mut report)?;
    let solution = Workspace::locate(&config)?.read();
    report.say("project", check_project(&solution))?;
    for finding in check_references(&solution) {
        report.say("project", finding)?;
    }
    if !config.settings.docs.offline {
        report.say("proxy", check_proxy(&config))?;
    }
    let has_learn = report_learn(&config, &mut report).await?;

    let sources = match (has_guides, has_learn) {
        (true, true) => "the library, and Microsoft Learn for what it lacks",
        (true, false) => "the library alone",
        (false, true) => "Microsoft Learn, with the built-in guide as a fallback",
        (false, false) => "the built-in guide, and any private sets",
    };
    report.say(
        "answers",
        Finding::Fine(format!("will come from {sources}")),
    )?;
    ensure!(
        report.broken == 0,
        "{} to fix",
        count(report.broken, "problem")
    );
    Ok(())
}

fn check_program() -> Result<Finding> {
    let path = std::env::current_exe()?;
    let text = format!("dotnet-docs {} at {}", interface::VERSION, path.display());
    Ok(Finding::Fine(text))
}

fn check_catalog(config: &mut Config) -> Finding {
    match config.load_catalog() {
        Ok(()) => Finding::Fine("its signature holds".into()),
        Err(error) => Finding::Broken(format!("{error:#}")),
    }
}

/// Returns whether the library has any of Microsoft's guides.
fn report_library(config: &Config, report: &mut Report) -> Result<bool> {
    let store = Store::new(&config.data_dir);
    let sets = match MappedSet::open_all(&store) {
        Ok(sets) => sets,
        Err(error) => {
            report.say("library", Finding::Broken(format!("{error:#}")))?;
            return Ok(false);
        }
    };
    report.say("library", check_size(&store, &sets))?;
    for set in &sets {
        report.say("set", check_set(set))?;
    }
    report.say("SDK", check_sdk())?;
    Ok(sets.iter().any(is_microsofts_guides))
}

fn is_microsofts_guides(mapped: &MappedSet) -> bool {
    let set = &mapped.stored.set;
    set.kind == Kind::Pages && !set.private && set.package.is_none()
}

fn check_size(store: &Store, sets: &[MappedSet]) -> Finding {
    let size = count(sets.len() as u32, "set");
    let text = format!("{size} in {}", store.folder().display());
    if sets.is_empty() {
        return Finding::Advice(format!(
            "{text}. `dotnet-docs index sync` gets Microsoft's guides for offline use"
        ));
    }
    Finding::Fine(text)
}

fn check_set(mapped: &MappedSet) -> Finding {
    let name = &mapped.stored.set.name;
    if let Some(fault) = mapped.fault() {
        return Finding::Broken(format!("{name}: {fault}"));
    }
    let days = terminal::days_since(mapped.stored.set.date);
    let age = format!("{name} is {} old", count(days, "day"));
    if is_microsofts_guides(mapped) && days > STALE_AFTER_DAYS {
        return Finding::Advice(format!(
            "{age}. Update it with `index sync`, or add it again"
        ));
    }
    Finding::Fine(age)
}

fn check_sdk() -> Finding {
    let packs = sdk::reference_packs();
    if packs.is_empty() {
        return Finding::Advice("none was found. If one is installed, set DOTNET_ROOT".into());
    }
    Finding::Fine(format!(
        "{}. A project's are indexed by themselves; `dotnet-docs index sync sdk` adds all to the library, for use with no project",
        count(packs.len() as u32, "reference pack")
    ))
}

fn check_project(solution: &Solution) -> Finding {
    if solution.members.is_empty() {
        let text =
            "none here, so answers are for the newest stable .NET. Pass --project to name one";
        return Finding::Advice(text.into());
    }
    let mut text = format!(
        "{} with {}",
        count(solution.projects.len() as u32, "project"),
        count(solution.packages.len() as u32, "package")
    );
    if !solution.frameworks.is_empty() {
        text += &format!("; targets {}", solution.frameworks.join(", "));
    }
    Finding::Fine(text)
}

/// A finding for each reason why an API cannot be proved absent, with the projects that it holds for.
fn check_references(solution: &Solution) -> Vec<Finding> {
    let plan = Plan::new(solution);
    let mut projects_by_gap = BTreeMap::<String, BTreeSet<&str>>::new();
    for (member, view) in solution.members.iter().zip(&plan.views) {
        for gap in &view.gaps {
            let projects = projects_by_gap.entry(gap.to_string()).or_default();
            projects.insert(&member.name);
        }
    }
    let mut findings = Vec::new();
    for (gap, projects) in projects_by_gap.iter().take(MAX_GAPS_SHOWN) {
        let mut names = projects.first().copied().unwrap_or_default().to_owned();
        if projects.len() > 1 {
            names += &format!(" and {}", count(projects.len() as u32 - 1, "other"));
        }
        let text = format!("{names}: a name that is not found cannot be ruled out, since {gap}");
        findings.push(Finding::Advice(text));
    }
    let more = projects_by_gap.len() - findings.len();
    if more > 0 {
        let text = format!("and {}", count(more as u32, "more such reason"));
        findings.push(Finding::Advice(text));
    }
    findings
}

fn check_proxy(config: &Config) -> Finding {
    let mirror = config.settings.docs.learn_url.as_deref();
    let site = mirror.unwrap_or(index::dotnet::urls::LEARN);
    if let Ok(url) = url::Url::parse(site)
        && let Err(error) = crate::web::check_proxy(&url)
    {
        return Finding::Broken(error.to_string());
    }
    if has_proxy_script() {
        return Finding::Broken(format!(
            "a proxy script (PAC) cannot be used; {PROXY_ADVICE}"
        ));
    }
    let Some(uri) = proxy_for(site, &Matcher::from_system()) else {
        return Finding::Fine(format!(
            "none. If this network uses a proxy script (PAC), which cannot be used, {PROXY_ADVICE}"
        ));
    };
    let is_from_variable = proxy_for(site, &Matcher::from_env()).is_some();
    match uri.scheme_str() {
        // The client takes Windows' `https=proxy:8080` for a proxy that itself speaks TLS.
        Some("https") if !is_from_variable => Finding::Advice(format!(
            "the system's setting was read as {uri}. If that proxy speaks plain HTTP, {PROXY_ADVICE}"
        )),
        Some("http" | "https") => Finding::Fine(format!(
            "{uri}, with Basic credentials or none; NTLM and Kerberos cannot be used"
        )),
        _ => Finding::Broken(format!(
            "{uri} is a SOCKS proxy, which cannot be used; {PROXY_ADVICE}"
        )),
    }
}

fn proxy_for(site: &str, matcher: &Matcher) -> Option<http::Uri> {
    let site: http::Uri = site.parse().ok()?;
    let proxy = matcher.intercept(&site)?;
    Some(proxy.uri().clone())
}

fn has_proxy_script() -> bool {
    SCRIPT_VARIABLES
        .iter()
        .filter_map(|name| std::env::var(name).ok())
        .any(|url| url.ends_with(".pac") || url.ends_with("wpad.dat"))
}

/// Returns whether Learn answers. The search is made even offline, since it shows that the component runs.
async fn report_learn(config: &Config, report: &mut Report) -> Result<bool> {
    let outcome = match trial_search(config).await {
        Ok(outcome) => outcome,
        Err(error) => {
            report.say("server", Finding::Broken(format!("{error:#}")))?;
            return Ok(false);
        }
    };
    if config.settings.docs.offline {
        let text = "not contacted, since --offline is on";
        report.say("Learn", Finding::Fine(text.into()))?;
        return Ok(false);
    }
    let reason = match outcome {
        LearnOutcome::Answered => {
            report.say("Learn", Finding::Fine("it answers searches".into()))?;
            return Ok(true);
        }
        LearnOutcome::NoPages => "It gave no .NET pages.".into(),
        LearnOutcome::Failed(note) => note,
    };
    report.say("Learn", Finding::Broken(format!("{reason} {LEARN_ADVICE}")))?;
    Ok(false)
}

/// Searches with no library, as a new user's assistant would.
async fn trial_search(config: &Config) -> Result<LearnOutcome> {
    let empty_folder = tempfile::tempdir()?;
    // A server would refuse to start on a wrong name, which the empty library cannot show.
    LiveLibrary::check_set_names(config)?;
    let mut without_library = Config {
        settings: config.settings.clone(),
        data_dir: empty_folder.path().into(),
        ..Config::default()
    };
    without_library.settings.docs.set_roles.clear();
    let runtime = Runtime::new(config, LiveLibrary::new(&without_library, None, false)?)?;
    let trial = runtime.trial_search(TRIAL_QUERY).await??;
    ensure!(
        trial.has_hits,
        "the component found nothing, even in its guide"
    );
    Ok(trial.learn)
}
