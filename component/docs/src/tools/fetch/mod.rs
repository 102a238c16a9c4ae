//! `fetch_dotnet_doc`: finds a page in the library or on the web, and gives the part that was asked for.

mod find;
mod stored;

use crate::call::Call;
use crate::failure::checked;
use crate::target::Target;
use crate::text::address::{address, parameter};
use crate::text::document::{Document, PageNote};
use crate::text::paging;
use interface::tools::FetchArguments;
use mcp::tool::Failure;
use percent_encoding::percent_decode_str;
use url::Url;

/// Runs the tool.
pub fn run(call: &Call, arguments: &FetchArguments) -> Result<String, Failure> {
    let url = checked_url(&arguments.url)?;
    let section = arguments
        .section
        .as_deref()
        .filter(|section| !section.trim().is_empty());
    if let Some(section) = section {
        checked("section", section)?;
    }
    let view = parameter(&url, "view").filter(|_| !call.target.is_argument);
    let target_of_view = view.as_deref().and_then(Target::of_view);
    let target = target_of_view.as_ref().unwrap_or(&call.target);

    let mut document = find::document(call, &url, target, view.as_deref())?;
    let whole = document.markdown.as_str();
    let mut text = whole;
    if let Some(section) = section {
        text = paging::section(whole, section)
            .ok_or_else(|| paging::no_such_section(whole, section))?;
    } else if let Some(anchor) = anchor(&url, &document) {
        match paging::section(whole, &anchor) {
            Some(section) => text = section,
            None => document.notes.push(PageNote::NoSuchAnchor(anchor)),
        }
    }

    let header = document.header(&[target.note()]);
    let number = arguments.page.unwrap_or(1) as usize;
    paging::reply(&header, text, number, "the same arguments")
}

fn checked_url(argument: &str) -> Result<Url, Failure> {
    let pasted = checked("url", argument)?;
    address(pasted).ok_or_else(|| {
        Failure::Invalid(format!(
            "`{pasted:.200}` is not a URL. Give one from a search result."
        ))
    })
}

/// The fragment of the URL that was asked for, or else of the one that the page has moved to.
fn anchor(asked: &Url, document: &Document) -> Option<String> {
    let anchor = match asked.fragment() {
        Some(fragment) => percent_decode_str(fragment)
            .decode_utf8_lossy()
            .into_owned(),
        None => document.url.split_once('#')?.1.to_owned(),
    };
    (!anchor.is_empty()).then_some(anchor)
}
