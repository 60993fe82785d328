use tacit_items::extraction::Aspect;
use tacit_test_support::fuzz::run_text;

use super::*;

#[test]
fn any_reply_gives_sound_triplets_and_known_numbers_or_a_reason() {
    let samples = [
        "Entities:\n- **Zoë**: person; kite <obj>\n1. \"Rome\" (GPE)",
        "```\n1. (Zoë, drops, kite) | \"dropped it\"; (Zoë, sees, (kite, falls, <none>)) | fell\n[(a, b, c) `d`]\n```",
        "1. (Zoë, drops, kite) -> event, \"on Sunday\"\n2) A: (a, b, c) B: (d, e, f): state - none",
        "1. before\n2: while (both)",
        "Verdict: No - Kites do not eat.",
        "Same as 2.",
        "[1, and 2]",
    ];
    let known: Vec<StatementId> = serde_json::from_str("[4, 9]").unwrap();
    run_text(700, &samples, |reply| {
        let triplets = implicit(reply).unwrap_or_else(|bad| bad.salvage.unwrap_or_default());
        for triplet in &triplets {
            assert_eq!(triplet.check(), Ok(()));
            assert_eq!(one_triplet(&triplet.to_string()).map(|it| it.check()), Ok(Ok(())), "{triplet}");
        }
        let understood = [
            !triplets.is_empty(),
            entities(reply)
                .inspect(|all| assert!(all.iter().all(|(name, _)| !name.trim().is_empty())))
                .is_ok(),
            aspects(reply, 2).inspect(|all| assert_eq!(all.iter().flatten().count(), 2)).is_ok(),
            orders(reply, 2).inspect(|all| assert_eq!(all.iter().flatten().count(), 2)).is_ok(),
            premises(reply, &known).inspect(|ids| assert!(ids.iter().all(|id| known.contains(id)))).is_ok(),
            likeness(reply, &known).is_ok(),
            verdict(reply).is_ok(),
            correction(reply).is_ok(),
            label::<Aspect>(reply).is_ok(),
        ];
        understood.contains(&true)
    });
}
