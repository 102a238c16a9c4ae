//! What the set of a project's build says of the API that it does not declare.
//!
//! Only names are kept, which is enough to know when a denial has no proof. Each is an entry whose ID ends in
//! a mark that no C# name can match, so nothing finds it unless it asks for the mark.
//!
//! ```text
//! Recount.<non-public>    Shop.Domain.<own-assembly>    Shop.Tool.<friend-assembly>
//! ```

use super::entry::{Entry, Head};
use super::kind::ApiKind;

/// Follows the simple name of a type or member that is neither public nor protected, or is inside such a type.
pub const NAME: &str = "<non-public>";
/// Follows each part of the namespace of such a type.
pub const NAMESPACE: &str = "<non-public-namespace>";
/// Follows the name of the assembly.
pub const ASSEMBLY: &str = "<own-assembly>";
/// Follows the name of an assembly that it names in `InternalsVisibleTo`.
pub const FRIEND: &str = "<friend-assembly>";

/// The entry of a name with a mark. Its head has the name alone.
pub fn entry(name: &str, mark: &str) -> Entry {
    let head = Head {
        id: format!("{name}.{mark}"),
        name: name.into(),
        kind: ApiKind::Field,
        ..Head::default()
    };
    Entry {
        head,
        ..Entry::default()
    }
}
