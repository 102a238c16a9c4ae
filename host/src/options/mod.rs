//! Options from the command line, the environment and the configuration file, made into one checked value.

mod catalog;
mod config;
mod file;
mod flags;
mod urls;

pub use catalog::read_catalog;
pub use config::Config;
pub use file::{ClientAuth, OAuth, SyncSource, Upstream};
pub use flags::Options;
pub use urls::web_url;
