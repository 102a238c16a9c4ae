//! Which moniker Learn knows a version by, which depends on the page's product.

use super::number::{Family, Version};
use crate::dotnet::urls::LEARN;

const API_REFERENCE: &str = "/dotnet/api/";

/// The paths that belong to a product with monikers of its own, and that product.
const PRODUCTS: [(&str, &str); 7] = [
    ("/aspnet/core/", "aspnetcore"),
    ("/dotnet/api/microsoft.aspnetcore.", "aspnetcore"),
    ("/dotnet/maui/", "net-maui"),
    ("/dotnet/api/microsoft.maui.", "net-maui"),
    ("/dotnet/api/microsoft.entityframeworkcore.", "efcore"),
    ("/dotnet/api/system.windows.", "windowsdesktop"),
    ("/dotnet/api/system.xaml.", "windowsdesktop"),
];

impl Version {
    /// The `view` that asks Learn for this version of the page with this key, if the page has versions.
    pub fn view(self, key: &str) -> Option<String> {
        let path = key.strip_prefix(LEARN)?;
        let product = self.product_at(path)?;
        Some(format!("{product}-{}", self.number()))
    }

    fn product_at(self, path: &str) -> Option<&'static str> {
        if self.family == Family::Net {
            for (prefix, product) in PRODUCTS {
                if path.starts_with(prefix) {
                    return Some(product);
                }
            }
        }
        let runtime = match self.family {
            Family::Net if self.is_core() => "netcore",
            Family::Net => "net",
            Family::Framework => "netframework",
            Family::Standard => "netstandard",
        };
        path.starts_with(API_REFERENCE).then_some(runtime)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_view_names_the_product_of_the_page() {
        for (version, path, view) in [
            ("8", "/aspnet/core/mvc/", Some("aspnetcore-8.0")),
            ("8", "/dotnet/api/system.string/", Some("net-8.0")),
            ("3.1", "/dotnet/api/system.string/", Some("netcore-3.1")),
            (
                "net48",
                "/dotnet/api/system.xaml.a/",
                Some("netframework-4.8"),
            ),
            ("net48", "/aspnet/core/mvc/", None),
            ("8", "/dotnet/csharp/", None),
        ] {
            let version = Version::parse(version).unwrap();
            assert_eq!(version.view(&format!("{LEARN}{path}")).as_deref(), view);
        }
    }
}
