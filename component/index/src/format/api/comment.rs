//! A documentation comment, and what its `<inheritdoc/>` elements take from others. The fields and variants,
//! in this order, are format 2.
//!
//! ```text
//! <param name="weight">In kilos. <inheritdoc cref="Lift" path="/param[@name='kilos']"/></param>
//! into Parameter("weight"), at 10, from Parameter("kilos") of the comment of Lift
//! ```

use serde::{Deserialize, Serialize};

/// What an XML documentation comment says. Every text is Markdown, and has several lines if it holds a
/// list, a table or a code block.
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
    /// All of its examples, one after another.
    pub examples: String,
    /// Its `<inheritdoc/>` elements, in the order written. They are resolved at look-up, since a base may
    /// be in another set.
    pub inherits: Vec<Inherit>,
}

/// One `<inheritdoc/>`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Inherit {
    /// The documentation ID that it names; empty for what the API overrides or implements.
    pub cref: String,
    /// What it selects of that comment: its `path`, or else the same part as `into`.
    pub from: Part,
    /// The element that it is in; [`Part::All`] at the top level.
    pub into: Part,
    /// Where in the text of `into` it stands, in bytes.
    pub at: u32,
}

/// Some elements of a comment.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub enum Part {
    /// Every element.
    #[default]
    All,
    /// `<summary>`.
    Summary,
    /// The `<param>` or `<typeparam>` of this name; all of them if it is empty.
    Parameter(String),
    /// `<returns>` or `<value>`.
    Returns,
    /// The `<exception>` with this simple name; all of them if it is empty.
    Exception(String),
    /// `<remarks>`.
    Remarks,
    /// Every `<example>`.
    Examples,
}

impl DocComment {
    /// Replaces each `<inheritdoc/>` with what it selects. `source` gives the comment that one refers to,
    /// itself resolved. What the comment says itself is never replaced, and an inherited parameter is kept
    /// only if `signature` has its name.
    pub fn resolve(&mut self, signature: &str, mut source: impl FnMut(&Inherit) -> Option<Self>) {
        let inherits = std::mem::take(&mut self.inherits);
        let is_top_level = |inherit: &&Inherit| inherit.into == Part::All;

        // Backwards, so that an insertion moves no place that is still to be used.
        for inherit in inherits.iter().filter(|one| !is_top_level(one)).rev() {
            let Some(mut base) = source(inherit) else {
                continue;
            };
            if let Some(inherited) = base.text_mut(&inherit.from)
                && let Some(own) = self.text_mut(&inherit.into)
            {
                insert(own, inherit.at as usize, inherited);
            }
        }
        for inherit in inherits.iter().filter(is_top_level) {
            if let Some(base) = source(inherit) {
                self.fill_in(base, &inherit.from, signature);
            }
        }
    }

    /// The text of a part. Of several elements, it is the first's.
    fn text_mut(&mut self, part: &Part) -> Option<&mut String> {
        match part {
            Part::All | Part::Summary => Some(&mut self.summary),
            Part::Parameter(name) => description_mut(&mut self.parameters, name),
            Part::Returns => Some(&mut self.returns),
            Part::Exception(name) => description_mut(&mut self.exceptions, name),
            Part::Remarks => Some(&mut self.remarks),
            Part::Examples => Some(&mut self.examples),
        }
    }

    fn fill_in(&mut self, base: Self, selected: &Part, signature: &str) {
        for (part, own, inherited) in [
            (Part::Summary, &mut self.summary, base.summary),
            (Part::Returns, &mut self.returns, base.returns),
            (Part::Remarks, &mut self.remarks, base.remarks),
            (Part::Examples, &mut self.examples, base.examples),
        ] {
            if own.is_empty() && selected.includes(&part) {
                *own = inherited;
            }
        }
        for (name, text) in base.parameters {
            if selected.includes(&Part::Parameter(name.clone())) && has_word(signature, &name) {
                add_missing(&mut self.parameters, name, text);
            }
        }
        for (name, text) in base.exceptions {
            if selected.includes(&Part::Exception(name.clone())) {
                add_missing(&mut self.exceptions, name, text);
            }
        }
    }
}

impl Part {
    fn includes(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::All, _) => true,
            (Self::Parameter(name), Self::Parameter(_)) if name.is_empty() => true,
            (Self::Exception(name), Self::Exception(_)) if name.is_empty() => true,
            _ => self == other,
        }
    }
}

fn description_mut<'a>(items: &'a mut [(String, String)], name: &str) -> Option<&'a mut String> {
    let mut items = items.iter_mut();
    let (_, text) = items.find(|(own, _)| name.is_empty() || own.as_str() == name)?;
    Some(text)
}

fn insert(text: &mut String, at: usize, inserted: &str) {
    let at = text.floor_char_boundary(at);
    // A fence or a table must have its lines to itself.
    if inserted.contains('\n') && !text.is_empty() {
        text.insert_str(at, &format!("\n\n{inserted}\n\n"));
    } else {
        text.insert_str(at, inserted);
    }
}

fn add_missing(items: &mut Vec<(String, String)>, name: String, text: String) {
    if items.iter().all(|(own, _)| *own != name) {
        items.push((name, text));
    }
}

/// With no signature, nothing is known against a name.
fn has_word(signature: &str, name: &str) -> bool {
    let mut words = signature.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    signature.is_empty() || words.any(|word| word == name)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lift(_: &Inherit) -> Option<DocComment> {
        Some(DocComment {
            summary: "Lifts.".into(),
            parameters: vec![("kilos".into(), "The weight.".into())],
            exceptions: vec![("IOException".into(), "Too heavy.".into())],
            ..DocComment::default()
        })
    }

    #[test]
    fn a_top_level_element_takes_only_what_it_selects() {
        for (from, signature, summary, parameters, exceptions) in [
            (Part::All, "F(int kilos)", "Lifts.", 1, 1),
            (Part::All, "F(int kilosPerDay)", "Lifts.", 0, 1),
            (Part::Summary, "F(int kilos)", "Lifts.", 0, 0),
            (Part::Parameter(String::new()), "F(int kilos)", "", 1, 0),
            (Part::Parameter("other".into()), "F(int kilos)", "", 0, 0),
        ] {
            let mut comment = DocComment::default();
            comment.inherits.push(Inherit {
                from,
                ..Inherit::default()
            });
            comment.resolve(signature, lift);
            assert_eq!(comment.summary, summary);
            assert_eq!(comment.parameters.len(), parameters);
            assert_eq!(comment.exceptions.len(), exceptions);
        }
    }

    #[test]
    fn an_inner_element_is_replaced_where_it_stands() {
        let inherit = |from, at| Inherit {
            from,
            into: Part::Summary,
            at,
            ..Inherit::default()
        };
        let mut comment = DocComment {
            summary: "A  B ".into(),
            inherits: vec![
                inherit(Part::Summary, 2),
                inherit(Part::Parameter("kilos".into()), 5),
            ],
            ..DocComment::default()
        };
        comment.resolve("", lift);
        assert_eq!(comment.summary, "A Lifts. B The weight.");
        assert!(comment.exceptions.is_empty());
    }
}
