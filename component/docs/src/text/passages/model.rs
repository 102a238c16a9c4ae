//! A page as passages under headings.

/// The passages of a page, in its own order.
#[derive(Debug, Default)]
pub struct Passages {
    /// The first is the page's opening, which has no heading.
    pub sections: Vec<Section>,
    pub all: Vec<Passage>,
}

/// A heading.
#[derive(Debug, Default)]
pub struct Section {
    pub heading: String,
    /// As Learn gives it, and as `fetch` finds it.
    pub anchor: String,
    pub level: usize,
    /// The number of the section that it is a part of, unless that is the whole page.
    pub parent: Option<usize>,
}

/// The least that is worth quoting: a few sentences, an item, a row or a block of code.
#[derive(Debug)]
pub struct Passage {
    /// The number of its section.
    pub section: usize,
    pub kind: Kind,
    /// Markdown; or for code, the code itself.
    pub text: String,
    /// It goes on from the passage before it, in the same paragraph or block of code.
    pub continues: bool,
    /// An earlier passage without which it would mislead: its introduction, or its table's header.
    pub needs: Option<usize>,
    /// It announces the next passage, and is never shown without it.
    pub announces: bool,
    /// The passage that names the tab or the zone that it is in.
    pub label: Option<usize>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Kind {
    Prose,
    Item,
    /// With its language's usual name.
    Code(String),
    TableHead,
    Row,
    /// The name of a tab or a zone, such as `**Tab: Visual Studio**`.
    Label,
}

impl Passage {
    /// The language, if it is code.
    pub fn language(&self) -> Option<&str> {
        match &self.kind {
            Kind::Code(language) => Some(language),
            _ => None,
        }
    }

    /// Whether it says nothing by itself, and is shown only for another's sake.
    pub fn is_support(&self) -> bool {
        matches!(self.kind, Kind::TableHead | Kind::Label)
    }
}

impl Passages {
    /// A section and those that it is a part of, from the innermost.
    pub fn lineage(&self, section: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(section), |&inner| self.sections[inner].parent)
    }

    /// A passage, with all those that must be shown with it.
    pub fn with_context(&self, number: usize) -> Vec<usize> {
        let mut group = vec![number];
        let mut next = 0;
        while let Some(&member) = group.get(next) {
            let passage = &self.all[member];
            let label = passage
                .label
                .filter(|&at| self.all[at].section == passage.section);
            // An introduction that is there for a later item's sake has something after it already.
            let is_followed = group
                .iter()
                .any(|&other| self.all[other].needs == Some(member));
            let announced = (passage.announces && !is_followed).then_some(member + 1);
            for other in [passage.needs, label, announced].into_iter().flatten() {
                if !group.contains(&other) {
                    group.push(other);
                }
            }
            next += 1;
        }
        group
    }
}
