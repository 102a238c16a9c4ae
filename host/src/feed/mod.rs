//! Gets the packages that a call names, and lends their sets to its instance. Each module calls only those
//! below it:
//!
//! ```text
//! source           Does the package come from this machine or from the feed?
//! sets             What are its API and its pages?
//! cache            Has it been downloaded or indexed before?
//! installed        Has .NET put it on this machine?
//! nuget_config     Which `nuget.config` files apply to the workspace?
//! package_sources  Do those files let nuget.org be asked?
//! privacy          May its id be sent?
//! well_known       Does everybody know it?
//! protocol         Which versions does the feed have, and where?
//! client           Where may a request go, and with which credential?
//! version          Which version does a request mean?
//! ```

mod cache;
mod client;
mod installed;
mod nuget_config;
mod package_sources;
mod privacy;
mod protocol;
mod sets;
mod source;
mod version;
mod well_known;

pub use source::warn_if_exposed;

use crate::library::{MappedSet, Snapshot};
use crate::options::Config;
use interface::feed::{Lent, Obtained, Refusal, Request};
use source::{Package, Sources};
use std::sync::Arc;
use std::time::{Duration, Instant};
use tokio::sync::Mutex;

/// How many packages are obtained at once.
const LANES: usize = 4;
/// How many sets one instance may be lent.
const MAX_LENT: usize = 32;
/// One part in this many of a call's time is kept for the answer. It may wait for packages for the rest.
const ANSWER_SHARE: u32 = 5;
/// An instance that has waited for longer is not reused, so the next call has all of its own time.
const NEGLIGIBLE_WAIT: Duration = Duration::from_secs(1);

/// The source of packages that every instance shares. The default gives none.
#[derive(Clone, Default)]
pub struct Feed {
    sources: Option<Arc<Sources>>,
    /// An id always takes the same lane, so calls that want one package download and index it once.
    lanes: [Arc<Mutex<()>>; LANES],
    patience: Duration,
}

impl Feed {
    /// Checks the feed's options. `time_limit` is that of a call.
    pub fn new(config: &Config, time_limit: Duration) -> anyhow::Result<Self> {
        Ok(Self {
            sources: Sources::new(config)?.map(Arc::new),
            lanes: Default::default(),
            patience: time_limit - time_limit / ANSWER_SHARE,
        })
    }

    /// Where a package is, once it has been downloaded if need be, and whether nuget.org sent it. It blocks,
    /// and is for a command of the user's.
    pub fn locate(
        config: &Config,
        request: &Request,
        snapshot: &Snapshot,
    ) -> anyhow::Result<(std::path::PathBuf, bool)> {
        let sources = Sources::new(config)?;
        let locate = || sources.ok_or(Refusal::Off)?.locate(request, snapshot);
        tokio::task::block_in_place(locate)
            .map_err(|refusal| anyhow::anyhow!("{} could not be read: {refusal}", request.id))
    }

    /// Work that has begun goes on if this is dropped, so that a later call finds it done.
    async fn obtain(
        &self,
        request: Request,
        has_public_words: bool,
        snapshot: Arc<Snapshot>,
    ) -> Result<Package, Refusal> {
        let sources = self.sources.clone().ok_or(Refusal::Off)?;
        let lane = crc32fast::hash(request.id.to_lowercase().as_bytes()) as usize % LANES;
        let turn = self.lanes[lane].clone().lock_owned().await;
        let work = tokio::task::spawn_blocking(move || {
            let _turn = turn;
            sources.obtain(&request, has_public_words, &snapshot)
        });
        let outcome = work.await;
        outcome.map_err(|_| Refusal::Failed("the reader failed on it".into()))?
    }
}

/// What one instance has had from the feed.
pub struct Loans {
    feed: Feed,
    /// They are numbered on from the snapshot's.
    sets: Vec<MappedSet>,
    waited: Duration,
}

impl Loans {
    /// The loans of a new instance.
    pub fn new(feed: Feed) -> Self {
        Self {
            feed,
            sets: Vec::new(),
            waited: Duration::ZERO,
        }
    }

    /// Answers `feed.get`.
    pub async fn get(
        &mut self,
        id: &str,
        version: Option<&str>,
        has_public_words: bool,
        snapshot: Arc<Snapshot>,
    ) -> Result<Obtained, Refusal> {
        let request = Request::new(id, version)?;
        if self.sets.len() >= MAX_LENT {
            return Err(Refusal::Failed("the call names too many packages".into()));
        }
        let first_number = snapshot.sets.len();
        let started_at = Instant::now();
        let patience = self.feed.patience.saturating_sub(self.waited);
        let obtaining = self.feed.obtain(request, has_public_words, snapshot);
        let outcome = tokio::time::timeout(patience, obtaining).await;
        self.waited += started_at.elapsed();

        let Package { mut info, sets } = outcome.map_err(|_| Refusal::Pending)??;
        for mapped in sets {
            info.sets.push(Lent {
                number: (first_number + self.sets.len()) as u32,
                set: mapped.stored.set.clone(),
            });
            self.sets.push(mapped);
        }
        Ok(info)
    }

    /// The set at this place among those that were lent.
    pub fn set(&self, place: usize) -> Option<&MappedSet> {
        self.sets.get(place)
    }

    /// Whether the instance is as good as new.
    pub fn is_clear(&self) -> bool {
        self.sets.is_empty() && self.waited < NEGLIGIBLE_WAIT
    }
}
