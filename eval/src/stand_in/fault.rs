//! The ways in which a script can make the stand-in fail.

use crate::web::{Connection, Reply, Seen};
use serde::{Deserialize, Serialize};
use std::io::{self, Read, Write};
use std::time::Duration;

const SLOW: Duration = Duration::from_millis(200);
/// How many bytes a reply that is cut lacks.
const CUT_BYTES: usize = 5;

/// What happens to one reply.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fault {
    /// It is sent as it is.
    None,
    /// It is sent late.
    Slow,
    /// The status 500 takes its place.
    #[serde(rename = "500")]
    ServerError,
    /// The status 429 takes its place.
    #[serde(rename = "429")]
    TooManyRequests,
    /// A captive portal's page takes its place.
    SignIn,
    /// A redirect to the same target takes its place.
    Loop,
    /// Bytes that are not HTTP take its place.
    Garbage,
    /// The connection closes before its end.
    Cut,
    /// The connection closes before its start.
    Reset,
    /// Nothing is sent until the client gives up.
    Stall,
}

impl Fault {
    /// Sends `reply`, or what this fault makes of it.
    pub fn send(
        self,
        reply: &Reply,
        request: &Seen,
        stream: &mut (impl Read + Write),
    ) -> io::Result<Connection> {
        let bytes = match self {
            Self::None => reply.to_bytes(),
            Self::Slow => {
                std::thread::sleep(SLOW);
                reply.to_bytes()
            }
            Self::ServerError => not_now(500).to_bytes(),
            Self::TooManyRequests => not_now(429).to_bytes(),
            Self::SignIn => {
                let page = "<html><body>Sign in to the Wi-Fi</body></html>";
                Reply::new(200, "text/html", page).to_bytes()
            }
            Self::Loop => Reply::redirect(request.target.clone()).to_bytes(),
            Self::Garbage => b"\x00\xffnot HTTP\r\n\r\n".to_vec(),
            Self::Cut => {
                let mut bytes = reply.to_bytes();
                bytes.truncate(bytes.len() - CUT_BYTES);
                bytes
            }
            Self::Reset => Vec::new(),
            Self::Stall => {
                io::copy(stream, &mut io::sink())?;
                Vec::new()
            }
        };
        stream.write_all(&bytes)?;
        match self {
            Self::Garbage | Self::Cut | Self::Reset | Self::Stall => Ok(Connection::Close),
            _ => Ok(Connection::KeepOpen),
        }
    }
}

fn not_now(status: u16) -> Reply {
    let mut reply = Reply::new(status, "text/plain", "Not now.");
    reply.headers.push(("retry-after".into(), "1".into()));
    reply
}
