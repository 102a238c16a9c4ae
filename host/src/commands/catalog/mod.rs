//! `catalog`: makes, signs and checks the lists of tools that a gateway serves.

mod diff;
mod enrich;
mod output;

use crate::cli::{self, Generate};
use crate::files::{read_text, write_atomically};
use crate::library::LiveLibrary;
use crate::openapi;
use crate::options::{Config, read_catalog};
use crate::runtime::{Runtime, code};
use crate::serve::remote::Remote;
use crate::terminal::{self, count};
use crate::usage::Usage;
use crate::util::random;
use anyhow::{Context, Result, bail, ensure};
use mcp::catalog::{self, Catalog, Published, Seal};
use output::{refuse_overwrite, write_json, write_output};
use serde_json::Value;
use std::io::{self, Write};
use std::path::Path;

/// Runs one of the subcommands. Each returns the text that says what it did.
pub async fn run(config: &Config, command: cli::Catalog) -> Result<()> {
    let summary = match command {
        cli::Catalog::Generate(arguments) => generate(config, &arguments).await?,
        cli::Catalog::Keygen { output } => keygen(&output)?,
        cli::Catalog::Sign {
            file,
            key,
            pin_component,
        } => sign(&file, &key, pin_component).await?,
        cli::Catalog::Verify { source } => verify(config, &source)
            .await
            .with_context(|| format!("{source} is not verified"))?,
        cli::Catalog::Publish { file, output } => publish(&file, &output)?,
        cli::Catalog::Diff { old, new } => {
            diff::describe(&read_catalog(&old)?, &read_catalog(&new)?)
        }
        cli::Catalog::Enrich(arguments) => enrich::run(config, &arguments).await?,
    };
    terminal::print(format_args!("{summary}"))?;
    Ok(())
}

fn count_tools(tools: &[Value]) -> String {
    count(tools.len() as u32, "tool")
}

/// The documentation tools, as the component defines them when it has no library.
async fn built_in_tools() -> Result<Vec<Value>> {
    let empty_folder = tempfile::tempdir()?;
    let config = Config {
        data_dir: empty_folder.path().into(),
        ..Config::default()
    };
    let library = LiveLibrary::new(&config, None, false)?;
    let runtime = Runtime::new(&config, library)?;
    runtime.tools().await
}

async fn generate(config: &Config, arguments: &Generate) -> Result<String> {
    let built_in = if arguments.docs || arguments.openapi.is_none() {
        built_in_tools().await?
    } else {
        Vec::new()
    };
    let mut catalog = Catalog::of_built_in(built_in);
    for route in catalog.routes.values_mut() {
        route.roles.clone_from(&arguments.roles);
    }
    if let Some(path) = &arguments.openapi {
        refuse_overwrite(path, &arguments.output)?;
        let document = match path.to_str() {
            Some(url) if is_url(url) => openapi::fetch(config, url).await?,
            _ => openapi::Document::read(path)?,
        };
        let skipped = openapi::add_tools(&document, arguments, &mut catalog)
            .with_context(|| format!("in {}", path.display()))?;
        refuse_unused_catch_all(&arguments.catch_all, &catalog)?;
        for operation in skipped {
            terminal::print(format_args!("skipped {operation}"))?;
        }
    }
    write_output(&arguments.output, &catalog)?;
    Ok(format!(
        "{}: {}. Review it, then run `dotnet-docs catalog sign`.",
        arguments.output.display(),
        count_tools(&catalog.tools)
    ))
}

fn is_url(source: &str) -> bool {
    source.starts_with("http://") || source.starts_with("https://")
}

fn refuse_unused_catch_all(names: &[String], catalog: &Catalog) -> Result<()> {
    for name in names {
        let mut routes = catalog
            .operations()
            .flat_map(|operation| operation.arguments.values());
        ensure!(
            routes.any(|route| route.catch_all && route.name == *name),
            Usage(format!(
                "--catch-all {name} names no path parameter of a chosen operation"
            ))
        );
    }
    Ok(())
}

fn keygen(path: &Path) -> Result<String> {
    let mut public_name = path.as_os_str().to_owned();
    public_name.push(".pub");
    let public_path = Path::new(&public_name);
    ensure!(
        !path.exists() && !public_path.exists(),
        "{} or its .pub exists, and a key is never overwritten",
        path.display()
    );
    let (secret, public) = catalog::key_pair(random());
    write_secret(path, &secret).with_context(|| format!("cannot write {}", path.display()))?;
    write_atomically(public_path, format!("{public}\n").as_bytes())?;
    Ok(format!(
        "Keep {} secret. Give {} to servers and clients.",
        path.display(),
        public_path.display()
    ))
}

/// Writes a new file that, on Unix, only its owner can read.
fn write_secret(path: &Path, secret: &str) -> io::Result<()> {
    let mut options = std::fs::File::options();
    options.write(true).create_new(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let mut file = options.open(path)?;
    writeln!(file, "{secret}")
}

async fn sign(file: &Path, key: &Path, pin_component: bool) -> Result<String> {
    let mut catalog = read_catalog(file)?;
    catalog.check(&built_in_tools().await?)?;
    if pin_component {
        catalog.component = Some(mcp::digest(code::COMPONENT));
    }
    catalog.sign(&read_text(key)?, random())?;
    write_json(file, &catalog)?;
    let tools = count_tools(&catalog.tools);
    Ok(format!("{}: signed, with {tools}", file.display()))
}

fn publish(file: &Path, output: &Path) -> Result<String> {
    refuse_overwrite(file, output)?;
    let catalog = read_catalog(file)?;
    let seal = catalog.seal.ok_or(catalog::Error::Unsigned)?;
    // A static file has no callers to tell apart, so it lists what a caller with no role sees.
    let mut open_tools = Vec::new();
    for tool in catalog.tools {
        let route = catalog.routes.get(catalog::name_of(&tool));
        if route.is_some_and(|route| route.roles.is_empty()) {
            open_tools.push(tool);
        }
    }
    let published = Published::new(interface::SERVER_NAME, open_tools, Some(seal));
    write_output(output, &published)?;
    Ok(format!(
        "{}: {} open to every caller, and no routes",
        output.display(),
        count_tools(&published.tools)
    ))
}

/// `source` is a server's URL, a file that `publish` wrote, or a whole catalog.
async fn verify(config: &Config, source: &str) -> Result<String> {
    let Some(key_path) = &config.options.public_key else {
        bail!(Usage("pass --public-key".into()));
    };
    let key = read_text(key_path)?;
    if is_url(source) {
        let remote = Remote::new(config, source)?;
        let (tools, seal) = remote.verified_catalog(&key).await?;
        return Ok(verified(&tools, &seal));
    }
    let path = Path::new(source);
    if let Ok(published) = serde_json::from_str::<Published>(&read_text(path)?) {
        let seal = published.verify(&key)?;
        return Ok(verified(&published.tools, &seal));
    }
    let catalog = read_catalog(path)?;
    let seal = catalog.verify(&key)?;
    Ok(verified(&catalog.tools, &seal))
}

fn verified(listed: &[Value], seal: &Seal) -> String {
    format!(
        "Verified: {} of the {} in catalog {}",
        count_tools(listed),
        seal.tools.len(),
        seal.digest()
    )
}
