//! `export`: plugs the component's imports of ours with a tiny module that holds the settings and the
//! library as data, so that the result needs nothing but WASI.

use super::provider;
use super::share::shareable;
use crate::cli::ModelChoice;
use crate::files::write_atomically;
use crate::library::MappedSet;
use crate::options::Config;
use crate::runtime::code::COMPONENT;
use crate::terminal::{self, count};
use crate::usage::Usage;
use anyhow::{Result, bail, ensure};
use index::format::manifest::Kind;
use std::path::Path;
use std::sync::Arc;

/// The largest file that some edge platforms take, less room for the settings and the provider.
const USUAL_LIMIT: usize = (50 << 20) - (64 << 10);
const BYTES_A_MEBIBYTE: f64 = 1024.0 * 1024.0;

/// Writes the export to `output`.
pub fn run(mut config: Config, output: &Path, model: ModelChoice) -> Result<()> {
    config.load_catalog()?;
    refuse_host_options(&config)?;
    refuse_open_gateway(&config)?;
    config.settings.server.audit_to_stderr = true;

    let snapshot = shareable(&config)?;
    for mapped in &snapshot.sets {
        if let Some(fault) = mapped.fault() {
            let name = &mapped.stored.set.name;
            bail!("the set `{name}` cannot be exported: {fault}");
        }
    }
    let mut sets = snapshot.sets.clone();
    let model_outcome = choose_model(&mut sets, model)?;
    let exported = provider::plug(
        COMPONENT.to_vec(),
        provider::build(&snapshot.settings, &sets)?,
    )?;
    write_atomically(output, &exported)?;

    let path = output.display();
    let size = exported.len() as f64 / BYTES_A_MEBIBYTE;
    let own_sets = sets.iter().filter(|mapped| !mapped.is_built_in());
    let sets_beside_guide = count(own_sets.count() as u32, "set");
    terminal::print(format_args!(
        "{path}: {size:.1} MiB, with the guide and {sets_beside_guide}. Try it with `wasmtime serve {path}`.\n{model_outcome}"
    ))?;
    Ok(())
}

/// Takes the sentence model out of the sets unless it is to go with them, and says which was done.
fn choose_model(sets: &mut Vec<Arc<MappedSet>>, choice: ModelChoice) -> Result<&'static str> {
    let is_model = |mapped: &Arc<MappedSet>| mapped.stored.set.kind == Kind::Model;
    let data: usize = sets.iter().map(|mapped| mapped.bytes().len()).sum();
    let outcome = match choice {
        ModelChoice::Always if !sets.iter().any(is_model) => bail!(Usage(
            "--model always: this program was built without the sentence model".into()
        )),
        _ if !sets.iter().any(is_model) => {
            "It has no sentence model, since this program was built without it."
        }
        ModelChoice::Never => "It has no sentence model, so it finds less by meaning.",
        ModelChoice::Auto if COMPONENT.len() + data > USUAL_LIMIT => {
            "It has no sentence model, which would take it past 50 MiB, so it finds less by meaning; --model always puts it in."
        }
        _ => return Ok("It has the sentence model; --model never makes a smaller file."),
    };
    sets.retain(|mapped| !is_model(mapped));
    Ok(outcome)
}

/// An option that only the host can honour.
struct HostOption {
    name: &'static str,
    is_set: bool,
    reason: &'static str,
}

/// An export that silently dropped one of these would be less guarded than its owner believes.
fn refuse_host_options(config: &Config) -> Result<()> {
    let options = &config.options;
    let host_options = [
        HostOption {
            name: "upstreams",
            is_set: !config.file.upstreams.is_empty(),
            reason: "credentials are secret, and never written into an export",
        },
        HostOption {
            name: "rate_limit",
            is_set: options.rate_limit.is_some_and(|limit| limit > 0),
            reason: "instances at the edge share no counters",
        },
        HostOption {
            name: "audit_file",
            is_set: options.audit_file.is_some(),
            reason: "an export has no files, and writes its records to stderr",
        },
        HostOption {
            name: "metrics",
            is_set: options.metrics.is_some(),
            reason: "instances at the edge share no counters",
        },
        HostOption {
            name: "otlp_url",
            is_set: options.otlp_url.is_some(),
            reason: "the host sends spans, not the component",
        },
        HostOption {
            name: "max_calls",
            is_set: options.max_calls.is_some() || options.max_queue.is_some(),
            reason: "the edge runtime decides what runs at once",
        },
        HostOption {
            name: "call_seconds",
            is_set: options.call_seconds.is_some(),
            reason: "the edge runtime decides when a call is stopped",
        },
        HostOption {
            name: "cache_seconds",
            is_set: options.cache_seconds.is_some() || options.rest_seconds.is_some(),
            reason: "an export keeps nothing between requests",
        },
        HostOption {
            name: "behind_proxy",
            is_set: options.behind_proxy == Some(true),
            reason: "an edge runtime does not tell callers' addresses",
        },
        HostOption {
            name: "ca_file",
            is_set: options.ca_file.is_some(),
            reason: "the edge runtime makes the connections",
        },
        HostOption {
            name: "nuget_url",
            is_set: options.nuget_url.is_some(),
            reason: "the host downloads and reads packages, not the component",
        },
        HostOption {
            name: "refresh_hours",
            is_set: options.refresh_hours.is_some(),
            reason: "an export's library is fixed when it is made",
        },
        HostOption {
            name: "project",
            is_set: options.project.is_some(),
            reason: "an export reads no project; clients can use /mcp?version=8",
        },
    ];
    if let Some(option) = host_options.iter().find(|option| option.is_set) {
        bail!(Usage(format!(
            "`{}` cannot be exported: {}. Remove it, or serve with --http",
            option.name, option.reason
        )));
    }
    Ok(())
}

fn refuse_open_gateway(config: &Config) -> Result<()> {
    let server = &config.settings.server;
    let calls_apis = server
        .catalog
        .as_ref()
        .is_some_and(|signed| signed.catalog.operations().next().is_some());
    ensure!(
        !calls_apis || server.auth.is_on() || config.public,
        Usage(
            "anyone could call this catalog's APIs; configure authentication, or pass --public"
                .into()
        )
    );
    Ok(())
}
