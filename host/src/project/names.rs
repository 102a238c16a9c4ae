//! Collects the names that a solution declares or references, so that they never leave the machine.
//!
//! ```text
//! namespace Harbor.Billing;        harbor, billing, harborbilling
//! public record class LateFee      latefee
//! void ChargeLateTenants()         chargelatetenants
//! class Зорблакс_Сервер            зорблакссервер, зорблакс, сервер
//! ```
//!
//! It reads words, not syntax. A name too many costs nothing, since a public one is still sent.

use index::text::is_unspaced;
use indexer::has_extension;
use interface::settings::OwnNames;
use rayon::prelude::*;
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

/// Past either bound the list is marked as partial, and no unknown identifier is sent.
const MAX_ENTRIES: usize = 200_000;
const MAX_FILE_BYTES: u64 = 4 << 20;

const SOURCE_TYPES: [&str; 6] = ["cs", "fs", "vb", "razor", "cshtml", "xaml"];
/// The words of C#, F# and Visual Basic that a name follows.
#[rustfmt::skip]
const DECLARING: [&str; 15] = [
    "namespace", "class", "struct", "structure", "interface", "enum", "record", "delegate", "module",
    "type", "using", "open", "imports", "exception", "and",
];

/// Remembers each source file's names, so that a later scan reads only the files that changed.
#[derive(Default)]
pub struct NameScanner {
    files: HashMap<PathBuf, Scanned>,
}

/// A source file's names, and when it had last been changed.
#[derive(Clone)]
struct Scanned {
    modified: Option<SystemTime>,
    names: Arc<[String]>,
}

impl NameScanner {
    /// The names of these project files and packages, and of all that the projects' sources declare.
    pub fn scan<'a>(
        &mut self,
        projects: &[PathBuf],
        packages: impl IntoIterator<Item = &'a String>,
    ) -> OwnNames {
        let mut names = BTreeSet::new();
        let mut is_partial = false;
        for package in packages {
            names.extend(forms(package));
        }
        for project in projects {
            names.extend(project_names(project));
        }
        let mut sources = Vec::new();
        for (count, entry) in entries(projects).enumerate() {
            if count == MAX_ENTRIES {
                is_partial = true;
                break;
            }
            if entry.file_type().is_file() && has_extension(entry.path(), &SOURCE_TYPES) {
                sources.push(entry);
            }
        }
        let scanned = sources.par_iter().map(|entry| self.scan_file(entry));
        let scanned: Vec<_> = scanned.collect();
        self.files.clear();
        for (entry, scanned) in sources.into_iter().zip(scanned) {
            let Some(scanned) = scanned else {
                is_partial = true;
                continue;
            };
            names.extend(scanned.names.iter().cloned());
            self.files.insert(entry.into_path(), scanned);
        }
        OwnNames::new(names, is_partial)
    }

    /// `None` if the file is too large, or cannot be read.
    fn scan_file(&self, entry: &walkdir::DirEntry) -> Option<Scanned> {
        let metadata = entry.metadata().ok();
        let metadata = metadata.filter(|file| file.len() <= MAX_FILE_BYTES)?;
        let modified = metadata.modified().ok();
        if let Some(known) = self.files.get(entry.path())
            && known.modified == modified
        {
            return Some(known.clone());
        }
        let mut names = source_names(entry.path())?;
        names.sort_unstable();
        names.dedup();
        let names = names.into();
        Some(Scanned { modified, names })
    }
}

/// All that is under the projects' folders, once each, without build output.
fn entries(projects: &[PathBuf]) -> impl Iterator<Item = walkdir::DirEntry> {
    let mut folders: Vec<_> = projects
        .iter()
        .filter_map(|project| project.parent())
        .collect();
    folders.sort();
    folders.dedup_by(|later, first| later.starts_with(first));
    let is_wanted = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let is_output = matches!(&*name, "bin" | "obj" | "node_modules" | "wwwroot");
        entry.depth() == 0 || !(name.starts_with('.') || is_output)
    };
    let walk = move |folder| {
        walkdir::WalkDir::new(folder)
            .into_iter()
            .filter_entry(is_wanted)
    };
    folders.into_iter().flat_map(walk).flatten()
}

/// A file's text. Names are ASCII nearly always, so an old code page does no harm.
fn read(path: &Path) -> Option<String> {
    let bytes = std::fs::read(path).ok()?;
    Some(indexer::decode(&bytes).unwrap_or_else(|| String::from_utf8_lossy(&bytes).into_owned()))
}

fn file_names(path: &Path) -> Vec<String> {
    forms(&path.file_stem().unwrap_or_default().to_string_lossy())
}

fn project_names(project: &Path) -> Vec<String> {
    let text = read(project).unwrap_or_default();
    let named = index::regex!(
        r#"(?i)<(?:RootNamespace|AssemblyName|PackageId)>\s*([\w.-]+)|Reference\s+Include\s*=\s*["']([\w.-]+)["',]"#
    );
    let mut names = file_names(project);
    for found in named.captures_iter(&text) {
        names.extend(
            found
                .iter()
                .skip(1)
                .flatten()
                .flat_map(|name| forms(name.as_str())),
        );
    }
    names
}

/// A Razor component or a XAML page is named by its file.
fn source_names(path: &Path) -> Option<Vec<String>> {
    let mut names = file_names(path);
    let source = read(path)?;
    names.extend(declared(&source).into_iter().flat_map(forms));
    for member in members(&source, has_extension(path, &["vb"])) {
        names.push(OwnNames::key(member));
        names.extend(non_ascii_parts(member));
        names.extend(member.strip_suffix("Async").map(OwnNames::key));
    }
    Some(names)
}

fn declared(source: &str) -> Vec<&str> {
    let is_keyword = |word: &str| {
        DECLARING
            .iter()
            .any(|keyword| keyword.eq_ignore_ascii_case(word))
    };
    let mut names = Vec::new();
    for line in source.lines().map(str::trim_start) {
        if line.starts_with(['/', '*', '\'']) {
            continue;
        }
        let words = line.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '.');
        let mut words = words.filter(|word| !word.is_empty());
        while let Some(keyword) = words.find(|word| is_keyword(word)) {
            // A delegate's name follows its return type, and a static or private one its modifier.
            let count = if keyword.eq_ignore_ascii_case("delegate") {
                4
            } else if line.contains('=') && line.starts_with(['u', 'g', 'I']) {
                // `using`, `global using` and `Imports` may give an alias before the name.
                2
            } else {
                1
            };
            let candidates = words.clone().filter(|word| word.starts_with(starts_name));
            names.extend(candidates.filter(|word| !is_keyword(word)).take(count));
        }
    }
    names
}

/// A capital, or a letter of a script that has none, such as Chinese.
fn starts_name(c: char) -> bool {
    c.is_alphabetic() && !c.is_lowercase()
}

/// The methods and properties that a source declares, if their names have several words or are not in
/// ASCII. One that is only called or overridden may be a new public API.
fn members(source: &str, is_visual_basic: bool) -> Vec<&str> {
    /// A longer line is generated data.
    const MAX_LINE: usize = 2000;
    let mut names = Vec::new();
    for line in source.lines().map(str::trim_start) {
        if line.starts_with(['/', '*', '\'']) || line.len() > MAX_LINE || line.contains("override ")
        {
            continue;
        }
        for code in code_pieces(line, is_visual_basic) {
            let ends = code
                .match_indices('(')
                .chain(code.match_indices("{ get"))
                .chain(code.match_indices("=>"));
            names.extend(ends.filter_map(|(at, _)| name_after_type(&code[..at])));
        }
        names.extend(fsharp_binding(line));
    }
    names.retain(|name| index::text::camel_breaks(name) != 0 || !name.is_ascii());
    names
}

/// What a line has outside its strings and comments, whose prose may look like a declaration.
fn code_pieces(line: &str, is_visual_basic: bool) -> Vec<&str> {
    let mut pieces = Vec::new();
    let mut start = 0;
    for (at, _) in line.match_indices(['"', '\'', '/', '@', '(']) {
        if at >= start
            && let Some(rest) = after_prose(&line[at..], is_visual_basic)
        {
            pieces.push(&line[start..at]);
            start = line.len() - rest.len();
        }
    }
    pieces.push(&line[start..]);
    pieces
}

/// What follows the string or comment that a text starts with. `None` if it starts with neither.
fn after_prose(text: &str, is_visual_basic: bool) -> Option<&str> {
    /// How each starts and ends. A quotation mark as a character starts no string.
    #[rustfmt::skip]
    const C_SHARP_AND_F_SHARP: [(&str, &str); 7] = [
        ("//", "\n"), ("/*", "*/"), ("(* ", "*)"), ("@\"", "\""), ("@$\"", "\""), ("'\"", "'"), ("'\\\"", "'"),
    ];
    const VISUAL_BASIC: [(&str, &str); 2] = [("'", "\n"), ("\"", "\"")];
    let delimiters: &[(&str, &str)] = if is_visual_basic {
        &VISUAL_BASIC
    } else {
        &C_SHARP_AND_F_SHARP
    };
    for &(start, end) in delimiters {
        if let Some(inside) = text.strip_prefix(start) {
            return Some(inside.split_once(end).map_or("", |(_, rest)| rest));
        }
    }
    // Only an ordinary string has escapes.
    let mut chars = text.strip_prefix('"')?.chars();
    while chars.find(|c| matches!(c, '"' | '\\')) == Some('\\') {
        chars.next();
    }
    Some(chars.as_str())
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The name that a text ends with, if a type stands before it, or Visual Basic's `Sub` or `Function`.
fn name_after_type(text: &str) -> Option<&str> {
    #[rustfmt::skip]
    const BEFORE_CALLS: [&str; 16] = [
        "new", "await", "return", "throw", "else", "in", "is", "case", "when", "if", "then", "not", "and",
        "or", "call", "do",
    ];
    let mut text = text.trim_end();
    if text.ends_with('>') {
        text = text.rsplit_once('<')?.0;
    }
    let before = text.trim_end_matches(is_in_name);
    let name = &text[before.len()..];
    let previous = before.strip_suffix(' ')?.split_whitespace().next_back()?;
    let ends_type = previous.ends_with(|c: char| is_in_name(c) || ">]?)".contains(c));
    let is_operator = !previous.contains(is_in_name);
    let is_call = BEFORE_CALLS
        .iter()
        .any(|word| word.eq_ignore_ascii_case(previous));
    (ends_type && !is_operator && !is_call).then_some(name)
}

/// The name in F#'s `let rec chargeTenants` or `member this.ChargeTenants`.
fn fsharp_binding(line: &str) -> Option<&str> {
    const MODIFIERS: [&str; 7] = [
        "rec", "inline", "private", "internal", "public", "mutable", "val",
    ];
    let line = line.trim_start_matches("static ");
    let rest = line
        .strip_prefix("let ")
        .or_else(|| line.strip_prefix("member "))?;
    let mut words = rest.split(|c: char| !is_in_name(c) && c != '.');
    let name = words.find(|word| !word.is_empty() && !MODIFIERS.contains(word))?;
    name.rsplit('.').next()
}

/// Each segment of a dotted name, each run of them from its start, and an interface without its `I`.
fn forms(name: &str) -> Vec<String> {
    let is_interface = index::regex!("^I[A-Z][a-z]").is_match(name);
    let mut forms = Vec::from_iter(is_interface.then(|| OwnNames::key(&name[1..])));
    let mut joined = String::new();
    for segment in name.split(['.', '-', ' ']).map(OwnNames::key) {
        joined += &segment;
        forms.push(segment);
        forms.push(joined.clone());
    }
    forms.extend(non_ascii_parts(name));
    forms
}

/// The keys of a name's words that are not in ASCII. No list of public words holds these back, so each
/// would be sent if it were typed alone.
fn non_ascii_parts(name: &str) -> Vec<String> {
    if name.is_ascii() {
        return Vec::new();
    }
    let chars: Vec<_> = name.chars().collect();
    let mut spaced = String::new();
    for (at, &c) in chars.iter().enumerate() {
        let previous = chars[at.saturating_sub(1)];
        let lower_follows = chars.get(at + 1).is_some_and(|next| next.is_lowercase());
        let starts_word = c.is_uppercase() && (!previous.is_uppercase() || lower_follows);
        if starts_word || is_unspaced(c) != is_unspaced(previous) {
            spaced.push(' ');
        }
        spaced.push(c);
    }
    let parts = spaced.split(['.', '-', ' ', '_']);
    let parts = parts.filter(|part| !part.is_ascii());
    parts.map(OwnNames::key).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn declarations_are_found_in_each_language() {
        for (source, expected) in [
            ("namespace Harbor.Billing;", "Harbor.Billing"),
            ("public sealed record class LateFee(int Days);", "LateFee"),
            ("class Box<T> : IBox { enum Side { Left } }", "Side"),
            ("public delegate Task<Fee> FeeRule(int days);", "FeeRule"),
            ("global using static Harbor.Rules;", "Harbor.Rules"),
            ("using global::Harbor.Rules;", "Harbor.Rules"),
            ("using Rules = Harbor.Rules;", "Harbor.Rules"),
            ("type private LateFee = { Days: int }", "LateFee"),
            ("Public Structure LateFee", "LateFee"),
            ("public class 請求台帳 : Ledger", "請求台帳"),
        ] {
            assert!(declared(source).contains(&expected), "{source}");
        }
        assert!(declared("// This class Computes fees.\nvar fee = Fee.Of(3);").is_empty());
    }

    #[test]
    fn members_are_found_where_they_are_declared_and_not_where_they_are_called() {
        for (source, expected) in [
            (
                "public async Task<int> ChargeTenants(int days)",
                Some("ChargeTenants"),
            ),
            ("Fee[] ChargeTenants<T>(T days);", Some("ChargeTenants")),
            ("public int LateDays { get; set; }", Some("LateDays")),
            ("Public Sub ChargeTenants()", Some("ChargeTenants")),
            ("let rec chargeTenants days =", Some("chargeTenants")),
            ("member this.ChargeTenants days =", Some("ChargeTenants")),
            ("services.AddValidation();", None),
            ("void НачислитьПени(int days)", Some("НачислитьПени")),
            ("await AddValidation(x => MapThings(x));", None),
        ] {
            let found = members(source, false);
            assert_eq!(found, Vec::from_iter(expected), "{source}");
        }
    }

    #[test]
    fn strings_and_comments_declare_no_member() {
        for source in [
            r#"void LateFee() { Log("Сбой по (коду)"); }"#,
            r#"Log("a \" Сбой по (коду)"); void LateFee()"#,
            r#"[Route("https://a")] void LateFee() // Сбой по (коду)"#,
            r#"Log(@"C:\", '"', '\"'); void LateFee()"#,
            "int a; /* Сбой по (коду) */ void LateFee()",
            "let LateFee = 1 (* Сбой по (коду) *)",
        ] {
            let mut found = members(source, false);
            found.dedup();
            assert_eq!(found, ["LateFee"], "{source}");
        }
        let source = r#"<Tag("\")> Sub LateFee() ' Сбой по (коду)"#;
        assert_eq!(members(source, true), ["LateFee"]);
    }

    #[test]
    fn a_name_outside_ascii_is_also_kept_in_parts() {
        for (name, expected) in [
            ("Зорблакс_Сервер", "зорблакс сервер"),
            ("ЗОРБЛАКС_СЕРВЕР", "зорблакс сервер"),
            ("СУБДЗорблаксAsync", "субд зорблакс"),
            ("請求_台帳Service", "請求 台帳"),
            ("Late_Fee", ""),
        ] {
            assert_eq!(non_ascii_parts(name).join(" "), expected, "{name}");
        }
    }
}
