//! What it means when Learn sends another view of a page than the one that was asked for.
//!
//! A view is a product and a version. Learn falls back when the version lacks the page, and also when
//! the page is another product's, which says nothing of the version:
//!
//! ```text
//! asked     given            so
//! net-6.0   net-10.0         .NET 6 lacks it
//! net-8.0   aspnetcore-9.0   ask again, for aspnetcore-8.0
//! net-8.0   net-9.0-pp       it comes from a package; ask again, for net-8.0-pp
//! ```

use crate::target::{Family, Version};
use crate::text::address::parameter;
use url::Url;

/// Ends the views of APIs that come from packages, which run on older versions than their own.
const PACKAGE_PROVIDED: &str = "-pp";

/// A view, such as `aspnetcore-8.0`.
struct View<'a> {
    product: &'a str,
    number: &'a str,
    /// [`PACKAGE_PROVIDED`], or nothing.
    suffix: &'a str,
}

impl<'a> View<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let plain = text.strip_suffix(PACKAGE_PROVIDED).unwrap_or(text);
        let (product, number) = plain.rsplit_once('-')?;
        Some(Self {
            product,
            number,
            suffix: &text[plain.len()..],
        })
    }

    fn is_same_family(&self, other: &Self) -> bool {
        // .NET Core became .NET.
        let is_runtime = |view: &Self| matches!(view.product, "net" | "netcore");
        let is_same_product =
            self.product == other.product || (is_runtime(self) && is_runtime(other));
        is_same_product && self.suffix == other.suffix
    }
}

/// Whether falling back from one view to the other shows that the first version lacks the page.
pub fn shows_absence(asked: &str, given: &str) -> bool {
    match (View::parse(asked), View::parse(given)) {
        (Some(asked), Some(given)) => asked.is_same_family(&given) && given.suffix.is_empty(),
        _ => false,
    }
}

/// Where to ask again, if `reached` is an API's page in another family than the one asked for.
pub fn second_url(reached: &Url) -> Option<Url> {
    if !reached.path().contains("/dotnet/api/") {
        return None;
    }
    let asked = parameter(reached, "viewFallbackFrom")?;
    let view = second_view(&asked, &parameter(reached, "view")?)?;
    let mut url = reached.clone();
    url.query_pairs_mut().clear().append_pair("view", &view);
    Some(url)
}

/// The asked version, in the given family. Only the products of modern .NET share their numbers.
fn second_view(asked: &str, given: &str) -> Option<String> {
    let is_modern =
        |view| Version::parse(view).is_some_and(|version| version.family == Family::Net);
    if !is_modern(asked) || !is_modern(given) {
        return None;
    }
    let asked = View::parse(asked)?;
    let given = View::parse(given)?;
    (!asked.is_same_family(&given))
        .then(|| format!("{}-{}{}", given.product, asked.number, given.suffix))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_fallback_within_a_family_shows_absence() {
        for (asked, given, is_absent, second) in [
            ("net-6.0", "net-10.0", true, None),
            ("netcore-3.1", "net-10.0", true, None),
            ("aspnetcore-6.0", "aspnetcore-9.0", true, None),
            ("net-8.0", "aspnetcore-9.0", false, Some("aspnetcore-8.0")),
            ("net-8.0", "net-maui-9.0", false, Some("net-maui-8.0")),
            ("net-8.0", "net-9.0-pp", false, Some("net-8.0-pp")),
            ("net-8.0-pp", "net-9.0-pp", false, None),
            ("netframework-4.8", "net-10.0", false, None),
            ("net-8.0", "azure-dotnet", false, None),
        ] {
            assert_eq!(shows_absence(asked, given), is_absent, "{asked} {given}");
            assert_eq!(
                second_view(asked, given).as_deref(),
                second,
                "{asked} {given}"
            );
        }
    }
}
