//! Reads files of bounded size, writes them so that no reader sees half of one, and gives each one name.

use anyhow::{Context, Result, ensure};
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use tempfile::NamedTempFile;

/// Sixteen hex digits of a digest, which follow its `sha256:`.
pub const SHORT_DIGEST: Range<usize> = 7..23;

/// Stands for any text in the name of a cached file.
pub fn short_digest(text: &str) -> String {
    mcp::digest(text.as_bytes())[SHORT_DIGEST].into()
}

/// The largest configuration, catalog, OpenAPI document or project file that is read.
pub const MAX_INPUT: usize = 64 << 20;

/// A file's text, with no byte order mark and with `\n` for every line ending.
pub fn read_text(path: &Path) -> Result<String> {
    // One byte more than the limit shows that the file is over it.
    let bytes = read_at_most(path, MAX_INPUT as u64 + 1)
        .with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(
        bytes.len() <= MAX_INPUT,
        "{} is larger than {} MiB",
        path.display(),
        MAX_INPUT >> 20
    );
    indexer::decode(&bytes)
        .with_context(|| format!("{} is not UTF-8 text; save it as UTF-8", path.display()))
}

fn read_at_most(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// When a file was last changed; `None` if it is absent or the system cannot say.
pub fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().ok()?.modified().ok()
}

/// The absolute path with links resolved, spelt as people and other programs spell it.
///
/// Windows answers in its verbatim form, `\\?\UNC\server\share`. That equals no path in a project or from a
/// client, and its `?` reads as a wildcard. The standard library puts it back wherever a long path needs it.
pub fn real_path(path: impl AsRef<Path>) -> io::Result<PathBuf> {
    let path = path.as_ref();
    let real = match path.canonicalize() {
        Ok(real) => real,
        // Some of Windows' virtual drives cannot resolve a path at all.
        Err(_) if path.exists() => std::path::absolute(path)?,
        Err(error) => return Err(error),
    };
    let plain = real.to_str().and_then(without_verbatim_prefix);
    // A name such as `a.` can be reached only in the verbatim form.
    let plain = plain.map(PathBuf::from).filter(|plain| plain.exists());
    Ok(plain.unwrap_or(real))
}

fn without_verbatim_prefix(path: &str) -> Option<String> {
    let rest = path.strip_prefix(r"\\?\")?;
    if let Some(share) = rest.strip_prefix(r"UNC\") {
        return Some(format!(r"\\{share}"));
    }
    let has_drive = rest.get(1..2) == Some(":");
    has_drive.then(|| rest.to_owned())
}

/// Makes a folder if it is absent, and keeps the machine's other users out of it.
#[cfg(unix)]
pub fn close_to_others(folder: &Path) -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt;
    const OWNER_ONLY: u32 = 0o700;
    fs::create_dir_all(folder)?;
    fs::set_permissions(folder, fs::Permissions::from_mode(OWNER_ONLY))
}

/// Replaces a file in one step, so that a crash or a full disk leaves the old one whole.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    replace(path, bytes).with_context(|| format!("cannot write {}", path.display()))
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // A link stays a link, and the file keeps its permissions.
    let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let folder = target.parent().unwrap_or(&target);
    fs::create_dir_all(folder)?;
    let mut draft = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    if let Ok(old) = target.metadata() {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.write_all(bytes)?;
    draft.as_file().sync_all()?;
    put_in_place(draft, &target)
}

/// Gives a draft its name. On Windows, `persist` would fail on a long path, and while anyone reads the old file.
pub fn put_in_place(draft: NamedTempFile, target: &Path) -> io::Result<()> {
    let closed = draft.into_temp_path();
    fs::rename(&closed, target)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_drive_or_a_share_loses_the_verbatim_prefix() {
        for (path, expected) in [
            (r"\\?\C:\shop", Some(r"C:\shop")),
            (r"\\?\UNC\files\team\shop", Some(r"\\files\team\shop")),
            (r"\\?\Volume{1}\shop", None),
            (r"\\files\team", None),
            ("/shop", None),
        ] {
            assert_eq!(without_verbatim_prefix(path).as_deref(), expected, "{path}");
        }
    }
}
