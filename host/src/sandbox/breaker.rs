//! A circuit breaker, which leaves a failing site alone for a while.
//!
//! ```text
//! closed      Requests pass. Three failures in a row, or one 429, open it.
//! open        Requests fail at once, for 15 s by default or as long as `Retry-After` says.
//! half open   One trial request passes. Success closes the breaker, and failure opens it again.
//! ```

use std::time::{Duration, Instant};

const FAILURES_TO_OPEN: u32 = 3;
/// As many as a site is sent at once, so that one burst of failures is not taken for a long outage.
const FAILURES_PER_DOUBLING: u32 = 4;
const MAX_DOUBLINGS: u32 = 4;
const MAX_PAUSE: Duration = Duration::from_secs(600);

/// What one request showed of a site.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Health {
    Working,
    Failing,
    /// It answered 429, and may have said how long to stay away.
    Throttling(Option<Duration>),
}

/// One site's breaker.
pub struct Breaker {
    first_pause: Duration,
    /// How long the trial request may take.
    trial_limit: Duration,
    failures: u32,
    open_until: Option<Instant>,
    /// The pause is over, and one request is finding out whether the site is back.
    is_half_open: bool,
}

impl Breaker {
    /// A closed breaker.
    pub fn new(first_pause: Duration, trial_limit: Duration) -> Self {
        Self {
            first_pause,
            trial_limit,
            failures: 0,
            open_until: None,
            is_half_open: false,
        }
    }

    /// Whether a request may be sent. Once the pause is over one is let through, and the others are
    /// refused until its outcome is known.
    pub fn admits(&mut self, now: Instant) -> bool {
        let Some(until) = self.open_until else {
            return true;
        };
        if now < until {
            return false;
        }
        self.open_until = Some(now + self.trial_limit);
        self.is_half_open = true;
        true
    }

    /// Takes account of a request that has ended.
    pub fn record(&mut self, health: Health, now: Instant) {
        match health {
            Health::Working => self.record_success(),
            Health::Failing => self.record_failure(None, now),
            Health::Throttling(asked_pause) => {
                self.failures = self.failures.max(FAILURES_TO_OPEN - 1);
                self.record_failure(asked_pause, now);
            }
        }
    }

    fn record_success(&mut self) {
        // A reply that was already on its way does not end a pause that a 429 began.
        if self.open_until.is_none() || self.is_half_open {
            *self = Self::new(self.first_pause, self.trial_limit);
        }
    }

    fn record_failure(&mut self, asked_pause: Option<Duration>, now: Instant) {
        self.failures += 1;
        if self.failures < FAILURES_TO_OPEN {
            return;
        }
        let pause = asked_pause.unwrap_or_else(|| self.backoff());
        let until = now + pause.min(MAX_PAUSE);
        self.open_until = match self.open_until {
            // A pause that is under way is never shortened.
            Some(current) if !self.is_half_open => Some(current.max(until)),
            _ => Some(until),
        };
        self.is_half_open = false;
    }

    /// The first pause, doubled as the failures go on.
    fn backoff(&self) -> Duration {
        let doublings = (self.failures - FAILURES_TO_OPEN) / FAILURES_PER_DOUBLING;
        let factor = 2_u32.pow(doublings.min(MAX_DOUBLINGS));
        self.first_pause.min(MAX_PAUSE) * factor
    }
}

#[cfg(test)]
mod tests {
    use super::Health::{Failing, Throttling, Working};
    use super::*;

    fn seconds(count: u64) -> Duration {
        Duration::from_secs(count)
    }

    fn breaker_after(history: &[Health], now: Instant) -> Breaker {
        let mut breaker = Breaker::new(seconds(15), seconds(7));
        for &health in history {
            breaker.record(health, now);
        }
        breaker
    }

    #[test]
    fn the_pause_follows_from_the_failures() {
        let cases: [(&[Health], Option<u64>); 9] = [
            (&[Failing; 2], None),
            (&[Failing, Failing, Working, Failing], None),
            (&[Failing; 3], Some(15)),
            (&[Failing; 7], Some(30)),
            (&[Failing; 99], Some(240)),
            (&[Throttling(None)], Some(15)),
            (&[Throttling(None), Working], Some(15)),
            (&[Throttling(Some(seconds(90))), Failing], Some(90)),
            (&[Throttling(Some(seconds(9000)))], Some(600)),
        ];
        let now = Instant::now();
        for (history, pause) in cases {
            let expected = pause.map(|pause| now + seconds(pause));
            let breaker = breaker_after(history, now);
            assert_eq!(breaker.open_until, expected, "{history:?}");
        }
    }

    #[test]
    fn one_trial_request_decides_whether_it_closes() {
        let start = Instant::now();
        let later = start + seconds(15);
        for (trial, is_closed) in [(Working, true), (Failing, false)] {
            let mut breaker = breaker_after(&[Failing; 3], start);
            assert!(!breaker.admits(start));
            assert!(breaker.admits(later));
            assert!(!breaker.admits(later));
            breaker.record(trial, later);
            assert_eq!(breaker.admits(later), is_closed);
        }
    }
}
