//! Numbers of seven bits a byte, as postcard writes them, for the loops that are too hot for serde.

pub fn put(out: &mut Vec<u8>, mut number: u32) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

#[inline(always)]
pub fn take(bytes: &mut &[u8]) -> Option<u32> {
    let mut number = u32::from(*bytes.split_off_first()?);
    if number < 0x80 {
        return Some(number);
    }
    number &= 0x7f;
    for shift in [7, 14, 21, 28] {
        let byte = *bytes.split_off_first()?;
        number |= u32::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            break;
        }
    }
    Some(number)
}
