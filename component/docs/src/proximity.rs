//! How close together two terms stand in a page.

/// How many of the positions in `first` have one of `second` at most `gap` after them. Both rise.
pub fn followed(first: &[u32], second: &[u32], gap: u32) -> usize {
    let mut later = second.iter().peekable();
    let mut count = 0;
    for &position in first {
        while later.next_if(|&&next| next <= position).is_some() {}
        let is_followed = later.peek().is_some_and(|&&next| next - position <= gap);
        count += usize::from(is_followed);
    }
    count
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_later_position_within_the_gap_counts() {
        assert_eq!(followed(&[1, 5, 9], &[2, 7, 10], 1), 2);
        assert_eq!(followed(&[1, 5, 9], &[2, 7, 10], 2), 3);
        assert_eq!(followed(&[4], &[3, 4], 1), 0);
        assert_eq!(followed(&[4], &[], 1), 0);
    }
}
