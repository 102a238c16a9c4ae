//! Finds each client's entry for this server, and tries it.

use super::launch::{self, Entry, Launch, Owner, Situation};
use super::report::{Connection, Finding, Report};
use super::trial::{self, Answer};
use crate::cli::Client;
use crate::clients::location::{self, UserFolders};
use crate::clients::{file, program};
use crate::options::Config;
use crate::terminal::count;
use anyhow::Result;
use clap::ValueEnum;
use serde::Deserialize;
use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::Command;

/// A file in which a client looks for servers.
struct Place {
    client: Client,
    owner: Owner,
    path: PathBuf,
}

/// Reports on every entry, or says that there is none.
pub fn report(config: &Config, report: &mut Report) -> Result<()> {
    let situation = Situation {
        this_program: dunce::simplified(&std::env::current_exe()?).into(),
        program_on_path: program::on_path(),
        workspace: std::env::current_dir()?,
        is_offline: config.settings.docs.offline,
    };
    let mut has_entry = false;
    for place in places() {
        let (finding, answer) = match file::read_entry(&place.path, place.client) {
            Ok(None) => continue,
            Ok(Some(entry)) => {
                has_entry = true;
                check(&entry, &place, config, &situation)
            }
            // A parser's message may quote the file, which holds other servers' secrets.
            Err(_) => (
                Finding::Advice("the file cannot be read or parsed".into()),
                None,
            ),
        };
        let connection = Connection {
            client: place.client.to_string(),
            file: place.path.display().to_string(),
            answer,
        };
        report.say_of(connection, finding)?;
    }
    if !has_entry {
        let text =
            "none has an entry for this server. `dotnet-docs setup` lists those that it finds";
        report.say("client", Finding::Advice(text.into()))?;
    }
    Ok(())
}

/// A file that two clients share is listed once.
fn places() -> Vec<Place> {
    // A service's account may have no home folder, and then has no client.
    let user = UserFolders::find().ok();
    let mut places: Vec<Place> = Vec::new();
    for &client in Client::value_variants() {
        for path in user.iter().flat_map(|user| user.files(client)) {
            let owner = Owner::User;
            places.push(Place {
                client,
                owner,
                path,
            });
        }
        if let Some(path) = location::workspace_file(client)
            && !places.iter().any(|place| place.has_file(&path, client))
        {
            let owner = Owner::Workspace;
            places.push(Place {
                client,
                owner,
                path,
            });
        }
    }
    places
}

impl Place {
    /// In the home folder, a workspace's file can be the user's too.
    fn has_file(&self, path: &Path, client: Client) -> bool {
        let is_same_file = self.path.canonicalize().ok() == path.canonicalize().ok();
        is_same_file && file::table_name(self.client) == file::table_name(client)
    }
}

fn check(
    entry: &Value,
    place: &Place,
    config: &Config,
    situation: &Situation,
) -> (Finding, Option<Answer>) {
    let flag = match place.owner {
        Owner::User => "",
        Owner::Workspace => " --workspace",
    };
    let remedy = format!(
        "`dotnet-docs setup {}{flag}` renews the entry; to drop its options, run that with --remove first",
        place.client
    );
    let Ok(entry) = Entry::deserialize(entry) else {
        let text = format!("not started, since its values are not all text. {remedy}");
        return (Finding::Advice(text), None);
    };
    let launch = match launch::plan(entry, place.client, place.owner, situation) {
        Ok(launch) => launch,
        Err(obstacle @ launch::Obstacle::NotOnPath) => {
            let text = format!("{obstacle}. Add its folder to PATH, and restart the client");
            return (Finding::Broken(text), None);
        }
        Err(obstacle) if obstacle.is_fault() => {
            return (Finding::Broken(format!("{obstacle}. {remedy}")), None);
        }
        Err(obstacle) => {
            return (
                Finding::Advice(format!("not started, since {obstacle}")),
                None,
            );
        }
    };
    match try_launch(&launch, place.client, config) {
        Ok(answer) if launch.is_tied_to_version() => {
            let text = format!(
                "{} `dotnet tool update` will break it; {remedy}",
                summary(&answer)
            );
            (Finding::Advice(text), Some(answer))
        }
        Ok(answer) => (Finding::Fine(summary(&answer)), Some(answer)),
        Err(error) if launch.is_url => {
            let text = format!("{error:#}. If the client signs in by itself, it may still connect");
            (Finding::Advice(text), None)
        }
        Err(error) => (Finding::Broken(format!("{error:#}. {remedy}")), None),
    }
}

fn try_launch(launch: &Launch, client: Client, config: &Config) -> Result<Answer> {
    let mut command = Command::new(&launch.line.command);
    command.args(&launch.line.arguments);
    // These two pass on only a few variables of the system's.
    if matches!(client, Client::ClaudeDesktop | Client::Codex) {
        for (name, _) in std::env::vars_os() {
            if name.to_string_lossy().starts_with("DOTNET_DOCS_") {
                command.env_remove(name);
            }
        }
    }
    command.envs(&launch.variables);
    pass_on_network_limits(&mut command, config);

    // Claude Desktop has no workspace to start a server in.
    let empty_folder = tempfile::tempdir()?;
    if let Some(folder) = &launch.folder {
        command.current_dir(folder);
    } else if client == Client::ClaudeDesktop {
        command.current_dir(empty_folder.path());
    }
    trial::run(command)
}

/// What `doctor` was told not to contact, a server that it starts must not contact either.
fn pass_on_network_limits(command: &mut Command, config: &Config) {
    if config.settings.docs.offline {
        command.env("DOTNET_DOCS_OFFLINE", "true");
    }
    if let Some(url) = &config.options.learn_url {
        command.env("DOTNET_DOCS_LEARN_URL", url);
    }
    if let Some(url) = &config.options.nuget_url {
        command.env("DOTNET_DOCS_NUGET_URL", url);
    }
}

fn summary(answer: &Answer) -> String {
    let version = &answer.version;
    if answer.sources.is_empty() {
        let tools = count(answer.tools as u32, "tool");
        return format!("version {version} lists {tools}, and no search to try.");
    }
    let sources = answer.sources.join(", ");
    let notes = answer.notes.join(" ");
    format!("version {version} answered a search from: {sources}. {notes}")
}
