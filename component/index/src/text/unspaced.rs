//! Cuts up the scripts in which spaces do not set a word apart: Chinese, Japanese, Thai and their neighbours, and
//! Korean, which joins particles and endings to its words.
//!
//! Finding their true words takes a dictionary of many megabytes. Overlapping pairs of characters need none, and a
//! word has the same pairs wherever it stands:
//!
//! ```text
//! 连接池     连  连接  接  接池  池
//! 인증서를   인  인증  증서  서를
//! ```
//!
//! A character is what Unicode's segmentation calls a grapheme, so a letter is never parted from its marks.

use unicode_segmentation::UnicodeSegmentation;

/// One character of a run, or two.
#[derive(Debug, PartialEq)]
pub struct Gram<'a> {
    /// Its text, as written.
    pub text: &'a str,
    /// It is a pair that is likelier to be part of a word's stem than of the grammar around it.
    pub is_telling: bool,
}

/// Whether a character is of one of these scripts.
#[inline]
pub fn is_unspaced(c: char) -> bool {
    matches!(c,
        '\u{0e00}'..='\u{0eff}' // Thai and Lao
        | '\u{1000}'..='\u{109f}' // Myanmar
        | '\u{1100}'..='\u{11ff}' // The letters of Korean syllables
        | '\u{1780}'..='\u{17ff}' // Khmer
        | '\u{2e80}'..='\u{d7ff}' // Kana, ideographs and Korean syllables
        | '\u{f900}'..='\u{faff}' // Variants of ideographs
        | '\u{ff66}'..='\u{ffdc}' // Half-width kana and Korean
        | '\u{20000}'..='\u{3ffff}' // Rare ideographs
    )
}

fn is_ideograph(c: char) -> bool {
    matches!(c, '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}')
}

fn is_hiragana(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{309f}')
}

fn is_korean(c: char) -> bool {
    matches!(c, '\u{1100}'..='\u{11ff}' | '\u{ac00}'..='\u{d7ff}')
}

/// The pairs of a run in order, and among them the single characters that can be words.
pub fn grams(run: &str) -> Vec<Gram<'_>> {
    let mut grams = Vec::new();
    let mut characters = run.grapheme_indices(true).peekable();
    while let Some((start, character)) = characters.next() {
        let is_korean_start = start == 0 && character.starts_with(is_korean);
        if character.starts_with(is_ideograph) || is_korean_start || character.len() == run.len() {
            grams.push(Gram {
                text: character,
                is_telling: false,
            });
        }
        if let Some(&(next_start, next)) = characters.peek() {
            let text = &run[start..next_start + next.len()];
            // Japanese writes its grammar in hiragana, and Korean puts it after the stem.
            let is_grammar =
                text.contains(is_hiragana) || (start > 0 && next.starts_with(is_korean));
            grams.push(Gram {
                text,
                is_telling: !is_grammar,
            });
        }
    }
    grams
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_gives_its_pairs_and_the_characters_that_can_be_words() {
        // The run, its grams, and the telling ones.
        let cases = [
            ("连接池", "连 连接 接 接池 池", "连接 接池"),
            ("更新する", "更 更新 新 新す する", "更新"),
            ("キャッシュ", "キャ ャッ ッシ シュ", "キャ ャッ ッシ シュ"),
            ("인증서를", "인 인증 증서 서를", "인증"),
            ("の", "の", ""),
        ];
        for (run, all, telling) in cases {
            let written = |is_wanted: fn(&Gram) -> bool| {
                let wanted = grams(run).into_iter().filter(is_wanted);
                wanted.map(|gram| gram.text).collect::<Vec<_>>().join(" ")
            };
            assert_eq!(written(|_| true), all);
            assert_eq!(written(|gram| gram.is_telling), telling);
        }
    }
}
