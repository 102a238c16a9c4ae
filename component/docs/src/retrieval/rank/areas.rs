//! Demotes pages in areas that few questions are about, unless this one says that it is.
//!
//! ```text
//! data binding        a WPF page is of another product
//! WPF data binding    it is not
//! ```

use super::weights::early;
use index::dotnet::area::Area;

const LEGACY_AREAS: u16 =
    Area::Framework.bit() | Area::VisualBasic.bit() | Area::FSharp.bit() | Area::Ef6.bit();
const PRODUCTS: u16 = Area::Desktop.bit()
    | Area::Maui.bit()
    | Area::Aspire.bit()
    | Area::Agents.bit()
    | Area::Blazor.bit()
    | Area::MachineLearning.bit();
const SIDE_TOPICS: u16 = Area::Changes.bit()
    | Area::Diagnostics.bit()
    | Area::Specification.bit()
    | Area::Architecture.bit();

/// The reasons to demote one page. Each is 1 or 0, as the feature of the same name is.
pub struct Demotions {
    pub legacy_area: f32,
    pub other_product: f32,
    pub side_topic: f32,
    pub hub_page: f32,
}

impl Demotions {
    /// Both arguments have the [`Area::bit`] of each of their areas.
    pub fn new(page_areas: u16, asked_areas: u16) -> Self {
        let unasked = page_areas & !asked_areas;
        let is_in = |areas: u16| f32::from(unasked & areas != 0);
        Self {
            legacy_area: is_in(LEGACY_AREAS),
            other_product: is_in(PRODUCTS),
            side_topic: is_in(SIDE_TOPICS),
            hub_page: is_in(Area::Hub.bit()),
        }
    }

    /// What they add to a page's score until the finalists are chosen. It is never above 0.
    pub fn early_penalty(&self) -> f32 {
        early::LEGACY_AREA * self.legacy_area
            + early::OTHER_PRODUCT * self.other_product
            + early::SIDE_TOPIC * self.side_topic
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_area_that_was_not_asked_for_demotes() {
        let page = Area::Blazor.bit() | Area::Changes.bit();
        let cases = [
            (0, early::OTHER_PRODUCT + early::SIDE_TOPIC),
            (Area::Blazor.bit(), early::SIDE_TOPIC),
            (page, 0.0),
        ];
        for (asked, penalty) in cases {
            assert_eq!(Demotions::new(page, asked).early_penalty(), penalty);
        }
    }
}
