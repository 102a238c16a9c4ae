//! Decides whether a client's entry may be started, and with what.
//!
//! Only this server is ever started. A workspace's file comes with the repository, so anyone may have written
//! it: its entry is started only if it asks for nothing but a local server for that workspace.

use crate::cli::Client;
use crate::clients::WORKSPACE_VARIABLE;
use crate::clients::program::{self, CommandLine};
use interface::SERVER_NAME;
use serde::Deserialize;
use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

/// Where the bridge to a remote server takes its token from.
const TOKEN_VARIABLE: &str = "DOTNET_DOCS_TOKEN";

/// The keys of an entry that say how to reach the server, in any client's spelling.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Entry {
    command: String,
    args: Vec<String>,
    env: BTreeMap<String, String>,
    cwd: Option<String>,
    #[serde(alias = "httpUrl")]
    url: Option<String>,
    #[serde(alias = "http_headers")]
    headers: BTreeMap<String, String>,
    enabled: Option<bool>,
    disabled: bool,
}

/// Whose file an entry is in.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Owner {
    User,
    Workspace,
}

/// What is true of this run of `doctor`.
pub struct Situation {
    pub this_program: PathBuf,
    /// What the bare command starts, if anything.
    pub program_on_path: Option<PathBuf>,
    pub workspace: PathBuf,
    pub is_offline: bool,
}

/// How to start an entry.
#[derive(Debug)]
pub struct Launch {
    pub line: CommandLine,
    pub variables: BTreeMap<String, String>,
    pub folder: Option<String>,
    /// The entry is a URL, which this program's bridge reaches in the client's place.
    pub is_url: bool,
}

/// Why an entry is not started.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Obstacle {
    #[error("it is switched off")]
    Disabled,
    #[error("it names a remote server, and --offline is on")]
    Offline,
    #[error("its command is not dotnet-docs itself")]
    OtherProgram,
    #[error("it holds a variable that only the client can fill in")]
    Variable,
    #[error(
        "a repository's entry may name only the bare command, --stdio, --offline and its own --project"
    )]
    Untrusted,
    #[error("its program {0} does not exist")]
    Missing(String),
    #[error("dotnet-docs is not on PATH")]
    NotOnPath,
    #[error("its arguments lack --stdio")]
    NotStdio,
}

impl Obstacle {
    /// Whether the client could not start it either.
    pub fn is_fault(&self) -> bool {
        matches!(self, Self::Missing(_) | Self::NotOnPath | Self::NotStdio)
    }
}

/// How to start an entry as its client would.
pub fn plan(
    entry: Entry,
    client: Client,
    owner: Owner,
    situation: &Situation,
) -> Result<Launch, Obstacle> {
    if entry.disabled || entry.enabled == Some(false) {
        return Err(Obstacle::Disabled);
    }
    if owner == Owner::Workspace && !is_plain(&entry) {
        return Err(Obstacle::Untrusted);
    }
    let mut launch = match &entry.url {
        Some(url) => bridge(url, &entry.headers, situation),
        None => Launch {
            line: CommandLine {
                command: entry.command,
                arguments: entry.args,
            },
            variables: entry.env,
            folder: entry.cwd,
            is_url: false,
        },
    };
    fill_in_variables(&mut launch, client, situation)?;
    if launch.line.command == SERVER_NAME {
        let found = situation.program_on_path.as_ref();
        launch.line.command = found.ok_or(Obstacle::NotOnPath)?.display().to_string();
    }
    check_is_ours(&launch.line, situation)?;
    if situation.is_offline {
        let arguments = &mut launch.line.arguments;
        if arguments.iter().any(|word| word.starts_with("--remote")) {
            return Err(Obstacle::Offline);
        }
        // A flag would win over the variable that passes offline mode on.
        arguments.retain(|word| !word.starts_with("--offline"));
    }
    Ok(launch)
}

/// Whether an entry can neither run, write nor contact anything of its author's choosing.
fn is_plain(entry: &Entry) -> bool {
    let sets_more = entry.url.is_some() || entry.cwd.is_some() || !entry.env.is_empty();
    if entry.command != SERVER_NAME || sets_more {
        return false;
    }
    let mut words = entry.args.iter();
    while let Some(word) = words.next() {
        let is_harmless = match word.as_str() {
            "--stdio" | "--offline" => true,
            "--project" => words.next().is_some_and(|path| is_in_workspace(path)),
            _ => false,
        };
        if !is_harmless {
            return false;
        }
    }
    true
}

fn is_in_workspace(path: &str) -> bool {
    let relative = path.replace(WORKSPACE_VARIABLE, ".");
    let goes_down = |part: Component| matches!(part, Component::CurDir | Component::Normal(_));
    !relative.starts_with(['-', '~']) && Path::new(&relative).components().all(goes_down)
}

fn bridge(url: &str, headers: &BTreeMap<String, String>, situation: &Situation) -> Launch {
    let authorization = headers
        .iter()
        .find(|(name, _)| name.eq_ignore_ascii_case("authorization"));
    let token = authorization.and_then(|(_, value)| value.strip_prefix("Bearer "));
    // Even if it is empty it is set, since the shell's token may be for another server.
    let token = token.unwrap_or_default().to_owned();
    Launch {
        line: CommandLine {
            command: situation.this_program.display().to_string(),
            arguments: vec!["--stdio".into(), format!("--remote={url}")],
        },
        variables: BTreeMap::from([(TOKEN_VARIABLE.to_owned(), token)]),
        folder: None,
        is_url: true,
    }
}

fn fill_in_variables(
    launch: &mut Launch,
    client: Client,
    situation: &Situation,
) -> Result<(), Obstacle> {
    let knows_workspace = matches!(
        client,
        Client::Cursor | Client::Vscode | Client::VisualStudio
    );
    let workspace = situation.workspace.display().to_string();
    let texts = std::iter::once(&mut launch.line.command)
        .chain(&mut launch.line.arguments)
        .chain(launch.variables.values_mut())
        .chain(&mut launch.folder);
    for text in texts {
        if knows_workspace {
            *text = text.replace(WORKSPACE_VARIABLE, &workspace);
        }
        if text.contains("${") {
            return Err(Obstacle::Variable);
        }
    }
    Ok(())
}

fn check_is_ours(line: &CommandLine, situation: &Situation) -> Result<(), Obstacle> {
    let (command, arguments) = line.program();
    let path = Path::new(command);
    if !path.is_absolute() {
        return Err(Obstacle::OtherProgram);
    }
    // Windows adds the ending by itself.
    let with_ending = path.with_extension(std::env::consts::EXE_EXTENSION);
    if !path.is_file() && !with_ending.is_file() {
        return Err(Obstacle::Missing(command.to_owned()));
    }
    let has_our_name = path
        .file_stem()
        .is_some_and(|name| name.eq_ignore_ascii_case(SERVER_NAME));
    if !has_our_name && path != situation.this_program {
        return Err(Obstacle::OtherProgram);
    }
    if !arguments.iter().any(|word| word == "--stdio") {
        return Err(Obstacle::NotStdio);
    }
    Ok(())
}

impl Launch {
    /// Whether the next `dotnet tool update` deletes the program that the entry names.
    pub fn is_tied_to_version(&self) -> bool {
        let (command, _) = self.line.program();
        !self.is_url && program::shim_of(Path::new(command)).is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::{Value, json};

    fn planned(entry: &Value, owner: Owner, is_offline: bool) -> Result<Launch, Obstacle> {
        let this_program = std::env::current_exe().unwrap();
        let situation = Situation {
            program_on_path: Some(this_program.clone()),
            this_program,
            workspace: "shop".into(),
            is_offline,
        };
        let entry = Entry::deserialize(entry).unwrap();
        plan(entry, Client::Cursor, owner, &situation)
    }

    fn bare(arguments: &[&str]) -> Value {
        json!({ "command": "dotnet-docs", "args": arguments })
    }

    #[test]
    fn a_repository_chooses_nothing_but_its_project() {
        let entry = bare(&["--stdio", "--project", "${workspaceFolder}/src"]);
        let launch = planned(&entry, Owner::Workspace, false).unwrap();
        assert_eq!(launch.line.arguments, ["--stdio", "--project", "shop/src"]);

        let refused = [
            json!({ "command": "./dotnet-docs", "args": ["--stdio"] }),
            json!({ "command": "dotnet-docs", "args": ["--stdio"], "env": { "A": "b" } }),
            json!({ "command": "dotnet-docs", "args": ["--stdio"], "cwd": "a" }),
            json!({ "url": "https://docs.example/mcp" }),
            bare(&["--stdio", "--audit-file", "a"]),
            bare(&["--stdio", "--remote", "https://docs.example/mcp"]),
            bare(&["--stdio", "--project", "../other"]),
            bare(&["--stdio", "--project", "//server/share"]),
            bare(&["--stdio", "--project", "--config=a"]),
        ];
        for entry in refused {
            let obstacle = planned(&entry, Owner::Workspace, false).unwrap_err();
            assert_eq!(obstacle, Obstacle::Untrusted, "{entry}");
        }
    }

    #[test]
    fn a_users_entry_is_started_only_if_it_is_this_server() {
        let other = tempfile::NamedTempFile::new().unwrap();
        let gone = other.path().join("dotnet-docs").display().to_string();
        let cases = [
            (json!({ "command": "npx" }), Obstacle::OtherProgram),
            (json!({ "command": other.path() }), Obstacle::OtherProgram),
            (json!({ "command": gone }), Obstacle::Missing(gone.clone())),
            (json!({ "enabled": false }), Obstacle::Disabled),
            (bare(&["index", "sync"]), Obstacle::NotStdio),
            (bare(&["--stdio", "${input:a}"]), Obstacle::Variable),
        ];
        for (entry, expected) in cases {
            let obstacle = planned(&entry, Owner::User, false).unwrap_err();
            assert_eq!(obstacle, expected, "{entry}");
        }
    }

    #[test]
    fn no_entry_can_undo_offline_mode() {
        let launch = planned(&bare(&["--stdio", "--offline=false"]), Owner::User, true).unwrap();
        assert_eq!(launch.line.arguments, ["--stdio"]);
        for entry in [
            bare(&["--stdio", "--remote", "https://docs.example/mcp"]),
            json!({ "httpUrl": "https://docs.example/mcp" }),
        ] {
            let obstacle = planned(&entry, Owner::User, true).unwrap_err();
            assert_eq!(obstacle, Obstacle::Offline, "{entry}");
        }
    }

    #[test]
    fn a_url_gets_only_the_token_in_its_own_entry() {
        for (headers, token) in [
            (json!({ "Authorization": "Bearer a" }), "a"),
            (json!({}), ""),
        ] {
            let entry = json!({ "url": "https://docs.example/mcp", "headers": headers });
            let launch = planned(&entry, Owner::User, false).unwrap();
            assert_eq!(launch.variables[TOKEN_VARIABLE], token);
        }
    }
}
