//! How an entry names this program, so that it still starts after an update.
//!
//! `dotnet tool` keeps the program in a folder for its version, which an update deletes. What lasts is the
//! shim beside the store: a link, or on Windows a batch file.
//!
//! ```text
//! TOOLS/.store/dotnet-docs/1.0.0/dotnet-docs.win-x64/1.0.0/tools/any/win-x64/dotnet-docs.exe
//! TOOLS/dotnet-docs.cmd
//! ```

use anyhow::{Result, bail};
use interface::SERVER_NAME;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

const TOOL_STORE: &str = ".store";
const BATCH_SHELL: &str = "cmd";
/// Not every client can start a batch file by itself. Without `call`, `cmd` would strip the quotes from a
/// path with a space in it.
const BATCH_ARGUMENTS: [&str; 3] = ["/d", "/c", "call"];
/// `cmd` acts on these, and no one way to escape them suits every client.
const BATCH_SIGNS: [char; 7] = ['&', '|', '<', '>', '^', '%', '"'];

/// A program and its arguments, as an entry has them.
#[derive(Debug, Clone, PartialEq)]
pub struct CommandLine {
    pub command: String,
    pub arguments: Vec<String>,
}

impl CommandLine {
    /// The line with which any client can start `program`.
    pub fn starting(program: &Path, arguments: Vec<String>) -> Result<Self> {
        let command = dunce::simplified(program).display().to_string();
        if program.extension() != Some(OsStr::new("cmd")) {
            return Ok(Self { command, arguments });
        }
        let mut words = Vec::from(BATCH_ARGUMENTS.map(String::from));
        words.push(command);
        words.extend(arguments);
        if let Some(word) = words.iter().find(|word| word.contains(BATCH_SIGNS)) {
            bail!(
                "a .NET tool starts through cmd, which would misread a sign in `{word}`; install with install.ps1 instead"
            );
        }
        Ok(Self {
            command: BATCH_SHELL.into(),
            arguments: words,
        })
    }

    /// The program that the line starts in the end, and that program's own arguments.
    pub fn program(&self) -> (&str, &[String]) {
        if self.command == BATCH_SHELL
            && let Some((start, [program, arguments @ ..])) =
                self.arguments.split_at_checked(BATCH_ARGUMENTS.len())
            && start.iter().map(String::as_str).eq(BATCH_ARGUMENTS)
        {
            return (program.as_str(), arguments);
        }
        (self.command.as_str(), self.arguments.as_slice())
    }
}

/// The shim that starts a program, if the program is in the store of .NET tools.
pub fn shim_of(program: &Path) -> Option<PathBuf> {
    let mut folders = program.ancestors();
    let store = folders.find(|folder| folder.ends_with(TOOL_STORE))?;
    in_folder(store.parent()?)
}

/// Whether a program lies in an unpacked NuGet package, at `tools/any/RID`, and so is tied to one version.
pub fn is_in_package(program: &Path) -> bool {
    let above_rid = program.ancestors().nth(2);
    above_rid.is_some_and(|folder| folder.ends_with("tools/any"))
}

/// The program that the bare command starts. A relative folder on `PATH` is passed over, since any repository
/// could put a program there.
pub fn on_path() -> Option<PathBuf> {
    let path = std::env::var_os("PATH")?;
    let folders = std::env::split_paths(&path);
    folders
        .filter(|folder| folder.is_absolute())
        .find_map(|folder| in_folder(&folder))
}

fn in_folder(folder: &Path) -> Option<PathBuf> {
    let endings = [std::env::consts::EXE_SUFFIX, ".cmd"];
    let programs = endings.map(|ending| folder.join(format!("{SERVER_NAME}{ending}")));
    programs.into_iter().find(|program| program.is_file())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tool_is_started_by_the_shim_beside_its_store() {
        let tools = tempfile::tempdir().unwrap();
        let package = ".store/dotnet-docs/1.0.0/dotnet-docs.win-x64/1.0.0";
        let stored = tools.path().join(package).join("tools/any/win-x64/a.exe");
        assert!(is_in_package(&stored));
        assert_eq!(shim_of(&stored), None);

        let shim = tools.path().join("dotnet-docs.cmd");
        std::fs::write(&shim, "").unwrap();
        assert_eq!(shim_of(&stored), Some(shim.clone()));
        assert_eq!(shim_of(&shim), None);
        assert!(!is_in_package(&shim));
    }

    #[test]
    fn only_a_batch_file_goes_through_cmd() {
        let arguments = vec!["--stdio".to_owned()];
        for (program, command, length) in [("a b/x.cmd", "cmd", 5), ("a&b/x.exe", "a&b/x.exe", 1)] {
            let line = CommandLine::starting(Path::new(program), arguments.clone()).unwrap();
            assert_eq!(line.command, command);
            assert_eq!(line.arguments.len(), length);
            assert_eq!(line.program(), (program, arguments.as_slice()));
        }
    }

    #[test]
    fn a_word_that_cmd_would_act_on_is_refused() {
        for word in ["https://a.example/?a=1&b=2", "100%", "a|b"] {
            let error = CommandLine::starting(Path::new("x.cmd"), vec![word.into()]).unwrap_err();
            assert!(error.to_string().contains(word), "{error}");
        }
    }
}
