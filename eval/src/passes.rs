//! Carries out a plan. A pass asks every query of one server, on one transport and in one mode.

use crate::client::Client;
use crate::fault::{Check, Fault};
use crate::judge::{Asked, Origin, Subject};
use crate::own_host::Host;
use crate::plan::{Plan, Target};
use crate::queries::{self, Query};
use crate::right_pages::RightPages;
use crate::stand_in::{Mode, StandIn};
use crate::{generate, host_checks, pass_checks, recording};
use anyhow::{Context, Result, anyhow, ensure};
use std::path::{Path, PathBuf};
use std::process::Command;

/// The stand-in's other modes and the guide each get the judged queries and this many generated ones.
const GENERATED_PER_MODE: usize = 120;

/// What some passes found.
pub struct Outcome {
    /// The first pass's answers come first, and its listed queries first among them.
    pub asked: Vec<Asked>,
    /// The faults that belong to no one query.
    pub faults: Vec<Fault>,
}

impl Outcome {
    fn append(&mut self, later: Self) {
        self.asked.extend(later.asked);
        self.faults.extend(later.faults);
    }
}

/// Runs every pass that the plan's target calls for.
pub fn run(plan: &Plan) -> Result<Outcome> {
    let find_host = || Host::find(plan.options.host.as_deref());
    match plan.target {
        Target::Server(words) => external(plan, Client::spawn(&mut command(words)?)?),
        Target::Url(url) => external(plan, Client::connect(url)?),
        Target::Library(folder) => on_library(plan, &find_host()?, folder),
        Target::Record(path) => {
            let host = find_host()?;
            on_recording(
                plan,
                &host,
                &recording::record(path, &plan.options.learn_url)?,
            )
        }
        Target::Replay(path) => on_recording(plan, &find_host()?, &recording::replay(path)?),
        Target::LearnFrom(folder) => on_right_pages(plan, &find_host()?, folder),
        Target::StandIn => on_stand_in(plan, &find_host()?),
    }
}

fn command(words: &str) -> Result<Command> {
    // On Windows a backslash is part of a path, not an escape.
    let words = if cfg!(windows) {
        shell_words::split(&words.replace('\\', "\\\\"))?
    } else {
        shell_words::split(words)?
    };
    let (program, arguments) = words.split_first().context("--server is empty")?;
    let mut command = Command::new(program);
    command.args(arguments);
    Ok(command)
}

/// Asks the listed queries, and then `generated`.
fn pass(plan: &Plan, mut subject: Subject, generated: &[Query]) -> Result<Outcome> {
    let queries = [plan.listed.as_slice(), generated].concat();
    let asked = subject.ask_all(plan, &queries)?;
    let faults = pass_checks::check(subject.name, &asked, subject.origin);
    Ok(Outcome { asked, faults })
}

fn external(plan: &Plan, client: Client) -> Result<Outcome> {
    let subject = Subject {
        name: "the server",
        client,
        origin: None,
    };
    pass(plan, subject, &plan.generated)
}

/// The absolute path of a folder that holds a library.
fn library_folder(folder: &Path) -> Result<PathBuf> {
    ensure!(
        folder.join("library.json").exists(),
        "{} holds no library; add sets with `dotnet-docs index add`",
        folder.display()
    );
    Ok(std::path::absolute(folder)?)
}

fn on_library(plan: &Plan, host: &Host, folder: &Path) -> Result<Outcome> {
    let folder = library_folder(folder)?;
    let stdio = host.over_stdio(None, Some(&folder))?;
    let (http, _process) = host.over_http(None, Some(&folder))?;
    both_transports(plan, stdio, http, Origin::Library)
}

fn on_right_pages(plan: &Plan, host: &Host, folder: &Path) -> Result<Outcome> {
    let folder = library_folder(folder)?;
    let library = host.over_stdio(None, Some(&folder))?;
    // The whole file, since `--only` must not change which other pages are listed.
    let path = plan
        .options
        .queries
        .as_deref()
        .context("--learn-from needs --queries")?;
    let mut right_pages = RightPages::start(library, &queries::read(path)?)?;

    // Two queries may send Learn the same words, and each must get its own pages.
    let mut command = host.command(Some(&right_pages.learn.url), None);
    command.args(["--cache-seconds", "0", "--stdio"]);
    let mut subject = Subject {
        name: "stand-in that lists the right pages",
        client: Client::spawn(&mut command)?,
        origin: Some(Origin::Learn),
    };
    let queries = [plan.listed.as_slice(), plan.generated.as_slice()].concat();
    let asked = subject.ask_prepared(plan, &queries, |query| right_pages.prepare(query))?;
    // The guide may rightly come first, so no share of first results is required of Learn.
    let faults = pass_checks::check(subject.name, &asked, None);
    Ok(Outcome { asked, faults })
}

fn on_recording(plan: &Plan, host: &Host, url: &str) -> Result<Outcome> {
    let subject = Subject {
        name: "stdio",
        client: host.over_stdio(Some(url), None)?,
        origin: Some(Origin::Learn),
    };
    pass(plan, subject, &plan.generated)
}

/// The whole gate: a Learn that works, three that mishandle filters, none at all, and the host's own checks.
fn on_stand_in(plan: &Plan, host: &Host) -> Result<Outcome> {
    let mut outcome = on_working_stand_in(plan, host)?;
    let in_mode = |name: &'static str, mode: Option<Mode>| short_pass(plan, host, name, mode);
    let (first, second) = side_by_side(
        || {
            let mut outcome = in_mode("Learn ignores filters", Some(Mode::Ignore))?;
            outcome.append(in_mode("Learn refuses filters", Some(Mode::Refuse))?);
            Ok(outcome)
        },
        || {
            let mut outcome = in_mode("Learn cannot join scopes", Some(Mode::NoOr))?;
            outcome.append(in_mode("offline", None)?);
            Ok(outcome)
        },
    )?;
    outcome.append(first);
    outcome.append(second);
    outcome.faults.extend(host_checks::lookups(host)?);
    outcome.faults.extend(host_checks::privacy(host)?);
    Ok(outcome)
}

fn on_working_stand_in(plan: &Plan, host: &Host) -> Result<Outcome> {
    let learn = StandIn::start(Mode::Honour)?;
    let stdio = host.over_stdio(Some(&learn.url), None)?;
    let (http, _process) = host.over_http(Some(&learn.url), None)?;
    both_transports(plan, stdio, http, Origin::Learn)
}

/// A pass with few generated queries. With no mode the host is offline, and the guide answers.
fn short_pass(plan: &Plan, host: &Host, name: &'static str, mode: Option<Mode>) -> Result<Outcome> {
    let subject = match mode {
        Some(mode) => {
            let learn = StandIn::start(mode)?;
            let client = host.over_stdio(Some(&learn.url), None)?;
            Subject {
                name,
                client,
                origin: Some(Origin::Learn),
            }
        }
        None => {
            let client = host.over_stdio(None, None)?;
            Subject {
                name,
                client,
                origin: Some(Origin::Guide),
            }
        }
    };
    let count = plan.generated.len().min(GENERATED_PER_MODE);
    pass(plan, subject, &plan.generated[..count])
}

/// Every query on stdio and over HTTP, where half of the generated ones are also respelt.
fn both_transports(plan: &Plan, stdio: Client, http: Client, origin: Origin) -> Result<Outcome> {
    let mut varied = plan.generated.clone();
    for query in &mut varied {
        // The id decides, so that `--only` repeats the same spelling.
        if query.id.ends_with(['0', '1', '2', '3', '4']) {
            *query = generate::respelt(query, plan.options.seed);
        }
    }
    let origin = Some(origin);
    let stdio = Subject {
        name: "stdio",
        client: stdio,
        origin,
    };
    let http = Subject {
        name: "HTTP",
        client: http,
        origin,
    };
    let (mut outcome, mut over_http) = side_by_side(
        || pass(plan, stdio, &plan.generated),
        || pass(plan, http, &varied),
    )?;
    for (first, second) in outcome.asked.iter().zip(&mut over_http.asked) {
        check_agreement(first, second);
    }
    outcome.append(over_http);
    Ok(outcome)
}

fn check_agreement(on_stdio: &Asked, over_http: &mut Asked) {
    if on_stdio.pages == over_http.pages {
        return;
    }
    let check = if on_stdio.query.query == over_http.query.query {
        Check::Transports
    } else if capitals_decided_what_was_sent(on_stdio, over_http) {
        return;
    } else {
        Check::Spelling
    };
    let detail = format!(
        "got {:?}, but `{}` on stdio got {:?}",
        over_http.pages, on_stdio.query.query, on_stdio.pages
    );
    over_http.fault(check, detail);
}

/// In quotes and in dotted names, capitals tell an API from a password or a host, so they may change what
/// Learn is asked. The replies then say so.
fn capitals_decided_what_was_sent(first: &Asked, second: &Asked) -> bool {
    const NOTES: [&str; 2] = ["Microsoft Learn was asked for", "The query was not sent"];
    let note = |asked: &Asked| {
        let mut lines = asked.answer.text.lines();
        let line = lines.find(|line| NOTES.iter().any(|start| line.starts_with(start)));
        line.map(str::to_lowercase)
    };
    first.query.query.contains(['"', '.']) && note(first) != note(second)
}

fn side_by_side(
    first: impl FnOnce() -> Result<Outcome> + Send,
    second: impl FnOnce() -> Result<Outcome>,
) -> Result<(Outcome, Outcome)> {
    std::thread::scope(|scope| {
        let thread = scope.spawn(first);
        let second = second();
        let first = thread.join().map_err(|_| anyhow!("a pass panicked"))?;
        Ok((first?, second?))
    })
}
