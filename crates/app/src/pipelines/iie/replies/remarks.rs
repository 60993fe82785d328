//! What a chatty model adds to its answer. It is taken out before the answer is read.

use super::lists::{after_echo, split_number};
use crate::pipelines::reply_cleanup::{is_sign_off, opening_word, plain, without_bullet, without_sign_off};

/// A line of fewer words may be an item that is written wrongly.
const FEWEST_WORDS_IN_A_REMARK: usize = 4;

/// From a list of entities, each of which has its type after a colon or in brackets.
pub fn out_of_entities(reply: &str) -> String {
    without_remarks(reply, |line| !line.contains([':', '<']) && !line.ends_with(')'))
}

/// From a list of triplets. A sentence with brackets may hold one, and so must be asked for again.
pub fn out_of_triplets(reply: &str) -> String {
    without_remarks(reply, |line| !line.contains('(') && !line.ends_with(char::is_alphanumeric))
}

/// From a verdict, whose reason is shown to participants and so is its first statement alone.
pub fn out_of_verdict(reply: &str) -> String {
    let reply = plain(&without_sign_off(reply));
    let Some((word, rest)) = opening_word(&reply) else { return reply };
    let mut reason = Vec::new();
    // A reason may be wrapped over several lines, and then only its last ends a sentence.
    for line in rest.lines().take_while(|line| !line.is_empty()) {
        let sentences: Vec<&str> = line.split_inclusive(". ").collect();
        let own = sentences.iter().take_while(|sentence| !is_sign_off(sentence)).copied().collect::<String>();
        let is_last = own.len() < line.len() || line.ends_with(['.', '!', '?']);
        reason.push(own);
        if is_last {
            break;
        }
    }
    format!("{word}: {}", reason.join(" "))
}

/// From lines such as `1. event | at noon`. What follows the label without a bar stays only if it `is_time`.
pub fn out_of_aspects(reply: &str, is_time: impl Fn(&str) -> bool) -> String {
    let bare = |line: &str| {
        let (number, answer) =
            split_number(line).map_or((String::new(), line), |(n, rest)| (format!("{n}. "), rest));
        let answer = after_echo(answer);
        let (label, rest) = opening_word(answer)?;
        let time = match answer.split_once('|') {
            Some((_, time)) => before_comment(time),
            None => Some(before_comment(rest.trim_matches(['(', ')', '.'])))
                .filter(|it| is_time(it))
                .unwrap_or_default(),
        };
        Some(format!("{number}{label} | {time}"))
    };
    plain(&without_sign_off(reply)).lines().filter_map(bare).collect::<Vec<_>>().join("\n")
}

fn before_comment(text: &str) -> &str {
    [" (", " - ", " – ", " — ", " |"]
        .iter()
        .fold(text, |text, mark| text.split(mark).next().unwrap_or(text))
        .trim()
}

/// Whatever follows a heading such as "Note:" is a remark, and so is a sentence that `is_prose`.
fn without_remarks(reply: &str, is_prose: impl Fn(&str) -> bool) -> String {
    let is_note = |line: &str| {
        let (heading, rest) = line.trim_start_matches(['*', '_', '(']).split_once(':').unwrap_or_default();
        // "note: object" is an entity.
        let is_heading = ["note", "notes", "explanation"].contains(&heading.to_lowercase().as_str());
        is_heading && rest.split_whitespace().count() != 1
    };
    let is_remark =
        |line: &str| line.split_whitespace().count() >= FEWEST_WORDS_IN_A_REMARK && is_prose(line);

    let reply = plain(&without_sign_off(reply));
    let lines = reply.lines().enumerate().take_while(|&(place, line)| place == 0 || !is_note(line));
    let kept: Vec<&str> =
        lines.map(|(_, line)| line).filter(|line| !is_remark(without_bullet(line))).collect();
    // "None, as the text states nothing." is the answer itself.
    if kept.iter().all(|line| line.is_empty()) { reply } else { kept.join("\n") }
}

#[cfg(test)]
mod tests {
    use tacit_items::extraction::Aspect;

    use super::super::{ChallengeVerdict, aspects, entities, implicit, verdict};
    use super::*;

    const ENDINGS: [&str; 7] = [
        "Let me know if you want more",
        "\nLet me know if you'd like more (e.g., feelings, or aims)!",
        "Would you like more, fewer, or other ones?",
        "*Hope this helps: good luck*",
        "That should cover it, more or less, right?",
        "\nNote: I left out (Bo, is, tall), as it is only a guess.",
        "\n**Notes:**\n- kite: might be a bird",
    ];

    #[test]
    fn a_list_reads_the_same_whatever_is_said_after_it() {
        for ending in ENDINGS {
            let listed = "Zoë: person\nnote: object";
            assert_eq!(
                entities(&out_of_entities(&format!("{listed}\n{ending}"))),
                entities(listed),
                "{ending}"
            );
            let listed = "(Zoë, owns, kite) | if you like\n(kite, rises, <none>)";
            assert_eq!(
                implicit(&out_of_triplets(&format!("{listed}\n{ending}"))),
                implicit(listed),
                "{ending}"
            );
        }
    }

    #[test]
    fn what_may_be_a_triplet_or_the_whole_answer_is_no_remark() {
        for broken in ["So it is that (Bo, has, kite).", "Bo, has, a red kite"] {
            assert!(implicit(&out_of_triplets(&format!("(kite, rises)\n{broken}"))).is_err(), "{broken}");
        }
        assert_eq!(implicit(&out_of_triplets("None, as the text implies nothing.")), Ok(vec![]));
    }

    #[test]
    fn a_reason_ends_with_its_own_statement() {
        for reply in [
            "no: It is too bold.\n\nIn more detail, the text only says that she ran.",
            "no: It is too bold.\nIn more detail, the text only says that she ran.",
            "**No**\n\nIt is too\nbold.\n\n- She only ran.",
            "No, It is too bold. Let me know if you want more.",
        ] {
            let reason = "It is too bold.".to_owned();
            assert_eq!(verdict(&out_of_verdict(reply)), Ok(ChallengeVerdict::Discard { reason }), "{reply}");
        }
        assert_eq!(verdict(&out_of_verdict("Yes.\n\nIt follows.")), Ok(ChallengeVerdict::Keep));
        assert!(verdict(&out_of_verdict("no\n\nLet me know if you want more.")).is_err());
    }

    #[test]
    fn only_a_time_is_taken_for_one() {
        let time = |line: &str| {
            let read = aspects(&out_of_aspects(line, |words| words.contains("noon")), 1);
            let (aspect, time) = read.unwrap().remove(0).unwrap();
            assert_eq!(aspect, Aspect::Event, "{line}");
            time
        };
        for line in
            ["1. event (she drops it once)", "1. event - dropped the kite", "1. Event. It happens.", "event"]
        {
            assert_eq!(time(line), None, "{line}");
        }
        for line in
            ["1. event | at noon", "1. event | at noon (a single act)", "1. (Bo, naps) event (at noon)"]
        {
            assert_eq!(time(line).as_deref(), Some("at noon"), "{line}");
        }
    }
}
