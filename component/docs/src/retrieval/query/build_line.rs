//! Trims a pasted line of build output to the part that says what is wrong.
//!
//! ```text
//! typed   Program.cs(3,5): error CS0246: The type was not found [/src/app.csproj]
//! kept                           CS0246: The type was not found
//! ```

use index::dotnet::is_diagnostic_code;
use index::text;

/// A build line without its file, position, severity and project. Other text is returned whole.
pub fn without_noise(typed: &str) -> &str {
    match start_of_code(typed) {
        Some(start) => without_project(typed[start..].trim_end()),
        None => typed,
    }
}

/// Where the first diagnostic code starts that has a colon somewhere before it and one just after.
fn start_of_code(typed: &str) -> Option<usize> {
    text::words(typed)
        .filter(|word| is_code(word))
        .find_map(|code| {
            // Each word is a slice of `typed`.
            let start = code.as_ptr() as usize - typed.as_ptr() as usize;
            let before = &typed[..start];
            let after = &typed[start + code.len()..];
            (before.contains(':') && after.trim_start().starts_with(':')).then_some(start)
        })
}

fn is_code(word: &str) -> bool {
    word.ends_with(|c: char| c.is_ascii_digit()) && is_diagnostic_code(&word.to_lowercase())
}

/// MSBuild ends a line with the project's path in brackets.
fn without_project(line: &str) -> &str {
    match line.rfind('[') {
        Some(at) if line.ends_with(']') && line[at..].contains(['/', '\\', '.']) => &line[..at],
        _ => line,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_build_line_is_trimmed() {
        let cases = [
            (
                "A.cs(3,5): error CS0246: No type [/src/a.csproj]",
                "CS0246: No type ",
            ),
            ("A.cs(3,5): error CS0029: Not int[]\n", "CS0029: Not int[]"),
            ("error CS0246: No type", "error CS0246: No type"),
            ("help: what is CS0246", "help: what is CS0246"),
        ];
        for (typed, kept) in cases {
            assert_eq!(without_noise(typed), kept);
        }
    }
}
