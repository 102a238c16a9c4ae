//! Output for people. `anstream` drops the colour for pipes and for `NO_COLOR`.

use anstyle::{AnsiColor, Style};
use index::{Captures, regex};
use indicatif::{ProgressBar, ProgressFinish, ProgressState, ProgressStyle};
use std::fmt::{self, Arguments};
use std::io::{self, IsTerminal, Write};
use std::time::Duration;

/// For titles and names.
pub const BOLD: Style = Style::new().bold();
/// For what a reader may skip, such as where a page came from.
pub const DIM: Style = Style::new().dimmed();
/// For URLs and the text of links.
pub const LINK: Style = AnsiColor::Blue.on_default();
/// For what works.
pub const GOOD: Style = AnsiColor::Green.on_default();
/// For what deserves a look.
pub const WARNING: Style = AnsiColor::Yellow.on_default().bold();
/// For what does not work.
pub const BAD: Style = AnsiColor::Red.on_default().bold();
const CODE: Style = AnsiColor::Cyan.on_default();

/// A line of Markdown that starts with one of these says where the text is from, and is dimmed.
const DIMMED_STARTS: [&str; 5] = ["URL: ", "Source: ", "Version: ", "http", "docs://"];
const SPINNER_TICK: Duration = Duration::from_millis(100);
/// The fonts of Windows' older console lack the default's Braille signs. The last is shown at the end.
const SPINNER_FRAMES: &str = r"|/-\ ";
const SECONDS_A_DAY: i64 = 86_400;
/// The one code for a closed pipe that the standard library does not count as `BrokenPipe`.
const WINDOWS_PIPE_NOT_CONNECTED: i32 = 233;

/// Prints a line on stdout. A closed pipe is no error: its reader has what it wanted, and the command still
/// has to finish its work.
pub fn print(line: Arguments) -> io::Result<()> {
    match writeln!(anstream::stdout(), "{line}") {
        Err(error) if is_closed_pipe(&error, cfg!(windows)) => Ok(()),
        written => written,
    }
}

fn is_closed_pipe(error: &io::Error, is_windows: bool) -> bool {
    let is_disconnected = is_windows && error.raw_os_error() == Some(WINDOWS_PIPE_NOT_CONNECTED);
    is_disconnected || error.kind() == io::ErrorKind::BrokenPipe
}

/// Prints a line on stderr. Unlike `eprintln!`, it does not panic if that is closed.
pub fn note(line: Arguments) {
    // There is nowhere else to report that stderr is closed.
    let _ = writeln!(anstream::stderr(), "{line}");
}

/// Reports on stderr why the program is ending.
pub fn error(message: Arguments) {
    print_labelled("error", BAD, message);
}

/// Reports on stderr a problem that the program goes on from.
pub fn warn(message: Arguments) {
    print_labelled("warning", WARNING, message);
}

fn print_labelled(label: &str, style: Style, message: Arguments) {
    note(format_args!("{style}{label}:{style:#} {message}"));
}

/// Prints Markdown as it is for a pipe. For a terminal it is coloured, and links are only their text.
pub fn markdown(text: &str) -> io::Result<()> {
    let text = text.trim_end();
    if !io::stdout().is_terminal() {
        return print(format_args!("{text}"));
    }
    for line in index::markdown::lines(text) {
        let content = line.text.lines().next().unwrap_or_default();
        if line.is_code() {
            print(format_args!("{CODE}{content}{CODE:#}"))?;
            continue;
        }
        let style = line_style(content);
        let styled = wrapped(&style_spans(content, style));
        print(format_args!("{style}{styled}{style:#}"))?;
    }
    Ok(())
}

fn line_style(line: &str) -> Style {
    if line.starts_with('#') {
        BOLD
    } else if DIMMED_STARTS.iter().any(|start| line.starts_with(start)) {
        DIM
    } else {
        Style::new()
    }
}

/// Turns the marks of code, bold text and links into styles. Ending a span ends every style, so the line's
/// own is started again after each.
fn style_spans(line: &str, line_style: Style) -> String {
    let spans = regex!(r"`(?<code>[^`]+)`|\*\*(?<bold>[^*]+)\*\*|\[(?<link>[^\]]*)\]\([^)]*\)");
    let styled = spans.replace_all(line, |found: &Captures| {
        for (group, style) in [("code", CODE), ("bold", BOLD), ("link", LINK)] {
            if let Some(text) = found.name(group) {
                return format!("{style}{}{style:#}{line_style}", text.as_str());
            }
        }
        String::new()
    });
    styled.into_owned()
}

/// Breaks a line between words, at the terminal's width.
pub fn wrapped(line: &str) -> String {
    let width = match terminal_size::terminal_size_of(io::stdout()) {
        Some((terminal_size::Width(columns), _)) => usize::from(columns),
        None => usize::MAX,
    };
    wrap(line, width)
}

fn wrap(line: &str, width: usize) -> String {
    let mut text = String::new();
    let mut column = 0;
    for word in line.split_inclusive(' ') {
        let visible = anstream::adapter::strip_str(word).to_string();
        let len = visible.chars().count();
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
pub fn progress(label: &str) -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} {msg} {counter} {elapsed}")
        .expect("the template is valid")
        .tick_chars(SPINNER_FRAMES)
        .with_key("counter", write_counter);
    let bar = ProgressBar::new_spinner()
        .with_style(style)
        .with_message(label.to_owned());
    if !bar.is_hidden() {
        bar.enable_steady_tick(SPINNER_TICK);
    }
    bar.with_finish(ProgressFinish::AndClear)
}

fn write_counter(state: &ProgressState, out: &mut dyn fmt::Write) {
    if let Some(total) = state.len() {
        let _ = write!(out, "{}/{total}", state.pos());
    }
}

/// A number with its noun, such as `1 page` or `2 pages`. The noun's plural must end in a plain `s`.
pub fn count(number: u32, noun: &str) -> String {
    let ending = if number == 1 { "" } else { "s" };
    format!("{number} {noun}{ending}")
}

/// The whole days that have passed since a time, which is in seconds since 1970.
pub fn days_since(seconds: i64) -> u32 {
    let elapsed = jiff::Timestamp::now().as_second() - seconds;
    (elapsed.max(0) / SECONDS_A_DAY) as u32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_break_only_between_words() {
        let cases = [
            ("one two three", 80, "one two three"),
            ("one two three", 8, "one two \nthree"),
            ("one two three", 7, "one \ntwo \nthree"),
            ("unbreakable word", 4, "unbreakable \nword"),
            ("été ça", 6, "été ça"),
            ("", 1, ""),
        ];
        for (line, width, expected) in cases {
            assert_eq!(wrap(line, width), expected, "{line:?} at {width}");
        }
    }

    #[test]
    fn colours_take_no_width() {
        let line = format!("{BAD}one{BAD:#} two");
        assert_eq!(wrap(&line, 7), line);
    }

    #[test]
    fn marks_become_styles() {
        let cases = [
            ("a `b`", format!("a {CODE}b{CODE:#}{DIM}")),
            ("**b** c", format!("{BOLD}b{BOLD:#}{DIM} c")),
            ("[b](docs://c)", format!("{LINK}b{LINK:#}{DIM}")),
            ("a[0] * 2", "a[0] * 2".to_owned()),
        ];
        for (line, expected) in cases {
            assert_eq!(style_spans(line, DIM), expected);
        }
    }

    #[test]
    fn only_a_closed_pipe_is_passed_over() {
        let disconnected = io::Error::from_raw_os_error(WINDOWS_PIPE_NOT_CONNECTED);
        assert!(is_closed_pipe(&disconnected, true));
        assert!(!is_closed_pipe(&disconnected, false));
        assert!(is_closed_pipe(&io::ErrorKind::BrokenPipe.into(), false));
        assert!(!is_closed_pipe(&io::ErrorKind::StorageFull.into(), true));
    }

    #[test]
    fn only_one_is_singular() {
        for (number, expected) in [(0, "0 sets"), (1, "1 set"), (2, "2 sets")] {
            assert_eq!(count(number, "set"), expected);
        }
    }
}
