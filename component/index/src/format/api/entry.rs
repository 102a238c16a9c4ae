//! The records of an API set. Their fields, in this order, are format 2. [`Head`] and [`Member`] are
//! also those of format 1, and frozen.

use super::attribute::{Attribute, AttributeKind, Place};
use super::comment::DocComment;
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
    /// The type arguments of each of `bases`, as documentation IDs write them. Format 1 has none.
    pub base_arguments: Vec<Vec<String>>,
    /// The names of a type's own `required` members.
    pub required: Vec<String>,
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
    /// For an extension method, property or operator, the full names of the types that it extends.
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
    /// For a C# 14 extension member, the head of the block that it is in: `extension(Crane crane)`. Its
    /// signature then lacks the receiver, and its ID has that as the first parameter unless it is static.
    pub extension_block: Option<String>,
    /// What decides whether a use of it builds: its own attributes, then its type's, then its assembly's.
    pub attributes: Vec<Attribute>,
    /// Its documentation.
    pub docs: DocComment,
}

impl Overload {
    /// If it or its type is obsolete, the message that says why, which may be empty.
    pub fn obsolete(&self) -> Option<&str> {
        self.attributes.iter().find_map(|attribute| {
            let is_on_accessor = matches!(attribute.place, Place::Getter | Place::Setter);
            match &attribute.kind {
                AttributeKind::Obsolete { message, .. } if !is_on_accessor => {
                    Some(message.as_str())
                }
                _ => None,
            }
        })
    }
}

/// A line in the list of a type's members, or of a namespace's types.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Member {
    /// The name to list it by.
    pub name: String,
    /// What it is.
    pub kind: ApiKind,
    /// What it does, on one line.
    pub summary: String,
}
