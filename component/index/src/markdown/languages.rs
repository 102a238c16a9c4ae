//! Authors label one language in many ways.

/// The usual name of a code block's language.
pub fn language(label: &str) -> String {
    let first_word = label.split([' ', ',', '{']).next().unwrap_or_default();
    let label = first_word.to_lowercase();
    match label.trim_end_matches("-interactive") {
        "c#" | "cs" | "c-sharp" => "csharp",
        "f#" | "fs" | "fsx" => "fsharp",
        "visual" | "visualbasic" | "visual-basic" | "vbnet" | "vb.net" => "vb",
        "cshtml" => "razor",
        "js" => "javascript",
        "ts" => "typescript",
        "c++" | "cppcx" | "cppwinrt" => "cpp",
        "py" => "python",
        "yml" => "yaml",
        "tsql" => "sql",
        "pwsh" | "ps1" | "ps" => "powershell",
        "sh" | "bash" | "console" | "cmd" | "dotnetcli" | "cli" | "azurecli" => "shell",
        other => other,
    }
    .into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_give_the_usual_name() {
        for (label, name) in [
            ("C#", "csharp"),
            ("csharp-interactive", "csharp"),
            ("cs title=\"Program.cs\"", "csharp"),
            ("Visual Basic", "vb"),
            ("dotnetcli", "shell"),
            ("Rust", "rust"),
            ("", ""),
        ] {
            assert_eq!(language(label), name);
        }
    }
}
