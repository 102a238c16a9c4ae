//! Turns the flags of types and methods into C#'s modifiers.

use crate::metadata::ecma::method_flags::{ABSTRACT, FINAL, NEW_SLOT, STATIC, VIRTUAL};
use crate::metadata::ecma::{member_access, type_flags};
use index::format::api::ApiKind;

/// Who in another assembly can use an API. The more accessible sorts first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    Public,
    Protected,
}

impl Access {
    /// `None` for a type that other assemblies cannot use.
    pub fn of_type(flags: u32) -> Option<Self> {
        match flags & type_flags::VISIBILITY_MASK {
            type_flags::PUBLIC | type_flags::NESTED_PUBLIC => Some(Self::Public),
            type_flags::NESTED_FAMILY | type_flags::NESTED_FAMILY_OR_ASSEMBLY => {
                Some(Self::Protected)
            }
            _ => None,
        }
    }

    /// `None` for a member that other assemblies cannot use.
    pub fn of_member(flags: u32) -> Option<Self> {
        match flags & member_access::MASK {
            member_access::PUBLIC => Some(Self::Public),
            member_access::FAMILY | member_access::FAMILY_OR_ASSEMBLY => Some(Self::Protected),
            _ => None,
        }
    }

    pub fn keyword(self) -> &'static str {
        match self {
            Self::Public => "public",
            Self::Protected => "protected",
        }
    }
}

/// Joins the words that are not empty with spaces.
pub fn words<const N: usize>(words: [&str; N]) -> String {
    let said: Vec<_> = words.into_iter().filter(|word| !word.is_empty()).collect();
    said.join(" ")
}

/// The word, or else nothing, for [`words`] to leave out.
pub fn when(holds: bool, word: &str) -> &str {
    if holds { word } else { "" }
}

/// The modifiers of a method in a type of the kind `owner`; `None` if other assemblies cannot use it.
pub fn of_method(flags: u32, owner: ApiKind, is_readonly: bool) -> Option<String> {
    Some(words([
        Access::of_member(flags)?.keyword(),
        when(flags & STATIC != 0, "static"),
        dispatch(flags, owner),
        when(is_readonly, "readonly"),
    ]))
}

/// The modifiers that say how a method takes part in overriding.
fn dispatch(flags: u32, owner: ApiKind) -> &'static str {
    let has = |flag: u32| flags & flag != 0;
    if owner == ApiKind::Interface && !has(STATIC) {
        return "";
    }
    let overrides = !has(NEW_SLOT) && !has(STATIC);
    if has(ABSTRACT) {
        return if overrides {
            "abstract override"
        } else {
            "abstract"
        };
    }
    // A plain method that implements an interface is both new and final in metadata.
    if !has(VIRTUAL) || (has(NEW_SLOT) && has(FINAL)) {
        return "";
    }
    if !overrides {
        "virtual"
    } else if has(FINAL) {
        "sealed override"
    } else {
        "override"
    }
}

#[cfg(test)]
mod tests {
    use super::member_access::{FAMILY_OR_ASSEMBLY, PUBLIC};
    use super::*;

    #[test]
    fn a_class_says_how_its_methods_are_overridden() {
        for (flags, modifiers) in [
            (PUBLIC, "public"),
            (FAMILY_OR_ASSEMBLY | STATIC, "protected static"),
            (PUBLIC | VIRTUAL | NEW_SLOT, "public virtual"),
            (PUBLIC | VIRTUAL | NEW_SLOT | FINAL, "public"),
            (PUBLIC | VIRTUAL, "public override"),
            (PUBLIC | VIRTUAL | FINAL, "public sealed override"),
            (PUBLIC | VIRTUAL | ABSTRACT | NEW_SLOT, "public abstract"),
            (PUBLIC | VIRTUAL | ABSTRACT, "public abstract override"),
        ] {
            assert_eq!(of_method(flags, ApiKind::Class, false).unwrap(), modifiers);
        }
    }

    #[test]
    fn an_interface_says_so_only_for_static_methods() {
        for (flags, modifiers) in [
            (PUBLIC | VIRTUAL | ABSTRACT | NEW_SLOT, "public"),
            (
                PUBLIC | VIRTUAL | ABSTRACT | STATIC,
                "public static abstract",
            ),
            (PUBLIC | VIRTUAL | STATIC, "public static virtual"),
        ] {
            assert_eq!(
                of_method(flags, ApiKind::Interface, false).unwrap(),
                modifiers
            );
        }
    }

    #[test]
    fn private_and_internal_members_are_refused() {
        for flags in 0..member_access::FAMILY {
            assert_eq!(of_method(flags, ApiKind::Class, false), None);
        }
    }
}
