//! The page's own files, which are built into the component.

use mcp::tool::Asset;

/// Pairs each file's name with its text.
macro_rules! embedded {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../../page/", $name)))),*]
    };
}

/// What is served under `/page/`.
const FILES: &[(&str, &str)] = embedded![
    "address.js",
    "api-links.js",
    "code.js",
    "connect.js",
    "document.js",
    "dom.js",
    "forms.js",
    "highlight.js",
    "main.js",
    "page.css",
    "prose.js",
    "results.js",
    "server.js",
    "tools.js",
    "views.js",
    "wording.js",
];

/// The file that is served at `path`.
pub fn asset(path: &str) -> Option<Asset> {
    if path == "/" {
        return Some(Asset {
            media_type: "text/html",
            text: include_str!("../../page/index.html"),
        });
    }
    let wanted = path.strip_prefix("/page/")?;
    let &(name, text) = FILES.iter().find(|(name, _)| *name == wanted)?;
    let media_type = if name.ends_with(".css") {
        "text/css"
    } else {
        "text/javascript"
    };
    Some(Asset { media_type, text })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_module_that_is_imported_is_served() {
        let texts = FILES.iter().map(|(_, text)| text);
        let imports = texts.flat_map(|text| text.split(" from \"./").skip(1));
        let names: Vec<&str> = imports.filter_map(|rest| rest.split('"').next()).collect();
        assert!(names.contains(&"dom.js"));
        for name in names {
            assert!(asset(&format!("/page/{name}")).is_some(), "{name}");
        }
    }
}
