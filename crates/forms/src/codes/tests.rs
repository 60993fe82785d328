use super::CodeQuestion::{Group, Hallucinated, Match, Relation, Sentiment, Type};
use super::fixture::{CodingFixture, model, person};
use super::*;
use crate::observations::Standing;

fn groups(coding: &CodingFixture) -> Vec<String> {
    coding.tasks().into_iter().filter(|task| task.question == Relation).map(|task| task.text).collect()
}

#[test]
fn identical_entries_are_one_and_only_included_people_have_a_part() {
    let mut coding = CodingFixture::new();
    assert_eq!((groups(&coding).len(), coding.task(Relation, "owns").people().len()), (5, 2));
    coding.0.raters[2].standing = Standing::FailedChecks;
    assert_eq!(groups(&coding), ["(Ana, owns, kite)", "(Ana, is, sad)", "(Ana, has, kite)"]);
}

#[test]
fn matches_in_wording_need_no_code() {
    let coding = CodingFixture::new();
    assert_eq!(coding.task(Relation, "red").written(), "discarded t3");
    assert!(coding.tasks().iter().all(|task| task.question != Match || !task.text.contains("drops")));
}

#[test]
fn merged_entries_share_their_codes_and_keep_them_when_split() {
    let mut coding = CodingFixture::new();
    coding.code(Type, "has", "pre-condition");
    coding.merge(["owns", "has"]);
    assert_eq!(groups(&coding)[0], "(Ana, owns, kite) = (Ana, has, kite)");
    let has = coding.id(Group, "has");
    assert_eq!(coding.edit(person("ida"), |editor| editor.split(&[has])), 1);
    assert_eq!((groups(&coding).len(), &*coding.task(Type, "owns").written()), (5, "pre-condition"));
}

#[test]
fn a_new_group_never_takes_in_the_entry_of_someone_who_was_excluded_meanwhile() {
    let mut coding = CodingFixture::new();
    coding.code(Group, "red", "1");
    coding.0.raters[2].standing = Standing::FailedChecks;
    coding.merge(["owns", "has"]);
    coding.0.raters[2].standing = Standing::Included;
    assert_eq!(coding.task(Relation, "red").slots.len(), 1);
}

#[test]
fn an_edited_answer_is_uncoded_again() {
    let mut coding = CodingFixture::new();
    coding.code(Sentiment, "Fair", "positive");
    coding.code(Relation, "sad", "new");
    for rating in &mut coding.0.ratings {
        rating.value = rating.value.replace("Fair", "Fair, not").replace("is, sad", "is not, sad").into();
    }
    assert_eq!((coding.task(Sentiment, "Fair").value(), coding.task(Relation, "sad").value()), (None, None));
}

#[test]
fn a_code_that_another_person_gave_meanwhile_is_not_overwritten() {
    let mut coding = CodingFixture::new();
    let [differing, agreeing, untouched] =
        ["modifies t2", "NEW", ""].map(|now| coding.change(Relation, "sad", now));
    coding.code(Relation, "sad", "new");
    let faults = coding.edit(person("jo"), |editor| editor.apply(&[differing])).unwrap_err();
    assert_eq!(faults[0].message, "(Ana, is, sad) was meanwhile coded \"new\" by ida.");
    assert_eq!(coding.edit(person("jo"), |editor| editor.apply(&[agreeing, untouched])), Ok(0));
    assert_eq!(coding.task(Relation, "sad").code.unwrap().by, person("ida"));
}

#[test]
fn a_code_must_name_a_triplet_of_the_right_kind_and_a_group_takes_one() {
    let mut coding = CodingFixture::new();
    let changes = [
        coding.change(Relation, "sad", "modifies t3"),
        coding.change(Group, "owns", "7"),
        coding.change(Group, "has", "7"),
        coding.change(Type, "owns", "fact"),
        coding.change(Type, "has", "intent"),
    ];
    let faults = coding.edit(person("ida"), |editor| editor.apply(&changes)).unwrap_err();
    assert_eq!(faults.iter().map(|fault| fault.change).collect::<Vec<_>>(), [0, 4]);
}

#[test]
fn a_suggestion_never_replaces_a_persons_code_or_merges_it_away() {
    let mut coding = CodingFixture::new();
    coding.code(Relation, "has", "new");
    coding.suggest(Relation, "has", "unusable");
    let (has, owns) = (coding.id(Group, "has"), coding.id(Group, "owns"));
    coding.edit(model(), |editor| editor.suggest_group(&has, Some(&owns)));
    assert_eq!((groups(&coding).len(), &*coding.task(Relation, "has").written()), (5, "new"));
}

#[test]
fn only_a_suggestion_that_was_seen_is_confirmed() {
    let mut coding = CodingFixture::new();
    let confirming =
        |coding: &CodingFixture, now| CodeChange { confirm: true, ..coding.change(Hallucinated, "red", now) };
    let unseen = confirming(&coding, "");
    coding.suggest(Hallucinated, "red", "yes");
    let (left, seen) = (coding.change(Hallucinated, "red", "yes"), confirming(&coding, "yes"));
    assert_eq!(coding.edit(person("ida"), |editor| editor.apply(&[unseen, left])), Ok(0));
    assert!(coding.task(Hallucinated, "red").is_suggested());
    assert_eq!(coding.edit(person("ida"), |editor| editor.apply(&[seen])), Ok(1));
    assert!(!coding.task(Hallucinated, "red").is_suggested());
}

#[test]
fn a_persons_match_holds_from_both_sides() {
    let mut coding = CodingFixture::new();
    coding.code(Match, "bad", "matches t2");
    assert_eq!(coding.edit(person("ida"), |editor| editor.fill(CodeValue::NoMatch)), 1);
    assert_eq!(["upset", "dirty"].map(|words| coding.task(Match, words).written()), ["matches t2", "none"]);
}
