//! The dates of sets, which are kept as seconds since 1970.

use std::time::SystemTime;

/// A file's time as a set's date. A time that is unknown, or before 1970, is 0.
pub fn seconds(time: Option<SystemTime>) -> i64 {
    let elapsed = time.and_then(|time| time.duration_since(SystemTime::UNIX_EPOCH).ok());
    elapsed.unwrap_or_default().as_secs() as i64
}

/// The day in UTC, such as `2026-03-31`.
pub fn day(seconds: i64) -> String {
    let time = jiff::Timestamp::from_second(seconds).unwrap_or_default();
    time.strftime("%Y-%m-%d").to_string()
}
