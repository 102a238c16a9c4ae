//! The parts of an MSBuild file that bear on references, parsed once however many projects import it.

use roxmltree::{Document, Node};
use std::sync::Arc;

/// `Choose` elements are not read deeper than this.
const MAX_NESTING: usize = 20;

/// A project file, or a file that one imports.
#[derive(Debug, Default)]
pub struct Script {
    /// The SDKs that it names, such as `Microsoft.NET.Sdk.Web`.
    pub sdks: Vec<String>,
    /// What it says, in order.
    pub statements: Vec<Statement>,
    /// One of its targets adds references, which only a build could list.
    pub adds_references_late: bool,
}

/// One step of a script. A condition that is empty always holds.
#[derive(Debug)]
pub enum Statement {
    /// Sets a property, whose name is in lower case.
    Property {
        name: String,
        value: String,
        condition: String,
    },
    /// Runs other files.
    Import { path: String, condition: String },
    /// Adds items, once every property is known.
    Items(Arc<ItemGroup>),
    /// Runs the first branch whose condition holds. A group of properties or imports is a choice of one.
    Choose(Vec<Branch>),
}

/// Statements under a condition.
#[derive(Debug)]
pub struct Branch {
    pub condition: String,
    pub statements: Vec<Statement>,
}

/// Items under a condition.
#[derive(Debug)]
pub struct ItemGroup {
    pub condition: String,
    pub items: Vec<Item>,
}

/// The kinds of item that are read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ItemKind {
    Package,
    PackageVersion,
    Project,
    Framework,
    Assembly,
    ComLibrary,
    Source,
}

/// An item, as it is written.
#[derive(Debug)]
pub struct Item {
    pub kind: ItemKind,
    /// Its attributes and child elements, by name in lower case. `Include` and `Condition` are among them.
    pub fields: Vec<(String, String)>,
}

impl Item {
    /// Every value of a field, since each may have a condition of its own.
    pub fn all(&self, name: &'static str) -> impl Iterator<Item = &str> {
        let named = self.fields.iter().filter(move |(field, _)| field == name);
        named.map(|(_, value)| value.as_str())
    }

    /// The first value of a field.
    pub fn get(&self, name: &'static str) -> Option<&str> {
        self.all(name).next()
    }
}

impl Script {
    /// Reads the XML of an MSBuild file.
    pub fn parse(text: &str) -> Result<Self, roxmltree::Error> {
        let xml = Document::parse(text.trim_start())?;
        let mut script = Self {
            statements: statements(xml.root_element(), 0),
            ..Self::default()
        };
        for element in xml.descendants().filter(Node::is_element) {
            let sdks = if element.has_tag_name("Sdk") {
                element.attribute("Name")
            } else {
                element.attribute("Sdk")
            };
            script.sdks.extend(sdks.map(str::to_owned));
            script.adds_references_late |= is_added_by_a_target(element);
        }
        Ok(script)
    }
}

fn is_added_by_a_target(element: Node) -> bool {
    let is_reference = matches!(element.tag_name().name(), "Reference" | "ReferencePath");
    is_reference
        && element.has_attribute("Include")
        && element
            .ancestors()
            .any(|above| above.has_tag_name("Target"))
}

fn statements(parent: Node, depth: usize) -> Vec<Statement> {
    let mut found = Vec::new();
    if depth > MAX_NESTING {
        return found;
    }
    for element in parent.children().filter(Node::is_element) {
        let condition = attribute(element, "Condition");
        let children = element.children().filter(Node::is_element);
        match element.tag_name().name() {
            "PropertyGroup" => {
                let statements = children.map(property).collect();
                found.push(Statement::Choose(vec![Branch {
                    condition,
                    statements,
                }]));
            }
            "ItemGroup" => {
                let items = children.filter_map(item).collect();
                found.push(Statement::Items(Arc::new(ItemGroup { condition, items })));
            }
            "ImportGroup" => found.push(Statement::Choose(vec![branch(element, depth)])),
            "Choose" => {
                let branches = children.map(|child| branch(child, depth)).collect();
                found.push(Statement::Choose(branches));
            }
            "Import" if !element.has_attribute("Sdk") => {
                let path = attribute(element, "Project");
                found.push(Statement::Import { path, condition });
            }
            _ => {}
        }
    }
    found
}

fn branch(element: Node, depth: usize) -> Branch {
    Branch {
        condition: attribute(element, "Condition"),
        statements: statements(element, depth + 1),
    }
}

fn property(element: Node) -> Statement {
    Statement::Property {
        name: element.tag_name().name().to_lowercase(),
        value: text(element),
        condition: attribute(element, "Condition"),
    }
}

fn item(element: Node) -> Option<Item> {
    let kind = match element.tag_name().name().to_lowercase().as_str() {
        "packagereference" => ItemKind::Package,
        "packageversion" => ItemKind::PackageVersion,
        "projectreference" => ItemKind::Project,
        "frameworkreference" => ItemKind::Framework,
        "reference" => ItemKind::Assembly,
        "comreference" | "comfilereference" => ItemKind::ComLibrary,
        "compile" | "protobuf" => ItemKind::Source,
        _ => return None,
    };
    let mut fields = Vec::new();
    for attribute in element.attributes() {
        fields.push((
            attribute.name().to_lowercase(),
            attribute.value().to_owned(),
        ));
    }
    for child in element.children().filter(Node::is_element) {
        fields.push((child.tag_name().name().to_lowercase(), text(child)));
    }
    Some(Item { kind, fields })
}

fn attribute(element: Node, name: &str) -> String {
    element.attribute(name).unwrap_or_default().to_owned()
}

/// All of an element's text, which a comment may have split.
fn text(element: Node) -> String {
    let parts = element.children().filter(Node::is_text);
    parts.filter_map(|part| part.text()).collect()
}
