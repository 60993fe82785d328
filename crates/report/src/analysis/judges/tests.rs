use tacit_forms::definition::SourceKind;
use tacit_forms::judge::{FORMAT, VerdictReading};
use tacit_forms::observations::Observations;
use tacit_forms::observations::fixture::Fixture;
use tacit_forms::plan::AnalysisPlan;
use tacit_items::item_table::LABEL_TAG;

use super::*;
use crate::analysis::{rank_judges, review_judges};

/// People give the rows these scores. Each model has a tag and its answers, with `.` where it was not asked and `x`
/// where it failed. Each row is a context, and the last is hidden.
fn scored(people: &str, models: &[(&str, &str)]) -> (Observations, AnalysisPlan) {
    let mut fixture = Fixture::new(1);
    for (row, score) in people.split("").filter(|it| !it.is_empty()).enumerate() {
        fixture.item("score", ("a", row), "", &[score]);
        let given = models.iter().map(|(tag, answers)| (tag, &answers[row..=row])).filter(|it| it.1 != ".");
        fixture.0.items[row]
            .tags
            .extend(given.map(|(&tag, answer)| (tag.to_owned(), answer.replace('x', ""))));
    }
    let judge = |name: &str| ObservedJudge {
        name: name.to_owned(),
        recipe: JudgeRecipe {
            format: FORMAT,
            criterion: "score".into(),
            system: String::new(),
            prompt: "{{text}}".into(),
            model: "mock:judge".into(),
            sampling: Default::default(),
            reading: VerdictReading::default(),
        },
        shows_hidden: false,
        has_outdated_labels: false,
        same_in_both_orders: [].into(),
        misfit: None,
    };
    let names = models.iter().map(|(tag, _)| &tag[LABEL_TAG.len()..]).filter(|name| name.starts_with('v'));
    let mut observations = fixture.0;
    observations.sources[0].kind = SourceKind::Table;
    observations.scales.insert("score".into(), Vec::from_iter((1..=5).map(|step| step.to_string())));
    observations.judges = Some(ObservedJudges {
        versions: names.map(judge).collect(),
        hidden_contexts: [people.len() - 1].into(),
        ..ObservedJudges::default()
    });
    let plan = "format = 1\nresamples = 0\n[[measures]]\nname = 'score'\ntitle = 'Score'\nordered = true";
    (observations, AnalysisPlan::parse("plan", plan).unwrap())
}

#[test]
fn all_are_ranked_on_the_same_rows_and_a_judge_that_has_hardly_begun_is_left_out() {
    let models =
        [("label_old", "2134511"), ("label_v1", "123x5.."), ("label_v2", "3.....1"), ("label_v3", "543211.")];
    let (observations, plan) = scored("1234551", &models);
    let results = rank_judges(&observations, &plan).unwrap();
    let [ranking] = &results.rankings[..] else { panic!("the hidden part is ranked") };
    let entries = Vec::from_iter(ranking.ranking.iter().map(|it| (&*it.name, it.compared, it.failures)));
    assert_eq!(entries, [("v1", 4, 1), ("old", 5, 0), ("v3", 5, 0)]);
    assert!(ranking.warnings.iter().any(|it| it.contains("to rank v2")));
    assert!(results.warnings[0].starts_with("v1 has not been asked about 1 of the 6"));
}

#[test]
fn nobody_leads_by_failing_on_the_hard_rows() {
    // `v2` has the best figure on its own rows, but on those `v1` is better. `v3` is right on its only two.
    let models =
        [("label_v1", "1234554321511"), ("label_v2", "1234545321xx1"), ("label_v3", "1xxx5xxxxxxx1")];
    let (observations, plan) = scored("1234554321151", &models);
    let ranking = rank_judges(&observations, &plan).unwrap().rankings.remove(0);
    let figure = |place: usize| ranking.ranking[place].estimates.value(Metric::Spearman).unwrap();
    assert_eq!(Vec::from_iter(ranking.ranking.iter().map(|it| &*it.name)), ["v1", "v2"]);
    assert!(figure(0) < figure(1));
    assert!(ranking.warnings.iter().any(|it| it.contains("to rank v3")));
}

#[test]
fn on_a_scale_a_row_is_mended_by_coming_nearer_whatever_the_judges_own_scale() {
    let outcomes = |later: (&str, &str), part| {
        let (observations, plan) = scored("1234551", &[("label_v1", "5232451"), later]);
        let review = review_judges(&observations, &plan, &["v1", "v2"], part).unwrap();
        Vec::from_iter(review.listed_rows.iter().map(|row| format!("{} {:?}", row.id, row.outcome)))
    };
    let later = ("label_v2", "213x451");
    assert_eq!(outcomes(later, Part::Working), ["i0 Mended", "i1 Broken", "i4 Wrong", "i3 Failed"]);
    assert_eq!(outcomes(("score_v2", "1357991"), Part::Working), ["i0 Mended", "i3 Mended", "i4 Mended"]);
    assert!(outcomes(later, Part::Hidden).is_empty());
}
