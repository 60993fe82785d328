//! Small damage of the kinds that parsers get wrong.

use tacit_base::seeded::Seeded;

/// Marks that mean something to some parser, and letters whose length changes with their case or form.
const PIECES: &str = "( ) [ ] { } < > \" ' \\ , ; : | = # * ` - . & % + / \t \n \r \0 {{ }} </ /> \"\" \\u0000 &#0; \
    ， （ ） “ ” İ ß ſ ﬁ é e\u{301} \u{a0} \u{85} \u{2028} \u{200b} \u{feff} \u{ffff} 🍵 ² ٣ null true none nan";
const NUMBERS: [&str; 12] =
    ["0", "1", "2", "-1", "0.5", "255", "65536", "4294967295", "9223372036854775807", "1e308", "007", ""];

/// One of `pool`, changed in one to three places.
pub fn mutate_one(pool: &[Vec<u8>], lots: &mut Seeded) -> Vec<u8> {
    let mut input = pool[lots.below(pool.len())].clone();
    for _ in 0..=lots.below(2) + lots.below(2) {
        let other = &pool[lots.below(pool.len())];
        let mut span = span(&input, lots);
        let put = match lots.below(8) {
            0 => Vec::new(),
            1 => input[span.clone()].repeat(if span.len() < 8 { 2 << lots.below(8) } else { 2 }),
            2 | 3 => other[self::span(other, lots)].to_vec(),
            4 => {
                span = run_at(&input, span.start, u8::is_ascii_digit);
                NUMBERS[lots.below(NUMBERS.len())].into()
            }
            5 => {
                span.end = span.end.min(span.start + 1);
                vec![lots.below(256) as u8]
            }
            _ => {
                span.end = span.start;
                let pieces: Vec<&str> = PIECES.split(' ').chain([" "]).collect();
                pieces[lots.below(pieces.len())].into()
            }
        };
        input.splice(span, put);
    }
    input
}

/// A few bytes, a word or a line.
fn span(input: &[u8], lots: &mut Seeded) -> std::ops::Range<usize> {
    let at = lots.below(input.len() + 1);
    match lots.below(3) {
        0 => at..input.len().min(at + 1 + lots.below(6)),
        1 => run_at(input, at, u8::is_ascii_alphanumeric),
        _ => {
            let line = run_at(input, at, |&byte| byte != b'\n');
            line.start..input.len().min(line.end + 1)
        }
    }
}

/// The first run of bytes that `belongs`, at or after `at`.
fn run_at(input: &[u8], at: usize, belongs: fn(&u8) -> bool) -> std::ops::Range<usize> {
    let Some(found) = input[at..].iter().position(belongs) else { return at..at };
    let (before, after) = input.split_at(at + found);
    let start = before.len() - before.iter().rev().take_while(|byte| belongs(byte)).count();
    start..before.len() + after.iter().take_while(|byte| belongs(byte)).count()
}
