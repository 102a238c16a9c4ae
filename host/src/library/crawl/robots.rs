//! Reads `robots.txt` as RFC 9309 defines it, with the common `Crawl-delay` and `Sitemap`.
//!
//! The groups that name this program count, or else those for `*`. Of the rules that match a path the longest
//! wins, and `Allow` wins a tie.

use percent_encoding::percent_decode_str;
use std::time::Duration;
use wildmatch::WildMatchPattern;

/// The name by which a site addresses this program: the first word of its user agent.
const AGENT: &str = "dotnet-docs-mcp";

/// A `?` in a rule is only itself, so the wildcard for one character is a letter that no URL has.
type Pattern = WildMatchPattern<'*', '\0'>;

/// What a site asks of this program. The default allows everything.
#[derive(Default)]
pub struct Robots {
    rules: Vec<Rule>,
    /// The least time between two requests.
    pub delay: Duration,
    /// The sitemaps that it names.
    pub sitemaps: Vec<String>,
}

struct Rule {
    pattern: Pattern,
    length: usize,
    is_allowed: bool,
}

/// Some `User-agent` lines, and the lines that follow them.
#[derive(Default)]
struct Group<'a> {
    agents: Vec<String>,
    lines: Vec<(String, &'a str)>,
}

impl Group<'_> {
    fn names(&self, agent: &str) -> bool {
        self.agents.iter().any(|own| own == agent)
    }
}

impl Robots {
    /// Lines that mean nothing are passed over, as the standard asks.
    pub fn parse(text: &str) -> Self {
        let mut robots = Self::default();
        let mut groups = Vec::new();
        let mut group = Group::default();
        for line in text.trim_start_matches('\u{feff}').split(['\r', '\n']) {
            let line = line.split('#').next().unwrap_or_default();
            let Some((key, value)) = line.split_once(':') else {
                continue;
            };
            let key = key.trim().to_ascii_lowercase();
            let value = value.trim();
            if key == "sitemap" {
                robots.sitemaps.push(value.into());
            } else if key == "user-agent" {
                if !group.lines.is_empty() {
                    groups.push(std::mem::take(&mut group));
                }
                let product = value.split('/').next().unwrap_or_default();
                group.agents.push(product.to_ascii_lowercase());
            } else {
                group.lines.push((key, value));
            }
        }
        groups.push(group);

        let is_named = groups.iter().any(|group| group.names(AGENT));
        let agent = if is_named { AGENT } else { "*" };
        for group in groups.iter().filter(|group| group.names(agent)) {
            for (key, value) in &group.lines {
                robots.obey(key, value);
            }
        }
        robots
    }

    fn obey(&mut self, key: &str, value: &str) {
        match key {
            "allow" | "disallow" if !value.is_empty() => {
                let pattern = match value.strip_suffix('$') {
                    Some(whole) => decoded(whole),
                    None => decoded(value) + "*",
                };
                self.rules.push(Rule {
                    pattern: Pattern::new(&pattern),
                    length: value.len(),
                    is_allowed: key == "allow",
                });
            }
            "crawl-delay" => {
                let seconds = value.parse::<f64>().unwrap_or_default();
                let delay = Duration::try_from_secs_f64(seconds).unwrap_or_default();
                self.delay = self.delay.max(delay);
            }
            _ => {}
        }
    }

    /// Whether a path, with its query, may be fetched.
    pub fn allows(&self, target: &str) -> bool {
        let target = decoded(target);
        let matching = self
            .rules
            .iter()
            .filter(|rule| rule.pattern.matches(&target));
        let strongest = matching.max_by_key(|rule| (rule.length, rule.is_allowed));
        strongest.is_none_or(|rule| rule.is_allowed)
    }
}

fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_rule_wins() {
        let robots = Robots::parse(
            "\u{feff}USER-AGENT: *\r\nDisallow: /a # old\r\nAllow: /a/open\r\nDisallow: /*.pdf$\r\n\
            Disallow: /*?\r\nDisallow: /caf%C3%A9\r\nDisallow: /tie\r\nAllow: /tie\r\nDisallow:",
        );
        for target in ["/", "/b", "/a/open/c", "/b.pdf.html", "/tie"] {
            assert!(robots.allows(target), "{target}");
        }
        for target in ["/a", "/ab", "/%61/c", "/b/c.pdf", "/b?c", "/caf%c3%a9/"] {
            assert!(!robots.allows(target), "{target}");
        }
    }

    #[test]
    fn a_group_that_names_this_program_replaces_the_general_one() {
        assert!(interface::user_agent().starts_with(&format!("{AGENT}/")));
        let robots = Robots::parse(
            "User-agent: *\nDisallow: /\n\nUser-agent: Dotnet-Docs-MCP\nUser-agent: other\n\
            Disallow: /a\nCrawl-delay: 1.5\nSitemap: https://a.example/map.xml",
        );
        assert!(robots.allows("/b") && !robots.allows("/a"));
        assert_eq!(robots.delay, Duration::from_millis(1500));
        assert_eq!(robots.sitemaps, ["https://a.example/map.xml"]);
        assert!(Robots::parse("User-agent: other\nDisallow: /").allows("/a"));
    }
}
