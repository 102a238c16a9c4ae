//! Reads the arguments of the attributes that the C# compiler writes.
//!
//! Arguments lie one after another, and end with a count of named arguments that takes two bytes.

use super::ecma::attribute_value::NULL_STRING;

/// A damaged count must not cause a large allocation.
const MAX_TUPLE_NAMES: u32 = 256;

/// The values in `NullableAttribute` and `NullableContextAttribute`.
pub mod nullability {
    /// The code was compiled without nullable reference types.
    pub const OBLIVIOUS: u8 = 0;
    pub const NOT_ANNOTATED: u8 = 1;
    /// C# writes this as `?`.
    pub const ANNOTATED: u8 = 2;
}

/// The element names in a `TupleElementNamesAttribute`; `None` for an element that has no name.
pub fn tuple_names(arguments: &[u8]) -> Vec<Option<String>> {
    let Some((count, mut rest)) = arguments.split_first_chunk::<4>() else {
        return Vec::new();
    };
    let count = u32::from_le_bytes(*count).min(MAX_TUPLE_NAMES);
    let mut names = Vec::new();
    for _ in 0..count {
        names.push(take_string(&mut rest));
    }
    names
}

/// The message of an `ObsoleteAttribute`, which may be empty; `None` if the API is not really obsolete.
pub fn obsolete_message(mut arguments: &[u8]) -> Option<String> {
    let message = take_string(&mut arguments).unwrap_or_default();
    // The compiler adds the attribute to keep older compilers off ref structs and required members.
    if message.ends_with("this version of your compiler.") {
        return None;
    }
    Some(message)
}

/// Takes a length-prefixed string from an attribute's arguments; `None` for a null one.
fn take_string(arguments: &mut &[u8]) -> Option<String> {
    if arguments.first() == Some(&NULL_STRING) {
        *arguments = &arguments[1..];
        return None;
    }
    let mut parser = dotscope::Parser::new(arguments);
    let text = parser.read_compressed_string_utf8().ok();
    *arguments = arguments.get(parser.pos()..).unwrap_or_default();
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tuple_may_name_only_some_elements() {
        let names = tuple_names(b"\x03\0\0\0\x01x\xff\x01z\0\0");
        assert_eq!(names, [Some("x".to_owned()), None, Some("z".to_owned())]);
        assert!(tuple_names(b"\x03\0").is_empty());
    }

    #[test]
    fn the_compilers_own_obsolete_marks_are_ignored() {
        let cases: [(&[u8], Option<&str>); 4] = [
            (b"\x04Old.\0\0", Some("Old.")),
            (b"\0\0", Some("")),
            (b"\xff\0\0", Some("")),
            (b"\x21in this version of your compiler.\0\0", None),
        ];
        for (arguments, message) in cases {
            assert_eq!(obsolete_message(arguments).as_deref(), message);
        }
    }
}
