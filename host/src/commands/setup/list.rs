//! `setup` with no client: lists those on this machine, and whether each has an entry.

use crate::cli::Client;
use crate::clients::file;
use crate::clients::location::{self, UserFolders};
use crate::files::real_path;
use crate::terminal::{self, BOLD};
use anyhow::Result;
use clap::ValueEnum;
use interface::SERVER_NAME;
use std::path::{Path, PathBuf};

/// Prints a line for each file of each client that is found. It changes nothing.
pub fn run() -> Result<()> {
    let user = UserFolders::find()?;
    let mut absent = Vec::new();
    for &client in Client::value_variants() {
        if !user.has(client) {
            absent.push(client.to_string());
            continue;
        }
        for path in files_of(client, &user) {
            print_row(client, &path)?;
        }
    }
    if !absent.is_empty() {
        let line = terminal::wrapped(&format!("Not found: {}.", absent.join(", ")));
        terminal::print(format_args!("{line}"))?;
    }
    terminal::print(format_args!("`{SERVER_NAME} setup CLIENT` connects one."))?;
    Ok(())
}

/// The user's files, and the workspace's if it is there. In the home folder that may be one of the user's.
fn files_of(client: Client, user: &UserFolders) -> Vec<PathBuf> {
    let mut files = user.files(client);
    if let Some(shared) = location::workspace_file(client)
        && let Ok(real) = real_path(&shared)
        && !files.iter().flat_map(real_path).any(|own| own == real)
    {
        files.push(shared);
    }
    files
}

fn print_row(client: Client, path: &Path) -> Result<()> {
    let state = match file::read_entry(path, client) {
        Ok(Some(_)) => "set up",
        Ok(None) => "not set up",
        Err(_) => "unreadable",
    };
    let name = client.to_string();
    let shown = path.display();
    terminal::print(format_args!("{BOLD}{name:14}{BOLD:#} {state:10} {shown}"))?;
    Ok(())
}
