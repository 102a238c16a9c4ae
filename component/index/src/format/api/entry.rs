//! The records of an API set. Their fields, in this order, are format 1, and frozen.

use super::kind::ApiKind;
use serde::{Deserialize, Serialize};

/// A namespace, a type, or all the overloads of one member.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Entry {
    /// Its names and kind.
    pub head: Head,
    /// The name of the assembly that declares it.
    pub assembly: String,
    /// Its declarations. A type has one.
    pub overloads: Vec<Overload>,
    /// A type's members, or a namespace's types.
    pub members: Vec<Member>,
    /// The full names of a type's base class and interfaces, with their generic arity.
    pub bases: Vec<String>,
}

/// What is needed to choose between entries, kept apart so that choosing reads little.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Head {
    /// The documentation ID without its prefix or parameters, such as ``System.Span`1.Slice``.
    pub id: String,
    /// The namespace that it is in.
    pub namespace: String,
    /// The name as C# writes it, without the namespace: `Span<T>.Slice`.
    pub name: String,
    /// What it is.
    pub kind: ApiKind,
    /// For an extension method, the full names of the types that it extends.
    pub extends: Vec<String>,
}

impl Head {
    /// See [`ApiKind::is_type`].
    pub fn is_type(&self) -> bool {
        self.kind.is_type()
    }
}

/// One declaration.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Overload {
    /// The whole documentation ID, with its prefix and parameters.
    pub doc_id: String,
    /// The C# declaration; empty when there was no assembly to read it from.
    pub signature: String,
    /// If it is obsolete, the message that says why.
    pub obsolete: Option<String>,
    /// Its documentation.
    pub docs: DocComment,
}

/// What an XML documentation comment says.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct DocComment {
    /// What the API does.
    pub summary: String,
    /// The name and description of each parameter.
    pub parameters: Vec<(String, String)>,
    /// What it returns.
    pub returns: String,
    /// The type of each exception, and when it is thrown.
    pub exceptions: Vec<(String, String)>,
    /// The longer explanation.
    pub remarks: String,
    /// For `<inheritdoc/>`, the ID that it names, or the empty string. It is resolved at look-up, since
    /// the base may be in another set.
    pub inherits: Option<String>,
}

/// A line in the list of a type's members, or of a namespace's types.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Member {
    /// The name to list it by.
    pub name: String,
    /// What it is.
    pub kind: ApiKind,
    /// What it does.
    pub summary: String,
}
