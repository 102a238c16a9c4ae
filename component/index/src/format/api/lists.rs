//! What comparing two versions must know of an assembly, beyond its declarations.
//!
//! Each list is the members of one entry, whose ID is the assembly's name and a mark that no C# name can
//! match. So nothing finds it unless it asks for the mark.
//!
//! ```text
//! Shop.Api.<used>          T:System.Uri    M:System.Uri.#ctor(System.String)    P:System.Uri.Host
//! Shop.Api.<derived>       T:System.IDisposable
//! Serilog.<forwarded>      T:Serilog.Events.LogEvent
//! ```

use super::entry::{Entry, Member};
use super::kind::ApiKind;
use super::non_public;

/// The types and members of other assemblies that a project's build refers to.
pub const USED: &str = "<used>";
/// The types that a project's own types derive from or implement.
pub const DERIVED: &str = "<derived>";
/// The outermost types that it forwards to an assembly outside its set.
pub const FORWARDED: &str = "<forwarded>";
/// The members of its interfaces that have a default implementation.
pub const IMPLEMENTED: &str = "<implemented>";

/// The entry that holds a list of documentation IDs.
pub fn entry(assembly: &str, mark: &str, ids: impl IntoIterator<Item = String>) -> Entry {
    let member = |name| Member {
        name,
        kind: ApiKind::Field,
        summary: String::new(),
    };
    Entry {
        members: ids.into_iter().map(member).collect(),
        ..non_public::entry(assembly, mark)
    }
}
