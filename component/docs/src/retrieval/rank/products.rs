//! Compares the products that a query names with the one that a page is about.
//!
//! ```text
//! WPF data binding    /dotnet/desktop/wpf/…  is named    /dotnet/maui/…  is a rival    /dotnet/csharp/…  is neither
//! ```

use crate::retrieval::query::Query;
use crate::retrieval::query::phrases::Phrases;

/// The phrases that name each product, and the parts of its pages' URLs. A page is of the first that fits.
#[rustfmt::skip]
const PRODUCTS: [(&[&str], &[&str]); 14] = [
    (&["blazor "], &["/blazor"]),
    (&["signalr "], &["/signalr/"]),
    (&["grpc "], &["/grpc/"]),
    (&["asp.net ", "aspnet", "mvc ", "razor ", "kestrel ", "web api ", "minimal api", "blazor ", "signalr "], &["/aspnet/"]),
    (&["ef6 ", "entity framework 6 "], &["/ef/ef6/"]),
    (&["ef ", "efcore ", "entity framework ", "dbcontext "], &["/ef/"]),
    (&["maui ", "xamarin "], &["/dotnet/maui/"]),
    (&["wpf "], &["/wpf/"]),
    (&["winforms ", "windows forms "], &["/winforms/"]),
    (&["wcf "], &["/wcf/"]),
    (&["aspire ", "apphost "], &["/dotnet/aspire/", "//aspire.dev/"]),
    (&["semantic kernel "], &["/semantic-kernel/"]),
    (&["agent framework "], &["/agent-framework/"]),
    (&["nuget ", "nupkg ", "nuspec "], &["/nuget/"]),
];

/// Which of the products a query names.
pub struct Named([bool; PRODUCTS.len()]);

/// What a page's product is to a query.
#[derive(Debug, PartialEq)]
pub enum Relation {
    Named,
    Rival,
    Neither,
}

impl Named {
    pub fn by(query: &Query) -> Self {
        let phrases = Phrases::of(&query.words);
        Self(PRODUCTS.map(|(names, _)| phrases.has_any(names)))
    }

    pub fn relation(&self, url: &str) -> Relation {
        if !self.0.contains(&true) {
            return Relation::Neither;
        }
        let is_its_product =
            |(_, parts): &(_, &[&str])| parts.iter().any(|part| url.contains(part));
        match PRODUCTS.iter().position(is_its_product) {
            Some(product) if self.0[product] => Relation::Named,
            Some(_) => Relation::Rival,
            None => Relation::Neither,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_is_a_rival_only_if_another_product_is_named() {
        for (words, url, expected) in [
            ("wpf binding", "/dotnet/desktop/wpf/a", Relation::Named),
            ("wpf binding", "/dotnet/maui/a", Relation::Rival),
            ("wpf binding", "/dotnet/csharp/a", Relation::Neither),
            ("blazor cors", "/aspnet/core/security/cors", Relation::Named),
            ("binding", "/dotnet/maui/a", Relation::Neither),
        ] {
            let query = Query {
                words: words.split(' ').map(String::from).collect(),
                ..Query::default()
            };
            assert_eq!(Named::by(&query).relation(url), expected, "{words} {url}");
        }
    }
}
