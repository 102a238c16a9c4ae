//! Recognises the codes of errors and warnings: a known prefix, and three to five digits.

use crate::text;
use std::ops::RangeInclusive;

#[rustfmt::skip]
const PREFIXES: &[&str] = &[
    "cs", "ca", "ide", "nu", "netsdk", "msb", "syslib", "bc", "fs", "il", "asp", "aspdepr", "bl", "rz",
    "mvc", "ef", "wfo", "wfdev", "wfac", "wpf", "xc", "xa", "xls", "xdg", "mc", "mt", "mstest",
    "aspire", "skexp", "extexp", "extobs", "loggen", "sa", "rs", "cp", "pkv", "container", "xunit",
];
const DIGITS: RangeInclusive<usize> = 3..=5;

/// Whether a folded word has the form of a compiler, analyser or tool diagnostic, such as `cs0246`.
pub fn is_diagnostic_code(word: &str) -> bool {
    let prefix = word.trim_end_matches(|c: char| c.is_ascii_digit());
    let digits = word.len() - prefix.len();
    DIGITS.contains(&digits) && (PREFIXES.contains(&prefix) || prefix.starts_with("aspire"))
}

/// The diagnostic codes in a text, in lower case.
pub fn diagnostic_codes(text: &str) -> impl Iterator<Item = String> {
    text::words(text)
        .filter(|word| word.ends_with(|c: char| c.is_ascii_digit()))
        .map(text::fold)
        .filter(|word| is_diagnostic_code(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_code_has_a_known_prefix_and_a_few_digits() {
        for word in [
            "cs0246",
            "nu1605",
            "bc30002",
            "aspire001",
            "aspirecompute001",
        ] {
            assert!(is_diagnostic_code(word), "{word}");
        }
        for word in ["cs", "cs12", "cs123456", "sha256", "0246", "cs0246a"] {
            assert!(!is_diagnostic_code(word), "{word}");
        }
    }
}
