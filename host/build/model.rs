//! Gets the sentence model's published files, and converts them into the file that the host embeds.

use crate::environment::variable;
use anyhow::{Context, Result, ensure};
use meaning::convert::{Published, model_file};
use sha2::{Digest, Sha256};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const HUB: &str = "https://huggingface.co";
const REPOSITORY: &str = "ibm-granite/granite-embedding-30m-english";
const REVISION: &str = "9b5b096411652ec1189c68fcfb90d0a82c5b45af";

/// The files' names and SHA-256 digests. What was fitted for the model fits no other weights.
const FILES: [(&str, &str); 3] = [
    (
        "model.safetensors",
        "3b1fcdc9c5eb954f603bc386474e321505ff29c6c67f21e3aa8db3d2d1a533cf",
    ),
    (
        "vocab.json",
        "ed19656ea1707df69134c4af35c8ceda2cc9860bf2c3495026153a133670ab5e",
    ),
    (
        "merges.txt",
        "fe36cab26d4f4421ed725e10a2e9ddb7f799449c603a96e7f29b5a3c82a95862",
    ),
];

/// The model's file. It is empty if the model was declined or could not be downloaded; a folder that was
/// named and is not right is an error.
pub fn file() -> Result<Vec<u8>> {
    match variable("DOTNET_DOCS_MODEL") {
        Some(value) if value == "none" => Ok(Vec::new()),
        Some(folder) => convert(Path::new(&folder)).context("DOTNET_DOCS_MODEL cannot be used"),
        None => match download() {
            Ok(folder) => convert(&folder),
            Err(error) => {
                println!(
                    "cargo::warning=Building without the sentence model, since {error:#}. \
                     DOTNET_DOCS_MODEL can name a folder with the files of {REPOSITORY}."
                );
                // Cargo runs the script again while a file that it names is missing, so the next build retries.
                println!(
                    "cargo::rerun-if-changed={}",
                    cache().join(FILES[0].0).display()
                );
                Ok(Vec::new())
            }
        },
    }
}

fn cache() -> PathBuf {
    let root = dirs::cache_dir().unwrap_or_else(std::env::temp_dir);
    root.join("dotnet-docs")
        .join(format!("model-{REVISION:.12}"))
}

/// Fetches the files that the cache lacks, and returns its folder.
fn download() -> Result<PathBuf> {
    let folder = cache();
    let hub = variable("HF_ENDPOINT").unwrap_or(HUB.into());
    let may_download = variable("DOTNET_DOCS_NO_DOWNLOAD").is_none();
    for (name, digest) in FILES {
        let path = folder.join(name);
        if path.exists() {
            continue;
        }
        ensure!(may_download, "DOTNET_DOCS_NO_DOWNLOAD is set");
        fs::create_dir_all(&folder)?;
        // Builds may run side by side, so each writes under a name of its own.
        let partial = folder.join(format!("{name}.{}", std::process::id()));
        let url = format!("{}/{REPOSITORY}/resolve/{REVISION}/{name}", hub.display());
        let outcome = fetch(&url, &partial).and_then(|()| read_checked(&partial, digest));
        if outcome.is_ok() {
            fs::rename(&partial, &path)?;
        } else if partial.exists() {
            fs::remove_file(&partial)?;
        }
        outcome?;
    }
    Ok(folder)
}

/// Windows, macOS and Linux all have curl, which knows the machine's proxy and certificates.
fn fetch(url: &str, path: &Path) -> Result<()> {
    let output = Command::new("curl")
        .args([
            "--fail",
            "--location",
            "--silent",
            "--show-error",
            "--retry",
            "2",
        ])
        .args([
            "--connect-timeout",
            "15",
            "--speed-time",
            "60",
            "--speed-limit",
            "1000",
        ])
        .arg("--output")
        .arg(path)
        .args(["--url", url])
        .output()
        .context("curl could not be run")?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    let last_line = complaint.lines().last().unwrap_or_default();
    ensure!(
        output.status.success(),
        "{url} could not be fetched ({last_line})"
    );
    Ok(())
}

fn read_checked(path: &Path, digest: &str) -> Result<Vec<u8>> {
    let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    let found: String = Sha256::digest(&bytes)
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect();
    ensure!(
        found == digest,
        "{} has the SHA-256 digest {found}, not {digest}",
        path.display()
    );
    Ok(bytes)
}

fn convert(folder: &Path) -> Result<Vec<u8>> {
    let [weights, vocabulary, merges] =
        FILES.map(|(name, digest)| read_checked(&folder.join(name), digest));
    let published = Published {
        weights: &weights?,
        vocabulary: &vocabulary?,
        merges: &String::from_utf8(merges?)?,
    };
    Ok(model_file(&published)?)
}
