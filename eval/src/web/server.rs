//! A loopback server. It is written on bare sockets because tests need replies that no HTTP library
//! would send: cut short, endless, or not HTTP at all.
//!
//! Each server takes a free port and runs for the rest of the process's life.

use super::message::{Reply, Seen};
use std::io::{self, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard};

/// What becomes of a connection after a reply.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Connection {
    /// It waits for another request.
    KeepOpen,
    /// It is closed.
    Close,
}

/// Lets `answer` write each reply to the socket, and returns the server's URL.
pub fn listen(
    answer: impl Fn(&Seen, &mut TcpStream) -> io::Result<Connection> + Send + Sync + 'static,
) -> io::Result<String> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let url = format!("http://{}", listener.local_addr()?);
    let answer = Arc::new(answer);
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let answer = Arc::clone(&answer);
            // An error means that the client has gone, and needs no answer.
            std::thread::spawn(move || converse(stream, &*answer));
        }
    });
    Ok(url)
}

fn converse(
    stream: TcpStream,
    answer: &impl Fn(&Seen, &mut TcpStream) -> io::Result<Connection>,
) -> io::Result<()> {
    // Without this a reply may wait 40 ms for an acknowledgement.
    stream.set_nodelay(true)?;
    let mut input = BufReader::new(stream);
    while let Some(request) = Seen::read(&mut input) {
        let connection = answer(&request, input.get_mut())?;
        let is_last = request.header("connection").eq_ignore_ascii_case("close");
        if connection == Connection::Close || is_last {
            break;
        }
    }
    Ok(())
}

/// Sends well-formed replies, records nothing, and returns the server's URL.
pub fn serve(answer: impl Fn(&Seen) -> Reply + Send + Sync + 'static) -> io::Result<String> {
    listen(move |request, stream| {
        stream.write_all(&answer(request).to_bytes())?;
        Ok(Connection::KeepOpen)
    })
}

/// A server that records each request before it answers.
pub struct Site {
    /// Its origin, such as `http://127.0.0.1:4711`.
    pub url: String,
    seen: Arc<Mutex<Vec<Seen>>>,
}

impl Site {
    /// Lets `answer` write each reply to the socket.
    pub fn start(
        answer: impl Fn(&Seen, &mut TcpStream) -> io::Result<Connection> + Send + Sync + 'static,
    ) -> io::Result<Self> {
        let seen = Arc::new(Mutex::new(Vec::new()));
        let log = Arc::clone(&seen);
        let url = listen(move |request, stream| {
            log.lock().expect("no holder panics").push(request.clone());
            answer(request, stream)
        })?;
        Ok(Self { url, seen })
    }

    /// For tests: sends the bytes that `answer` returns, and closes the connection.
    pub fn new(answer: impl Fn(&Seen) -> Vec<u8> + Send + Sync + 'static) -> Self {
        Self::raw(move |request, stream| stream.write_all(&answer(request)))
    }

    /// For tests: lets `answer` do as it likes with the socket, and closes it. Panics if no port is free.
    pub fn raw(
        answer: impl Fn(&Seen, &mut TcpStream) -> io::Result<()> + Send + Sync + 'static,
    ) -> Self {
        let site = Self::start(move |request, stream| {
            answer(request, stream)?;
            Ok(Connection::Close)
        });
        site.expect("a loopback port is free")
    }

    /// The requests since the last call.
    pub fn take(&self) -> Vec<Seen> {
        std::mem::take(&mut *self.seen())
    }

    /// How many requests have come since the last `take`.
    pub fn count(&self) -> usize {
        self.seen().len()
    }

    fn seen(&self) -> MutexGuard<'_, Vec<Seen>> {
        self.seen.lock().expect("no holder panics")
    }
}
