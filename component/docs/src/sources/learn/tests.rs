//! The client's redirects, retry and fallbacks, against replies held in memory.

use super::{Error, FULL_WAIT, Hits, Learn, json_api};
use crate::scope::Scope;
use crate::target::Target;
use crate::text::document::Document;
use http::StatusCode;
use interface::settings::DocsSettings;
use mcp::audit::Record;
use mcp::memory::MemoryPlatform;
use mcp::platform::{Incoming, NetError, Outgoing, Platform};
use serde_json::json;
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Duration;
use url::Url;

const A: &str = "https://learn.microsoft.com/en-us/dotnet/a";
const B: &str = "https://learn.microsoft.com/en-us/dotnet/b";
const SEARCH: &str = "https://learn.microsoft.com/api/search";

type Change = fn(&MemoryPlatform);

/// A [`MemoryPlatform`] that counts rounds of requests, and whose replies can change after the first.
#[derive(Default)]
struct Network {
    memory: MemoryPlatform,
    rounds: Cell<usize>,
    after_first_round: RefCell<Option<Change>>,
}

impl Platform for Network {
    fn send(&self, requests: Vec<Outgoing>, limit: Duration) -> Vec<Result<Incoming, NetError>> {
        self.rounds.set(self.rounds.get() + 1);
        let replies = self.memory.send(requests, limit);
        if let Some(change) = self.after_first_round.take() {
            change(&self.memory);
        }
        replies
    }

    fn now(&self) -> Duration {
        self.memory.now()
    }

    fn ticks(&self) -> Duration {
        self.memory.ticks()
    }

    fn random(&self) -> u64 {
        self.memory.random()
    }

    fn admit(&self, caller: &str) -> u32 {
        self.memory.admit(caller)
    }

    fn record(&self, record: &Record) {
        self.memory.record(record);
    }
}

struct Fixture {
    network: Rc<Network>,
    learn: Learn,
}

impl Fixture {
    fn new() -> Self {
        Self::with(&DocsSettings::default())
    }

    fn with(settings: &DocsSettings) -> Self {
        let network = Rc::new(Network::default());
        let learn = Learn::new(settings, network.clone());
        Self { network, learn }
    }

    fn site(&self) -> &MemoryPlatform {
        &self.network.memory
    }

    fn after_first_round(&self, change: Change) {
        self.network.after_first_round.replace(Some(change));
    }

    fn page(&self, url: &str) -> Result<Document, Error> {
        self.learn
            .page(&Url::parse(url).unwrap(), &any_version(), None, FULL_WAIT)
    }

    fn search(&self, scope: &str) -> Result<Hits, Error> {
        let scope = Scope::named(Some(scope), &[]).unwrap();
        self.learn.search("span", &scope, "en-us", 5, FULL_WAIT)
    }
}

fn any_version() -> Target {
    Target::choose(None, None, None, 10).unwrap()
}

fn markdown() -> Result<Incoming, NetError> {
    let reply = http::Response::builder().header("content-type", "text/markdown");
    Ok(reply.body(b"# Title\n\nText.\n".to_vec()).unwrap())
}

fn redirect(location: &str) -> Result<Incoming, NetError> {
    let reply = http::Response::builder()
        .status(301)
        .header("location", location);
    Ok(reply.body(Vec::new()).unwrap())
}

fn results(urls: &[&str]) -> String {
    let result = |url: &&str| json!({ "url": url, "title": "Title", "description": "Some text." });
    let results: Vec<_> = urls.iter().map(result).collect();
    json!({ "results": results }).to_string()
}

/// How the URL of a search for `words` with these options starts.
fn search_url(words: &str, options: &[(&str, &str)]) -> String {
    let mut parameters = vec![("search", words), ("locale", "en-us")];
    parameters.extend_from_slice(options);
    json_api::request("/api/search", &parameters).url.into()
}

#[test]
fn a_redirect_is_followed_and_the_page_has_its_new_url() {
    let fixture = Fixture::new();
    fixture.site().reply_with(A, redirect("b"));
    fixture.site().reply_with(B, markdown());
    let page = fixture.page(A).unwrap();
    assert_eq!(page.url, B);
    assert_eq!(page.provenance, "Microsoft Learn, live");
}

#[test]
fn redirects_in_a_loop_end() {
    let fixture = Fixture::new();
    fixture.site().reply_with(A, redirect(B));
    fixture.site().reply_with(B, redirect(A));
    assert_eq!(fixture.page(A).unwrap_err(), Error::Loop);
    assert_eq!(fixture.site().requests().len(), 7);
}

#[test]
fn a_redirect_to_another_site_is_not_followed() {
    let fixture = Fixture::new();
    fixture
        .site()
        .reply_with(A, redirect("https://other.example/a?key=1"));
    assert_eq!(
        fixture.page(A).unwrap_err(),
        Error::Elsewhere("https://other.example/a".into())
    );
    assert_eq!(fixture.site().requests(), [A]);
}

#[test]
fn a_mirror_shows_only_on_the_wire() {
    let fixture = Fixture::with(&DocsSettings {
        learn_url: Some("https://mirror.example/".into()),
        ..DocsSettings::default()
    });
    let mirrored_a = "https://mirror.example/en-us/dotnet/a";
    let mirrored_b = "https://mirror.example/en-us/dotnet/b";
    fixture.site().reply_with(mirrored_a, redirect(mirrored_b));
    fixture.site().reply_with(mirrored_b, markdown());
    assert_eq!(fixture.page(A).unwrap().url, B);
    assert!(matches!(
        fixture.page("https://aspire.dev/a"),
        Err(Error::Elsewhere(_))
    ));
    assert_eq!(fixture.site().requests(), [mirrored_a, mirrored_b]);
}

#[test]
fn nothing_is_sent_when_offline() {
    let fixture = Fixture::with(&DocsSettings {
        offline: true,
        ..DocsSettings::default()
    });
    assert_eq!(fixture.page(A).unwrap_err(), Error::Offline);
    assert!(fixture.site().requests().is_empty());
}

#[test]
fn only_a_failure_that_may_pass_is_retried_and_only_once() {
    for (status, requests) in [(503, 2), (429, 1), (404, 1)] {
        let fixture = Fixture::new();
        fixture.site().reply(A, status, "");
        assert!(fixture.page(A).is_err());
        assert_eq!(fixture.site().requests().len(), requests, "{status}");
    }
    for (error, requests) in [
        (NetError::Failed("reset".into()), 2),
        (NetError::Timeout, 1),
    ] {
        let fixture = Fixture::new();
        fixture.site().reply_with(A, Err(error.clone()));
        assert_eq!(fixture.page(A).unwrap_err(), Error::Net(error));
        assert_eq!(fixture.site().requests().len(), requests);
    }
}

#[test]
fn a_retry_can_succeed() {
    let fixture = Fixture::new();
    fixture.site().reply(A, 503, "");
    fixture.after_first_round(|site| site.reply_with(A, markdown()));
    assert!(fixture.page(A).is_ok());
}

#[test]
fn the_first_failure_is_reported_and_not_the_breaker_that_it_tripped() {
    let fixture = Fixture::new();
    fixture.site().reply(A, 503, "");
    fixture.after_first_round(|site| site.reply_with(A, Err(NetError::BreakerOpen)));
    assert_eq!(
        fixture.page(A).unwrap_err(),
        Error::Status(StatusCode::SERVICE_UNAVAILABLE)
    );
}

#[test]
fn nothing_is_sent_after_the_deadline() {
    let fixture = Fixture::new();
    fixture.site().reply_with(A, redirect(B));
    fixture.after_first_round(|site| site.advance(2 * FULL_WAIT));
    assert_eq!(fixture.page(A).unwrap_err(), Error::Net(NetError::Timeout));
    assert_eq!(fixture.site().requests(), [A]);
}

#[test]
fn pages_go_side_by_side_and_those_missing_in_their_locale_come_in_english() {
    let fixture = Fixture::new();
    fixture.site().reply_with(A, markdown());
    fixture.site().reply_with(B, markdown());
    let urls = [
        "/es-es/dotnet/a",
        "/en-us/dotnet/c",
        "/dotnet/b?utm=1",
        "/de-de/dotnet/b",
    ]
    .map(|path| Url::parse(A).unwrap().join(path).unwrap());
    let pages = fixture
        .learn
        .pages_or_english(&urls, &any_version(), None, FULL_WAIT);
    let found: Vec<_> = pages
        .into_iter()
        .map(|page| page.map(|page| page.url))
        .collect();
    let expected = [Ok(A), Err(Error::NotFound), Ok(B), Ok(B)];
    assert_eq!(found, expected.map(|url| url.map(String::from)));
    assert_eq!(fixture.network.rounds.get(), 2);
}

#[test]
fn refused_joined_filters_are_sent_one_by_one_from_then_on() {
    let fixture = Fixture::new();
    let joined = search_url(
        "span",
        &[("$top", "25"), ("$filter", "scopes/any(t:t eq '.NET') or")],
    );
    fixture.site().reply(SEARCH, 200, results(&[A]));
    fixture.site().reply(&joined, 400, "");
    for _ in 0..2 {
        assert_eq!(fixture.search(".NET").unwrap().pages.pages(), 1);
    }
    let mut joined_requests = fixture.site().requests();
    joined_requests.retain(|url| url.starts_with(&joined));
    assert_eq!(joined_requests.len(), 1);
}

#[test]
fn if_every_filter_is_refused_a_plain_search_is_checked_against_the_scope() {
    let fixture = Fixture::new();
    let in_scope = "https://learn.microsoft.com/en-us/nuget/a";
    fixture.site().reply(SEARCH, 200, results(&[A, in_scope]));
    fixture
        .site()
        .reply(&search_url("span NuGet", &[("$top", "25")]), 400, "");
    assert_eq!(fixture.search("NuGet").unwrap().places, [0]);
    let plain = [search_url("span", &[]), search_url("span NuGet", &[])];
    assert_eq!(fixture.site().requests()[1..], plain);
}

#[test]
fn a_full_page_of_results_out_of_scope_leads_to_a_second_page() {
    let fixture = Fixture::new();
    fixture.site().reply(SEARCH, 200, results(&[A; 25]));
    fixture.after_first_round(|site| {
        site.reply(
            SEARCH,
            200,
            results(&["https://learn.microsoft.com/en-us/nuget/a"]),
        )
    });
    assert_eq!(fixture.search("NuGet").unwrap().places, [0]);
    let second_page = search_url("span NuGet", &[("$top", "25"), ("$skip", "25")]);
    assert_eq!(fixture.site().requests()[1..], [second_page]);
}

#[test]
fn a_sign_in_page_is_a_failure_and_not_an_empty_result() {
    let fixture = Fixture::new();
    fixture.site().reply(SEARCH, 200, "<html>Sign in</html>");
    assert_eq!(
        fixture.search("NuGet").err(),
        Some(Error::Unexpected("JSON"))
    );
}
