//! Keeps the library told of the user's workspace: its projects, their own names, and the API of all that
//! each compiles against. Each module calls only those below it:
//!
//! ```text
//! watcher     When is the workspace loaded again, and how long does a call wait for that?
//! loader      What is the library told, and in which order?
//! pages       What do the workspace's packages say of themselves?
//! cache       Has this source been indexed since its files last changed?
//! plan        Which distinct sources of API does the workspace have, and who references each?
//! inputs      Has any file changed since it was read?
//! names       Which names must stay on this machine?
//! workspace   Which folders or files are the user's?
//! read        What do the project files and the last restore say?
//! ```

mod cache;
mod inputs;
mod loader;
mod names;
mod pages;
mod plan;
mod read;
mod watcher;
mod workspace;

pub use loader::{Loader, Need};
pub use plan::Plan;
pub use read::{Reference, Solution, is_from_nuget_org, resolve};
pub use watcher::Watcher;
pub use workspace::Workspace;
