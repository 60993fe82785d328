use tacit_forms::codes::CodeQuestion::{Hallucinated, Match, Relation, Sentiment, Type};
use tacit_forms::codes::fixture::CodingFixture;
use tacit_forms::observations::Standing;
use tacit_forms::observations::fixture::Fixture;

use super::*;
use crate::analysis::fixture::Analysed;

fn part(coding: &CodingFixture) -> CodedPart {
    Fixture(coding.0.clone()).results().study.unwrap().coded.parts.remove(0)
}

fn page(coding: &CodingFixture) -> String {
    crate::render::html(&Fixture(coding.0.clone()).results()).unwrap()
}

fn share(share: Option<Share>) -> Option<f64> {
    share.map(|it| it.share)
}

/// Of three usable additions, one is new, one modifies and one was discarded.
fn coded() -> CodingFixture {
    let mut coding = CodingFixture::new();
    coding.merge(["owns", "has"]);
    for (question, words, code) in [
        (Relation, "owns", "new"),
        (Type, "owns", "pre-condition"),
        (Relation, "sad", "modifies t2"),
        (Relation, "no idea", "unusable"),
        (Type, "red", "attribute"),
        (Type, "bad", "attribute"),
        (Hallucinated, "drops", "no"),
        (Hallucinated, "red", "yes"),
        (Sentiment, "harsh", "negative"),
    ] {
        coding.code(question, words, code);
    }
    coding.suggest(Type, "sad", "reaction");
    coding.suggest(Match, "bad", "matches t2");
    coding
}

#[test]
fn without_codes_there_is_advice_and_no_zero() {
    let CodedPart { additions, types, hallucinated_before_validation, comments, overlaps, .. } =
        part(&CodingFixture::new());
    assert_eq!(
        (additions.new, additions.modifying, additions.median, types[0].added),
        (None, None, None, None)
    );
    let by_wording = additions.matching_discarded.unwrap();
    assert_eq!((by_wording.count, by_wording.lower_bound, additions.only_type_uncoded), (1, true, 1));
    assert_eq!((hallucinated_before_validation.hallucinated, comments[0].positive), (None, None));
    assert_eq!(
        [overlaps[0].exact, overlaps[0].semantic, overlaps[0].none].map(share),
        [Some(0.5), None, None]
    );
    let page = page(&CodingFixture::new());
    assert!(page.contains(&crate::analysis::NumberFormat::LeastPercent.show(by_wording.share)));
    assert!(page.contains("tacit code test"));
    assert!(!page.contains("Added, modifying one"));
}

#[test]
fn one_code_does_not_make_zeros_of_the_others() {
    let mut coding = CodingFixture::new();
    coding.code(Relation, "owns", "new");
    let added = part(&coding).additions;
    assert_eq!((added.new.map(|it| (it.count, it.lower_bound)), added.modifying), (Some((1, true)), None));
}

#[test]
fn every_null_has_its_reason_and_nothing_else_has_one() {
    fn nulls(json: &serde_json::Value) -> usize {
        let Some(object) = json.as_object() else {
            return json.as_array().into_iter().flatten().map(nulls).sum();
        };
        for (key, value) in object {
            assert_eq!(value.is_null(), json["undefined"][key].is_string(), "{key} in {json}");
        }
        object.values().map(|value| usize::from(value.is_null()) + nulls(value)).sum()
    }
    for coding in [CodingFixture::new(), coded()] {
        let coded = Fixture(coding.0).results().study.unwrap().coded;
        assert!(nulls(&serde_json::to_value(coded).unwrap()) > 0);
    }
}

#[test]
fn additions_are_counted_once_for_each_group() {
    let CodedPart { additions: added, types, .. } = part(&coded());
    assert_eq!(added.coverage, Coverage { total: 4, uncoded: 0, model_labelled: 1 });
    assert_eq!([added.new, added.modifying, added.matching_discarded].map(share), [Some(1.0 / 3.0); 3]);
    assert_eq!((added.unusable, added.median), (Some(1), Some(3.0)));
    let rows: Vec<_> = types
        .iter()
        .map(|it| [it.model, it.added.unwrap(), it.modifying.unwrap(), it.model_labelled])
        .collect();
    assert_eq!(rows, [[1, 0, 0, 0], [0, 1, 0, 0], [0; 4], [0; 4], [0, 0, 1, 1], [1, 1, 0, 0]]);
}

#[test]
fn hallucinations_comments_and_overlap_follow_their_codes() {
    let part = part(&coded());
    let before = part.hallucinated_before_validation;
    let after = part.hallucinated_after_validation;
    assert_eq!(
        (share(before.hallucinated), share(after.hallucinated), before.coverage.uncoded),
        (Some(0.5), Some(0.0), 1)
    );
    let comments: Vec<_> =
        part.comments.iter().map(|it| (&*it.answer, it.coverage.total, it.negative)).collect();
    assert_eq!(comments, [("Fully agree", 1, None), ("Disagree", 2, Some(1))]);
    let overlap = &part.overlaps[0];
    assert_eq!([overlap.exact, overlap.semantic, overlap.none].map(share), [0.5, 0.5, 0.0].map(Some));
    assert_eq!(overlap.coverage.model_labelled, 1);
}

#[test]
fn an_excluded_persons_additions_leave_the_figures() {
    let mut coding = coded();
    coding.0.raters[0].standing = Standing::FailedChecks;
    let added = part(&coding).additions;
    assert_eq!([added.new, added.modifying, added.matching_discarded].map(share), [0.5, 0.0, 0.5].map(Some));
}

#[test]
fn the_figures_and_the_methods_own_up_to_suggestions() {
    let page = page(&coded());
    for words in ["n = 1, 1 model-labelled", "n = 2, 1 uncoded", "(mock:coder), and no person confirmed"] {
        assert!(page.contains(words), "{words}");
    }
}

#[test]
fn comments_are_grouped_only_by_a_closed_measure_of_the_plan() {
    let plan = "format = 1\n[[measures]]\nname = 'remark'\nkind = 'text'\nsentiment_by = 'discrad'";
    let error = AnalysisPlan::parse("plan.toml", plan).unwrap_err().to_string();
    assert!(error.contains("line 2"), "{error}");
    assert!(error.contains("names a closed measure"), "{error}");
}
