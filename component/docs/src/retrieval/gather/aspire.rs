//! Decides when aspire.dev is asked. Aspire's pages have left Learn, whose search therefore cannot find them.

use super::{LocalAnswer, PAGES_WAIT, has_fresh_guides};
use crate::call::Call;
use crate::note::Note;
use crate::retrieval::query::Query;
use crate::retrieval::query::intent::Intent;
use crate::retrieval::scoped::ScopedSource;
use crate::scope::Scope;
use crate::sources::learn::SHORT_WAIT;
use index::dotnet::area::Area;
use index::dotnet::urls::ASPIRE;

/// The site's pages on the query, if that is about Aspire and the library has no fresh copy of the site.
/// A failure is a note, since the guide still answers.
pub fn hits<'a>(
    call: &Call,
    scope: &Scope,
    query: &Query,
    answer: LocalAnswer,
    notes: &mut Vec<Note>,
) -> Option<ScopedSource<'a>> {
    // A mirror of Learn is the only site that may be contacted.
    if !call.may_ask_learn || call.settings.learn_url.is_some() {
        return None;
    }
    let site = format!("{ASPIRE}/");
    let is_in_scope = scope.is_on_learn() && scope.prefixes.contains(&site);
    let is_asked_for = !scope.is_default || Intent::of(query).areas & Area::Aspire.bit() != 0;
    if !is_in_scope || !is_asked_for || has_fresh_guides(call, &site) {
        return None;
    }
    let wait = match answer {
        LocalAnswer::Good => SHORT_WAIT,
        LocalAnswer::Weak => PAGES_WAIT,
    };
    match call.learn.search_aspire(&query.all_terms(), scope, wait) {
        Ok(hits) => ScopedSource::new(hits, scope),
        Err(error) => {
            notes.push(Note::AspireFailed(error.to_string()));
            None
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::{Documentation, Library, Note, Results};
    use index::format::file::ByteSource;
    use interface::settings::DocsSettings;
    use interface::tools::SearchArguments;
    use mcp::auth::Caller;
    use mcp::memory::MemoryPlatform;
    use std::rc::Rc;

    const LLMS_TXT: &str = "https://aspire.dev/llms.txt";
    const REDIS: &str = "https://aspire.dev/integrations/caching/redis-host/";
    const PASSAGE: &str = "Call AddRedis to add a Redis cache to the AppHost.";

    /// A site whose `llms.txt` lists only a bundle, and whose sitemap has translations and APIs.
    fn site() -> Rc<MemoryPlatform> {
        let site = Rc::new(MemoryPlatform::new());
        site.reply(LLMS_TXT, 200, "- [All of Redis](/llms-full.txt)");
        let index = "<loc>https://aspire.dev/sitemap-0.xml</loc><loc>https://a.example/b.xml</loc>";
        site.reply("https://aspire.dev/sitemap-index.xml", 200, index);
        let locations = [
            "https://aspire.dev/",
            "https://aspire.dev/dashboard/overview/",
            REDIS,
            "https://aspire.dev/ja/integrations/caching/redis-host/",
            "https://aspire.dev/pt-br/integrations/caching/redis-host/",
            "https://aspire.dev/reference/api/redis-cache/",
            "https://a.example/redis-cache/",
        ];
        let sitemap = locations.map(|url| format!("<url><loc>{url}</loc></url>"));
        site.reply("https://aspire.dev/sitemap-0.xml", 200, sitemap.concat());
        let page = http::Response::builder().header("content-type", "text/markdown");
        let body = format!("# Redis\n\n{PASSAGE}\n").into_bytes();
        site.reply_with(REDIS, Ok(page.body(body).unwrap()));
        site
    }

    fn search(
        site: &Rc<MemoryPlatform>,
        settings: DocsSettings,
        query: &str,
        scope: Option<&str>,
    ) -> Results {
        let no_file = |_: usize| -> Box<dyn ByteSource> { Box::new(Vec::<u8>::new()) };
        let library = Library::new(Vec::new(), no_file);
        let documentation = Documentation::new(settings, site.clone(), library);
        let arguments = SearchArguments {
            query: query.into(),
            scope: scope.map(String::from),
            ..SearchArguments::default()
        };
        let tools = documentation.for_caller(&Caller::owner(), None);
        tools.search(&arguments).unwrap()
    }

    /// Every request but those to Learn and to its mirror.
    fn asked_of_site(site: &MemoryPlatform) -> Vec<String> {
        let mut requests = site.requests();
        requests.retain(|url| !url.starts_with("https://learn."));
        requests
    }

    #[test]
    fn a_page_of_the_sitemap_is_quoted_and_no_word_of_the_query_is_sent() {
        let queries = [
            ("Aspire Redis caching", None),
            ("Redis caching", Some("Aspire")),
        ];
        for (query, scope) in queries {
            let site = site();
            let results = search(&site, DocsSettings::default(), query, scope).results;
            let urls: Vec<_> = results.iter().map(|hit| hit.url.as_str()).collect();
            assert_eq!(urls, [REDIS]);
            assert!(results[0].snippet.contains(PASSAGE));
            assert_eq!(results[0].provenance, "aspire.dev, live");
            let expected = [
                LLMS_TXT,
                "https://aspire.dev/sitemap-index.xml",
                "https://aspire.dev/sitemap-0.xml",
                REDIS,
            ];
            assert_eq!(asked_of_site(&site), expected);
        }
    }

    #[test]
    fn an_llms_txt_that_lists_pages_spares_the_sitemap() {
        let site = site();
        let list = format!("- [Host Redis]({REDIS}): Eviction and snapshots.\n- [Logs](/logs/)");
        site.reply(LLMS_TXT, 200, list);
        let results = search(&site, DocsSettings::default(), "Aspire eviction", None).results;
        assert_eq!(results[0].title, "Host Redis");
        assert_eq!(asked_of_site(&site), [LLMS_TXT, REDIS]);
    }

    #[test]
    fn the_site_is_left_alone_offline_behind_a_mirror_and_for_other_subjects() {
        let offline = DocsSettings {
            offline: true,
            ..DocsSettings::default()
        };
        let mirrored = DocsSettings {
            learn_url: Some("https://learn.example".into()),
            ..DocsSettings::default()
        };
        let cases = [
            (offline, "Aspire Redis cache", None),
            (mirrored, "Aspire Redis cache", None),
            (DocsSettings::default(), "Redis cache", None),
            (DocsSettings::default(), "Aspire Redis", Some("Blazor")),
        ];
        for (settings, query, scope) in cases {
            let site = site();
            let notes = search(&site, settings, query, scope).notes;
            assert_eq!(asked_of_site(&site), Vec::<String>::new());
            assert!(
                !notes
                    .iter()
                    .any(|note| matches!(note, Note::AspireFailed(_)))
            );
        }
    }

    #[test]
    fn a_failing_site_is_a_note() {
        let site = site();
        site.reply(LLMS_TXT, 403, "");
        let notes = search(&site, DocsSettings::default(), "Aspire Redis", None).notes;
        assert!(notes.contains(&Note::AspireFailed("it answered 403 Forbidden".into())));
    }
}
