//! The kinds of API. Format 1 stores each as its name, so the names are frozen.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use std::fmt;

/// What an entry describes. Kinds sort as their names do.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ApiKind {
    /// A class.
    Class,
    /// A constructor.
    Constructor,
    /// A delegate type.
    Delegate,
    /// An enumeration.
    Enum,
    /// A named value of an enumeration.
    EnumValue,
    /// An event.
    Event,
    /// A field or a constant.
    Field,
    /// An interface.
    Interface,
    /// A method.
    Method,
    /// A namespace.
    Namespace,
    /// An operator or a conversion.
    Operator,
    /// A property or an indexer.
    Property,
    /// A struct.
    Struct,
    /// A type known only from its documentation, which does not say what kind it is.
    #[default]
    Type,
}

impl ApiKind {
    const ALL: [Self; 14] = [
        Self::Class,
        Self::Constructor,
        Self::Delegate,
        Self::Enum,
        Self::EnumValue,
        Self::Event,
        Self::Field,
        Self::Interface,
        Self::Method,
        Self::Namespace,
        Self::Operator,
        Self::Property,
        Self::Struct,
        Self::Type,
    ];

    /// The word for it, in files and in replies.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Class => "class",
            Self::Constructor => "constructor",
            Self::Delegate => "delegate",
            Self::Enum => "enum",
            Self::EnumValue => "enum value",
            Self::Event => "event",
            Self::Field => "field",
            Self::Interface => "interface",
            Self::Method => "method",
            Self::Namespace => "namespace",
            Self::Operator => "operator",
            Self::Property => "property",
            Self::Struct => "struct",
            Self::Type => "type",
        }
    }

    /// The kind with this [`Self::name`].
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.name() == name)
    }

    /// Whether it is a type, and not a namespace or a member.
    pub const fn is_type(self) -> bool {
        matches!(
            self,
            Self::Class | Self::Struct | Self::Interface | Self::Enum | Self::Delegate | Self::Type
        )
    }
}

impl fmt::Display for ApiKind {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(self.name())
    }
}

// Written by hand, since postcard would store a derived enum as a number.
impl Serialize for ApiKind {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl<'de> Deserialize<'de> for ApiKind {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = <&str>::deserialize(deserializer)?;
        Self::from_name(name).ok_or_else(|| de::Error::custom("unknown kind of API"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format::file;

    #[test]
    fn a_kind_is_stored_as_its_name() {
        for kind in ApiKind::ALL {
            let bytes = file::encode(&kind);
            assert_eq!(bytes, file::encode(&kind.name()));
            assert_eq!(file::decode::<ApiKind>(&bytes), Ok(kind));
        }
    }

    #[test]
    fn kinds_sort_as_their_names_do() {
        assert!(ApiKind::ALL.is_sorted());
        assert!(ApiKind::ALL.map(ApiKind::name).is_sorted());
    }
}
