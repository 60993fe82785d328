use proptest::prelude::*;
use tacit_test_support::property_config;

use super::*;

/// Page 0 closes. Page 2 follows a "yes" on page 1, and page 3 a "yes" on page 2. Page 4 is a checklist.
fn form() -> Form {
    let option = |code: &str| Choice { code: code.into(), label: code.into(), hint: String::new() };
    let choice = Input::Choice { options: vec![option("yes"), option("no")] };
    let checklist =
        Input::Checklist { ticked: "remove".into(), unticked: "keep".into(), none: "None".into() };
    let block = |input: &Input, ids: &[&str], after_yes: Option<&str>| Block {
        criterion_of: None,
        show: Vec::new(),
        prompt: String::new(),
        hint: String::new(),
        optional: *input == Input::Text,
        input: input.clone(),
        condition: after_yes
            .map(|question| DisplayCondition { question: question.into(), any_of: vec!["yes".into()] }),
        questions: ids.iter().map(|&id| Question { id: id.into(), row: None }).collect(),
    };
    let page = |section, blocks| Page { section, context: None, step: None, blocks };
    let section = |closes| Section {
        title: String::new(),
        instructions: String::new(),
        example: None,
        closes,
        extra: None,
        one_page: false,
    };
    let pages = vec![
        page(0, vec![block(&choice, &["a"], None)]),
        page(1, vec![block(&choice, &["b"], None)]),
        page(1, vec![block(&choice, &["c"], Some("b"))]),
        page(1, vec![block(&choice, &["d"], Some("c"))]),
        page(1, vec![block(&checklist, &["e", "f"], None), block(&Input::Text, &["g"], None)]),
    ];
    Form {
        format: FORMAT,
        presentation: FormPresentation::default(),
        sections: vec![section(true), section(false)],
        pages,
    }
}

fn post(sheet: &Sheet, page: usize, fields: &[(&str, &str)]) -> PostedPage {
    let fields = fields.iter().map(|&(name, value)| (name.into(), value.into())).collect();
    PostedPage { page, revision: sheet.revision(page), fields, ..PostedPage::default() }
}

fn send(sheet: &mut Sheet, page: usize, fields: &[(&str, &str)]) -> SubmitOutcome {
    sheet.submit(&form(), &[], &post(sheet, page, fields), 0)
}

fn sheet_after(answers: &[(usize, &str, &str)]) -> Sheet {
    let mut sheet = Sheet::default();
    for &(page, question, answer) in answers {
        assert_eq!(send(&mut sheet, page, &[(question, answer)]), SubmitOutcome::Saved);
    }
    sheet
}

fn given(sheet: &Sheet) -> String {
    let form = form();
    let route = Route::new(&form, sheet, &[]);
    route.answers().filter_map(|(_, id, answer)| Some(format!("{id}={} ", answer.given()?))).collect()
}

fn faults(submitted: SubmitOutcome) -> Vec<AnswerErrorKind> {
    let SubmitOutcome::Invalid(problems) = submitted else { panic!("{submitted:?}") };
    problems.into_iter().map(|problem| problem.fault).collect()
}

#[test]
fn hiding_a_follow_up_hides_its_own_follow_ups_until_it_is_shown_again() {
    let mut sheet = sheet_after(&[(0, "a", "no"), (1, "b", "yes"), (2, "c", "yes"), (3, "d", "no")]);
    send(&mut sheet, 1, &[("b", "no")]);
    assert_eq!(given(&sheet), "a=no b=no ");
    assert_eq!(Route::new(&form(), &sheet, &[]).next(1), Some(4));
    send(&mut sheet, 1, &[("b", "yes")]);
    assert_eq!(given(&sheet), "a=no b=yes c=yes d=no ");
}

#[test]
fn a_changed_answer_that_opens_a_follow_up_blocks_the_pages_after_it() {
    let mut sheet = sheet_after(&[(0, "a", "no"), (1, "b", "no"), (1, "b", "yes")]);
    assert_eq!(send(&mut sheet, 4, &[("e", "remove")]), SubmitOutcome::OutOfTurn);
    assert_eq!(Route::new(&form(), &sheet, &[]).frontier(), Some(2));
}

#[test]
fn a_closed_page_takes_its_own_answers_again_but_no_others() {
    let mut sheet = sheet_after(&[(0, "a", "no")]);
    assert_eq!(send(&mut sheet, 0, &[("a", "no")]), SubmitOutcome::Repeated);
    assert_eq!(send(&mut sheet, 0, &[("a", "yes")]), SubmitOutcome::Closed);
    assert_eq!(Route::new(&form(), &sheet, &[]).previous(1), None);
}

#[test]
fn a_stale_tab_changes_neither_answer_nor_draft() {
    let mut sheet = sheet_after(&[(0, "a", "no")]);
    let stale = post(&sheet, 1, &[("b", "yes")]);
    send(&mut sheet, 1, &[("b", "no")]);
    let before = sheet.clone();
    assert_eq!(sheet.submit(&form(), &[], &stale, 0), SubmitOutcome::Stale);
    assert!(!sheet.keep_draft(&form(), &[], &stale));
    assert_eq!(sheet, before);
}

#[test]
fn a_draft_is_shown_again_but_counts_nowhere() {
    let mut sheet = Sheet::default();
    assert!(sheet.keep_draft(&form(), &[], &post(&sheet, 0, &[("a", "yes"), ("made_up", "yes")])));
    assert_eq!(sheet.latest(&(0..1)), Some(Answers::from([("a".into(), "yes".into())])));
    assert_eq!(given(&sheet), "");
}

#[test]
fn a_correction_that_was_saved_but_not_sent_counts_before_the_form_can_end() {
    let mut sheet = sheet_after(&[(0, "a", "no"), (1, "b", "no")]);
    assert!(sheet.keep_draft(&form(), &[], &post(&sheet, 1, &[("b", "yes")])));
    assert_eq!(send(&mut sheet, 4, &[("e", "remove")]), SubmitOutcome::Saved);
    assert_eq!(given(&sheet), "a=no b=yes e=remove f=keep ");
    assert_eq!(Route::new(&form(), &sheet, &[]).next(4), Some(2));
}

#[test]
fn an_incomplete_change_reopens_its_page_before_the_form_can_end() {
    let mut sheet = sheet_after(&[(0, "a", "no"), (1, "b", "no")]);
    assert!(sheet.keep_draft(&form(), &[], &post(&sheet, 1, &[])));
    assert_eq!(send(&mut sheet, 4, &[("e", "remove")]), SubmitOutcome::Saved);
    assert_eq!(Route::new(&form(), &sheet, &[]).frontier(), Some(1));
    assert_eq!(given(&sheet), "a=no b=no e=remove f=keep ");

    assert_eq!(send(&mut sheet, 1, &[("b", "no")]), SubmitOutcome::Saved);
    assert_eq!(Route::new(&form(), &sheet, &[]).frontier(), None);
}

/// With pages 1 to 4 on one screen.
fn joined() -> Form {
    let mut form = form();
    form.sections[1].one_page = true;
    form
}

#[test]
fn a_block_on_a_screen_waits_for_all_that_it_follows_up_and_for_its_turn() {
    let form = joined();
    assert_eq!(form.screens(), [0..1, 1..5]);
    let triggers = Triggers::new(&form.pages[1..]);
    let in_words = |&place: &usize| {
        let DisplayCondition { question, any_of } = &triggers.conditions[place];
        format!("{question}={}", any_of.join("|"))
    };
    let needs = triggers.needs.iter().map(|needs| needs.iter().map(in_words).collect::<Vec<_>>().join(" "));
    assert_eq!(needs.collect::<Vec<_>>(), ["", "b=yes", "c=yes b=yes", "b=yes|no", "b=yes|no"]);
}

#[test]
fn a_checklist_takes_ticks_or_none_and_then_answers_every_row() {
    let mut sheet = sheet_after(&[(0, "a", "no"), (1, "b", "no")]);
    assert_eq!(faults(send(&mut sheet, 4, &[])), [AnswerErrorKind::NotTicked]);
    assert_eq!(
        faults(send(&mut sheet, 4, &[("e", "remove"), ("e-none", "keep")])),
        [AnswerErrorKind::TickedAndNone]
    );
    assert_eq!(faults(send(&mut sheet, 4, &[("e", "keep")])), [AnswerErrorKind::NotAnOption]);
    let long = "é".repeat(MAX_TEXT_CHARS + 1);
    assert_eq!(faults(send(&mut sheet, 4, &[("f", "remove"), ("g", &long)])), [AnswerErrorKind::TooLong]);
    assert_eq!(send(&mut sheet, 4, &[("f", "remove"), ("g", " \n")]), SubmitOutcome::Saved);
    assert_eq!(given(&sheet), "a=no b=no e=keep f=remove ");
    let form = form();
    let route = Route::new(&form, &sheet, &[]);
    let absent: Vec<_> = route.answers().filter(|(.., answer)| answer.given().is_none()).collect();
    assert_eq!(
        absent,
        [(2, "c", AnswerState::NotShown), (3, "d", AnswerState::NotShown), (4, "g", AnswerState::Skipped)]
    );
}

proptest! {
    #![proptest_config(property_config())]
    #[test]
    fn a_screen_stores_what_its_pages_would_one_by_one(
        choices in prop::array::uniform3(prop::sample::select(vec!["yes", "no"])),
    ) {
        let fields = [("b", choices[0]), ("c", choices[1]), ("d", choices[2]), ("e", "remove")];
        let (mut turned, mut together) = (sheet_after(&[(0, "a", "no")]), sheet_after(&[(0, "a", "no")]));
        for (page, field) in (1..).zip(fields) {
            send(&mut turned, page, &[field]);
        }
        together.submit_screen(&joined(), &[], &post(&together, 1, &fields), 0);
        prop_assert_eq!(together, turned);
    }

    #[test]
    fn no_series_of_posts_stores_a_bad_value_or_finishes_with_a_gap(
        posts in prop::collection::vec((0usize..6, prop::sample::select(vec!["yes", "yes", "no", "remove", "Banana"])), 0..120),
    ) {
        let (form, mut sheet, mut first_answer) = (form(), Sheet::default(), None);
        for (page, value) in posts {
            let before = sheet.clone();
            if send(&mut sheet, page, &[(["a", "b", "c", "d", "e", "z"][page], value)]) != SubmitOutcome::Saved {
                prop_assert_eq!(&sheet, &before);
            }
            let route = Route::new(&form, &sheet, &[]);
            first_answer = first_answer.or(route.given("a").map(str::to_owned));
            prop_assert_eq!(route.given("a"), first_answer.as_deref());
            prop_assert!(!given(&sheet).contains("Banana"));
            if route.frontier().is_none() {
                prop_assert!(["a", "b", "e", "f"].iter().all(|id| route.given(id).is_some()));
                prop_assert_eq!(route.given("c").is_some(), route.given("b") == Some("yes"));
                prop_assert_eq!(route.given("d").is_some(), route.given("c") == Some("yes"));
            }
        }
    }
}
