//! The sentences that are added to a schema's description. They say what no keyword does, so they outlive
//! any rewording of the rest:
//!
//! ```text
//! How many to return. Sent as `$top` in the query.
//! ```

use super::keywords::Keywords;
use serde_json::Value;

/// What a note tells.
#[derive(Clone, Copy)]
pub enum Note {
    Renamed,
    SummedFlags,
    NamedFlags,
    Subtypes,
}

impl Note {
    const ALL: [Self; 4] = [
        Self::Renamed,
        Self::SummedFlags,
        Self::NamedFlags,
        Self::Subtypes,
    ];

    /// A catalog has only the description, so a note is known by how it starts.
    fn opening(self) -> &'static str {
        match self {
            Self::Renamed => "Sent as `",
            Self::SummedFlags => "A sum of some of the flags ",
            Self::NamedFlags => "Some of the flags ",
            Self::Subtypes => "The subtypes are ",
        }
    }

    /// Ends the description of a converted schema with this note. `rest` follows its opening.
    pub fn add(self, converted: &mut Keywords, rest: &str) {
        let description = format!("{} {}{rest}", description_of(converted), self.opening());
        converted.insert("description".into(), description.trim().into());
    }
}

/// Replaces the description of a converted schema, apart from its notes.
pub fn reword(converted: &mut Keywords, text: &str) {
    let old = description_of(converted);
    let starts = Note::ALL.iter().filter_map(|note| old.find(note.opening()));
    let notes = &old[starts.min().unwrap_or(old.len())..];
    let description = if text.contains(notes) {
        text.to_owned()
    } else {
        format!("{text} {notes}")
    };
    converted.insert("description".into(), description.trim().into());
}

fn description_of(converted: &Keywords) -> &str {
    let description = converted.get("description").and_then(Value::as_str);
    description.unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn notes_outlive_a_rewording_and_are_not_repeated() {
        let mut schema = Keywords::new();
        reword(&mut schema, "Old.");
        Note::SummedFlags.add(&mut schema, "[1,2].");
        Note::Renamed.add(&mut schema, "$a` in the query.");
        let expected = "New. A sum of some of the flags [1,2]. Sent as `$a` in the query.";
        for text in ["New.", expected] {
            reword(&mut schema, text);
            assert_eq!(schema["description"], expected);
        }
    }
}
