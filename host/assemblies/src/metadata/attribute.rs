//! Reads the arguments of the attributes that the C# compiler writes.
//!
//! Arguments lie one after another, and end with a count of named arguments that takes two bytes.

use super::ecma::attribute_value::{BOXED, ENUM, FIELD, NULL_STRING, PROPERTY, TYPE};
use super::ecma::element_type;
use super::signature;
use dotscope::metadata::signatures::TypeSignature as Type;

/// A damaged count must not cause a large allocation.
const MAX_TUPLE_NAMES: u32 = 256;
/// How many bytes a named argument's type and name may take, which keeps the search for them linear.
const MAX_NAMED_HEAD: usize = 2048;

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

/// The first argument of an attribute that takes a string.
pub fn first_string(mut arguments: &[u8]) -> Option<String> {
    take_string(&mut arguments)
}

/// What a named argument sets.
#[derive(Debug, PartialEq)]
pub enum Assigned {
    Field(String),
    Property(String),
}

/// What the named arguments of any attribute set.
///
/// The values cannot be stepped over, since only its own assembly knows the size of an enum. So a name is
/// tried at every byte. None is missed, and a value that happens to look like one names no real member.
pub fn assigned(arguments: &[u8]) -> Vec<Assigned> {
    let at = |start: usize| {
        let end = arguments.len().min(start + MAX_NAMED_HEAD);
        assigned_at_start(&arguments[start..end])
    };
    (0..arguments.len()).filter_map(at).collect()
}

fn assigned_at_start(mut rest: &[u8]) -> Option<Assigned> {
    let member: fn(String) -> Assigned = match *rest.split_off_first()? {
        FIELD => Assigned::Field,
        PROPERTY => Assigned::Property,
        _ => return None,
    };
    rest = rest.strip_prefix(&[element_type::SZARRAY]).unwrap_or(rest);
    match *rest.split_off_first()? {
        element_type::BOOLEAN..=element_type::STRING | TYPE | BOXED => {}
        ENUM => {
            take_string(&mut rest)?;
        }
        _ => return None,
    }
    let name = take_string(&mut rest)?;
    let is_name = !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_');
    is_name.then(|| member(name))
}

/// The arguments of an attribute that takes only strings and at most one flag.
#[derive(Default)]
pub struct Arguments {
    texts: Vec<String>,
    /// The constructor's `bool`.
    pub flag: bool,
    named: Vec<(String, String)>,
}

impl Arguments {
    /// Reads as far as it can. Only the constructor's signature says where the named arguments begin.
    pub fn decode(constructor: &[u8], arguments: &[u8]) -> Self {
        let mut decoded = Self::default();
        decoded.read(constructor, arguments);
        decoded
    }

    /// One of the constructor's strings; empty if it was not given.
    pub fn text(&self, position: usize) -> String {
        self.texts.get(position).cloned().unwrap_or_default()
    }

    /// A named string; empty if it was not given.
    pub fn named(&self, name: &str) -> String {
        let found = self.named.iter().find(|(own, _)| own == name);
        found.map(|(_, text)| text.clone()).unwrap_or_default()
    }

    fn read(&mut self, constructor: &[u8], mut rest: &[u8]) -> Option<()> {
        for parameter in signature::method(constructor)?.params {
            match parameter.base {
                Type::String => self.texts.push(take_string(&mut rest).unwrap_or_default()),
                Type::Boolean => self.flag = *rest.split_off_first()? != 0,
                _ => return None,
            }
        }
        let (count, mut rest) = rest.split_first_chunk::<2>()?;
        for _ in 0..u16::from_le_bytes(*count) {
            let _field_or_property = rest.split_off_first()?;
            let type_code = *rest.split_off_first()?;
            let name = take_string(&mut rest)?;
            match type_code {
                element_type::STRING => {
                    let text = take_string(&mut rest).unwrap_or_default();
                    self.named.push((name, text));
                }
                element_type::BOOLEAN => rest = rest.get(1..)?,
                _ => return None,
            }
        }
        Some(())
    }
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
    fn a_named_argument_is_found_after_an_enum_of_any_size() {
        let arguments = b"\x07\x02\0\x54\x55\x03N.E\x04Tone\x01\x53\x1d\x08\x05Sizes\0\0\0\0";
        let expected = [
            Assigned::Property("Tone".into()),
            Assigned::Field("Sizes".into()),
        ];
        assert_eq!(assigned(arguments), expected);
        assert!(assigned(b"\x04STOP\0\0").is_empty());
    }

    #[test]
    fn the_constructor_says_where_named_arguments_begin() {
        let takes_nothing: &[u8] = b"\x20\0\x01";
        let takes_text_and_flag: &[u8] = b"\x20\x02\x01\x0e\x02";
        let cases = [
            (takes_nothing, b"\0\0".as_slice(), "", false, ""),
            (
                takes_nothing,
                b"\x01\0\x54\x0e\x02Id\x02X1".as_slice(),
                "",
                false,
                "X1",
            ),
            (
                takes_text_and_flag,
                b"\x04Old.\x01\0\0".as_slice(),
                "Old.",
                true,
                "",
            ),
            (
                takes_text_and_flag,
                b"\xff\0\x02\0\x54\x02\x01B\x01\x54\x0e\x02Id\x02X1".as_slice(),
                "",
                false,
                "X1",
            ),
            (
                takes_text_and_flag,
                b"\x04Old.".as_slice(),
                "Old.",
                false,
                "",
            ),
        ];
        for (constructor, arguments, text, flag, id) in cases {
            let decoded = Arguments::decode(constructor, arguments);
            assert_eq!(decoded.text(0), text);
            assert_eq!(decoded.flag, flag);
            assert_eq!(decoded.named("Id"), id);
        }
    }
}
