//! Plans a run from the options, carries it out, and decides the gate.

use crate::baseline::{Baseline, Comparison};
use crate::client::Client;
use crate::judge::{self, Asked, Fault, Subject};
use crate::options::Options;
use crate::own_host::Host;
use crate::queries::{self, Query};
use crate::report::{self, Report};
use crate::stand_in::{Mode, StandIn};
use crate::{generate, measures, recording, web};
use anyhow::{Context, Result, anyhow, ensure};
use std::process::Command;
use std::time::Duration;

const COMMITTED_BASELINE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/data/baseline.json");
/// The stand-in's other modes and the guide each get the judged queries and this many generated ones.
const GENERATED_PER_MODE: usize = 120;

struct Plan<'a> {
    options: &'a Options,
    listed: Vec<Query>,
    generated: Vec<Query>,
    selector: String,
    pause: Duration,
    progress: indicatif::ProgressBar,
}

/// The first pass's answers come first, and its listed queries first among them.
type Outcome = (Vec<Asked>, Vec<Fault>);

pub fn run(options: &Options) -> Result<bool> {
    let is_external = options.server.is_some() || options.url.is_some();
    let is_recorded = options.record.is_some() || options.replay.is_some();
    let is_gate = !is_external && !is_recorded && options.data_dir.is_none();
    // The built-in judgements are of the stand-in's pages, so they say nothing of any other corpus.
    let is_judged = is_gate || options.queries.is_some();
    let is_remote = options
        .url
        .as_deref()
        .or(options.record.as_ref().map(|_| options.learn_url.as_str()))
        .is_some_and(|url| !web::is_loopback(url));
    let rate = options.rate.or(is_remote.then_some(1.0));
    let count = options.generated.unwrap_or(
        if rate.is_some() || is_recorded || options.queries.is_some() {
            0
        } else {
            2000
        },
    );
    let mut plan = Plan {
        options,
        listed: options
            .queries
            .as_deref()
            .map_or_else(|| Ok(queries::built_in()), queries::read)?,
        generated: generate::queries(count, options.seed, !is_external),
        selector: selector(),
        pause: rate
            .map_or(Ok(Duration::ZERO), |rate| {
                Duration::try_from_secs_f64(1.0 / rate)
            })
            .context("--rate must be above 0")?,
        progress: indicatif::ProgressBar::new(0),
    };
    if let Some(id) = &options.only {
        [&mut plan.listed, &mut plan.generated]
            .into_iter()
            .for_each(|queries| queries.retain(|query| query.id == *id));
        ensure!(
            plan.listed.len() + plan.generated.len() > 0,
            "no query has the id `{id}`"
        );
    }
    let baseline_path = options
        .baseline
        .clone()
        .or((is_gate && options.queries.is_none()).then(|| COMMITTED_BASELINE.into()));
    ensure!(
        !options.accept || (baseline_path.is_some() && is_judged && options.only.is_none()),
        "--accept needs a whole run of judged queries, and --baseline"
    );
    let old: Option<Baseline> = match &options.baseline {
        Some(path) if options.accept && !path.exists() => None,
        Some(path) => Some(
            serde_json::from_str(&queries::read_text(path)?)
                .with_context(|| format!("{} is not a baseline", path.display()))?,
        ),
        None => baseline_path
            .as_ref()
            .map(|_| serde_json::from_str(include_str!("../data/baseline.json")))
            .transpose()?,
    };

    let is_unrelated = old
        .as_ref()
        .is_some_and(|old| !plan.listed.iter().any(|query| old.contains_key(&query.id)));
    ensure!(
        !is_unrelated || options.accept || options.only.is_some(),
        "the baseline has none of these queries; --accept replaces it"
    );

    let (title, (mut asked, mut faults)) = match (&options.server, &options.url) {
        (Some(words), _) => (
            format!("The server \"{words}\""),
            plan.external(Client::spawn(&mut command(words)?)?)?,
        ),
        (_, Some(url)) => (
            format!("The server at {url}"),
            plan.external(Client::connect(url)?)?,
        ),
        _ => plan.own(&Host::find(options.host.as_deref())?)?,
    };
    plan.progress.finish_and_clear();

    let listed = plan.listed.len();
    for asked in asked.iter_mut().skip(if is_judged { listed } else { 0 }) {
        asked.scores = None;
    }
    let scored = || {
        asked
            .iter()
            .filter_map(|asked| Some((asked.query.id.clone(), asked.scores?)))
    };
    let new: Baseline = scored()
        .map(|(id, scores)| (id, (scores.ndcg * 1e4).round() / 1e4))
        .collect();
    let means = [
        (
            "success",
            measures::mean(scored().map(|(_, scores)| scores.success)),
            options.min_success,
        ),
        (
            "nDCG",
            measures::mean(new.values().copied()),
            options.min_ndcg,
        ),
    ];
    for (name, mean, least) in means {
        faults.extend(mean.filter(|mean| *mean < least).map(|mean| {
            Fault::of_run(
                "relevance",
                format!("{name}@{} is {mean:.3}, under {least}", options.k),
            )
        }));
    }
    for asked in asked[..listed]
        .iter_mut()
        .filter(|asked| is_judged && asked.query.must_pass)
    {
        if asked
            .scores
            .map_or(!asked.pages.is_empty(), |scores| scores.success == 0.0)
        {
            asked.fault(
                "must-pass",
                "a query marked must-pass was not answered as judged".into(),
            );
        }
    }
    faults.extend(asked.iter().flat_map(|asked| asked.faults.clone()));
    let comparison = old
        .filter(|_| is_judged)
        .map(|old| Comparison::new(&old, &new));
    if let Some(comparison) = comparison.as_ref().filter(|_| !options.accept) {
        faults.extend(
            comparison
                .is_regression()
                .then(|| Fault::of_run("regression", comparison.to_string())),
        );
    }
    if let Some(path) = baseline_path.filter(|_| options.accept && faults.is_empty()) {
        std::fs::write(&path, serde_json::to_string_pretty(&new)? + "\n")
            .with_context(|| format!("cannot write {}", path.display()))?;
    }

    let report = Report {
        title,
        k: options.k,
        is_judged,
        listed,
        asked,
        comparison,
        faults,
    };
    report::print(&report, options.only.is_some())?;
    options.out.iter().try_for_each(|folder| {
        report::write(&report, folder)
            .with_context(|| format!("cannot write to {}", folder.display()))
    })?;
    Ok(report.faults.is_empty())
}

/// This run's arguments, for the command that repeats one query.
fn selector() -> String {
    let mut kept = String::new();
    let mut arguments = std::env::args_os()
        .skip(1)
        .map(|argument| argument.to_string_lossy().into_owned());
    while let Some(argument) = arguments.next() {
        match argument.split('=').next().unwrap_or_default() {
            "--only" | "--out" if !argument.contains('=') => drop(arguments.next()),
            "--only" | "--out" | "--accept" => {}
            _ => kept += &format!("{} ", shell_words::quote(&argument)),
        }
    }
    kept
}

fn command(words: &str) -> Result<Command> {
    // On Windows a backslash is part of a path, not an escape.
    let words = shell_words::split(&if cfg!(windows) {
        words.replace('\\', "\\\\")
    } else {
        words.into()
    })?;
    let (program, arguments) = words.split_first().context("--server is empty")?;
    let mut command = Command::new(program);
    command.args(arguments);
    Ok(command)
}

impl Plan<'_> {
    fn subject(&self, name: &str, client: Client, source: Option<&'static str>) -> Subject<'_> {
        let (selector, progress) = (self.selector.clone(), self.progress.clone());
        Subject {
            name: name.into(),
            client,
            options: self.options,
            source,
            selector,
            pause: self.pause,
            progress,
        }
    }

    fn pass(&self, mut subject: Subject, generated: &[Query]) -> Result<Outcome> {
        let asked = subject.ask_all(&[&self.listed, generated].concat())?;
        let faults = judge::as_a_whole(&asked, subject.source);
        Ok((asked, faults))
    }

    fn external(&self, client: Client) -> Result<Outcome> {
        self.pass(self.subject("the server", client, None), &self.generated)
    }

    fn own(&self, host: &Host) -> Result<(String, Outcome)> {
        let options = self.options;
        if let Some(folder) = &options.data_dir {
            ensure!(
                folder.join("library.json").exists(),
                "{} holds no library; add sets with `dotnet-docs index add`",
                folder.display()
            );
            let folder = std::path::absolute(folder)?;
            return Ok((
                format!("The library in {}", folder.display()),
                self.both_transports(|| host.command(None, Some(&folder)), "library")?,
            ));
        }
        let recorder = options
            .record
            .as_ref()
            .map(|path| recording::record(path, &options.learn_url));
        if let Some(url) = recorder
            .or(options.replay.as_deref().map(recording::replay))
            .transpose()?
        {
            let client = Client::spawn(host.command(Some(&url), None).arg("--stdio"))?;
            let title = if options.record.is_some() {
                "The host on live Learn"
            } else {
                "The host on recorded replies of Learn"
            };
            return Ok((
                title.into(),
                self.pass(
                    self.subject("stdio", client, Some("learn")),
                    &self.generated,
                )?,
            ));
        }

        let learn = StandIn::start(Mode::Honour)?;
        let (mut asked, mut faults) =
            self.both_transports(|| host.command(Some(&learn.url), None), "learn")?;
        let other = |name: &str, mode: Option<Mode>| {
            let learn = mode.map(StandIn::start).transpose()?;
            let client = Client::spawn(
                host.command(learn.as_ref().map(|learn| learn.url.as_str()), None)
                    .arg("--stdio"),
            )?;
            let generated = &self.generated[..self.generated.len().min(GENERATED_PER_MODE)];
            self.pass(
                self.subject(
                    name,
                    client,
                    Some(if mode.is_some() { "learn" } else { "guide" }),
                ),
                generated,
            )
        };
        let (first, second) = side_by_side(
            || {
                Ok([
                    other("Learn ignores filters", Some(Mode::Ignore))?,
                    other("Learn refuses filters", Some(Mode::Refuse))?,
                ])
            },
            || {
                Ok([
                    other("Learn cannot join scopes", Some(Mode::NoOr))?,
                    other("offline", None)?,
                ])
            },
        )?;
        for (more_asked, more_faults) in first.into_iter().chain(second) {
            asked.extend(more_asked);
            faults.extend(more_faults);
        }
        faults.extend(
            host.check_lookups()?
                .into_iter()
                .chain(host.check_privacy()?),
        );
        let title = "Scope and regression gate, against a stand-in whose pages this project wrote. These are not relevance figures";
        Ok((title.into(), (asked, faults)))
    }

    /// Every query on stdio and over HTTP, where half of the generated ones are also respelt.
    fn both_transports(
        &self,
        command: impl Fn() -> Command,
        source: &'static str,
    ) -> Result<Outcome> {
        let stdio = Client::spawn(command().arg("--stdio"))?;
        let (http, _process) = Host::over_http(command())?;
        let is_respelt = |query: &Query| query.id.ends_with(['0', '1', '2', '3', '4']);
        let varied = self.generated.iter().map(|query| {
            if is_respelt(query) {
                generate::respelt(query, self.options.seed)
            } else {
                query.clone()
            }
        });
        let varied: Vec<_> = varied.collect();
        let ((mut asked, mut faults), (mut twins, more_faults)) = side_by_side(
            || self.pass(self.subject("stdio", stdio, Some(source)), &self.generated),
            || self.pass(self.subject("HTTP", http, Some(source)), &varied),
        )?;
        for (first, twin) in asked
            .iter()
            .zip(&mut twins)
            .filter(|(first, twin)| first.pages != twin.pages)
        {
            let check = if first.query.query == twin.query.query {
                "transports"
            } else {
                "spelling"
            };
            twin.fault(
                check,
                format!(
                    "got {:?}, but `{}` on stdio got {:?}",
                    twin.pages, first.query.query, first.pages
                ),
            );
        }
        asked.extend(twins);
        faults.extend(more_faults);
        Ok((asked, faults))
    }
}

fn side_by_side<T: Send>(
    first: impl FnOnce() -> Result<T> + Send,
    second: impl FnOnce() -> Result<T>,
) -> Result<(T, T)> {
    std::thread::scope(|scope| {
        let (first, second) = (scope.spawn(first), second());
        Ok((
            first.join().map_err(|_| anyhow!("a pass panicked"))??,
            second?,
        ))
    })
}
