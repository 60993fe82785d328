use tacit_forms::form::{Block, Input};
use tacit_test_support::fuzz::run_text;

use super::quiz::TextPage;
use super::reading::read;
use crate::fuzz::form;

#[test]
fn any_reply_gives_only_answers_that_were_offered() {
    let samples = [
        "Here you are:\n\n**1.** Factual - it is said\n2) \"Wrong\" (not so)\n3: Answer: Deducible",
        "1. yes\n2. no\n3. skip",
        "```\n1. (tin, is, empty); (Ana, sleeps, <none>)\nand more\n```",
    ];
    let mut blocks: Vec<&Block> = form().pages.iter().flat_map(|page| &page.blocks).collect();
    blocks.dedup_by_key(|block| &block.input);
    let quizzes: Vec<TextPage> = blocks.chunks(1).map(|block| TextPage::new(block, None)).collect();
    run_text(200, &samples, |reply| {
        let mut is_understood = false;
        for (quiz, block) in quizzes.iter().zip(&blocks) {
            let given = read(quiz, reply).unwrap_or_else(|bad| bad.salvage.unwrap_or_default());
            is_understood |= !given.is_empty();
            for answer in quiz.fields(&given).0.values() {
                assert!(block.input.codes().is_none_or(|codes| codes.contains(answer)), "{answer}");
                assert!(block.input != Input::Text || !answer.trim().is_empty());
            }
        }
        is_understood
    });
}
