//! Builds and starts this project's host, cut off from the user's settings.

use crate::client::{Client, Process};
use anyhow::{Context, Result, bail, ensure};
use std::env;
use std::ffi::OsStr;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// The host program, ready to be started.
pub struct Host {
    program: PathBuf,
    /// An empty folder, for the working directory and for data.
    scratch: tempfile::TempDir,
}

impl Host {
    /// Takes the named program, or else builds it under `cargo run`, or else looks beside eval.
    pub fn find(named: Option<&Path>) -> Result<Self> {
        let program = if let Some(path) = named {
            std::path::absolute(path)?
        } else if let Some(cargo) = env::var_os("CARGO")
            && let Some(package) = env::var_os("CARGO_MANIFEST_DIR")
        {
            build(&cargo, Path::new(&package))?
        } else {
            installed()?
        };
        Ok(Self {
            program,
            scratch: tempfile::tempdir()?,
        })
    }

    /// `learn` is the URL of what stands for Learn; with none, the host is offline.
    pub fn command(&self, learn: Option<&str>, data_dir: Option<&Path>) -> Command {
        let mut command = Command::new(&self.program);
        for (name, _) in env::vars_os() {
            let upper = name.to_string_lossy().to_uppercase();
            if upper.starts_with("DOTNET_DOCS_") || upper.ends_with("_PROXY") {
                command.env_remove(name);
            }
        }
        command.env("NO_PROXY", "*").current_dir(&self.scratch);
        command
            .arg("--data-dir")
            .arg(data_dir.unwrap_or(self.scratch.path()));
        match learn {
            Some(url) => command.args(["--learn-url", url]),
            None => command.arg("--offline"),
        };
        command
    }

    /// Starts it on stdio.
    pub fn over_stdio(&self, learn: Option<&str>, data_dir: Option<&Path>) -> Result<Client> {
        Client::spawn(self.command(learn, data_dir).arg("--stdio"))
    }

    /// Starts it on a free port. The server runs for as long as its process is kept.
    pub fn over_http(
        &self,
        learn: Option<&str>,
        data_dir: Option<&Path>,
    ) -> Result<(Client, Process)> {
        let mut command = self.command(learn, data_dir);
        command
            .args(["--http", "127.0.0.1:0"])
            .stderr(Stdio::piped());
        let mut process = Process(command.spawn()?);
        let log = process.0.stderr.take().context("no stderr")?;
        let mut lines = BufReader::new(log).lines().map_while(Result::ok);
        let first = lines.next().unwrap_or_default();
        std::thread::spawn(move || {
            for line in lines {
                eprintln!("{line}");
            }
        });
        let url = first
            .strip_prefix("Listening on ")
            .with_context(|| format!("the host did not start: {first}"))?;
        Ok((Client::connect(url)?, process))
    }
}

fn beside_eval(name: &str) -> Result<PathBuf> {
    let path = env::current_exe()?.with_file_name(name);
    Ok(path.with_extension(env::consts::EXE_EXTENSION))
}

fn installed() -> Result<PathBuf> {
    for name in ["dotnet-docs", "host"] {
        let path = beside_eval(name)?;
        if path.exists() {
            return Ok(path);
        }
    }
    bail!("`dotnet-docs` is not beside this program; pass --host")
}

fn build(cargo: &OsStr, package: &Path) -> Result<PathBuf> {
    // Selected as the usual command of each profile selects it, so that its build is reused.
    let selection = if cfg!(debug_assertions) {
        ["--workspace", "--bin", "host"]
    } else {
        ["--release", "-p", "host"]
    };
    let program = beside_eval("host")?;
    let target_dir = program.ancestors().nth(2).context("no target folder")?;

    let mut command = Command::new(cargo);
    // Build scripts watch these, which `cargo run` set for this package alone.
    for (name, _) in env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
            command.env_remove(&name);
        }
    }
    command.arg("build").args(selection);
    command.arg("--target-dir").arg(target_dir);
    let status = command.current_dir(package).status()?;
    ensure!(status.success(), "the host did not build");
    Ok(program)
}
