//! The names of sets, which appear in `docs://` URLs and in the names of files.

use crate::usage::Usage;
use anyhow::{Result, ensure};

const MAX_NAME: usize = 120;
/// The program gives these names to sets and URLs of its own.
const RESERVED: [&str; 3] = ["guide", "api", "library"];

/// A name that is safe in a URL and as a file's name, on every system: `Équipe Docs` becomes `equipe-docs`.
pub fn set_name(wanted: &str) -> Result<String> {
    let is_safe = |c: char| c.is_ascii_alphanumeric() || c == '.' || c == '_';
    let safe = index::text::fold(wanted).replace(|c: char| !is_safe(c), "-");
    let name = safe.trim_matches(['-', '.']);
    ensure!(
        (1..=MAX_NAME).contains(&name.len()) && !RESERVED.contains(&name),
        Usage(format!(
            "`{wanted}` cannot name a set; pass --name with letters and digits, other than guide, api or library"
        ))
    );
    Ok(name.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_made_safe() {
        let cases = [
            ("team", "team"),
            ("Équipe Docs", "equipe-docs"),
            ("Contoso.Widgets-1.0-net8.0", "contoso.widgets-1.0-net8.0"),
            ("../up", "up"),
            (r"C:\my_docs", "c--my_docs"),
            ("widgets--", "widgets"),
        ];
        for (wanted, expected) in cases {
            assert_eq!(set_name(wanted).unwrap(), expected);
        }
    }

    #[test]
    fn empty_reserved_and_long_names_are_refused() {
        let long = "a".repeat(MAX_NAME + 1);
        for wanted in ["", "..", "文档", "guide", "API", "-library", long.as_str()] {
            assert!(set_name(wanted).unwrap_err().is::<Usage>(), "{wanted}");
        }
    }
}
