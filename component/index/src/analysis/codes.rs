//! Decides which page explains a diagnostic code, such as `CS0246`, when several name it.

use super::page::Page;
use crate::dotnet::diagnostic_codes;
use crate::format::pages::Section;

/// A page that lists more codes than this is the catch-all for those that have no page.
const MAX_KEYWORDS: usize = 150;

/// Where a code is named, from the surest sign that the page is about it to the least sure.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Evidence {
    Title,
    Keywords,
    OldUrl,
    Heading,
}

/// A page's claim to a code. Claims sort with the strongest first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Claim {
    evidence: Evidence,
    pub code: String,
    pub page: u32,
}

/// The claims that the page with this number makes itself.
pub(super) fn of_page(page: &Page, sections: &[Section], number: u32) -> Vec<Claim> {
    let mut claims: Vec<Claim> = claims_in(&page.title, Evidence::Title, number).collect();
    if page.codes.len() <= MAX_KEYWORDS {
        for keyword in &page.codes {
            claims.extend(claims_in(keyword, Evidence::Keywords, number));
        }
    }
    for section in sections {
        claims.extend(claims_in(&section.heading, Evidence::Heading, number));
    }
    claims
}

/// The claims that a page inherits from one that was named for a code, and now redirects to it.
pub(super) fn of_redirect(old_url: &str, page: u32) -> impl Iterator<Item = Claim> {
    let path = old_url.trim_end_matches('/');
    let name = path.rsplit('/').next().unwrap_or_default();
    claims_in(name, Evidence::OldUrl, page)
}

fn claims_in(text: &str, evidence: Evidence, page: u32) -> impl Iterator<Item = Claim> {
    diagnostic_codes(text).map(move |code| Claim {
        evidence,
        code,
        page,
    })
}
