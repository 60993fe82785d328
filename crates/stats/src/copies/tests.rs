use proptest::prelude::*;
use tacit_base::seeded::Seeded;
use tacit_test_support::property_config;

use super::Copies;
use crate::{Label, Pairs, Ratings, Statistic, consensus};

fn mha(ratings: &Ratings, model: &[Option<Label>]) -> f64 {
    Pairs::new(3, model, &consensus::plurality(ratings)).agreement().estimate().unwrap()
}

/// Items with three labels, from easy to hard, and a model that is right on about two in three.
fn clean_panel(votes: usize) -> (Ratings, Vec<Option<Label>>) {
    let mut random = Seeded::new(1, "clean panel");
    let (mut rows, mut model) = (Vec::new(), Vec::new());
    for item in 0..4000 {
        let ease = 0.4 + 0.6 * random.unit();
        let mut answer = |skill| (if random.chance(skill) { item % 3 } else { random.below(3) }) as Label;
        rows.push(Vec::from_iter((0..votes).map(|_| answer(ease))));
        model.push(Some(answer(0.5)));
    }
    (Ratings::from_rows(3, &rows), model)
}

fn with_copies(clean: &Ratings, model: &[Option<Label>], share: f64) -> Ratings {
    let mut random = Seeded::new(2, "copying");
    let mut row = |item: usize| {
        let own = clean.votes(item).iter();
        Vec::from_iter(own.map(|vote| if random.chance(share) { model[item].unwrap() } else { vote.label }))
    };
    Ratings::from_rows(3, &Vec::from_iter((0..clean.items()).map(&mut row)))
}

#[test]
fn taking_out_the_share_that_was_copied_gives_back_the_clean_mha() {
    for votes in [1, 3, 5, 9] {
        let (clean, model) = clean_panel(votes);
        for share in [0.1, 0.2, 0.3] {
            let mixed = with_copies(&clean, &model, share);
            let left = Copies::new(&mixed, &model, share).taken_out(1);
            let [clean, mixed, left] = [&clean, &mixed, &left].map(|ratings| mha(ratings, &model));
            assert!(mixed > clean + 0.02, "{votes} votes, {share} copied: {clean} became {mixed}");
            assert!(
                (left - clean).abs() < 0.025,
                "{votes} votes, {share} copied: {clean} came back as {left}"
            );
        }
    }
}

#[test]
fn with_one_vote_an_item_the_copies_come_straight_off_the_matches() {
    let rows: Vec<[Label; 1]> = (0..100).map(|item| [Label::from(item >= 80)]).collect();
    let (ratings, model) = (Ratings::from_rows(3, &rows), [Some(0); 100]);
    assert_eq!(mha(&Copies::new(&ratings, &model, 0.2).taken_out(1), &model), 60.0 / 80.0);
}

proptest! {
    #![proptest_config(property_config())]

    #[test]
    fn exactly_the_share_is_taken_out_and_only_from_votes_that_equal_the_label(
        items in prop::collection::vec((prop::collection::vec(0..3u16, 0..8), prop::option::of(0..3u16)), 0..30),
        share in -0.2..1.2f64,
        seed: u64,
    ) {
        let (rows, model): (Vec<_>, Vec<_>) = items.into_iter().unzip();
        let ratings = Ratings::from_rows(3, &rows);
        let copies = Copies::new(&ratings, &model, share);
        let left = copies.taken_out(seed);

        let (mut votes, mut matches) = (0, 0);
        for (item, &label) in model.iter().enumerate() {
            let others = |all: &Ratings| all.votes(item).iter().filter(|it| Some(it.label) != label).count();
            prop_assert_eq!(others(&left), others(&ratings));
            votes += label.map_or(0, |_| rows[item].len());
            matches += rows[item].len() - others(&ratings);
        }
        let wanted = matches.min((share * votes as f64).round() as usize);
        prop_assert_eq!(ratings.all_votes().len() - left.all_votes().len(), wanted);
        let again = copies.taken_out(seed);
        prop_assert_eq!(left.all_votes(), again.all_votes());
    }
}
