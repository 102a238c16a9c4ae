//! The input of analysis.

/// A page to index.
#[derive(Default)]
pub struct Page {
    /// Its absolute address.
    pub url: String,
    /// Its title, as plain text.
    pub title: String,
    /// Its description, as plain text.
    pub summary: String,
    /// Its text, in the dialect that [`crate::markdown`] describes.
    pub markdown: String,
    /// The moniker range of the whole page; empty if it fits every version.
    pub versions: String,
    /// Diagnostic codes that the page says it explains.
    pub codes: Vec<String>,
    /// The text of the links and table-of-contents entries that lead to it.
    pub link_texts: Vec<String>,
    /// The numbers of the pages of its set that it links to, in order.
    pub links: Vec<u32>,
}
