//! Finds a page's blocks of code, each with the words that introduce it.

use index::markdown::{self, FenceTracker, Heading};

/// A fenced block.
pub struct Block<'a> {
    /// The last heading before it, other than the page's title.
    pub heading: Option<Heading>,
    /// The last line of prose before it.
    pub lead: &'a str,
    /// The usual name of the language on its fence.
    pub language: String,
    /// Its lines, without the margin of any list or quotation that it is in.
    pub code: String,
}

/// The blocks of a page, in order.
pub fn blocks(page: &str) -> Vec<Block<'_>> {
    let mut blocks: Vec<Block> = Vec::new();
    let mut fences = FenceTracker::default();
    let mut heading = None;
    let mut lead = "";
    let mut fence_margin = 0;
    for line in page.lines() {
        let was_open = fences.opening.is_some();
        let is_code = fences.is_code(line);
        let is_open = fences.opening.is_some();
        if !is_code && !line.is_empty() {
            heading = Heading::parse(line).filter(|new| new.level > 1).or(heading);
            lead = line;
        } else if is_open && !was_open {
            fence_margin = margin(line);
            let label = line[fence_margin..].trim_start_matches(['`', '~']).trim();
            blocks.push(Block {
                heading: heading.clone(),
                lead,
                language: markdown::language(label),
                code: String::new(),
            });
        } else if is_open && let Some(block) = blocks.last_mut() {
            block.code.push_str(&line[margin(line).min(fence_margin)..]);
            block.code.push('\n');
        }
    }
    blocks
}

fn margin(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t', '>']).len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_loses_only_the_margin_of_its_fence() {
        let page = "# Title\n## Use\n- Call it:\n\n  ```csharp\n  if (x)\n      Go();\n  ```\n";
        let blocks = blocks(page);
        assert_eq!(blocks.len(), 1);
        assert_eq!(blocks[0].heading.as_ref().unwrap().text, "Use");
        assert_eq!(blocks[0].lead, "- Call it:");
        assert_eq!(blocks[0].language, "csharp");
        assert_eq!(blocks[0].code, "if (x)\n    Go();\n");
    }
}
