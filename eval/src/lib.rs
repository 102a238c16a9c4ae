//! Replays varied queries against a documentation MCP server, as any client would, and judges the answers.
//! It shares no code with the server, or it would share its bugs.
//!
//! ```text
//! options -> plan -> passes -> gate -> report
//!                    a pass asks one server every query (client), and notes the faults (judge, pass_checks)
//! ```

mod answer;
mod attribution;
mod baseline;
mod client;
mod fault;
mod gate;
mod generate;
mod host_checks;
mod judge;
mod measures;
mod options;
mod oracle;
mod own_host;
mod pass_checks;
mod passes;
mod phrases;
mod plan;
mod queries;
mod recording;
mod report;
mod right_pages;
mod run;
pub mod stand_in;
pub mod web;
mod whole_page;

use clap::Parser;
use std::process::ExitCode;

/// Exits 0 if the server passes the gate, 1 if it fails, and 2 if it could not be judged.
pub fn main() -> ExitCode {
    match run::run(&options::Options::parse()) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::from(1),
        Err(error) => {
            eprintln!("eval could not judge: {error:#}");
            ExitCode::from(2)
        }
    }
}
