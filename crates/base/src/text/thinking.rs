//! Telling a model's answer from the reasoning that some servers leave in its text.

/// How reasoning is opened and closed.
const MARKS: [(&str, &str); 12] = [
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("<thought>", "</thought>"),
    ("<reasoning>", "</reasoning>"),
    ("<seed:think>", "</seed:think>"),
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
    ("<|channel>thought", "<channel|>"),
    ("<|channel|>analysis", "<|channel|>final<|message|>"),
    // The same, where the server leaves out its special tokens.
    ("assistantanalysis", "assistantfinal"),
    ("<|START_THINKING|>", "<|END_THINKING|>"),
    ("Here are my reasoning steps:", "[BEGIN FINAL RESPONSE]"),
];
/// What some models put around the answer itself.
const AROUND_ANSWERS: [(&str, &str); 4] = [
    ("<answer>", "</answer>"),
    ("<|begin_of_box|>", "<|end_of_box|>"),
    ("<|START_RESPONSE|>", "<|END_RESPONSE|>"),
    ("", "[END FINAL RESPONSE]"),
];

/// The reasoning, with its marks, and the answer.
///
/// Some servers leave out the opening mark, and a reply that is cut off lacks the closing one.
pub fn split(reply: &str) -> (String, &str) {
    let ends = MARKS.iter().filter_map(|(_, close)| Some(reply.rfind(close)? + close.len()));
    let (before, after) = reply.split_at(ends.max().unwrap_or(0));
    let (answer, unclosed) = after.split_at(first_opening(after).unwrap_or(after.len()));

    // A judge may give its verdict first, and its reasons after.
    if let Some(opening) = first_opening(before).filter(|_| after.trim().is_empty()) {
        return (before[opening..].to_owned(), before[..opening].trim());
    }
    (format!("{before}{unclosed}"), unwrapped(answer.trim()))
}

/// What a model wrote apart from its reasoning.
pub fn answer(reply: &str) -> &str {
    split(reply).1
}

fn unwrapped(answer: &str) -> &str {
    let inside = |(open, close): &(&str, &str)| answer.strip_prefix(open)?.strip_suffix(close);
    AROUND_ANSWERS.iter().find_map(inside).unwrap_or(answer).trim()
}

fn first_opening(text: &str) -> Option<usize> {
    MARKS.iter().filter_map(|(open, _)| text.find(open)).min()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reasoning_is_never_taken_for_the_answer_however_it_is_marked() {
        for (open, close) in MARKS {
            let reasoning = format!("{open}\nyes?{close}");
            assert_eq!(split(&format!("{reasoning}\nno")), (reasoning.clone(), "no"));
            assert_eq!(answer(&format!("yes?{close} no")), "no", "without the opening mark");
            assert_eq!(answer(&format!("{open}yes")), "", "cut off");
            assert_eq!(answer(&reasoning), "", "no answer follows");
            assert_eq!(answer(&format!("no {reasoning}\n")), "no", "the answer comes first");
        }
    }

    #[test]
    fn marks_around_the_answer_are_no_part_of_it() {
        for (open, close) in AROUND_ANSWERS {
            assert_eq!(answer(&format!("<think>yes?</think>\n{open}\nno{close}")), "no");
        }
    }

    #[test]
    fn a_reply_without_reasoning_is_all_answer() {
        assert_eq!(split("(Bo, thinks, <none>)"), (String::new(), "(Bo, thinks, <none>)"));
    }
}
