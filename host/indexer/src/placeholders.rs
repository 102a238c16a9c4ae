//! The placeholders that a site's build replaces in every page, most often with the product's version.
//! They are read from the tables in its configuration scripts, which are never run.
//!
//! ```text
//! const current = '2.1';
//! const replacements = { '%VERSION%': current, '%NAME%': 'Widgets' };
//! ```

use crate::folder::{Folder, has_extension};
use index::{Captures, regex};
use std::collections::HashMap;

/// Each placeholder, with its marks, and its text.
#[derive(Default)]
pub struct Placeholders(HashMap<String, String>);

impl Placeholders {
    pub fn find(folder: &Folder) -> Self {
        let constant = regex!(r#"const (\w+) = ['"]([^'"\n]{0,200})['"]"#);
        let entry = regex!(r#"['"](%+\w+%+)['"]:\s*(?:['"]([^'"\n]{0,200})['"]|(\w+))"#);
        let is_script = |path: &&str| {
            path.contains("config") && has_extension(path, &["js", "mjs", "ts", "mts"])
        };
        let scripts = folder
            .paths()
            .filter(is_script)
            .filter_map(|path| folder.read(path).ok());
        let mut texts = HashMap::new();
        for script in scripts.filter(|script| script.contains('%')) {
            let mut constants = HashMap::new();
            for found in constant.captures_iter(&script) {
                constants.insert(found[1].to_owned(), found[2].to_owned());
            }
            for found in entry.captures_iter(&script) {
                let text = match found.get(2) {
                    Some(literal) => Some(literal.as_str().to_owned()),
                    None => constants.get(&found[3]).cloned(),
                };
                texts.extend(text.map(|text| (found[1].to_owned(), text)));
            }
        }
        Self(texts)
    }

    pub fn fill(&self, text: String) -> String {
        if self.0.is_empty() || !text.contains('%') {
            return text;
        }
        let filled = |found: &Captures| {
            self.0
                .get(&found[0])
                .cloned()
                .unwrap_or_else(|| found[0].to_owned())
        };
        regex!(r"%+\w+%+").replace_all(&text, filled).into_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    #[test]
    fn only_what_the_site_defines_is_replaced() {
        let script = "const now = '2.1';\nexport default { '%V%': now, \"%%N%%\": 'Widgets', '%X%': run() };";
        let fixture = Fixture::new(&[("site.config.mjs", script)]);
        let filled = Placeholders::find(&fixture.folder).fill("%%N%% %V% %X% %PATH%".into());
        assert_eq!(filled, "Widgets 2.1 %X% %PATH%");
    }
}
