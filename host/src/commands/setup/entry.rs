//! The entry that tells a client how to reach this server: a URL, or a command to run.
//!
//! ```text
//! { "type": "http", "url": "https://docs.example.com/mcp" }
//! { "type": "stdio", "command": "dotnet-docs", "args": ["--stdio"] }
//! ```

use super::earlier::{Earlier, arguments_in};
use crate::cli::{Client, Setup};
use crate::clients::WORKSPACE_VARIABLE;
use crate::clients::program::{self, CommandLine};
use crate::options::{Config, Options, web_url};
use crate::terminal;
use anyhow::Result;
use interface::SERVER_NAME;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

/// The entry, as an object of strings and lists of strings. It keeps what `old_entry` has and the command
/// does not give.
pub fn build(
    config: &Config,
    config_file: Option<&Path>,
    client: Client,
    setup: &Setup,
    old_entry: Option<&Value>,
) -> Result<Value> {
    let earlier = still_wanted(old_entry, &config.options, setup);
    let mut entry = connection(config, config_file, client, setup, &earlier)?;
    // Copilot's own file lists the tools that it may call. In a workspace it shares Claude Code's, which does not.
    if client == Client::Copilot && !setup.workspace {
        entry["tools"] = json!(["*"]);
    }
    Ok(entry)
}

/// The old entry's choices, less those that the command takes back.
fn still_wanted(old_entry: Option<&Value>, options: &Options, setup: &Setup) -> Earlier {
    let mut earlier = old_entry.map(Earlier::of).unwrap_or_default();
    // A local server's options, such as its catalog's key, say nothing of a remote one.
    if setup.url.is_some() && earlier.url.is_none() {
        return Earlier::default();
    }
    if options.offline == Some(false) && !setup.workspace {
        earlier.forget("--offline");
    }
    earlier
}

/// The keys that say how to reach the server.
fn connection(
    config: &Config,
    config_file: Option<&Path>,
    client: Client,
    setup: &Setup,
    earlier: &Earlier,
) -> Result<Value> {
    let options = &config.options;
    let mut arguments = vec!["--stdio".to_owned()];
    if let Some(url) = remote_url(setup, earlier)? {
        if !needs_bridge(client, options) && !earlier.has("--remote") {
            return Ok(url_entry(client, &url));
        }
        arguments.push("--remote".into());
        arguments.push(url);
    } else {
        let personal = personal_arguments(config, config_file)?;
        if setup.workspace {
            warn_left_out(&personal, earlier);
        } else {
            arguments.extend(personal);
        }
        let gives_project = !setup.workspace && options.project.is_some();
        let names_project = gives_project || earlier.has("--project");
        if !names_project && has_workspace_variable(client, setup) {
            arguments.push("--project".into());
            arguments.push(WORKSPACE_VARIABLE.into());
        }
    }
    arguments.extend(trust_arguments(options, setup.workspace)?);
    let arguments = earlier.joined_with(&arguments);

    // Teammates share a workspace's file, and each has the program in another place.
    let path = if setup.workspace {
        PathBuf::from(SERVER_NAME)
    } else {
        lasting_path()?
    };
    let line = CommandLine::starting(&path, arguments)?;
    Ok(command_entry(client, &line.command, &line.arguments))
}

/// The remote server that the command names, or else the one that the entry had.
fn remote_url(setup: &Setup, earlier: &Earlier) -> Result<Option<String>> {
    if let Some(url) = &setup.url {
        return Ok(Some(web_url(url)?.into()));
    }
    // Options for a local server have no effect then, which would otherwise go unnoticed.
    if earlier.url.is_some() {
        terminal::note(format_args!(
            "The entry still names a remote server. For a local one, run `setup` with --remove first."
        ));
    }
    Ok(earlier.url.clone())
}

/// The path that starts this program, now and after an update.
fn lasting_path() -> Result<PathBuf> {
    let running = std::env::current_exe()?;
    if let Some(shim) = program::shim_of(&running) {
        return Ok(shim);
    }
    if program::is_in_package(&running) {
        terminal::warn(format_args!(
            "the entry names this one version, in NuGet's cache; for one that follows updates, run `dotnet tool install --global {SERVER_NAME}` and then `setup` again"
        ));
    }
    Ok(running)
}

/// VS Code refuses to start a server whose variable it cannot resolve, which in the user's file it often
/// cannot. There the server learns the workspace from its roots. Visual Studio shares VS Code's workspace file.
fn has_workspace_variable(client: Client, setup: &Setup) -> bool {
    match client {
        Client::Cursor => true,
        Client::Vscode | Client::VisualStudio => setup.workspace,
        _ => false,
    }
}

/// Claude Desktop's file takes only local servers, and only the bridge can hold a server to its signed
/// catalog.
fn needs_bridge(client: Client, options: &Options) -> bool {
    client == Client::ClaudeDesktop || options.public_key.is_some()
}

fn url_entry(client: Client, url: &str) -> Value {
    match client {
        Client::Gemini => json!({ "httpUrl": url }),
        Client::Cursor | Client::Codex | Client::Rider => json!({ "url": url }),
        _ => json!({ "type": "http", "url": url }),
    }
}

fn command_entry(client: Client, command: &str, arguments: &[String]) -> Value {
    match client {
        Client::ClaudeCode
        | Client::Vscode
        | Client::VisualStudio
        | Client::RiderCopilot
        | Client::Copilot => {
            json!({ "type": "stdio", "command": command, "args": arguments })
        }
        _ => json!({ "command": command, "args": arguments }),
    }
}

/// This user's own choices, spelt out, since a client starts the server with neither this shell's
/// variables nor its folder.
fn personal_arguments(config: &Config, config_file: Option<&Path>) -> Result<Vec<String>> {
    let options = &config.options;
    let mut arguments = Vec::new();
    for (flag, path) in [
        ("--config", config_file),
        ("--data-dir", options.data_dir.as_deref()),
        ("--project", options.project.as_deref()),
    ] {
        let Some(path) = path else { continue };
        arguments.push(flag.to_owned());
        arguments.push(absolute(path)?);
    }
    if let Some(url) = &options.learn_url {
        arguments.push("--learn-url".into());
        arguments.push(url.clone());
    }
    if let Some(url) = &options.nuget_url {
        arguments.push("--nuget-url".into());
        arguments.push(url.clone());
    }
    if config.settings.docs.offline {
        arguments.push("--offline".into());
    }
    Ok(arguments)
}

/// Someone who typed `--offline` would otherwise believe that the client's server sends nothing.
fn warn_left_out(personal: &[String], earlier: &Earlier) {
    let mut left_out = arguments_in(personal);
    left_out.retain(|argument| !earlier.contains(argument));
    let flags: Vec<_> = left_out.into_iter().map(|argument| argument.flag).collect();
    if flags.is_empty() {
        return;
    }
    terminal::warn(format_args!(
        "teammates share a workspace's entry, so its server will run without your {}; add what everyone should have to the entry's `args`, or run `setup` without --workspace",
        flags.join(", ")
    ));
}

/// The files that say what to trust. In a workspace their paths stay as typed, so that they can be
/// relative to the repository.
fn trust_arguments(options: &Options, is_workspace: bool) -> Result<Vec<String>> {
    let mut arguments = Vec::new();
    for (flag, path) in [
        ("--catalog", &options.catalog),
        ("--public-key", &options.public_key),
        ("--ca-file", &options.ca_file),
    ] {
        let Some(path) = path else { continue };
        arguments.push(flag.to_owned());
        if is_workspace {
            arguments.push(path.display().to_string());
        } else {
            arguments.push(absolute(path)?);
        }
    }
    Ok(arguments)
}

fn absolute(path: &Path) -> Result<String> {
    Ok(std::path::absolute(path)?.display().to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    const URL: &str = "https://docs.example/mcp";

    fn entry(config: &Config, client: Client, workspace: bool, url: Option<&str>) -> Value {
        let setup = Setup {
            client: Some(client),
            workspace,
            url: url.map(String::from),
            print: false,
            rule: false,
            remove: false,
        };
        build(config, None, client, &setup, None).unwrap()
    }

    #[test]
    fn each_client_gets_its_own_shape() {
        let cases = [
            (Client::Gemini, Some(URL), json!({ "httpUrl": URL })),
            (Client::Codex, Some(URL), json!({ "url": URL })),
            (
                Client::Vscode,
                Some(URL),
                json!({ "type": "http", "url": URL }),
            ),
            (
                Client::Gemini,
                None,
                json!({ "command": "dotnet-docs", "args": ["--stdio"] }),
            ),
            (
                Client::ClaudeCode,
                None,
                json!({ "type": "stdio", "command": "dotnet-docs", "args": ["--stdio"] }),
            ),
        ];
        for (client, url, expected) in cases {
            assert_eq!(
                entry(&Config::default(), client, true, url),
                expected,
                "{client:?}"
            );
        }
    }

    #[test]
    fn the_workspace_is_passed_where_the_client_can_expand_it() {
        for (client, workspace, url, expected) in [
            (Client::Cursor, false, None, true),
            (Client::Cursor, true, None, true),
            (Client::Vscode, true, None, true),
            (Client::Vscode, false, None, false),
            (Client::ClaudeCode, true, None, false),
            (Client::Cursor, false, Some(URL), false),
        ] {
            let text = entry(&Config::default(), client, workspace, url).to_string();
            assert_eq!(text.contains(WORKSPACE_VARIABLE), expected, "{text}");
        }
        let mut config = Config::default();
        config.options.project = Some("shop".into());
        let named = entry(&config, Client::Cursor, false, None).to_string();
        assert!(!named.contains(WORKSPACE_VARIABLE), "{named}");
    }

    #[test]
    fn claude_desktop_and_signed_catalogs_go_through_the_bridge() {
        let mut config = Config::default();
        let desktop = entry(&config, Client::ClaudeDesktop, false, Some(URL));
        assert_eq!(desktop["args"], json!(["--stdio", "--remote", URL]));

        config.options.public_key = Some("key.pub".into());
        let signed = entry(&config, Client::Cursor, true, Some(URL));
        let expected = json!(["--stdio", "--remote", URL, "--public-key", "key.pub"]);
        assert_eq!(signed["args"], expected);
    }

    #[test]
    fn personal_choices_stay_out_of_a_workspace() {
        let mut config = Config::default();
        config.options.data_dir = Some("data".into());
        config.settings.docs.offline = true;
        let data = absolute(Path::new("data")).unwrap();
        let cases = [
            (true, json!(["--stdio"])),
            (false, json!(["--stdio", "--data-dir", data, "--offline"])),
        ];
        for (workspace, expected) in cases {
            assert_eq!(
                entry(&config, Client::Gemini, workspace, None)["args"],
                expected
            );
        }
    }
}
