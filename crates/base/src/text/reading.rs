//! How much reading a text is, in any script. `docs/guides/languages.md` has the sources of the rates.

const ENGLISH_WORDS_PER_MINUTE: f64 = 220.0;
/// With the space that follows it.
const CHARACTERS_PER_ENGLISH_WORD: f64 = 6.0;

/// How long an adult takes to read `text` in their own language.
pub fn reading_seconds(text: &str) -> f64 {
    words(text) * (60.0 / ENGLISH_WORDS_PER_MINUTE)
}

/// The words of `text`. Where spaces do not tell them, the English words that take as long to read.
pub fn word_count(text: &str) -> usize {
    words(text).ceil() as usize
}

/// As [`word_count`], but on the low side, so that a label of a few characters is not taken for a sentence.
pub fn fewest_words(text: &str) -> usize {
    word_count(text).div_ceil(2).max(text.split_whitespace().count())
}

/// The characters of `text`. A Chinese one, say, counts as the English ones that take as long to read.
pub fn reading_length(text: &str) -> usize {
    let length = |letter| share_of_a_word(letter).map_or(1.0, |share| share * CHARACTERS_PER_ENGLISH_WORD);
    text.chars().map(length).sum::<f64>().round() as usize
}

fn words(text: &str) -> f64 {
    // `sum` would begin at -0.0.
    text.split_whitespace().map(words_between_spaces).fold(0.0, |all, words| all + words)
}

fn words_between_spaces(piece: &str) -> f64 {
    if piece.is_ascii() {
        return 1.0;
    }
    let by_character: f64 = piece.chars().filter_map(share_of_a_word).sum();
    if by_character == 0.0 {
        return 1.0;
    }

    // Names and numbers stand in such text with no space around them.
    let others = piece.split(|letter| share_of_a_word(letter).is_some());
    let other_words = others.filter(|other| other.contains(char::is_alphanumeric)).count();
    by_character + other_words as f64
}

/// `None` in a script whose words are counted by its spaces.
fn share_of_a_word(letter: char) -> Option<f64> {
    let per_minute = match letter {
        // Han, in Chinese and in Japanese
        '々' | '〇' | '\u{3400}'..='\u{4dbf}' | '\u{4e00}'..='\u{9fff}' => 300.0,
        '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}' => 300.0,
        // Kana, also at half width
        '\u{3041}'..='\u{30ff}' | '\u{ff66}'..='\u{ff9f}' => 430.0,
        // Korean has spaces, but between phrases that are longer than English words.
        '\u{ac00}'..='\u{d7a3}' => 430.0,
        // The same syllables, decomposed into two or three letters each
        '\u{1100}'..='\u{11ff}' => 1050.0,
        // Thai, Lao, Tibetan, Burmese and Khmer, whose vowel signs and tone marks count too
        '\u{0e00}'..='\u{0e7f}' => 1100.0,
        '\u{0e80}'..='\u{0eff}' => 1200.0,
        '\u{0f00}'..='\u{0fff}' => 1550.0,
        '\u{1000}'..='\u{109f}' => 1750.0,
        '\u{1780}'..='\u{17ff}' => 1250.0,
        _ => return None,
    };
    Some(ENGLISH_WORDS_PER_MINUTE / per_minute)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use unicode_normalization::UnicodeNormalization;

    use super::*;

    const ENGLISH: &str =
        "I went to the market with my mother this morning, and we bought fish and vegetables.";
    const KOREAN: &str = "오늘 아침에 어머니와 함께 시장에 가서 생선과 채소를 샀습니다.";

    #[test]
    fn the_same_sentence_takes_about_as_long_in_every_script() {
        let model_translated = [
            "今天早上我和妈妈一起去了市场，我们买了鱼和蔬菜。",
            "今朝、私は母と一緒に市場へ行って、魚と野菜を買いました。",
            KOREAN,
            "เมื่อเช้านี้ฉันไปตลาดกับแม่ของฉัน และพวกเราซื้อปลาและผัก",
            "ເມື່ອເຊົ້ານີ້ຂ້ອຍໄປຕະຫຼາດກັບແມ່ຂອງຂ້ອຍ ແລະພວກເຮົາໄດ້ຊື້ປາແລະຜັກ",
            "ព្រឹកនេះខ្ញុំបានទៅផ្សារជាមួយម្តាយរបស់ខ្ញុំ ហើយយើងបានទិញត្រីនិងបន្លែ។",
            "ဒီနေ့မနက် ကျွန်တော်သည် အမေနှင့်အတူ ဈေးသို့သွားပြီး ငါးနှင့် ဟင်းသီးဟင်းရွက်များကို ဝယ်ခဲ့ကြသည်။",
        ];
        for sentence in model_translated {
            let ratio = reading_seconds(sentence) / reading_seconds(ENGLISH);
            assert!((0.65..1.35).contains(&ratio), "{ratio}: {sentence}");
        }
    }

    #[test]
    fn a_minute_is_220_english_words_or_300_chinese_characters() {
        assert_eq!(reading_seconds(&"word ".repeat(220)).round(), 60.0);
        assert_eq!(reading_seconds(&"很好。".repeat(150)).round(), 60.0);
        assert_eq!(reading_length(&"很好".repeat(150)), 220 * 6);
    }

    #[test]
    fn a_name_amid_chinese_is_one_word_with_or_without_spaces() {
        assert_eq!(word_count("我用Python写了3个程序"), 8);
        assert_eq!(word_count("我用 Python 写了 3 个程序"), 8);
    }

    #[test]
    fn a_long_label_has_fewer_words_than_a_short_sentence() {
        assert_eq!(fewest_words("既不同意也不反对"), 3);
        assert_eq!(fewest_words("很抱歉，我无法判断这段文字。"), 5);
    }

    #[test]
    fn decomposed_korean_takes_about_as_long() {
        let ratio = reading_seconds(&KOREAN.nfd().collect::<String>()) / reading_seconds(KOREAN);
        assert!((0.9..1.1).contains(&ratio), "{ratio}");
    }

    proptest! {
        #![proptest_config(tacit_test_support::property_config())]

        #[test]
        fn a_script_with_spaces_is_counted_plainly(text in "[ -~\nà-ÿа-яא-ת]{0,80}") {
            prop_assert_eq!(word_count(&text), text.split_whitespace().count());
            prop_assert_eq!(fewest_words(&text), word_count(&text));
            prop_assert_eq!(reading_length(&text), text.chars().count());
        }

        #[test]
        fn two_texts_take_as_long_as_each_in_turn(one in "[a-c 好のก.]{0,20}", other in "\\PC{0,20}") {
            let apart = reading_seconds(&one) + reading_seconds(&other);
            let together = reading_seconds(&format!("{one} {other}"));
            prop_assert!((together - apart).abs() < 1e-9);
        }
    }
}
