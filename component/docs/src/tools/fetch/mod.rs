//! `fetch_dotnet_doc`: finds a page in the library or on the web, and gives the part that was asked for.

mod entry_points;
mod find;
mod package;
mod stored;

pub use stored::is_stored;

use crate::call::Call;
use crate::failure::checked;
use crate::target::Target;
use crate::text::address::{WRAPPING, address, parameter};
use crate::text::document::{Document, PageNote};
use crate::text::paging;
use index::dotnet::package_url::Named;
use interface::tools::FetchArguments;
use mcp::tool::Failure;
use percent_encoding::percent_decode_str;
use url::Url;

/// Runs the tool.
pub fn run(call: &Call, arguments: &FetchArguments) -> Result<String, Failure> {
    let pasted = checked("url", &arguments.url)?;
    let section = arguments
        .section
        .as_deref()
        .filter(|section| !section.trim().is_empty());
    if let Some(section) = section {
        checked("section", section)?;
    }
    let number = call.part(arguments.page);
    if let Some(named) = Named::parse(pasted.trim_matches(WRAPPING)) {
        let anchor = pasted.split_once('#').map(|(_, anchor)| anchor);
        return read_package(call, named, section, anchor, number);
    }
    let url = checked_url(pasted)?;
    let view = parameter(&url, "view").filter(|_| !call.target.is_argument);
    let target_of_view = view.as_deref().and_then(Target::of_view);
    let target = target_of_view.as_ref().unwrap_or(&call.target);

    let mut document = find::document(call, &url, target, view.as_deref())?;
    let whole = document.markdown.as_str();
    let mut text = whole;
    if let Some(section) = section {
        text = paging::section(whole, section)
            .ok_or_else(|| paging::no_such_section(whole, section))?;
    } else if let Some(anchor) = anchor(&url, &document).filter(|_| call.is_paged) {
        match paging::section(whole, &anchor) {
            Some(section) => text = section,
            None => document.notes.push(PageNote::NoSuchAnchor(anchor)),
        }
    }

    let header = document.header(&[target.note()]);
    paging::reply(&header, text, number, "the same arguments")
}

fn read_package(
    call: &Call,
    named: Named,
    section: Option<&str>,
    anchor: Option<&str>,
    number: usize,
) -> Result<String, Failure> {
    let document = package::document(call, named)?;
    let whole = document.markdown.as_str();
    let text = match section {
        Some(section) => paging::section(whole, section)
            .ok_or_else(|| paging::no_such_section(whole, section))?,
        // The gallery's anchors name its tabs, and no heading.
        None => anchor
            .and_then(|anchor| paging::section(whole, anchor))
            .unwrap_or(whole),
    };
    let no_notes: [&str; 0] = [];
    paging::reply(
        &document.header(&no_notes),
        text,
        number,
        "the same arguments",
    )
}

fn checked_url(pasted: &str) -> Result<Url, Failure> {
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
