//! `doctor`: what is installed, which sources will answer, whether each client connects, and what to do about
//! each problem.

mod connections;
mod launch;
mod library;
mod network;
mod project;
mod report;
mod trial;

use crate::options::Config;
use crate::project::Workspace;
use anyhow::Result;
use report::{Finding, Report};

/// Both Learn and the built-in guide have pages on this.
const TRIAL_QUERY: &str = "dependency injection";

/// Runs every check, and fails if any found something broken.
pub async fn run(mut config: Config, is_json: bool) -> Result<()> {
    let mut report = Report::new(is_json);
    report.say("program", check_program()?)?;
    if config.options.catalog.is_some() {
        report.say("catalog", check_catalog(&mut config))?;
    }
    let has_guides = library::report_library(&config, &mut report)?;
    let solution = Workspace::locate(&config)?.read();
    report.say("project", project::check_project(&solution))?;
    for finding in project::check_references(&solution) {
        report.say("project", finding)?;
    }
    if !config.settings.docs.offline {
        report.say("proxy", network::check_proxy(&config))?;
    }
    let has_learn = network::report_learn(&config, &mut report).await?;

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
    connections::report(&config, &mut report)?;
    report.finish()
}

fn check_program() -> Result<Finding> {
    let path = std::env::current_exe()?;
    let text = format!(
        "dotnet-docs {} at {}",
        interface::VERSION,
        dunce::simplified(&path).display()
    );
    Ok(Finding::Fine(text))
}

fn check_catalog(config: &mut Config) -> Finding {
    match config.load_catalog() {
        Ok(()) => Finding::Fine("its signature holds".into()),
        Err(error) => Finding::Broken(format!("{error:#}")),
    }
}
