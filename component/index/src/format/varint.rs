//! Numbers of seven bits a byte, as postcard writes them, for the loops that are too hot for serde.

/// Set in every byte of a number but its last.
const MORE: u8 = 0x80;
const DIGIT: u8 = 0x7f;

/// Appends a number.
pub fn put(out: &mut Vec<u8>, mut number: u32) {
    while number >= u32::from(MORE) {
        out.push(number as u8 | MORE);
        number >>= 7;
    }
    out.push(number as u8);
}

/// Reads a number from the start of `bytes`, and moves past it.
#[inline(always)]
pub fn take(bytes: &mut &[u8]) -> Option<u32> {
    let mut number = u32::from(*bytes.split_off_first()?);
    if number < u32::from(MORE) {
        return Some(number);
    }
    number &= u32::from(DIGIT);
    for shift in [7, 14, 21, 28] {
        let byte = *bytes.split_off_first()?;
        number |= u32::from(byte & DIGIT) << shift;
        if byte < MORE {
            break;
        }
    }
    Some(number)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_written_as_postcard_writes_them() {
        for number in [0, 127, 128, 16_383, 16_384, u32::MAX] {
            let mut bytes = Vec::new();
            put(&mut bytes, number);
            assert_eq!(bytes, postcard::to_stdvec(&number).unwrap());
            assert_eq!(take(&mut bytes.as_slice()), Some(number));
        }
    }
}
