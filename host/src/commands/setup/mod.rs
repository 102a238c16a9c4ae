//! `setup`: adds this server to an MCP client's configuration, and changes nothing else in it.

mod entry;
mod location;
mod merge;
mod rule;

use crate::cli::Setup;
use crate::files::{read_text, write_atomically};
use crate::options::Config;
use crate::terminal;
use anyhow::{Context, Result};
use interface::SERVER_NAME;
use std::path::Path;

/// Writes or prints the client's entry. `config_file` is the path that `config` was read from.
pub fn run(config: &Config, config_file: Option<&Path>, setup: &Setup) -> Result<()> {
    let path = location::of(setup)?;
    let entry = entry::build(config, config_file, setup)?;
    if setup.print {
        eprintln!("For {}:", path.display());
        let text = merge::merged("", setup.client, &entry)?;
        terminal::print(format_args!("{}", text.trim_end()))?;
        return Ok(());
    }
    update(&path, |old| merge::merged(old, setup.client, &entry))?;
    if setup.rule {
        let rule = rule::for_client(setup.client);
        // One that is already there may have been edited.
        update(Path::new(rule.path), |old| {
            Ok(if old.is_empty() {
                rule.text
            } else {
                old.into()
            })
        })?;
    }
    terminal::print(format_args!("Restart the client to load `{SERVER_NAME}`."))?;
    Ok(())
}

/// Rewrites a file if `change` alters its text, which is empty for a file that does not exist.
fn update(path: &Path, change: impl FnOnce(&str) -> Result<String>) -> Result<()> {
    let shown = path.display();
    let old = if path.exists() {
        read_text(path)?
    } else {
        String::new()
    };
    let mut new = change(&old)
        .with_context(|| format!("{shown} was left as it is, since it cannot be parsed"))?;
    if new == old {
        terminal::print(format_args!("{shown}: already set up"))?;
        return Ok(());
    }
    // Reading made every line ending `\n`, and the file should keep its own.
    let has_crlf = std::fs::read(path).is_ok_and(|bytes| bytes.contains(&b'\r'));
    if has_crlf {
        new = new.replace('\n', "\r\n");
    }
    write_atomically(path, new.as_bytes())?;
    terminal::print(format_args!("{shown}: written"))?;
    Ok(())
}
