//! A panel is the raters who are linked by items that they share. People who rated an item alone can only be compared
//! with everyone else who did, so they are linked too.

use super::Ratings;

/// For each rater, one of their panel.
pub fn find(ratings: &Ratings) -> Vec<usize> {
    let mut parents: Vec<usize> = (0..ratings.raters()).collect();
    let mut alone = None;
    for item in 0..ratings.items() {
        let votes = ratings.votes(item);
        let first = match votes {
            [] => continue,
            [only] => *alone.get_or_insert(only.rater),
            [first, ..] => first.rater,
        };
        let panel = root(&mut parents, first as usize);
        for vote in votes {
            let own = root(&mut parents, vote.rater as usize);
            parents[own] = panel;
        }
    }
    (0..ratings.raters()).map(|rater| root(&mut parents, rater)).collect()
}

fn root(parents: &mut [usize], mut rater: usize) -> usize {
    while parents[rater] != rater {
        parents[rater] = parents[parents[rater]];
        rater = parents[rater];
    }
    rater
}
