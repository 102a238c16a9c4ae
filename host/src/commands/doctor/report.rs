//! What `doctor` finds, as lines for people or as JSON.

use super::trial::Answer;
use crate::terminal::{self, BAD, GOOD, WARNING, count};
use anyhow::{Result, ensure};
use serde::Serialize;
use serde_json::json;

/// The outcome of one check. Only a broken one makes the command fail.
#[derive(Debug, PartialEq, Serialize)]
#[serde(tag = "status", content = "text")]
pub enum Finding {
    #[serde(rename = "ok")]
    Fine(String),
    #[serde(rename = "note")]
    Advice(String),
    #[serde(rename = "broken")]
    Broken(String),
}

/// The entry that a finding is about.
#[derive(Serialize)]
pub struct Connection {
    pub client: String,
    pub file: String,
    /// Absent unless the server answered.
    #[serde(flatten)]
    pub answer: Option<Answer>,
}

#[derive(Serialize)]
struct Row {
    subject: &'static str,
    #[serde(flatten)]
    finding: Finding,
    #[serde(flatten)]
    connection: Option<Connection>,
}

/// The findings so far. A line is printed as soon as it is known, since a later check may be slow.
pub struct Report {
    is_json: bool,
    rows: Vec<Row>,
}

impl Report {
    /// With `is_json`, nothing is printed until the end.
    pub fn new(is_json: bool) -> Self {
        Self {
            is_json,
            rows: Vec::new(),
        }
    }

    /// Adds a finding.
    pub fn say(&mut self, subject: &'static str, finding: Finding) -> Result<()> {
        self.add(Row {
            subject,
            finding,
            connection: None,
        })
    }

    /// Adds a finding about a client's entry.
    pub fn say_of(&mut self, connection: Connection, finding: Finding) -> Result<()> {
        self.add(Row {
            subject: "client",
            finding,
            connection: Some(connection),
        })
    }

    fn add(&mut self, row: Row) -> Result<()> {
        if !self.is_json {
            terminal::print(format_args!("{}", terminal::wrapped(&row.line())))?;
        }
        self.rows.push(row);
        Ok(())
    }

    /// Ends the report, and fails if anything is broken.
    pub fn finish(self) -> Result<()> {
        let is_broken = |row: &&Row| matches!(row.finding, Finding::Broken(_));
        let broken = self.rows.iter().filter(is_broken).count() as u32;
        if self.is_json {
            let report = json!({ "ok": broken == 0, "findings": self.rows });
            terminal::print(format_args!("{report:#}"))?;
        }
        ensure!(broken == 0, "{} to fix", count(broken, "problem"));
        Ok(())
    }
}

impl Row {
    fn line(&self) -> String {
        let (style, label, text) = match &self.finding {
            Finding::Fine(text) => (GOOD, "ok", text),
            Finding::Advice(text) => (WARNING, "note", text),
            Finding::Broken(text) => (BAD, "broken", text),
        };
        let entry = match &self.connection {
            Some(connection) => format!("{} ({}): ", connection.client, connection.file),
            None => String::new(),
        };
        format!("{style}{label:6}{style:#} {:8} {entry}{text}", self.subject)
    }
}
