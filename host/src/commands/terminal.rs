//! Output for people. `anstream` drops the colour for pipes and for `NO_COLOR`.

use anstyle::{AnsiColor, Style};
use index::markdown::Fences;
use index::regex;
use std::fmt::Arguments;
use std::io::{self, IsTerminal, Write};

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const LINK: Style = AnsiColor::Blue.on_default();
const CODE: Style = AnsiColor::Cyan.on_default();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const WARNING: Style = AnsiColor::Yellow.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();

/// A closed pipe is no error: its reader has what it wanted, and the command still has to finish its work.
pub fn print(line: Arguments) -> io::Result<()> {
    match writeln!(anstream::stdout(), "{line}") {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}

pub fn complain(label: &str, message: Arguments) {
    let style = if label == "error" { BAD } else { WARNING };
    // There is nowhere else to report that stderr is closed.
    let _ = writeln!(anstream::stderr(), "{style}{label}:{style:#} {message}");
}

/// Markdown as it is for a pipe. For a terminal it is coloured, and links are only their text.
pub fn markdown(text: &str) -> io::Result<()> {
    if !io::stdout().is_terminal() {
        return print(format_args!("{}", text.trim_end()));
    }
    let mut fences = Fences::default();
    text.trim_end().lines().try_for_each(|line| {
        let style = match () {
            () if fences.is_code(line) => return print(format_args!("{CODE}{line}{CODE:#}")),
            () if line.starts_with('#') => BOLD,
            () if ["URL: ", "Source: ", "Version: ", "http", "docs://"]
                .iter()
                .any(|start| line.starts_with(start)) =>
            {
                DIM
            }
            () => Style::new(),
        };
        let marks = regex!(r"`([^`]+)`|\*\*([^*]+)\*\*|\[([^\]]*)\]\([^)]*\)");
        let line = marks.replace_all(line, |found: &index::Captures| {
            let styled = [CODE, BOLD, LINK]
                .into_iter()
                .zip(found.iter().skip(1))
                .find_map(|(own, text)| Some(format!("{own}{}{own:#}{style}", text?.as_str())));
            styled.unwrap_or_default()
        });
        print(format_args!("{style}{}{style:#}", wrapped(&line)))
    })
}

/// Breaks a line between words, at the terminal's width.
pub fn wrapped(line: &str) -> String {
    let width = terminal_size::terminal_size_of(io::stdout())
        .map_or(usize::MAX, |(width, _)| width.0.into());
    let (mut text, mut column) = (String::new(), 0);
    for word in line.split_inclusive(' ') {
        let len = anstream::adapter::strip_str(word)
            .to_string()
            .chars()
            .count();
        if column > 0 && column + len > width {
            text.push('\n');
            column = 0;
        }
        text += word;
        column += len;
    }
    text
}

/// A spinner on stderr, which counts if it is given a length. It is hidden unless stderr is a terminal.
pub fn progress(label: &str) -> indicatif::ProgressBar {
    let counter = |state: &indicatif::ProgressState, out: &mut dyn std::fmt::Write| {
        let _ = state.len().map(|all| write!(out, "{}/{all}", state.pos()));
    };
    let style = indicatif::ProgressStyle::with_template("{spinner} {msg} {counter} {elapsed}")
        .expect("the template is valid");
    let bar = indicatif::ProgressBar::new_spinner()
        .with_style(style.with_key("counter", counter))
        .with_message(label.to_owned());
    if !bar.is_hidden() {
        bar.enable_steady_tick(std::time::Duration::from_millis(100));
    }
    bar.with_finish(indicatif::ProgressFinish::AndClear)
}

pub fn count(number: u32, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn days_since(seconds: i64) -> u32 {
    ((jiff::Timestamp::now().as_second() - seconds).max(0) / 86_400) as u32
}
