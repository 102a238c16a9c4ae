//! Everything with state or authority: wasmtime, the transports, the sandbox, the library's files and the
//! command line. It never answers a tool call itself.

mod cli;
mod commands;
mod gate;
mod library;
mod openapi;
mod options;
mod project;
mod runtime;
mod sandbox;
mod serve;
mod web;

pub use commands::export::plug;

use anyhow::{Context, Result, bail, ensure};
use clap::{CommandFactory, Parser};
use cli::{Cli, Command};
use options::Config;
use std::io::{Read, Write};
use std::path::Path;
use std::process::ExitCode;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The largest configuration, catalog, OpenAPI document or project file that is read.
const MAX_INPUT: usize = 64 << 20;

/// The user asked for something that cannot be done as asked, which exits with 2.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Usage(String);

pub fn main() -> ExitCode {
    let cli = Cli::parse();
    let outcome = tokio::runtime::Runtime::new()
        .map_err(Into::into)
        .and_then(|tokio| {
            let outcome = tokio.block_on(run(cli));
            // A name look-up that hangs must not hold up the exit.
            tokio.shutdown_background();
            outcome
        });
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            commands::terminal::complain("error", format_args!("{error:#}"));
            ExitCode::from(if error.is::<Usage>() { 2 } else { 1 })
        }
    }
}

async fn run(cli: Cli) -> Result<()> {
    let mut config = Config::new(cli.options, cli.config.as_deref())?;
    (config.public, config.is_http) = (cli.public, cli.http.is_some());
    config.include_sets = cli
        .include_set
        .iter()
        .map(|name| name.to_lowercase())
        .collect();
    ensure!(
        cli.command.is_none() || !(cli.stdio || config.is_http),
        Usage("--stdio and --http take no command".into())
    );
    match (cli.command, cli.http, cli.remote) {
        (Some(Command::Ask(ask)), ..) => commands::ask::run(&config, ask).await,
        (Some(Command::Index(command)), ..) => commands::index::run(&config, command),
        (Some(Command::Setup(setup)), ..) => {
            commands::setup::run(&config, cli.config.as_deref(), &setup)
        }
        (Some(Command::Doctor), ..) => commands::doctor::run(config).await,
        (Some(Command::Catalog(command)), ..) => commands::catalog::run(&config, command).await,
        (Some(Command::ApiKey { name, roles }), ..) => commands::catalog::api_key(&name, &roles),
        (Some(Command::Export { output }), ..) => commands::export::run(config, &output),
        (Some(Command::Completions { shell }), ..) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "dotnet-docs", &mut script);
            Ok(commands::terminal::print(format_args!(
                "{}",
                String::from_utf8(script)?.trim_end()
            ))?)
        }
        (None, Some(address), _) => serve::http::run(config, &address).await,
        (None, None, Some(url)) => serve::remote::run(&config, &url).await,
        (None, None, None) if cli.stdio => serve::stdio::run(config).await,
        (None, None, None) => {
            bail!(Usage(
                "give a command, --stdio or --http; `dotnet-docs --help` lists them".into()
            ))
        }
    }
}

/// Nothing under these locks is left half changed by a panic, so a poisoned one is still good.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn random<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the system has a source of randomness");
    bytes
}

fn warn(message: std::fmt::Arguments) {
    commands::terminal::complain("warning", message);
}

fn read_text(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    let read = std::fs::File::open(path)
        .and_then(|file| file.take(MAX_INPUT as u64 + 1).read_to_end(&mut bytes));
    ensure!(
        read.with_context(|| format!("cannot read {}", path.display()))? <= MAX_INPUT,
        "{} is larger than {} MiB",
        path.display(),
        MAX_INPUT >> 20
    );
    indexer::decode(&bytes)
        .with_context(|| format!("{} is not UTF-8 text; save it as UTF-8", path.display()))
}

/// Replaces a file in one step, so that a crash or a full disk leaves the old one whole.
fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        // A link stays a link, and the file keeps its permissions.
        let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let folder = path.parent().unwrap_or(&path);
        std::fs::create_dir_all(folder)?;
        let mut file =
            tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
        if let Ok(old) = path.metadata() {
            file.as_file().set_permissions(old.permissions())?;
        }
        file.write_all(bytes)?;
        file.as_file().sync_all()?;
        file.persist(&path).map(drop).map_err(|error| error.error)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
