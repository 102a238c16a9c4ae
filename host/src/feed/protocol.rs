//! The part of NuGet's V3 protocol that finds one version of a package.
//!
//! ```text
//! the service index                     where the other two resources are
//! PackageBaseAddress/ID/index.json      every version, listed or not
//! RegistrationsBaseUrl/ID/index.json    which are unlisted or deprecated, in pages that may be inline
//! PackageBaseAddress/ID/V/ID.V.nupkg    the package
//! ```

use super::client::{Client, failed};
use super::version::{Version, Wanted};
use bytes::Bytes;
use interface::feed::Refusal;
use serde::Deserialize;
use serde_json::Value;
use url::Url;

const CONTENT: [&str; 1] = ["PackageBaseAddress/3.0.0"];
/// Best first: only 3.6.0 has the packages with SemVer 2 versions.
const REGISTRATIONS: [&str; 5] = [
    "RegistrationsBaseUrl/3.6.0",
    "RegistrationsBaseUrl/3.4.0",
    "RegistrationsBaseUrl",
    "RegistrationsBaseUrl/3.0.0-rc",
    "RegistrationsBaseUrl/3.0.0-beta",
];
/// How many versions are tried in the search for a listed one.
const MAX_UNLISTED: usize = 32;
const MAX_SUGGESTED: usize = 5;
const MAX_DEPRECATION: usize = 400;

#[derive(Deserialize)]
struct ServiceIndex {
    resources: Vec<Value>,
}

impl ServiceIndex {
    /// The address of the first of these types of resource, with no final slash.
    fn address(&self, types: &[&str]) -> Option<&str> {
        let find = |name: &&str| {
            let mut resources = self.resources.iter();
            resources.find(|resource| resource["@type"] == *name)
        };
        let address = types.iter().find_map(find)?["@id"].as_str()?;
        Some(address.trim_end_matches('/'))
    }
}

#[derive(Deserialize)]
struct VersionList {
    versions: Vec<String>,
}

#[derive(Default, Deserialize)]
struct Registration {
    items: Vec<Page>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Page {
    #[serde(rename = "@id")]
    url: String,
    lower: String,
    upper: String,
    items: Option<Vec<Leaf>>,
}

impl Page {
    fn covers(&self, version: &Version) -> bool {
        Version::parse(&self.lower).is_some_and(|lower| lower <= *version)
            && Version::parse(&self.upper).is_some_and(|upper| *version <= upper)
    }
}

#[derive(Deserialize)]
struct Leaf {
    #[serde(rename = "catalogEntry")]
    entry: Entry,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
struct Entry {
    version: String,
    listed: Option<bool>,
    deprecation: Option<Value>,
}

/// The version that a feed has for a request.
pub struct Release {
    /// Which it is.
    pub version: Version,
    /// The newest stable version that is listed.
    pub newest_stable: Option<Version>,
    /// Why it is deprecated, if it is.
    pub deprecation: Option<String>,
    url: String,
}

/// A feed that may be contacted.
pub struct Remote {
    /// Its service index.
    pub index: Url,
    /// What sends the requests.
    pub client: Client,
}

impl Remote {
    /// Chooses among the versions of the package with this id, which is in lower case.
    pub fn find(&self, id: &str, wanted: &Wanted) -> Result<Release, Refusal> {
        let services: Option<ServiceIndex> = self.client.document(self.index.as_str())?;
        let services = services.ok_or_else(|| failed("has no service index at its URL"))?;
        let content = services.address(&CONTENT);
        let content = content.ok_or_else(|| failed("has no PackageBaseAddress"))?;

        let list_url = format!("{content}/{id}/index.json");
        let list: Option<VersionList> = self.client.document(&list_url)?;
        let texts = list.ok_or(Refusal::NoSuchPackage)?.versions;
        let versions = texts.iter().filter_map(|text| Version::parse(text));
        let versions: Vec<_> = versions.collect();
        let all = Wanted::Newest(Vec::new()).among(&versions);
        let fitting = wanted.among(&versions);
        let Some(&best) = fitting.first() else {
            return Err(no_such_version(&all));
        };

        let mut registration = Registration::default();
        if let Some(base) = services.address(&REGISTRATIONS) {
            let url = format!("{base}/{id}/index.json");
            registration = self.client.document(&url)?.unwrap_or_default();
        }
        let version = self.first_listed(&mut registration, &fitting)?;
        let version = version.unwrap_or_else(|| best.clone());
        let newest = self.first_listed(&mut registration, &all)?;
        let entry = self.entry(&mut registration, &version)?;
        Ok(Release {
            url: format!("{content}/{id}/{version}/{id}.{version}.nupkg"),
            version,
            newest_stable: newest.filter(|newest| newest.is_stable),
            deprecation: entry.deprecation.as_ref().map(describe_deprecation),
        })
    }

    /// The bytes of a release's `.nupkg`.
    pub fn download(&self, release: &Release) -> Result<Bytes, Refusal> {
        let bytes = self.client.package(&release.url)?;
        bytes.ok_or_else(|| failed("lists the version, and lacks its file"))
    }

    fn first_listed(
        &self,
        registration: &mut Registration,
        versions: &[&Version],
    ) -> Result<Option<Version>, Refusal> {
        for &version in versions.iter().take(MAX_UNLISTED) {
            if self.entry(registration, version)?.listed != Some(false) {
                return Ok(Some(version.clone()));
            }
        }
        Ok(None)
    }

    /// What the registration says of a version, which may be nothing. Its page is fetched if need be.
    fn entry(&self, registration: &mut Registration, version: &Version) -> Result<Entry, Refusal> {
        let mut pages = registration.items.iter_mut();
        let Some(page) = pages.find(|page| page.covers(version)) else {
            return Ok(Entry::default());
        };
        if page.items.is_none() {
            let whole: Option<Page> = self.client.document(&page.url)?;
            page.items = Some(whole.and_then(|whole| whole.items).unwrap_or_default());
        }
        let mut entries = page.items.iter().flatten().map(|leaf| &leaf.entry);
        let found = entries.find(|entry| Version::parse(&entry.version).as_ref() == Some(version));
        Ok(found.cloned().unwrap_or_default())
    }
}

fn no_such_version(best_first: &[&Version]) -> Refusal {
    if best_first.is_empty() {
        return Refusal::NoSuchPackage;
    }
    let newest = best_first.iter().take(MAX_SUGGESTED);
    Refusal::NoSuchVersion {
        newest: newest.map(ToString::to_string).collect(),
    }
}

/// One line of bounded length, since the words are a stranger's.
fn describe_deprecation(deprecation: &Value) -> String {
    let reasons = deprecation["reasons"].as_array().into_iter().flatten();
    let reasons: Vec<_> = reasons.filter_map(Value::as_str).collect();
    let mut text = reasons.join(", ");
    if let Some(id) = deprecation["alternatePackage"]["id"].as_str() {
        text += &format!("; use {id} instead");
    }
    if let Some(message) = deprecation["message"].as_str() {
        text += &format!("; its authors say: {message}");
    }
    let words: Vec<_> = text.split_whitespace().collect();
    words.join(" ").chars().take(MAX_DEPRECATION).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn the_newest_type_of_a_resource_is_chosen() {
        let resources = vec![
            json!({ "@type": "RegistrationsBaseUrl", "@id": "old/" }),
            json!({ "@type": "RegistrationsBaseUrl/3.6.0", "@id": "new/" }),
        ];
        let services = ServiceIndex { resources };
        assert_eq!(services.address(&REGISTRATIONS), Some("new"));
        assert_eq!(services.address(&CONTENT), None);
    }

    #[test]
    fn a_deprecation_is_one_line() {
        let deprecation = json!({
            "reasons": ["Legacy", "Other"],
            "message": "Too\n\nold.",
            "alternatePackage": { "id": "B" },
        });
        assert_eq!(
            describe_deprecation(&deprecation),
            "Legacy, Other; use B instead; its authors say: Too old."
        );
    }
}
