//! Runs git, to get one commit of a repository with as few of its bytes as will do.

use super::space;
use crate::files::write_atomically;
use anyhow::{Context, Result, ensure};
use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

/// What a checkout leaves out: most of these repositories' bytes are pictures and sample binaries.
const UNWANTED_EXTENSIONS: &[&str] = &[
    "png", "jpg", "jpeg", "gif", "svg", "ico", "webp", "bmp", "mp4", "pdf", "zip", "dll", "exe",
    "nupkg", "woff", "woff2", "ttf", "eot", "map", "min.js", "min.css", "vsdx", "pptx", "psd",
    "mdf",
];
const SETTINGS: &[&str] = &[
    // Windows gets paths of any length, links are checked out as plain files, and line endings are kept.
    "core.longpaths=true",
    "core.symlinks=false",
    "core.autocrlf=false",
    "core.sparseCheckout=true",
    "core.sparseCheckoutCone=false",
    // A transfer that stalls must not hold the sync lock for ever.
    "http.lowSpeedLimit=1",
    "http.lowSpeedTime=300",
    // Git would tidy up in a process of its own, after the lock is gone. See `has_outgrown`.
    "gc.auto=0",
    "maintenance.auto=false",
    "core.logAllRefUpdates=false",
];
/// A git hook sets these, and they would turn our commands on the user's own repository.
const LOCATION_VARIABLES: [&str; 3] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"];
const LOCK_FILES: [&str; 5] = [
    "index.lock",
    "shallow.lock",
    "config.lock",
    "HEAD.lock",
    "info/sparse-checkout.lock",
];
/// This file in `.git` holds the size that the objects had after the first checkout.
const FIRST_SIZE: &str = "first-size";
/// A checkout is made afresh once its objects are this many times their first size.
const MAX_GROWTH: u64 = 2;
/// The first size of a smaller repository counts as this, or every other sync would start again.
const MIN_FIRST_SIZE: u64 = 8 << 10;

/// Which of a commit's files are checked out. Pictures and binaries never are.
#[derive(Clone, Copy)]
pub enum Files<'a> {
    /// Every file.
    All,
    /// Those that match one of these patterns in any case. The syntax is that of `.gitignore`.
    Matching(&'a BTreeSet<String>),
}

/// Where a commit is fetched from.
#[derive(Clone, Copy)]
pub struct Remote<'a> {
    /// The repository's URL or folder.
    pub address: &'a str,
    /// Certificates to trust beside the system's.
    pub ca_file: Option<&'a Path>,
}

/// The commit that a folder has checked out.
pub struct Commit {
    /// Its full hash.
    pub id: String,
    /// When it was made, in seconds since 1970.
    pub date: i64,
}

/// The commit of a checkout; `None` if the folder is not the root of one.
pub fn head(folder: &Path) -> Option<Commit> {
    if !folder.join(".git").exists() {
        return None;
    }
    let arguments = ["-1", "--no-show-signature", "--format=%H %ct"];
    let line = run(folder, "log", &arguments).ok()?;
    let (id, date) = line.split_once(' ')?;
    Some(Commit {
        id: id.into(),
        date: date.parse().ok()?,
    })
}

/// Makes `folder` a checkout of `revision`, with no history. The caller must hold the sync lock.
pub fn check_out(folder: &Path, remote: Remote, revision: &str) -> Result<()> {
    prepare(folder)?;
    fetch(folder, remote, revision, Files::All)
}

/// As [`check_out`], for an address that a package or another repository gave. If `is_anonymous`, git is
/// offered no stored credential. The settings are the checkout's own, so they also hold when it fetches a
/// file later.
pub fn check_out_over_https(
    folder: &Path,
    remote: Remote,
    revision: &str,
    files: Files,
    is_anonymous: bool,
) -> Result<()> {
    prepare(folder)?;
    run(folder, "config", &["protocol.allow", "never"])?;
    run(folder, "config", &["protocol.https.allow", "always"])?;
    // Git LFS would ask whichever server the repository names, for files that are no pages.
    run(folder, "config", &["lfs.fetchexclude", "*"])?;
    if is_anonymous {
        run(folder, "config", &["credential.helper", ""])?;
    }
    fetch(folder, remote, revision, files)
}

/// Each fetch adds objects, and git never drops those of a partial clone. Only starting again frees them.
fn has_outgrown(folder: &Path) -> bool {
    let noted = fs::read_to_string(folder.join(".git").join(FIRST_SIZE)).unwrap_or_default();
    let first_size = noted.parse::<u64>().unwrap_or_default().max(MIN_FIRST_SIZE);
    size_of_objects(folder) / MAX_GROWTH > first_size
}

fn size_of_objects(folder: &Path) -> u64 {
    space::taken_by(&folder.join(".git").join("objects"))
}

fn prepare(folder: &Path) -> Result<()> {
    if has_outgrown(folder) {
        fs::remove_dir_all(folder)?;
    }
    fs::create_dir_all(folder)?;
    // Under the sync lock, git's own can only be left from a run that was killed.
    for lock in LOCK_FILES {
        let _ = fs::remove_file(folder.join(".git").join(lock));
    }
    run(folder, "init", &["--quiet"])?;
    Ok(())
}

fn fetch(folder: &Path, remote: Remote, revision: &str, files: Files) -> Result<()> {
    run(
        folder,
        "config",
        &["--", "remote.origin.url", remote.address],
    )?;
    choose_files(folder, files)?;
    // Git trusts a file in place of the system's certificates, so each gets a try of its own.
    match (download(folder, revision, None), remote.ca_file) {
        (Err(first), Some(ca_file)) => download(folder, revision, Some(ca_file))
            .with_context(|| format!("{first:#}; and with --ca-file"))?,
        (outcome, _) => outcome?,
    }
    let note = folder.join(".git").join(FIRST_SIZE);
    if !note.exists() {
        fs::write(note, size_of_objects(folder).to_string())?;
    }
    Ok(())
}

/// Both steps reach the remote, since the checkout fetches the files that it needs.
fn download(folder: &Path, revision: &str, ca_file: Option<&Path>) -> Result<()> {
    let fetch = [
        "--quiet",
        "--depth=1",
        "--filter=blob:none",
        "--no-tags",
        "--",
        "origin",
        revision,
    ];
    run_trusting(ca_file, folder, "fetch", &fetch)?;
    let checkout = ["--quiet", "--force", "--detach", "FETCH_HEAD"];
    run_trusting(ca_file, folder, "checkout", &checkout)?;
    Ok(())
}

/// The patterns go straight into git's file, since thousands would not fit on a command line.
fn choose_files(folder: &Path, files: Files) -> Result<()> {
    let mut lines = match files {
        Files::All => vec!["*".to_owned()],
        Files::Matching(patterns) => {
            run(folder, "config", &["core.ignorecase", "true"])?;
            patterns.iter().cloned().collect()
        }
    };
    for extension in UNWANTED_EXTENSIONS {
        lines.push(format!("!*.{extension}"));
    }
    let list = folder.join(".git").join("info").join("sparse-checkout");
    write_atomically(&list, (lines.join("\n") + "\n").as_bytes())
}

/// Runs a git command that may ask no questions, and returns what it printed.
fn run(folder: &Path, command: &str, arguments: &[&str]) -> Result<String> {
    run_trusting(None, folder, command, arguments)
}

/// As [`run`], with the certificates of `ca_file`, if there is one, in place of the system's.
fn run_trusting(
    ca_file: Option<&Path>,
    folder: &Path,
    command: &str,
    arguments: &[&str],
) -> Result<String> {
    let mut git = Command::new("git");
    if let Some(ca_file) = ca_file {
        git.env("GIT_SSL_CAINFO", std::path::absolute(ca_file)?);
        // Git for Windows would otherwise ignore the file.
        git.args(["-c", "http.schannelUseSSLCAInfo=true"]);
    }
    git.current_dir(folder);
    for &setting in SETTINGS {
        git.args(["-c", setting]);
    }
    for variable in LOCATION_VARIABLES {
        git.env_remove(variable);
    }
    git.env("GIT_TERMINAL_PROMPT", "0").stdin(Stdio::null());
    git.arg(command).args(arguments);
    let output = git
        .output()
        .context("cannot run git; install it, or add a pack with `index add`")?;
    ensure!(
        output.status.success(),
        "git {command} failed: {}",
        String::from_utf8_lossy(&output.stderr).trim()
    );
    Ok(String::from_utf8_lossy(&output.stdout).trim().into())
}
