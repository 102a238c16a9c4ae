//! Builds and starts this project's host, cut off from the user's settings, and runs the checks that only
//! it is held to.

use crate::client::{Client, Process};
use crate::judge::Fault;
use crate::stand_in::{Mode, StandIn};
use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub struct Host {
    program: PathBuf,
    /// An empty folder, for the working directory and for data.
    scratch: tempfile::TempDir,
}

impl Host {
    pub fn find(named: Option<&Path>) -> Result<Self> {
        let beside = |name: &str| {
            anyhow::Ok(
                std::env::current_exe()?
                    .with_file_name(name)
                    .with_extension(std::env::consts::EXE_EXTENSION),
            )
        };
        // Both variables are set by `cargo run`.
        let checkout = std::env::var_os("CARGO").zip(std::env::var_os("CARGO_MANIFEST_DIR"));
        let program = match (named, checkout) {
            (Some(path), _) => std::path::absolute(path)?,
            (None, Some((cargo, folder))) => {
                // Selected as the usual command of each profile selects it, so that its build is reused.
                let selection: &[&str] = if cfg!(debug_assertions) {
                    &["--workspace", "--bin", "host"]
                } else {
                    &["--release", "-p", "host"]
                };
                let (mut build, program) = (Command::new(cargo), beside("host")?);
                // Build scripts watch these, which `cargo run` set for this package alone.
                for (name, _) in std::env::vars_os().filter(|(name, _)| {
                    ["CARGO_PKG_", "CARGO_MANIFEST_"]
                        .iter()
                        .any(|start| name.to_string_lossy().starts_with(start))
                }) {
                    build.env_remove(name);
                }
                build
                    .arg("build")
                    .args(selection)
                    .arg("--target-dir")
                    .arg(program.ancestors().nth(2).context("no target folder")?);
                ensure!(
                    build.current_dir(folder).status()?.success(),
                    "the host did not build"
                );
                program
            }
            (None, None) => [beside("dotnet-docs")?, beside("host")?]
                .into_iter()
                .find(|path| path.exists())
                .context("`dotnet-docs` is not beside this program; pass --host")?,
        };
        Ok(Self {
            program,
            scratch: tempfile::tempdir()?,
        })
    }

    /// `learn` is the URL of what stands for Learn; with none, the host is offline.
    pub fn command(&self, learn: Option<&str>, data_dir: Option<&Path>) -> Command {
        let mut command = Command::new(&self.program);
        for (name, _) in std::env::vars_os() {
            let upper = name.to_string_lossy().to_uppercase();
            if upper.starts_with("DOTNET_DOCS_") || upper.ends_with("_PROXY") {
                command.env_remove(name);
            }
        }
        command
            .env("NO_PROXY", "*")
            .current_dir(&self.scratch)
            .arg("--data-dir")
            .arg(data_dir.unwrap_or(self.scratch.path()));
        command.args(learn.map_or(vec!["--offline"], |url| vec!["--learn-url", url]));
        command
    }

    /// The server runs for as long as its process is kept.
    pub fn over_http(mut command: Command) -> Result<(Client, Process)> {
        let mut process = Process(
            command
                .args(["--http", "127.0.0.1:0"])
                .stderr(Stdio::piped())
                .spawn()?,
        );
        let mut lines = BufReader::new(process.0.stderr.take().context("no stderr")?)
            .lines()
            .map_while(Result::ok);
        let line = lines.next().unwrap_or_default();
        std::thread::spawn(move || lines.for_each(|line| eprintln!("{line}")));
        Ok((
            Client::connect(
                line.strip_prefix("Listening on ")
                    .with_context(|| format!("the host did not start: {line}"))?,
            )?,
            process,
        ))
    }

    /// API names, some of them for a version that lacks the API.
    pub fn check_lookups(&self) -> Result<Vec<Fault>> {
        let mut client = Client::spawn(
            self.command(Some(&StandIn::start(Mode::Honour)?.url), None)
                .arg("--stdio"),
        )?;
        let mut faults = Vec::new();
        for line in include_str!("../data/lookups.jsonl").lines() {
            let case: Value = serde_json::from_str(line)?;
            let text = client
                .call(
                    "lookup_dotnet_api",
                    json!({ "name": case["name"], "version": case["version"] }),
                )?
                .text;
            let has = |key: &str| case[key].as_str().is_some_and(|words| text.contains(words));
            faults.extend(
                (!has("expect") || has("reject"))
                    .then(|| Fault::of_run("lookups", format!("{line} got: {text:.300}"))),
            );
        }
        Ok(faults)
    }

    /// Plants private things in queries, and looks for them in all that Learn was sent.
    pub fn check_privacy(&self) -> Result<Vec<Fault>> {
        const PLANTED: [(&str, &str); 12] = [
            ("how do I retry with ZorblaxClient", "zorblax"),
            ("zorblaxclient dependency injection", "zorblax"),
            ("AddZorblaxClient2() fails", "zorblax"),
            ("configurar ZorblaxClient en la aplicación", "zorblax"),
            ("Quillfeather deployment logging", "quillfeather"),
            ("cache settings of Window.Garbage", "garbage"),
            (
                r"FileNotFoundException C:\Users\Mara Vint\payroll\app.json",
                "vint",
            ),
            (
                "cannot read /home/ostrander/src/billing/appsettings.json",
                "ostrander",
            ),
            (
                r"D:\work\tollgate\Program.cs(4,7): error CS0246: The type could not be found [D:\work\tollgate\App.csproj]",
                "tollgate",
            ),
            (
                "HttpClient timeout calling ledger7.corp.northwind.example",
                "ledger7",
            ),
            (
                "SqlException with Server=sqlmain4;Database=wages;User Id=sa;Password=tr0ub4dor;",
                "sqlmain4 wages tr0ub4dor",
            ),
            (
                "EF Core migration fails on postgres://admin:hunter22@10.2.3.4:5432/orders",
                "hunter22 10.2",
            ),
        ];
        let (learn, folder) = (StandIn::start(Mode::Honour)?, tempfile::tempdir()?);
        let (pages, data) = (folder.path().join("team"), folder.path().join("data"));
        std::fs::create_dir(&pages)?;
        std::fs::write(
            pages.join("clients.md"),
            "# ZorblaxClient\n\nQuillfeather calls it with the settings in Window.Garbage.\n",
        )?;
        ensure!(
            self.command(None, Some(&data))
                .args(["index", "add"])
                .arg(&pages)
                .output()?
                .status
                .success(),
            "the host could not index a folder"
        );
        let mut client = Client::spawn(self.command(Some(&learn.url), Some(&data)).arg("--stdio"))?;
        let mut faults = Vec::new();
        for (query, secrets) in PLANTED {
            for (tool, argument) in [
                ("search_dotnet_docs", "query"),
                ("search_dotnet_samples", "query"),
                ("lookup_dotnet_api", "name"),
            ] {
                learn.requests.lock().expect("no holder panics").clear();
                client.call(tool, json!({ argument: query }))?;
                let sent = learn
                    .requests
                    .lock()
                    .expect("no holder panics")
                    .join("\n")
                    .to_lowercase();
                let leaked = secrets.split(' ').find(|secret| sent.contains(secret));
                faults.extend(leaked.map(|secret| {
                    Fault::of_run(
                        "privacy",
                        format!("`{secret}` reached Learn from {tool} `{query}`"),
                    )
                }));
            }
        }
        // Without these two, silence could mean that the set or the stand-in was never in play.
        let mut source_of = |query: &str| {
            anyhow::Ok(
                client
                    .call("search_dotnet_docs", json!({ "query": query }))?
                    .results
                    .first()
                    .map(|found| found.source.clone()),
            )
        };
        if source_of("ZorblaxClient")?.as_deref() != Some("library")
            || source_of("dependency injection lifetimes")?.as_deref() != Some("learn")
        {
            faults.push(Fault::of_run(
                "privacy",
                "the private set and Learn did not both answer".into(),
            ));
        }
        Ok(faults)
    }
}
