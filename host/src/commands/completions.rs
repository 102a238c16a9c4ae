//! `completions`: prints a shell's completion script.

use crate::cli::Cli;
use crate::terminal;
use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

/// Prints the script. It is made in memory first, since the generator panics on a closed pipe.
pub fn run(shell: Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "dotnet-docs", &mut script);
    let script = String::from_utf8(script)?;
    terminal::print(format_args!("{}", script.trim_end()))?;
    Ok(())
}
