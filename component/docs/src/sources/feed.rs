//! Packages that the library lacks, which the host gets and lends for the length of a call.
//!
//! The call judges an id's words, and the host then decides whether it may be sent. It alone knows every private
//! set and where each package was restored from, and it can still read a private package that is on the machine.

use crate::call::Call;
use index::format::api::ApiSet;
use index::format::file;
use index::format::manifest::{Kind, Set};
use index::format::pages::PageSet;
use interface::feed::{Lent, Obtained, Refusal, Request};

/// One version of a package, with its sets open.
pub struct Package {
    /// What the host says of it.
    pub info: Obtained,
    /// Its API, unless it has no assemblies.
    pub api: Vec<(Set, ApiSet)>,
    /// Its own pages. A reference pack has none.
    pub pages: Option<(Set, PageSet)>,
}

/// Gets a package. With no version it is the newest stable one, and `8` or `8.0` is the newest of a series.
pub fn obtain(call: &Call, id: &str, version: Option<&str>) -> Result<Package, Refusal> {
    let info = call.obtain(&Request::new(id, version)?)?;
    let unreadable = |error: file::Error| Refusal::Failed(error.to_string());
    let mut api = Vec::new();
    let mut pages = None;
    for Lent { number, set } in info.sets.iter().cloned() {
        let file = call.library.lent_file(number);
        if set.kind == Kind::Api {
            api.push((set, ApiSet::open(file).map_err(unreadable)?));
        } else {
            pages = Some((set, PageSet::open(file).map_err(unreadable)?));
        }
    }
    Ok(Package { info, api, pages })
}
