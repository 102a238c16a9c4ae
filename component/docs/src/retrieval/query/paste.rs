//! Cuts what was pasted down to what says what is wrong. Frames, paths and help links name everything but that.
//!
//! ```text
//! typed   Restored C:\src\Shop\Shop.csproj (in 210 ms).
//!         C:\src\Shop\Cart.cs(3,5): error CS0246: The type was not found [C:\src\Shop\Shop.csproj]
//!         Build FAILED.
//! kept    CS0246: The type was not found
//! ```

use index::dotnet::is_diagnostic_code;
use index::{regex, text};
use std::cmp::Reverse;
use std::ops::Range;

/// Text that is no longer than this is taken whole, but for its noise, unless it is a log.
const MAX_BYTES: usize = 700;
/// Later faults mostly follow from the first.
const MAX_FAULTS: usize = 2;
/// Of a longer line, such as a minified document, only this much is looked at.
const MAX_LINE: usize = 4000;

/// The part of a query that is searched for.
#[derive(Clone)]
pub struct Essence {
    /// Where it is in what was typed, in order.
    pub ranges: Vec<Range<usize>>,
    /// The text of those ranges.
    pub text: String,
    /// Whether there was no room for some of it. To drop noise, or the lesser lines of a log, is no cut.
    pub is_cut: bool,
}

/// What a line is likely to be, from the least telling to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Other,
    Warning,
    Complaint,
    Exception,
    Error,
    /// The user's own words.
    Question,
}

struct Line {
    role: Role,
    /// Its words that are no noise.
    words: Vec<Range<usize>>,
    /// What makes it a repeat of another: its diagnostic code, or all of it.
    key: String,
}

/// Finds the essence of a query. That of an ordinary one is all of it.
pub fn essence(typed: &str) -> Essence {
    let mut lines = Vec::new();
    let mut start = 0;
    let mut has_cut_line = false;
    for line in typed.split_inclusive('\n') {
        let head = &line[..line.floor_char_boundary(MAX_LINE)];
        has_cut_line |= head.len() < line.len();
        lines.extend(Line::read(head, start));
        start += line.len();
    }
    let (mut ranges, mut is_cut) = choose(&lines);
    if ranges.is_empty() {
        // Nothing but a frame, a path or a link is better than nothing.
        ranges.push(0..typed.floor_char_boundary(MAX_BYTES));
        is_cut = typed.len() > MAX_BYTES;
    }
    let words: Vec<_> = ranges.iter().map(|range| &typed[range.clone()]).collect();
    Essence {
        text: words.join(" "),
        ranges,
        is_cut: is_cut || has_cut_line,
    }
}

impl Line {
    /// `offset` is where the line starts in the query.
    fn read(line: &str, offset: usize) -> Option<Self> {
        let code = diagnostic(line);
        let mut noise = noise_in(line);
        noise.extend(code.as_ref().map(|code| 0..code.start));
        let is_clean = |word: &Range<usize>| !noise.iter().any(|range| range.contains(&word.start));
        let words = line.split_whitespace().map(|word| place_in(line, word));
        let words: Vec<_> = words
            .filter(is_clean)
            .filter_map(|word| without_location(line, word))
            .collect();

        let kept: Vec<_> = words.iter().map(|word| &line[word.clone()]).collect();
        let kept = kept.join(" ");
        if !kept.contains(char::is_alphanumeric) {
            return None;
        }
        let role = match &code {
            Some(code) if line[..code.start].to_lowercase().contains("warn") => Role::Warning,
            Some(_) => Role::Error,
            None => role_of(&kept),
        };
        Some(Self {
            role,
            words: words
                .iter()
                .map(|word| offset + word.start..offset + word.end)
                .collect(),
            key: code.map_or(kept, |code| line[code].into()),
        })
    }
}

/// `part` is a slice of `whole`.
fn place_in(whole: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr() as usize - whole.as_ptr() as usize;
    start..start + part.len()
}

/// The code of a line of build output: it has a colon somewhere before it, and one just after.
fn diagnostic(line: &str) -> Option<Range<usize>> {
    let is_code = |word: &&str| {
        word.ends_with(|c: char| c.is_ascii_digit()) && is_diagnostic_code(&word.to_lowercase())
    };
    let mut codes = text::words(line)
        .filter(is_code)
        .map(|code| place_in(line, code));
    codes.find(|code| {
        let has_label = line[..code.start].contains(':') && line[..code.start].ends_with(' ');
        has_label && line[code.end..].trim_start().starts_with(':')
    })
}

/// Stack frames and their separators, the times and categories of logs, and sentences that only give a link.
fn noise_in(line: &str) -> Vec<Range<usize>> {
    const FRAME: &str = r"(?:^|\s)(?:at|en|bei|à|場所) (?:async )?[^\s(.]+\.[^\s(]+ ?\([^)]*\)(?: (?:in|en|dans) .*?:\w+ \d+)?";
    const BARE_FRAME: &str = r"^\s*[\w.]+\.[\w`+<>|.\[\],]+\([^)]*\)(?: in \S+)?\s*$";
    const SEPARATOR: &str = r"--- [^-]+ ---";
    const LOG_PREFIX: &str = r"^\s*(?:\[?\d[\d:.TZ/+ -]{6,}\dZ?(?: [A-Z]{3})?\]?\s)|^\s*(?:fail|crit|warn): [\w.]+\[\d+\]";
    const LINK: &str = r"(?:For (?:more|further|details)|To learn more|Learn more|Please (?:refer|see|visit)|See|Visit|Go to)\b[^.]{0,80}?https?://\S+(?: (?:for|to) [^.\[]*\.?)?";
    let mut noise = Vec::new();
    // Most lines have none of these, and the patterns are slow to compile.
    if line.contains('(') {
        noise.extend(regex!(FRAME).find_iter(line).map(|found| found.range()));
    }
    if line.ends_with('\n') {
        noise.extend(regex!(BARE_FRAME).find(line).map(|found| found.range()));
    }
    if line.contains("--- ") {
        noise.extend(regex!(SEPARATOR).find_iter(line).map(|found| found.range()));
    }
    if line.contains(':') {
        noise.extend(regex!(LOG_PREFIX).find(line).map(|found| found.range()));
    }
    if line.contains("://") {
        noise.extend(regex!(LINK).find_iter(line).map(|found| found.range()));
    }
    noise
}

/// Nothing of a link or of a path on the user's machine, but the name of a file of settings.
fn without_location(line: &str, word: Range<usize>) -> Option<Range<usize>> {
    const ROOTS: [&str; 11] = [
        "/home/", "/Users/", "/usr/", "/src/", "/app/", "/var/", "/tmp/", "/opt/", "/mnt/",
        "/root/", "~/",
    ];
    let written = &line[word.clone()];
    let bare = written.trim_matches(['[', ']', '(', ')', '\'', '"', '`', '.', ',', ':']);
    if bare
        .split_once("://")
        .is_some_and(|(_, rest)| !rest.is_empty())
    {
        return None;
    }
    let is_path = bare.matches('\\').count() >= 2
        || matches!(bare.get(1..3), Some(":\\" | ":/"))
        || ROOTS.iter().any(|root| bare.starts_with(root))
        || (written.starts_with('[') && bare.contains("proj"));
    if !is_path {
        return Some(word);
    }
    let name = bare.rsplit(['/', '\\']).next()?;
    (name.ends_with(".json") || name.ends_with(".config")).then(|| place_in(line, name))
}

fn role_of(line: &str) -> Role {
    const ASKING: [&str; 9] = [
        "how", "why", "what", "i", "my", "we", "our", "getting", "help",
    ];
    const COMPLAINING: [&str; 6] = ["error", "failed", "unable", "cannot", "could not", "denied"];
    let lower = line.to_lowercase();
    let is_summary = lower.starts_with("build failed") || lower.contains("error(s)");
    if regex!(r"\wException(?: \(\w+\))?: \S").is_match(line) {
        Role::Exception
    } else if lower.ends_with('?') || lower.split(' ').any(|word| ASKING.contains(&word)) {
        Role::Question
    } else if COMPLAINING.iter().any(|word| lower.contains(word)) && !is_summary {
        Role::Complaint
    } else {
        Role::Other
    }
}

/// The words of the most telling lines, as far as there is room, and whether the room ran out.
fn choose(lines: &[Line]) -> (Vec<Range<usize>>, bool) {
    let faults = lines
        .iter()
        .map(|line| line.role)
        .filter(|&role| role != Role::Question);
    let fault = faults.max().unwrap_or(Role::Other);
    let size: usize = lines
        .iter()
        .flat_map(|line| &line.words)
        .map(|word| word.len() + 1)
        .sum();
    let is_build_output = matches!(fault, Role::Error | Role::Warning) && lines.len() > 2;
    let is_log = is_build_output || (size > MAX_BYTES && fault > Role::Other);

    let mut chosen: Vec<&Line> = Vec::new();
    let mut fault_count = 0;
    for line in lines {
        let is_wanted =
            line.role == Role::Question || (line.role == fault && fault_count < MAX_FAULTS);
        if (is_wanted || !is_log) && chosen.iter().all(|other| other.key != line.key) {
            fault_count += usize::from(line.role == fault);
            chosen.push(line);
        }
        if chosen.len() > MAX_BYTES {
            break;
        }
    }
    // The fault gets its room before a long account of it does.
    chosen.sort_by_key(|line| Reverse(is_log && line.role == fault));

    let mut room = MAX_BYTES;
    let fits = |word: &&Range<usize>| {
        room = room.saturating_sub(word.len() + 1);
        room > 0
    };
    let words = chosen.iter().flat_map(|line| &line.words);
    let mut ranges: Vec<_> = words.take_while(fits).cloned().collect();
    ranges.sort_by_key(|range| range.start);
    (ranges, room == 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_ordinary_query_is_whole() {
        for typed in [
            "help: what is CS0246",
            "error CS0246: No type",
            "redirects to http:// at startup (Kestrel)",
            "/_framework/blazor.boot.json 404",
            "Console.WriteLine(x)",
            "https://aka.ms/dotnet-core-support",
        ] {
            assert_eq!(essence(typed).text, typed);
        }
    }

    #[test]
    fn frames_paths_and_links_are_dropped() {
        let cases = [
            (
                "A.cs(3,5): error CS0029: Not int[] [/src/a.csproj]",
                "CS0029: Not int[]",
            ),
            (
                "C:\\Program Files\\dotnet\\a.targets(32,5): warning NETSDK1138: It is out of support. Please refer to \
                 https://aka.ms/dotnet-core-support for more information about the support policy. [C:\\a\\a.csproj]",
                "NETSDK1138: It is out of support.",
            ),
            (
                "System.IO.IOException: In use.\r\n   at Shop.Cart.Save(String name) in C:\\My Shop\\Cart.cs:line 9\r\n\
                 --- End of stack trace from previous location ---\r\nWhy?",
                "System.IO.IOException: In use. Why?",
            ),
            (
                "IOException: In use. at Shop.Cart.Save() at Shop.Main()",
                "IOException: In use.",
            ),
            (
                "Assets file 'C:\\a\\obj\\project.assets.json' not found",
                "Assets file project.assets.json not found",
            ),
            (
                "Restored it.\nA.cs(1,1): warning CS0168: Unused\nA.cs(2,1): error CS0103: No x\n\
                 B.cs(2,1): error CS0103: No y\nBuild FAILED.",
                "CS0103: No x",
            ),
        ];
        for (typed, kept) in cases {
            assert_eq!(essence(typed).text, kept);
        }
    }

    #[test]
    fn only_a_lack_of_room_is_a_cut() {
        let frames = "   at Shop.Cart.Save(String name)\n".repeat(100);
        let cases = [
            ("word ".repeat(100), false),
            ("word ".repeat(200), true),
            ("error ".repeat(200), true),
            ("池".repeat(200), false),
            ("池".repeat(300), true),
            (format!("IOException: In use.\n{frames}"), false),
            (format!("Slow{}start", " ".repeat(MAX_LINE)), true),
        ];
        for (typed, is_cut) in cases {
            assert_eq!(essence(&typed).is_cut, is_cut, "{typed:.40}");
        }
    }

    #[test]
    fn a_fault_is_found_at_the_end_of_a_long_log() {
        let chatter: String = (0..3000)
            .map(|line| format!("info: Request {line} finished\n"))
            .collect();
        let typed = chatter + "2026-01-02 10:00:00 TimeoutException: The pool is empty.";
        assert_eq!(essence(&typed).text, "TimeoutException: The pool is empty.");
    }
}
