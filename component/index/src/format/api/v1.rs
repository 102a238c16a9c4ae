//! The records of format 1 that format 2 replaced. Their fields, in this order, are frozen.

use super::attribute::{Attribute, AttributeKind, Place};
use super::comment::{self, Inherit};
use super::entry::{self, Head, Member};
use crate::format::table::Table;
use serde::Deserialize;

#[derive(Deserialize)]
pub struct Header {
    pub paths: Table,
    pub names: Table,
}

#[derive(Deserialize)]
pub struct Entry {
    head: Head,
    assembly: String,
    overloads: Vec<Overload>,
    members: Vec<Member>,
    bases: Vec<String>,
}

#[derive(Deserialize)]
struct Overload {
    doc_id: String,
    signature: String,
    obsolete: Option<String>,
    docs: DocComment,
}

#[derive(Deserialize)]
struct DocComment {
    summary: String,
    parameters: Vec<(String, String)>,
    returns: String,
    exceptions: Vec<(String, String)>,
    remarks: String,
    inherits: Option<String>,
}

impl From<Entry> for entry::Entry {
    fn from(old: Entry) -> Self {
        Self {
            head: old.head,
            assembly: old.assembly,
            overloads: old.overloads.into_iter().map(Into::into).collect(),
            members: old.members,
            bases: old.bases,
            ..Self::default()
        }
    }
}

impl From<Overload> for entry::Overload {
    fn from(old: Overload) -> Self {
        let obsolete = old.obsolete.map(|message| Attribute {
            kind: AttributeKind::Obsolete {
                message,
                is_error: false,
                diagnostic_id: String::new(),
                url: String::new(),
            },
            place: Place::Own,
        });
        Self {
            doc_id: old.doc_id,
            signature: old.signature,
            extension_block: None,
            attributes: Vec::from_iter(obsolete),
            docs: old.docs.into(),
        }
    }
}

impl From<DocComment> for comment::DocComment {
    fn from(old: DocComment) -> Self {
        let inherit = old.inherits.map(|cref| Inherit {
            cref,
            ..Inherit::default()
        });
        Self {
            summary: old.summary,
            parameters: old.parameters,
            returns: old.returns,
            exceptions: old.exceptions,
            remarks: old.remarks,
            examples: String::new(),
            inherits: Vec::from_iter(inherit),
        }
    }
}
