//! Writes the files that the `catalog` commands make.

use crate::files::{read_text, write_atomically};
use crate::terminal;
use crate::usage::Usage;
use anyhow::{Context, Result, bail};
use serde_json::Value;
use std::path::{Path, PathBuf};

/// Refuses an output that is the input, under any name.
pub fn refuse_overwrite(input: &Path, output: &Path) -> Result<()> {
    if let Ok(real_output) = output.canonicalize()
        && let Ok(real_input) = input.canonicalize()
        && real_input == real_output
    {
        bail!(Usage(format!(
            "writing to {} would destroy it; choose another output",
            input.display()
        )));
    }
    Ok(())
}

/// Writes a command's `--output`. A signed catalog there holds reviewed edits and a signature that nothing
/// can make again, so a copy is kept.
pub fn write_output(path: &Path, value: &impl serde::Serialize) -> Result<()> {
    if is_signed_catalog(path) {
        let shown = path.display();
        let backup = unused_backup_path(path);
        std::fs::copy(path, &backup)
            .with_context(|| format!("cannot copy {shown} to {}", backup.display()))?;
        terminal::warn(format_args!(
            "{shown} was a signed catalog, which is kept as {}",
            backup.display()
        ));
    }
    write_json(path, value)
}

/// Only two keys are looked at, so that a catalog of another format, or with a mistake in it, counts too.
fn is_signed_catalog(path: &Path) -> bool {
    // Reading a pipe or a device might never end.
    if !path.is_file() {
        return false;
    }
    let text = read_text(path).unwrap_or_default();
    let json: Value = serde_json::from_str(&text).unwrap_or_default();
    json["routes"].is_object() && json["seal"].is_object()
}

/// The first of `FILE.1.bak`, `FILE.2.bak` and so on that is free, since an older copy may be the reviewed one.
fn unused_backup_path(path: &Path) -> PathBuf {
    let mut number = 1;
    loop {
        let mut name = path.as_os_str().to_owned();
        name.push(format!(".{number}.bak"));
        let backup = PathBuf::from(name);
        if backup.symlink_metadata().is_err() {
            return backup;
        }
        number += 1;
    }
}

/// Writes JSON that is laid out for a person to review.
pub fn write_json(path: &Path, value: &impl serde::Serialize) -> Result<()> {
    let mut text = serde_json::to_string_pretty(value)?;
    text.push('\n');
    write_atomically(path, text.as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;
    use std::fs;

    #[test]
    fn each_signed_catalog_is_kept_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("catalog.json");
        let first = r#"{ "routes": {}, "seal": { "signature": "a" } }"#;
        let second = r#"{ "routes": {}, "seal": { "signature": "b" } }"#;
        for old in [
            first,
            r#"{ "routes": {} }"#,
            r#"{ "seal": {} }"#,
            "",
            second,
        ] {
            fs::write(&path, old).unwrap();
            write_output(&path, &json!({})).unwrap();
            assert_eq!(fs::read_to_string(&path).unwrap(), "{}\n");
        }
        for (name, expected) in [
            ("catalog.json.1.bak", first),
            ("catalog.json.2.bak", second),
        ] {
            let kept = fs::read_to_string(folder.path().join(name)).unwrap();
            assert_eq!(kept, expected);
        }
        assert_eq!(folder.path().read_dir().unwrap().count(), 3);
    }
}
