//! `catalog` and `api-key`.

use super::terminal::{self, count};
use crate::cli::{self, Generate};
use crate::library::Shelf;
use crate::options::{Config, read_catalog};
use crate::runtime::{Runtime, code};
use crate::serve::remote::Remote;
use crate::{Usage, openapi, random, read_text, write_atomically};
use anyhow::{Context, Result, ensure};
use mcp::catalog::{self, Catalog, Published};
use serde_json::Value;
use std::io::Write;
use std::path::{Path, PathBuf};

pub async fn run(config: &Config, command: cli::Catalog) -> Result<()> {
    let done = match command {
        cli::Catalog::Generate(arguments) => generate(&arguments).await?,
        cli::Catalog::Keygen { output } => keygen(&output)?,
        cli::Catalog::Sign {
            file,
            key,
            pin_component,
        } => {
            let mut catalog = read_catalog(&file)?;
            catalog.check(&built_in().await?)?;
            if pin_component {
                catalog.component = Some(mcp::digest(code::COMPONENT));
            }
            catalog.sign(&read_text(&key)?, random())?;
            write(&file, &catalog)?;
            format!("{}: signed, with {}", file.display(), tools(&catalog.tools))
        }
        cli::Catalog::Verify { source } => verify(config, &source)
            .await
            .with_context(|| format!("{source} is not verified"))?,
        cli::Catalog::Publish { file, output } => {
            apart(&file, &output)?;
            let Catalog {
                tools: mut open,
                routes,
                seal,
                ..
            } = read_catalog(&file)?;
            // A static file has no callers to tell apart, so it lists what a caller with no role sees.
            open.retain(|tool| {
                routes
                    .get(catalog::name_of(tool))
                    .is_some_and(|route| route.roles.is_empty())
            });
            let done = format!(
                "{}: {} open to every caller, and no routes",
                output.display(),
                tools(&open)
            );
            write(
                &output,
                &Published::new(
                    mcp::SERVER_NAME,
                    open,
                    Some(seal.ok_or(catalog::Error::Unsigned)?),
                ),
            )?;
            done
        }
        cli::Catalog::Diff { old, new } => {
            super::diff::describe(&read_catalog(&old)?, &read_catalog(&new)?)
        }
        cli::Catalog::Enrich(arguments) => super::enrich::run(config, &arguments).await?,
    };
    Ok(terminal::print(format_args!("{done}"))?)
}

pub(super) fn apart(input: &Path, output: &Path) -> Result<()> {
    let is_same = output
        .canonicalize()
        .is_ok_and(|output| input.canonicalize().is_ok_and(|input| input == output));
    ensure!(
        !is_same,
        Usage(format!(
            "writing to {} would destroy it; choose another output",
            input.display()
        ))
    );
    Ok(())
}

fn tools(tools: &[Value]) -> String {
    count(tools.len() as u32, "tool")
}

pub(super) fn write(path: &Path, catalog: &impl serde::Serialize) -> Result<()> {
    write_atomically(
        path,
        (serde_json::to_string_pretty(catalog)? + "\n").as_bytes(),
    )
}

/// The documentation tools, as the component defines them.
async fn built_in() -> Result<Vec<Value>> {
    let empty = tempfile::tempdir()?;
    let config = Config {
        data_dir: empty.path().into(),
        ..Config::default()
    };
    Runtime::new(&config, Shelf::new(&config, None, false)?)?
        .tools()
        .await
}

async fn generate(arguments: &Generate) -> Result<String> {
    let mut catalog = Catalog::of_built_in(if arguments.docs || arguments.openapi.is_none() {
        built_in().await?
    } else {
        Vec::new()
    });
    catalog
        .routes
        .values_mut()
        .for_each(|route| route.roles.clone_from(&arguments.roles));
    if let Some(path) = &arguments.openapi {
        apart(path, &arguments.output)?;
        let document = openapi::Document::read(path)?;
        for skipped in openapi::add_tools(&document, arguments, &mut catalog)
            .with_context(|| format!("in {}", path.display()))?
        {
            terminal::print(format_args!("skipped {skipped}"))?;
        }
    }
    write(&arguments.output, &catalog)?;
    Ok(format!(
        "{}: {}. Review it, then run `dotnet-docs catalog sign`.",
        arguments.output.display(),
        tools(&catalog.tools)
    ))
}

fn keygen(path: &Path) -> Result<String> {
    let (secret, public) = catalog::key_pair(random());
    let public_path = PathBuf::from_iter([[path.as_os_str(), ".pub".as_ref()]
        .into_iter()
        .collect::<std::ffi::OsString>()]);
    ensure!(
        !path.exists() && !public_path.exists(),
        "{} or its .pub exists, and a key is never overwritten",
        path.display()
    );
    let mut options = std::fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let file = options.write(true).create_new(true).open(path);
    file.and_then(|mut file| writeln!(file, "{secret}"))
        .with_context(|| format!("cannot write {}", path.display()))?;
    write_atomically(&public_path, format!("{public}\n").as_bytes())?;
    Ok(format!(
        "Keep {} secret. Give {} to servers and clients.",
        path.display(),
        public_path.display()
    ))
}

async fn verify(config: &Config, source: &str) -> Result<String> {
    let key = read_text(
        config
            .options
            .public_key
            .as_deref()
            .context(Usage("pass --public-key".into()))?,
    )?;
    let (listed, seal) = if source.starts_with("http://") || source.starts_with("https://") {
        Remote::new(config, source)?.verified_catalog(&key).await?
    } else if let Ok(published) = serde_json::from_str::<Published>(&read_text(source.as_ref())?) {
        published.verify(&key).map(|seal| (published.tools, seal))?
    } else {
        let catalog = read_catalog(source.as_ref())?;
        catalog.verify(&key).map(|seal| (catalog.tools, seal))?
    };
    Ok(format!(
        "Verified: {} of the {} in catalog {}",
        tools(&listed),
        seal.tools.len(),
        seal.digest()
    ))
}

pub fn api_key(name: &str, roles: &[String]) -> Result<()> {
    let key = format!("ddk_{}", mcp::hex(&random::<24>()));
    let (name, roles, hash) = (
        toml::Value::from(name),
        toml::Value::from(roles.to_vec()),
        mcp::digest(key.as_bytes()),
    );
    Ok(terminal::print(format_args!(
        "# Give the caller this key, which is stored nowhere: {key}\n# Add only what follows to the configuration file.\n[[auth.keys]]\nname = {name}\nhash = \"{hash}\"\nroles = {roles}"
    ))?)
}
