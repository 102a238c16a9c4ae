//! The checks of the proxy and of Microsoft Learn.

use super::TRIAL_QUERY;
use super::report::{Finding, Report};
use crate::library::LiveLibrary;
use crate::options::Config;
use crate::runtime::Runtime;
use crate::runtime::command_line::LearnOutcome;
use crate::web;
use anyhow::{Result, ensure};

/// The variables in which people put the URL of a proxy script.
const SCRIPT_VARIABLES: [&str; 4] = ["auto_proxy", "AUTO_PROXY", "HTTPS_PROXY", "https_proxy"];
const PROXY_ADVICE: &str =
    "set HTTPS_PROXY to an http:// or https:// proxy, with user:password@ if it needs them";
const LEARN_ADVICE: &str = "Check the network and HTTPS_PROXY; if a company authority signs the proxy's certificates, \
    pass --ca-file. To work without Learn, run `index sync` once and use --offline";

/// The proxy that requests to Learn go through.
pub fn check_proxy(config: &Config) -> Finding {
    let mirror = config.settings.docs.learn_url.as_deref();
    let site = mirror.unwrap_or(index::dotnet::urls::LEARN);
    let Ok(url) = url::Url::parse(site) else {
        return Finding::Broken(format!("{site} is not a URL"));
    };
    if let Err(error) = web::check_proxy(&url) {
        return Finding::Broken(error.to_string());
    }
    if has_proxy_script() {
        return Finding::Broken(format!(
            "a proxy script (PAC) cannot be used; {PROXY_ADVICE}"
        ));
    }
    let Some(uri) = web::proxy::for_url(&url) else {
        return Finding::Fine(format!(
            "none. If this network uses a proxy script (PAC), which cannot be used, {PROXY_ADVICE}"
        ));
    };
    match uri.scheme_str() {
        Some("http" | "https") => Finding::Fine(format!(
            "{uri}, with Basic credentials or none; NTLM and Kerberos cannot be used"
        )),
        _ => Finding::Broken(format!(
            "{uri} is a SOCKS proxy, which cannot be used; {PROXY_ADVICE}"
        )),
    }
}

fn has_proxy_script() -> bool {
    SCRIPT_VARIABLES
        .iter()
        .filter_map(|name| std::env::var(name).ok())
        .any(|url| url.ends_with(".pac") || url.ends_with("wpad.dat"))
}

/// Returns whether Learn answers. The search is made even offline, since it shows that the component runs.
pub async fn report_learn(config: &Config, report: &mut Report) -> Result<bool> {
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
