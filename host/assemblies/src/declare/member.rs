//! What declaring a member takes, and what it gives.

use crate::csharp::Context;
use crate::metadata::Row;
use index::dotnet::doc_id;
use index::format::api::{ApiKind, Head};

/// A type whose members are being declared.
pub struct Owner<'a> {
    pub context: Context<'a>,
    pub row: Row,
    pub head: Head,
}

impl Owner<'_> {
    /// The type's own name, without type parameters or the types around it.
    pub fn constructor_name(&self) -> String {
        doc_id::display(&self.head.id, 1)
    }
}

/// A field, a property, an event, or one overload of a method.
pub struct Member {
    /// Its name in a documentation ID, such as `Add`, `#ctor` or `op_Addition`.
    pub name: String,
    pub kind: ApiKind,
    pub row: Row,
    pub doc_id: String,
    pub signature: String,
    /// For an extension member, the types that it can be called on.
    pub extends: Vec<String>,
    pub block: Option<ExtensionBlock>,
}

/// The C# 14 `extension` block that a member is in.
pub struct ExtensionBlock {
    /// Such as `extension(Crane crane)`.
    pub head: String,
    /// The IDs that the compiler gives to the member's comment, and to the block's.
    pub comment_ids: [String; 2],
}
