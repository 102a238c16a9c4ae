//! `setup`: adds this server to an MCP client's configuration or removes it, and changes nothing else there.

mod earlier;
mod entry;
mod list;
mod rule;

use crate::cli::{Client, Setup};
use crate::clients::file;
use crate::clients::location::{self, UserFolders};
use crate::files::{read_text, write_atomically};
use crate::options::Config;
use crate::terminal;
use crate::usage::Usage;
use anyhow::{Context, Result};
use interface::SERVER_NAME;
use serde_json::Value;
use std::path::{Path, PathBuf};

/// Lists the clients, or changes one's entry. `config_file` is the path that `config` was read from.
pub fn run(config: &Config, config_file: Option<&Path>, setup: &Setup) -> Result<()> {
    let Some(client) = setup.client else {
        return list::run();
    };
    let paths = files_to_change(client, setup)?;
    if setup.remove {
        return remove(client, &paths, setup);
    }
    let entry_for = |path: Option<&PathBuf>| {
        // Where Claude Desktop has two files, the entry may be only in the one that it does not read.
        let mut candidates = path.into_iter().chain(&paths);
        // A file that cannot be read is reported when it is to be written.
        let old = candidates.find_map(|path| file::read_entry(path, client).ok().flatten());
        entry::build(config, config_file, client, setup, old.as_ref())
    };
    if setup.print {
        return print(client, &paths, &entry_for(None)?);
    }
    for path in &paths {
        let entry = entry_for(Some(path))?;
        let is_changed = update(path, |old| file::merged(old, client, &entry))?;
        report(
            path,
            if is_changed {
                "written"
            } else {
                "already set up"
            },
        )?;
    }
    if setup.rule {
        add_rule(client)?;
    }
    terminal::print(format_args!(
        "Restart the client to load `{SERVER_NAME}`. `{SERVER_NAME} doctor` tries the entry."
    ))?;
    Ok(())
}

fn files_to_change(client: Client, setup: &Setup) -> Result<Vec<PathBuf>> {
    if !setup.workspace {
        return Ok(UserFolders::find()?.files(client));
    }
    let path = location::workspace_file(client).with_context(|| {
        Usage(format!(
            "{client} has no workspace file; leave out --workspace"
        ))
    })?;
    Ok(vec![path])
}

fn print(client: Client, paths: &[PathBuf], entry: &Value) -> Result<()> {
    for path in paths {
        terminal::note(format_args!("For {}:", path.display()));
    }
    let text = file::merged("", client, entry)?;
    terminal::print(format_args!("{}", text.trim_end()))?;
    Ok(())
}

fn remove(client: Client, paths: &[PathBuf], setup: &Setup) -> Result<()> {
    for path in paths {
        let is_changed = update(path, |old| file::without_entry(old, client))?;
        report(
            path,
            if is_changed {
                "entry removed"
            } else {
                "no entry to remove"
            },
        )?;
    }
    if setup.rule {
        remove_rule(client)?;
    }
    Ok(())
}

fn add_rule(client: Client) -> Result<()> {
    let rule = rule::for_client(client);
    let path = Path::new(rule.path);
    // One that is already there may have been edited.
    if !text_or_empty(path)?.is_empty() {
        return report(path, "already set up");
    }
    write_atomically(path, rule.text.as_bytes())?;
    report(path, "written")
}

fn remove_rule(client: Client) -> Result<()> {
    let rule = rule::for_client(client);
    let path = Path::new(rule.path);
    if !path.exists() {
        return report(path, "no rule to remove");
    }
    if !read_text(path)?.lines().eq(rule.text.lines()) {
        return report(path, "kept, since it is not as `setup` writes it");
    }
    std::fs::remove_file(path).with_context(|| format!("cannot remove {}", path.display()))?;
    report(path, "removed")
}

fn report(path: &Path, outcome: &str) -> Result<()> {
    terminal::print(format_args!("{}: {outcome}", path.display()))?;
    Ok(())
}

fn text_or_empty(path: &Path) -> Result<String> {
    if path.exists() {
        read_text(path)
    } else {
        Ok(String::new())
    }
}

/// Rewrites a file if `change` alters its text, and returns whether it did.
fn update(path: &Path, change: impl FnOnce(&str) -> Result<String>) -> Result<bool> {
    let shown = path.display();
    let old = text_or_empty(path)?;
    let mut new = change(&old)
        .with_context(|| format!("{shown} was left as it is, since it cannot be parsed"))?;
    if new == old {
        return Ok(false);
    }
    // Reading made every line ending `\n`, and the file should keep its own.
    let has_crlf = std::fs::read(path).is_ok_and(|bytes| bytes.contains(&b'\r'));
    if has_crlf {
        new = new.replace('\n', "\r\n");
    }
    write_atomically(path, new.as_bytes())?;
    Ok(true)
}
