//! A client's socket, which can tell a client that has gone from one that has only finished sending.
//!
//! The first must cancel its call and the second must get its reply, but both look the same: the input ends.
//! Only writing tells them apart. Every response starts with the same bytes, so those are sent ahead, one at
//! a time, and left out of the response when it comes. A client that has gone makes one of those writes fail.

use crate::util::lock;
use std::future::{pending, poll_fn};
use std::io::{self, IoSlice};
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll};
use std::time::Duration;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;

const RESPONSE_START: &[u8; 7] = b"HTTP/1.";
/// In milliseconds, before each of those bytes. A write fails only once the refusal of an earlier one is back.
const PAUSES: [u64; 7] = [0, 10, 40, 150, 300, 1000, 3000];

/// Clones share the socket. All of them must be used from one task, since only one can wait for input.
#[derive(Clone)]
pub struct Socket(Arc<Mutex<State>>);

struct State {
    stream: TcpStream,
    /// How many bytes of the next response the client already has.
    sent_ahead: usize,
    /// An earlier response is partly written, so nothing may be sent ahead.
    is_writing: bool,
}

impl Socket {
    /// Takes over a connection.
    pub fn new(stream: TcpStream) -> Self {
        Self(Arc::new(Mutex::new(State {
            stream,
            sent_ahead: 0,
            is_writing: false,
        })))
    }

    /// Ends if the client goes away. It is for the time between a request's last byte and its response.
    pub async fn abandoned(&self) {
        match poll_fn(|context| self.poll_peek(context)).await {
            Err(_) => return,
            Ok(0) => {}
            // The client has sent its next request, so it wants this reply.
            Ok(_) => return pending().await,
        }
        for pause in PAUSES {
            tokio::time::sleep(Duration::from_millis(pause)).await;
            if self.send_ahead().is_err() {
                return;
            }
        }
        pending().await
    }

    fn poll_peek(&self, context: &mut Context<'_>) -> Poll<io::Result<usize>> {
        let mut byte = [0];
        let mut buffer = ReadBuf::new(&mut byte);
        lock(&self.0).stream.poll_peek(context, &mut buffer)
    }

    fn send_ahead(&self) -> io::Result<()> {
        let mut state = lock(&self.0);
        if state.is_writing {
            return Ok(());
        }
        let byte = RESPONSE_START[state.sent_ahead];
        let written = state.stream.try_write(&[byte]);
        match written {
            Ok(length) => state.sent_ahead += length,
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
            Err(error) => return Err(error),
        }
        Ok(())
    }
}

impl AsyncRead for Socket {
    fn poll_read(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let mut state = lock(&self.0);
        Pin::new(&mut state.stream).poll_read(context, buffer)
    }
}

impl AsyncWrite for Socket {
    fn poll_write(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(context, &[IoSlice::new(bytes)])
    }

    fn poll_write_vectored(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        let mut state = lock(&self.0);
        state.is_writing = true;
        if state.sent_ahead > 0 {
            let length: usize = slices.iter().map(|slice| slice.len()).sum();
            let skipped = length.min(state.sent_ahead);
            state.sent_ahead -= skipped;
            return Poll::Ready(Ok(skipped));
        }
        Pin::new(&mut state.stream).poll_write_vectored(context, slices)
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        let mut state = lock(&self.0);
        state.is_writing = false;
        Pin::new(&mut state.stream).poll_flush(context)
    }

    fn poll_shutdown(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        let mut state = lock(&self.0);
        Pin::new(&mut state.stream).poll_shutdown(context)
    }
}
