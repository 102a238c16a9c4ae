//! Finds the APIs that a misspelt name may mean: `HttpClinet` for `HttpClient`, but never `Int65` for `Int64`.

use super::name::Name;
use super::render::capitalised;
use super::resolve::resolve;
use super::sets::{Api, ApiSets};

/// Only the last parts are respelt: a type and its member.
const RESPELT_PARTS: usize = 2;
const MAX_RESPELLINGS: usize = 24;
/// From this length on, two edits may also change a name's length.
const LONG_NAME: usize = 14;

/// Another spelling of one part. Fields are compared in order, so the fewest edits sort first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Respelling {
    edits: u8,
    /// Which part it replaces.
    at: usize,
    /// In lower case.
    text: String,
}

/// What the name resolves to with one part respelt, by the fewest edits.
pub fn resolve_misspelt<'a>(sets: &ApiSets<'a>, name: &Name) -> Vec<Api<'a>> {
    let respellings = respellings(sets, name);
    for equally_near in respellings.chunk_by(|a, b| a.edits == b.edits) {
        let mut matches = Vec::new();
        for respelling in equally_near {
            let mut respelt = name.clone();
            // Capitalised, so that it is not taken for a variable.
            respelt.parts[respelling.at].text = capitalised(&respelling.text);
            matches.extend(resolve(sets, &respelt));
        }
        if !matches.is_empty() {
            return matches;
        }
    }
    Vec::new()
}

fn respellings(sets: &ApiSets, name: &Name) -> Vec<Respelling> {
    let mut respellings = Vec::new();
    let first = name.parts.len().saturating_sub(RESPELT_PARTS);
    for (at, part) in name.parts.iter().enumerate().skip(first) {
        let written = part.text.to_lowercase();
        for file in sets.files() {
            for near in file.names_near(&written).unwrap_or_default() {
                if is_misspelling(&written, &near.key, near.edits) {
                    respellings.push(Respelling {
                        edits: near.edits,
                        at,
                        text: near.key,
                    });
                }
            }
        }
    }
    respellings.sort();
    respellings.dedup();
    respellings.truncate(MAX_RESPELLINGS);
    respellings
}

/// Another digit, or two letters more in a short name, make another name and not a misspelling.
fn is_misspelling(written: &str, known: &str, edits: u8) -> bool {
    let digits = |text: &str| -> String { text.chars().filter(char::is_ascii_digit).collect() };
    let is_near = match edits {
        0 => false,
        1 => true,
        _ => written.len() >= LONG_NAME || written.len() == known.len(),
    };
    is_near && digits(written) == digits(known)
}

#[cfg(test)]
mod tests {
    use super::is_misspelling;

    #[test]
    fn a_misspelling_is_told_from_another_name() {
        for (written, known, edits, is_one) in [
            ("httpclinet", "httpclient", 1, true),
            ("httpclient", "httpclient", 0, false),
            ("int65", "int64", 1, false),
            ("readlinest", "readline", 2, false),
            ("cancelationtokn", "cancellationtoken", 2, true),
        ] {
            assert_eq!(is_misspelling(written, known, edits), is_one, "{written}");
        }
    }
}
