//! The transports. They move whole messages, and look inside only to cancel a call, to account for one that
//! the component could not finish, or to learn a stdio client's roots.
//!
//! ```text
//! http     a socket  -> service -> the component
//! stdio    lines     -> service -> the component
//! remote   lines     -> another server
//! ```

mod cancel;
mod envelope;
pub mod http;
mod http1;
mod lines;
mod metrics;
pub mod remote;
mod roots;
mod service;
mod signal;
pub mod stdio;
