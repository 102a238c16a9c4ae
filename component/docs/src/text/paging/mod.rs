//! Cuts a page into replies of at most 8 KB.
//!
//! The first reply of a long page ends with an outline, so that the reader can ask for one section
//! without reading each part in turn:
//!
//! ```text
//! ---
//! Part 1 of 3. To continue, call fetch_dotnet_doc with the same arguments and `page` 2, or with a `section`.
//!
//! Outline:
//! - Create the model (part 1)
//! - Migrations (part 2)
//! ```

mod outline;
mod parts;

pub use outline::{no_such_section, section};

use super::shorten::shorten;
use mcp::tool::Failure;

/// In place of a part's number, asks for all the parts as one.
pub const WHOLE: usize = usize::MAX;
/// In bytes. A header and a part, with their fences and footer, stay under 8,000.
const MAX_HEADER: usize = 700;

/// One part of `text`, under `header`. Parts are numbered from 1. `again` says which arguments get
/// the next one.
pub fn reply(header: &str, text: &str, number: usize, again: &str) -> Result<String, Failure> {
    if number == WHOLE {
        return Ok(format!("{header}\n\n{text}"));
    }
    let parts = parts::split(text, outline::MAX_LISTING);
    let count = parts.len();
    let Some(part) = number.checked_sub(1).and_then(|at| parts.get(at)) else {
        return Err(Failure::Invalid(format!(
            "There is no part {number}. `page` must be from 1 to {count}."
        )));
    };
    let header = shorten(header, MAX_HEADER);
    let body = text[part.range.clone()].trim_end();
    let mut reply = format!("{header}\n\n{}{body}{}\n", part.reopening, part.closing);
    if count == 1 {
        return Ok(reply);
    }

    reply += &format!("\n---\nPart {number} of {count}.");
    if number < count {
        let next = number + 1;
        reply += &format!(
            " To continue, call fetch_dotnet_doc with {again:.200} and `page` {next}, or with a `section`."
        );
    }
    if number == 1 {
        let listing = outline::listing(text, &parts);
        if !listing.is_empty() {
            reply += &format!("\n\nOutline:\n{listing}");
        }
    }
    Ok(reply)
}

#[cfg(test)]
mod tests {
    use super::{outline, parts, reply};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    #[test]
    fn a_short_page_is_one_part_with_no_footer() {
        let only = reply("Header", "Text.\n\n", 1, "").ok();
        assert_eq!(only.as_deref(), Some("Header\n\nText.\n"));
        assert!(reply("Header", "Text.", 0, "").is_err());
        assert!(reply("Header", "Text.", 2, "").is_err());
    }

    fn block() -> impl Strategy<Value = String> {
        prop_oneof![
            "## [a-zé ]{1,60}\n\n",
            "[a-z é✓]{0,900}\n\n",
            "[a-zé]{3500,4000}\n",
            prop::collection::vec("[a-z #é]{0,80}\n", 0..200)
                .prop_map(|lines| format!("```csharp\n{}```\n\n", lines.concat())),
        ]
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn parts_join_to_the_whole_and_each_is_small_closed_markdown(blocks in prop::collection::vec(block(), 0..20)) {
            let page = blocks.concat();
            let parts = parts::split(&page, outline::MAX_LISTING);
            let joined: String = parts.iter().map(|part| &page[part.range.clone()]).collect();
            prop_assert_eq!(&joined, &page);
            for number in 1..=parts.len() {
                let reply = reply(&"h".repeat(2000), &page, number, "the same `url`").unwrap();
                let fences = reply.lines().filter(|line| line.starts_with("```")).count();
                prop_assert!(reply.len() <= 8000, "{} bytes", reply.len());
                prop_assert_eq!(fences % 2, 0);
            }
        }
    }
}
