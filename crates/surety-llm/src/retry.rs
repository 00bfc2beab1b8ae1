//! Which failures pass, and how long to wait for them.

use crate::Error;
use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use std::hash::{BuildHasher, RandomState};
use std::time::Duration;
use ureq::http::HeaderMap;

const FIRST_WAIT: Duration = Duration::from_millis(500);
const LONGEST_OWN_WAIT: Duration = Duration::from_secs(8);
/// A provider that asks for more is not asked again at all, since sooner would be against its wish.
const LONGEST_ASKED_WAIT: Duration = Duration::from_secs(120);

/// A failure after which the request is sent again.
#[derive(Debug)]
pub struct Retry<'a> {
    pub cause: &'a Error,
    pub wait: Duration,
}

pub(crate) enum Failure {
    Lasting(Error),
    Passing { cause: Error, asked_wait: Option<Duration> },
}

impl Failure {
    pub(crate) fn passing(cause: Error) -> Failure {
        Failure::Passing { cause, asked_wait: None }
    }

    /// Sorts a response with the status of an error as the providers' own clients do.
    pub(crate) fn of_response(cause: Error, status: u16, headers: &HeaderMap) -> Failure {
        let passes = match header(headers, "x-should-retry") {
            Some("true") => true,
            Some("false") => false,
            _ => matches!(status, 408 | 409 | 429 | 500 | 502..),
        };
        let asked_wait = asked_wait(headers, Timestamp::now());
        if passes { Failure::Passing { cause, asked_wait } } else { Failure::Lasting(cause) }
    }
}

/// Makes an attempt, and up to `retries` more.
pub(crate) fn persist<T>(
    retries: u32,
    on_retry: &mut dyn FnMut(&Retry),
    attempt: impl Fn() -> Result<T, Failure>,
) -> Result<T, Error> {
    let mut failures = 0;
    loop {
        let (cause, asked_wait) = match attempt() {
            Ok(done) => return Ok(done),
            Err(Failure::Lasting(error)) => return Err(error),
            Err(Failure::Passing { cause, asked_wait }) => (cause, asked_wait),
        };
        let wait = asked_wait.unwrap_or_else(|| own_wait(failures));
        failures += 1;
        if wait > LONGEST_ASKED_WAIT {
            return Err(Error::LongWait { cause: cause.into(), wait });
        }
        if failures > retries {
            return Err(if retries == 0 { cause } else { Error::GaveUp { last: cause.into(), attempts: failures } });
        }
        on_retry(&Retry { cause: &cause, wait });
        std::thread::sleep(wait);
    }
}

/// It doubles, and is shortened by up to a quarter so that many clients do not return together.
fn own_wait(earlier_failures: u32) -> Duration {
    let doubled = FIRST_WAIT.saturating_mul(2u32.saturating_pow(earlier_failures)).min(LONGEST_OWN_WAIT);
    let chance = RandomState::new().hash_one(()) as f64 / u64::MAX as f64;
    doubled.mul_f64(1.0 - chance / 4.0)
}

/// `Retry-After` holds seconds or a date, and `Retry-After-Ms` is a finer form of it.
fn asked_wait(headers: &HeaderMap, now: Timestamp) -> Option<Duration> {
    let number = |name, unit: f64| Duration::try_from_secs_f64(header(headers, name)?.parse::<f64>().ok()? * unit).ok();
    let date = || {
        let then = DateTimeParser::new().parse_timestamp(header(headers, "retry-after")?).ok()?;
        Some(then.duration_since(now).try_into().unwrap_or(Duration::ZERO))
    };
    number("retry-after-ms", 0.001).or_else(|| number("retry-after", 1.0)).or_else(date)
}

fn header<'h>(headers: &'h HeaderMap, name: &str) -> Option<&'h str> {
    headers.get(name)?.to_str().ok().map(str::trim)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_retry_after_is_read() {
        let now: Timestamp = "2026-01-01T00:00:00Z".parse().unwrap();
        let wait = |pairs: &[(&str, &str)]| {
            let headers = pairs.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap())).collect();
            asked_wait(&headers, now).map(|wait| wait.as_millis())
        };
        assert_eq!(wait(&[("retry-after", "7")]), Some(7000));
        assert_eq!(wait(&[("retry-after", "7"), ("retry-after-ms", "250")]), Some(250));
        assert_eq!(wait(&[("retry-after", "Thu, 01 Jan 2026 00:00:30 GMT")]), Some(30_000));
        assert_eq!(wait(&[("retry-after", "Wed, 31 Dec 2025 00:00:00 GMT")]), Some(0));
        for nonsense in ["soon", "-1", "NaN", "inf", ""] {
            assert_eq!(wait(&[("retry-after", nonsense)]), None, "{nonsense}");
        }
    }

    #[test]
    fn our_own_wait_doubles_up_to_a_limit() {
        for (failures, most) in [(0, 500), (1, 1000), (3, 4000), (99, 8000)] {
            assert!((most * 3 / 4..=most).contains(&own_wait(failures).as_millis()), "{failures}");
        }
    }
}
