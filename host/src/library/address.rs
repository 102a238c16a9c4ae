//! Tells what a URL names, from its text alone.
//!
//! ```text
//! https://git.example.com/team/handbook.git          a repository
//! https://github.com/App-vNext/Polly/tree/main/docs  a repository, a branch and a folder
//! https://docs.example.com/guide/                    a site
//! ```

use super::manifest::Recipe;
use crate::usage::Usage;
use anyhow::{Result, bail, ensure};
use percent_encoding::percent_decode_str;
use url::{Host, Url};

/// On these hosts every `OWNER/NAME` is a repository, with or without `.git`.
const FORGES: [&str; 4] = ["github.com", "gitlab.com", "bitbucket.org", "codeberg.org"];
const LOCAL_DOMAINS: [&str; 4] = ["localhost", "local", "internal", "arpa"];

/// A repository or a site that the user wants to add.
#[derive(Debug)]
pub struct Address {
    /// What is fetched.
    pub location: String,
    /// What to call its set, if the user does not say.
    pub name: String,
    /// How it is read.
    pub recipe: Recipe,
}

impl Address {
    /// `None` if the text is no URL. `content` and `base_url` are the user's options.
    pub fn parse(
        text: &str,
        content: Option<&str>,
        base_url: Option<&str>,
    ) -> Result<Option<Self>> {
        let text = text.trim();
        let base_url = base_url.map(String::from);
        let repository = match Url::parse(text) {
            Ok(mut url) if matches!(url.scheme(), "http" | "https" | "ssh" | "file") => {
                ensure!(
                    url.password().is_none(),
                    Usage(
                        "the URL cannot hold a password; git takes one from its credential helper"
                            .into()
                    )
                );
                url.set_fragment(None);
                if url.scheme().starts_with("http") {
                    // Azure DevOps puts the organisation's name here, and others a token.
                    let _ = url.set_username("");
                }
                match Repository::at(&url) {
                    Some(repository) => repository,
                    None => return Self::of_site(&url, content, base_url).map(Some),
                }
            }
            // The short form of an SSH address, such as `git@example.com:team/docs.git`.
            _ if index::regex!(r"^\w[\w.-]*@\w[\w.-]*:").is_match(text) => Repository::whole(text),
            _ => return Ok(None),
        };
        let path = repository.location.trim_end_matches(".git");
        let name = path.trim_end_matches('/').rsplit(['/', ':']).next();
        Ok(Some(Self {
            name: decoded(name.unwrap_or_default()),
            recipe: Recipe::Repository {
                content: content.map_or(repository.folder, String::from),
                base_url,
                branch: repository.branch,
            },
            location: repository.location,
        }))
    }

    fn of_site(url: &Url, content: Option<&str>, base_url: Option<String>) -> Result<Self> {
        ensure!(
            content.is_none(),
            Usage("a site takes no --content; put the folder in the URL, or end a repository's URL in .git".into())
        );
        let root = super::crawl::root_of(url);
        let host = root.host_str().unwrap_or_default();
        let name = format!("{}{}", host.trim_start_matches("www."), root.path());
        Ok(Self {
            location: url.to_string(),
            name: decoded(&name),
            recipe: Recipe::Site { base_url },
        })
    }
}

struct Repository {
    location: String,
    branch: Option<String>,
    folder: String,
}

impl Repository {
    fn whole(location: &str) -> Self {
        Self {
            location: location.trim_end_matches('/').into(),
            branch: None,
            folder: String::new(),
        }
    }

    /// `None` if the URL is a site's.
    fn at(url: &Url) -> Option<Self> {
        if !url.scheme().starts_with("http") {
            return Some(Self::whole(url.as_str()));
        }
        let path = url.path().trim_matches('/');
        let parts: Vec<&str> = path.split('/').collect();
        let origin = url.origin().ascii_serialization();
        let is_forge = url.host_str().is_some_and(|host| FORGES.contains(&host));
        if is_forge && let [owner, name, "tree", branch, folder @ ..] = parts.as_slice() {
            return Some(Self {
                location: format!("{origin}/{owner}/{name}"),
                branch: Some(decoded(branch)),
                folder: decoded(&folder.join("/")),
            });
        }
        let is_repository =
            path.ends_with(".git") || parts.contains(&"_git") || (is_forge && parts.len() == 2);
        is_repository.then(|| Self::whole(&format!("{origin}/{path}")))
    }
}

fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

/// Checks a repository's address that a package or another repository gave, and not the user. If that one
/// `is_public`, anyone may have written the address.
pub(super) fn followable(address: &str, is_public: bool) -> Result<Url> {
    let url = Url::parse(address).ok();
    let Some(mut url) = url.filter(|url| url.scheme() == "https") else {
        bail!("its repository is not at an https:// address");
    };
    // Azure DevOps puts the organisation's name here. A credential is git's to find.
    let _ = url.set_username("");
    let _ = url.set_password(None);
    ensure!(
        !is_public || is_on_the_internet(&url),
        "its repository, {url}, is not at a public address"
    );
    Ok(url)
}

/// A stranger has no business with this machine or its network. Only the name is judged.
fn is_on_the_internet(url: &Url) -> bool {
    let Some(Host::Domain(name)) = url.host() else {
        return false;
    };
    let last_label = name.trim_end_matches('.').rsplit_once('.');
    url.port().is_none() && last_label.is_some_and(|(_, label)| !LOCAL_DOMAINS.contains(&label))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Address {
        Address::parse(text, None, None).unwrap().expect(text)
    }

    #[test]
    fn repositories_are_told_from_sites() {
        for (text, is_repository, name) in [
            ("https://a.example/team/docs.git", true, "docs"),
            ("https://github.com/team/docs/", true, "docs"),
            ("https://org@a.example/org/_git/My%20Wiki", true, "My Wiki"),
            ("git@a.example:docs.git", true, "docs"),
            ("ssh://git@a.example/team/docs", true, "docs"),
            ("https://a.example/team/docs", false, "a.example/team/docs/"),
            ("https://www.a.example/llms.txt", false, "a.example/"),
        ] {
            let address = parse(text);
            let found = matches!(address.recipe, Recipe::Repository { .. });
            assert_eq!((found, address.name.as_str()), (is_repository, name));
        }
    }

    #[test]
    fn a_forges_page_names_a_branch_and_a_folder() {
        let address = parse("https://github.com/team/app/tree/v2/docs/en");
        assert_eq!(address.location, "https://github.com/team/app");
        let expected = Recipe::Repository {
            content: "docs/en".into(),
            base_url: None,
            branch: Some("v2".into()),
        };
        assert_eq!(address.recipe, expected);
    }

    #[test]
    fn paths_and_packages_are_no_addresses() {
        for text in ["docs", r"C:\docs", "nuget:Polly@8.0.0", "a@b/docs"] {
            let address = Address::parse(text, None, None).unwrap();
            assert!(address.is_none(), "{text}");
        }
    }

    #[test]
    fn a_password_is_refused_and_not_repeated() {
        let error = Address::parse("https://me:heron@a.example/b.git", None, None).unwrap_err();
        assert!(error.is::<Usage>() && !error.to_string().contains("heron"));
    }
}
