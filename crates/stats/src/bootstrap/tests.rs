use super::*;
use crate::{CohenKappa, Difference, ItemMean, Label, Pairs, consensus};

fn shares(hits: usize, items: usize) -> ItemMean {
    ItemMean::new((0..items).map(|item| Some(f64::from(item < hits))).collect()).within(SHARE)
}

fn interval(statistic: &dyn Statistic) -> [f64; 2] {
    let clusters = Vec::from_iter(0..statistic.items() as u32);
    Bootstrap::new(&clusters, 1000, 1).intervals(&[statistic])[0].unwrap().into()
}

#[test]
fn all_or_none_has_wilsons_interval() {
    let rounded = |ends: [f64; 2]| ends.map(|end| (end * 1e4).round() / 1e4);
    assert_eq!(rounded(interval(&shares(3, 3))), [0.4385, 1.0]);
    assert_eq!(rounded(interval(&shares(0, 20))), [0.0, 0.1611]);
}

#[test]
fn perfect_agreement_and_identical_models_still_leave_room() {
    let labels: Vec<_> = (0..20).map(|item| Some(item % 2)).collect();
    let pairs = Pairs::new(2, &labels, &labels);
    let [low, high] = interval(&CohenKappa(&pairs));
    assert!((0.6..0.7).contains(&low), "{low}");
    assert_eq!(high, 1.0);

    let [low, high] = interval(&Difference(shares(12, 20), shares(12, 20)));
    assert!((low + 0.1611).abs() < 1e-4, "{low}");
    assert!((high - 0.1611).abs() < 1e-4, "{high}");
}

#[test]
fn past_the_most_that_are_resampled_the_interval_carries_on() {
    let width = |items: usize| {
        let values = ItemMean::new((0..items).map(|item| Some((item % 7) as f64)).collect());
        let [low, high] = interval(&values);
        high - low
    };
    let exact = 2.0 * Z_95 * 2.0 / (MOST_RESAMPLED as f64).sqrt();
    assert!((width(MOST_RESAMPLED) / exact - 1.0).abs() < 0.06);
    assert!((width(MOST_RESAMPLED + 1) / exact - 1.0).abs() < 0.001);
}

#[test]
fn one_persons_leaning_widens_the_interval_and_who_is_called_what_does_not() {
    // The first two people always side with the model, the next two never, and the last on half of the items.
    let rows: Vec<[Label; 5]> = (0..100).map(|item| [0, 0, 1, 1, item % 2]).collect();
    let width = |rows: &[[Label; 5]], counts_people: bool| {
        let ratings = Ratings::from_rows(2, rows);
        let pairs = Pairs::new(2, &[Some(0); 100], &consensus::plurality(&ratings));
        let clusters = Vec::from_iter(0..100);
        let bootstrap = Bootstrap::new(&clusters, 1000, 1);
        let bootstrap = if counts_people { bootstrap.with_people(&ratings) } else { bootstrap };
        let interval = bootstrap.intervals(&[&pairs.agreement()])[0].unwrap();
        interval.high - interval.low
    };
    assert!(width(&rows, true) > 3.0 * width(&rows, false));

    let renamed: Vec<[Label; 5]> = rows.iter().map(|&[a, b, c, d, e]| [e, c, a, d, b]).collect();
    assert!((width(&renamed, true) - width(&rows, true)).abs() < 1e-9);
}

#[test]
fn a_statistic_paired_with_itself_differs_by_nothing() {
    let values = ItemMean::new((0..40).map(|value| Some(f64::from(value))).collect());
    let clusters: Vec<u32> = (0..40).collect();
    let bootstrap = Bootstrap::new(&clusters, 100, 3);
    let intervals = bootstrap.intervals(&[&values, &Difference(values.clone(), values.clone())]);
    assert!(intervals[0].unwrap().high - intervals[0].unwrap().low > 4.0);
    assert_eq!(intervals[1], Some(Interval { low: 0.0, high: 0.0 }));
}

#[test]
fn one_cluster_or_a_mostly_undefined_figure_has_no_interval() {
    let sparse = ItemMean::new(vec![Some(1.0), None, None]);
    let full = ItemMean::new(vec![Some(1.0); 3]);
    let given = |clusters| {
        let intervals = Bootstrap::new(clusters, 100, 1).intervals(&[&sparse, &full]);
        [intervals[0].is_some(), intervals[1].is_some()]
    };
    assert_eq!(given(&[0, 1, 2]), [false, true]);
    assert_eq!(given(&[7, 7, 7]), [false, false]);
    assert_eq!(given(&[]), [false, false]);
}
