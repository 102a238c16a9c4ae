//! A scratch machine for the host, clients of both transports, and eval's scriptable stand-in site.

use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

pub use eval::stand_in::replies::{LEARN, json_reply, markdown_reply, reply, results};
pub use eval::web::{Seen, Site};

/// Asserts that a text has each of some parts; a part that starts with `!` must be absent.
#[track_caller]
pub fn check(text: &str, parts: &[&str]) {
    for part in parts {
        match part.strip_prefix('!') {
            Some(absent) => assert!(!text.contains(absent), "`{absent}` is in:\n{text:.6000}"),
            None => assert!(text.contains(part), "`{part}` is not in:\n{text:.6000}"),
        }
    }
}

#[track_caller]
pub fn eventually(mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(
            start.elapsed() < Duration::from_secs(30),
            "it never came to hold"
        );
        std::thread::sleep(Duration::from_millis(50));
    }
}

pub fn fixture(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/fixtures")
        .join(path)
}

/// A path in the folder of public test data beside the checkout. Without it the test is skipped, visibly.
pub fn shared(path: &str) -> Option<PathBuf> {
    let path = Some(
        Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("../../shared")
            .join(path),
    )
    .filter(|path| path.exists());
    if path.is_none() {
        assert!(
            std::env::var_os("REQUIRE_SHARED").is_none(),
            "the public test data is required here"
        );
        note_skipped("no public test data");
    }
    path
}

/// Says that the test, or a part of it, does not run here.
pub fn note_skipped(reason: &str) {
    // Not `eprintln!`, which the test runner would swallow.
    let _ = writeln!(
        std::io::stderr(),
        "SKIPPED {}: {reason}",
        std::thread::current().name().unwrap()
    );
}

/// An empty home folder, in which the host is offline unless it is given a site.
pub struct Machine {
    pub home: tempfile::TempDir,
    pub variables: Vec<(&'static str, String)>,
}

impl Machine {
    pub fn new() -> Self {
        Self {
            home: tempfile::tempdir().unwrap(),
            variables: vec![("DOTNET_DOCS_OFFLINE", "true".into())],
        }
    }

    pub fn with_learn(site: &Site) -> Self {
        Self {
            variables: vec![("DOTNET_DOCS_LEARN_URL", site.url.clone())],
            ..Self::new()
        }
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.home.path().join(path)
    }

    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) -> &Self {
        std::fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        std::fs::write(self.path(path), contents).unwrap();
        self
    }

    pub fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.path(path)).unwrap()
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_host"));
        command.env_clear().envs(
            ["PATH", "SYSTEMROOT", "TEMP"]
                .iter()
                .filter_map(|name| Some((name, std::env::var_os(name)?))),
        );
        command
            .env("HOME", self.home.path())
            .env("USERPROFILE", self.home.path())
            .env("APPDATA", self.path("AppData/Roaming"))
            .env("LOCALAPPDATA", self.path("AppData/Local"))
            .env("DOTNET_DOCS_DATA_DIR", self.path("data"))
            .env("NUGET_PACKAGES", self.path("nuget"))
            .env("NO_PROXY", "*");
        command
            .envs(self.variables.clone())
            .current_dir(&self.home)
            .args(arguments);
        command
    }

    /// Runs a command that must exit with `code`, and returns its stdout and then its stderr.
    #[track_caller]
    pub fn exits(&self, code: i32, arguments: &[&str]) -> String {
        let output = self.command(arguments).output().unwrap();
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        assert_eq!(output.status.code(), Some(code), "{arguments:?}: {text}");
        text
    }

    #[track_caller]
    pub fn run(&self, arguments: &[&str]) -> String {
        self.exits(0, arguments)
    }

    #[track_caller]
    pub fn search(&self, arguments: &[&str]) -> Value {
        serde_json::from_str(&self.run(&[&["search", "--json"], arguments].concat())).unwrap()
    }

    pub fn stdio(&self, arguments: &[&str]) -> Session {
        let mut child = self
            .command(arguments)
            .arg("--stdio")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        Session {
            output: BufReader::new(child.stdout.take().unwrap()),
            process: Process(child),
        }
    }

    pub fn http(&self, arguments: &[&str]) -> Server {
        let mut process = Process(
            self.command(arguments)
                .args(["--http", "127.0.0.1:0"])
                .stderr(Stdio::piped())
                .spawn()
                .unwrap(),
        );
        let mut lines = BufReader::new(process.0.stderr.take().unwrap())
            .lines()
            .map_while(Result::ok);
        let log: Vec<_> = lines
            .by_ref()
            .take(if arguments.contains(&"--metrics") {
                2
            } else {
                1
            })
            .collect();
        let url = log
            .last()
            .and_then(|line| line.strip_prefix("Listening on "))
            .unwrap_or_else(|| panic!("{log:?}"))
            .replace("/mcp", "");
        std::thread::spawn(move || lines.count());
        Server { url, log, process }
    }
}

pub fn urls(found: &Value) -> Vec<&str> {
    found["results"]
        .as_array()
        .unwrap()
        .iter()
        .map(|hit| hit["url"].as_str().unwrap().trim_start_matches(LEARN))
        .collect()
}

pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

pub fn request(id: u32, method: &str, params: Value) -> Value {
    json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params })
}

pub fn call(id: u32, tool: &str, arguments: Value) -> Value {
    request(
        id,
        "tools/call",
        json!({ "name": tool, "arguments": arguments }),
    )
}

pub struct Session {
    pub process: Process,
    output: BufReader<ChildStdout>,
}

impl Session {
    pub fn send(&mut self, line: impl AsRef<[u8]>) {
        self.process
            .0
            .stdin
            .as_mut()
            .unwrap()
            .write_all(&[line.as_ref(), b"\n"].concat())
            .unwrap();
    }

    /// The next line, which must be JSON; null at the end.
    pub fn receive(&mut self) -> Value {
        self.output
            .by_ref()
            .lines()
            .next()
            .map_or(Value::Null, |line| {
                serde_json::from_str(&line.unwrap()).unwrap()
            })
    }

    pub fn ask(&mut self, message: &Value) -> Value {
        self.send(message.to_string());
        self.receive()
    }

    /// A tool's text, after `ERROR ` if it failed.
    pub fn text(&mut self, tool: &str, arguments: Value) -> String {
        text_of(&self.ask(&call(1, tool, arguments))["result"])
    }

    pub fn search(&mut self, query: &str) -> String {
        self.text("search_dotnet_docs", json!({ "query": query }))
    }
}

pub fn text_of(result: &Value) -> String {
    format!(
        "{}{}",
        if result["isError"] == true {
            "ERROR "
        } else {
            ""
        },
        result["content"][0]["text"]
            .as_str()
            .unwrap_or_else(|| panic!("{result}"))
    )
}

pub struct Server {
    pub url: String,
    pub log: Vec<String>,
    pub process: Process,
}

pub struct Reply {
    pub status: u16,
    /// The status line and the headers, in lower case.
    pub head: String,
    pub body: String,
}

impl Reply {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap_or_else(|_| panic!("{}{}", self.head, self.body))
    }
}

/// One request on its own connection, exactly as written. `line` is the method and the path.
pub fn exchange(url: &str, line: &str, headers: &[&str], body: &str) -> Reply {
    let address = url.trim_start_matches("http://");
    let mut stream = TcpStream::connect(address).unwrap();
    let host = if headers.iter().any(|header| header.starts_with("host:")) {
        String::new()
    } else {
        format!("host: {address}\r\n")
    };
    let headers: String = headers
        .iter()
        .map(|header| format!("{header}\r\n"))
        .collect();
    let mut reply = Vec::new();
    // A server that refuses early may close before all is sent.
    let _ = stream.write_all(
        format!(
            "{line} HTTP/1.1\r\n{host}{headers}connection: close\r\ncontent-length: {}\r\n\r\n{body}",
            body.len()
        )
        .as_bytes(),
    );
    let _ = stream.read_to_end(&mut reply);
    let reply = String::from_utf8(reply).unwrap();
    let (head, body) = reply.split_once("\r\n\r\n").unwrap();
    Reply {
        status: head[9..12].parse().unwrap(),
        head: head.to_lowercase(),
        body: body.into(),
    }
}

impl Server {
    pub fn get(&self, path: &str, headers: &[&str]) -> Reply {
        exchange(&self.url, &format!("GET {path}"), headers, "")
    }

    pub fn post(&self, path: &str, headers: &[&str], body: &Value) -> Reply {
        exchange(
            &self.url,
            &format!("POST {path}"),
            headers,
            &body.to_string(),
        )
    }
}

/// Keeps a site's replies waiting until it is opened.
#[derive(Clone, Default)]
pub struct Latch(Arc<std::sync::OnceLock<()>>);

impl Latch {
    pub fn wait(&self) {
        self.0.wait();
    }

    pub fn open(&self) {
        self.0.get_or_init(|| ());
    }
}
