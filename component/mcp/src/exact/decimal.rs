//! Compares numbers of any length by their digits.

use std::cmp::Ordering;
use std::fmt;

/// No `u64` has this many factors of 2 or of 5, so more zeros cannot make a number divisible by one.
const DECISIVE_ZEROS: i64 = 64;
/// The longest integer that is spelt out, which is that of an `Int128`.
const MAX_INTEGER_DIGITS: i64 = 39;

/// `digits` × 10^`exponent`. Each number has one form, so 1.50 is 15 × 10^-1.
#[derive(Debug, Default, PartialEq)]
pub struct Decimal {
    is_negative: bool,
    /// With no zero at either end. Zero has none.
    digits: String,
    exponent: i64,
}

impl Decimal {
    /// Reads a number in JSON's syntax.
    pub fn parse(text: &str) -> Option<Self> {
        let unsigned = text.strip_prefix('-').unwrap_or(text);
        let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let exponent: i32 = exponent.parse().ok()?;
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, "0"));
        let has_leading_zero = whole.len() > 1 && whole.starts_with('0');
        if !is_digits(whole) || !is_digits(fraction) || has_leading_zero {
            return None;
        }

        let all = format!("{whole}{fraction}");
        let without_last_zeros = all.trim_end_matches('0');
        let digits = without_last_zeros.trim_start_matches('0');
        if digits.is_empty() {
            return Some(Self::default());
        }
        let last_zeros = all.len() - without_last_zeros.len();
        Some(Self {
            is_negative: text.starts_with('-'),
            digits: digits.into(),
            exponent: i64::from(exponent) + last_zeros as i64 - fraction.len() as i64,
        })
    }

    pub fn is_whole(&self) -> bool {
        self.exponent >= 0
    }

    pub fn significant_digits(&self) -> usize {
        self.digits.len()
    }

    /// A whole number with no point and no exponent, if some integer type could hold it.
    pub fn as_integer(&self) -> Option<String> {
        if self.digits.is_empty() {
            return Some("0".into());
        }
        if !self.is_whole() || self.magnitude() > MAX_INTEGER_DIGITS {
            return None;
        }
        let sign = if self.is_negative { "-" } else { "" };
        let zeros = "0".repeat(self.exponent as usize);
        Some(format!("{sign}{}{zeros}", self.digits))
    }

    pub fn compare(&self, other: &Self) -> Ordering {
        let by_magnitude = self.magnitude().cmp(&other.magnitude());
        let by_size = by_magnitude.then_with(|| self.digits.cmp(&other.digits));
        match self.sign().cmp(&other.sign()) {
            Ordering::Equal if self.is_negative => by_size.reverse(),
            Ordering::Equal => by_size,
            by_sign => by_sign,
        }
    }

    /// `step` comes from a schema, so its digits fit a `u64`.
    pub fn is_multiple_of(&self, step: &Self) -> bool {
        if self.digits.is_empty() {
            return true;
        }
        let Ok(divisor) = step.digits.parse::<u64>() else {
            return false;
        };
        let zeros = self.exponent - step.exponent;
        if zeros < 0 {
            // Its last digit is in a finer place than any of the step's.
            return false;
        }
        let zeros = std::iter::repeat_n(b'0', zeros.min(DECISIVE_ZEROS) as usize);
        let mut remainder = 0_u128;
        for digit in self.digits.bytes().chain(zeros) {
            remainder = (remainder * 10 + u128::from(digit - b'0')) % u128::from(divisor);
        }
        remainder == 0
    }

    fn sign(&self) -> i8 {
        if self.is_negative {
            return -1;
        }
        i8::from(!self.digits.is_empty())
    }

    /// The place of the first digit: 1 for the units, and 0 for the tenths.
    fn magnitude(&self) -> i64 {
        self.digits.len() as i64 + self.exponent
    }
}

/// Equal numbers are displayed alike: 1.50 and 1.5 as `15e-1`.
impl fmt::Display for Decimal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = if self.is_negative { "-" } else { "" };
        write!(out, "{sign}{:0>1}e{}", self.digits, self.exponent)
    }
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn number(text: &str) -> Decimal {
        Decimal::parse(text).unwrap()
    }

    #[test]
    fn only_the_syntax_of_json_is_read() {
        for text in ["", "-", "+1", "01", "1.", ".5", "1e", "1 ", "NaN", "--1"] {
            assert_eq!(Decimal::parse(text), None, "{text}");
        }
    }

    #[test]
    fn order_and_multiples_agree_with_integers() {
        for left in -120_i32..=120 {
            for right in -120_i32..=120 {
                let tenths = number(&format!("{left}e-1"));
                let hundredths = number(&format!("{right}e-2"));
                assert_eq!(tenths.compare(&hundredths), (left * 10).cmp(&right));
                if right > 0 {
                    assert_eq!(tenths.is_multiple_of(&hundredths), left * 10 % right == 0);
                }
            }
        }
    }

    #[test]
    fn digits_that_a_float_would_lose_count() {
        let larger = number("9007199254740993");
        assert!(larger.compare(&number("9007199254740992")).is_gt());
        assert!(number("99999999999999.99").is_multiple_of(&number("0.01")));
        assert!(!number("19.990000000000000001").is_multiple_of(&number("0.01")));
        assert!(number("1e2000000000").is_multiple_of(&number("1024")));
    }

    #[test]
    fn a_whole_number_is_spelt_out() {
        for (text, expected) in [
            ("3.0", Some("3")),
            ("-1.2e3", Some("-1200")),
            ("0.0", Some("0")),
            ("1.5", None),
            ("1e300", None),
        ] {
            assert_eq!(number(text).as_integer().as_deref(), expected, "{text}");
        }
    }
}
