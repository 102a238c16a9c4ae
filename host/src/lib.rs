//! Everything with state or authority: wasmtime, the transports, the sandbox, the library's files and the
//! command line. It never answers a tool call itself.
//!
//! This file parses the arguments, hands over to `commands` or `serve`, and chooses the exit code.

mod cli;
mod clients;
mod commands;
mod embedded;
mod feed;
mod files;
mod gate;
mod library;
mod memory;
mod openapi;
mod options;
mod project;
mod runtime;
mod sandbox;
mod serve;
mod terminal;
mod usage;
mod util;
mod web;

pub use commands::provider::plug;

use anyhow::{Result, bail, ensure};
use clap::Parser;
use cli::{Cli, Command};
use options::Config;
use std::path::Path;
use std::process::ExitCode;
use usage::Usage;

/// The exit code for wrong arguments or configuration, which is also clap's.
const EXIT_USAGE: u8 = 2;

/// Runs the program with this process's arguments.
pub fn main() -> ExitCode {
    let Err(error) = run_to_end(Cli::parse()) else {
        return ExitCode::SUCCESS;
    };
    terminal::error(format_args!("{error:#}"));
    if error.is::<Usage>() {
        ExitCode::from(EXIT_USAGE)
    } else {
        ExitCode::FAILURE
    }
}

fn run_to_end(cli: Cli) -> Result<()> {
    let tokio = tokio::runtime::Runtime::new()?;
    let outcome = tokio.block_on(run(cli));
    // A name look-up that hangs must not hold up the exit.
    tokio.shutdown_background();
    outcome
}

async fn run(cli: Cli) -> Result<()> {
    let config_file = cli.config.as_deref();
    let mut config = Config::new(cli.options, config_file)?;
    config.public = cli.public;
    config.is_http = cli.http.is_some();
    for name in &cli.include_set {
        config.include_sets.push(name.to_lowercase());
    }

    if let Some(command) = cli.command {
        ensure!(
            !cli.stdio && !config.is_http,
            Usage("--stdio and --http take no command".into())
        );
        return run_command(command, config, config_file).await;
    }
    if let Some(address) = cli.http {
        return serve::http::run(config, &address).await;
    }
    if let Some(url) = cli.remote {
        return serve::remote::run(&config, &url).await;
    }
    if cli.stdio {
        return serve::stdio::run(config).await;
    }
    bail!(Usage(
        "give a command, --stdio or --http; `dotnet-docs --help` lists them".into()
    ))
}

async fn run_command(command: Command, config: Config, config_file: Option<&Path>) -> Result<()> {
    match command {
        Command::Ask(ask) => commands::ask::run(&config, ask).await,
        Command::Index(command) => commands::index::run(&config, command),
        Command::Setup(setup) => commands::setup::run(&config, config_file, &setup),
        Command::Doctor { json } => commands::doctor::run(config, json).await,
        Command::Catalog(command) => commands::catalog::run(&config, command).await,
        Command::ApiKey { name, roles } => commands::api_key::run(&name, &roles),
        Command::Export { output, model } => commands::export::run(config, &output, model),
        Command::Completions { shell } => commands::completions::run(shell),
    }
}
