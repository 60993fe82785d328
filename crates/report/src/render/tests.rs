use std::collections::BTreeMap;

use scraper::{Html, Selector};
use tacit_forms::definition::CohortKind;
use tacit_forms::observations::fixture::Fixture;

use super::*;
use crate::analysis::fixture::Analysed;

const HOSTILE: &str = "=1+1 <script>\\input{x} Zoë 猫 🙂";

fn count(page: &str, selector: &str) -> usize {
    Html::parse_document(page).select(&Selector::parse(selector).unwrap()).count()
}

#[test]
fn an_empty_study_gives_a_calm_report_that_says_what_comes_next() {
    let mut unanswered = Fixture::new(0);
    unanswered.item("classification", ("a", 0), "factual", &[]);
    for fixture in [Fixture(Default::default()), unanswered] {
        let results = fixture.results();
        let page = html(&results).unwrap();
        for text in [&summary(&results), &page] {
            assert!(text.contains("Nobody has taken part yet"), "{text}");
            assert!(!text.contains("n/a"), "{text}");
        }
        assert_eq!(count(&page, ".warnings"), 0);
        assert!(files(&results).unwrap().iter().any(|(name, _)| name == "report.json"));
    }
}

#[test]
fn the_page_has_every_section_and_needs_nothing_else() {
    let mut fixture = Fixture::classified(12, 3, [0.8, 0.5]);
    fixture.item("discard", ("a", 0), "fully", &["fully"]).item("comment", ("a", 0), "", &[HOSTILE]);
    let page = html(&fixture.results()).unwrap();
    for section in
        ["agreement", "answers", "review", "people", "ceiling", "clusters", "sensitivity", "methods"]
    {
        assert_eq!(count(&page, &format!("section#{section} > details:not([open])")), 1, "{section}");
    }
    assert_eq!(count(&page, "#overview table"), 1);
    assert_eq!(count(&page, "#overview .wide-plot"), 1);
    assert_eq!(count(&page, "script, img, iframe, [src], link:not([href^='data:'])"), 0);
    assert_eq!(count(&page, ".wide-plot svg"), 6);
    assert!(page.split("<svg").skip(1).all(|figure| figure.split("</svg>").next().unwrap().contains("n = ")));
    assert!(page.contains("&lt;script&gt;"));
    assert!(page.contains("Zoë 猫 🙂"));
    assert!(!page.contains("NaN"));
    assert_eq!(page, html(&fixture.results()).unwrap());
}

#[test]
fn every_file_of_a_simulated_study_says_so_and_typed_text_stays_text() {
    let mut fixture = Fixture::new(2);
    fixture.0.cohorts[0].kind = CohortKind::Simulated;
    fixture.item("removal", ("a", 0), "keep", &["keep", "remove"]).item("comment", ("a", 0), "", &[HOSTILE]);
    let results = fixture.results();
    let (images, texts): (BTreeMap<_, _>, BTreeMap<_, _>) = files(&results)
        .unwrap()
        .into_iter()
        .partition(|(name, _)| name.ends_with(".png") || name.ends_with(".pdf"));
    assert_eq!(
        images.keys().collect::<Vec<_>>(),
        ["figures/mha.pdf", "figures/mha.png", "figures/overview.pdf", "figures/overview.png"]
    );
    let text = |name: &str| String::from_utf8(texts[name].clone()).unwrap();
    for name in texts.keys() {
        assert!(text(name).contains("Simulated participants"), "{name}");
    }
    assert!(summary(&results).contains("Simulated participants"));
    assert!(text("tables/free-text.csv").contains(&format!(",'{HOSTILE},")));
    assert!(text("tables/free-text.tex").contains(r"\textbackslash{}input\{x\} Zoë 猫 🙂"));
    assert!(!html(&Fixture::new(2).results()).unwrap().contains("imulated"));
}

#[test]
fn a_plan_chooses_and_orders_the_sections() {
    let fixture = Fixture::classified(3, 0, [0.8, 0.5]);
    let page = html(&fixture.results_under("sections = ['people', 'agreement']")).unwrap();
    assert_eq!((count(&page, "section"), count(&page, "#people + #agreement")), (5, 1));
    let error = html(&fixture.results_under("\nsections = ['peple']")).unwrap_err().to_string();
    assert!(error.starts_with("iie.toml, line 2: there is no section \"peple\""), "{error}");
    assert!(error.contains("people"), "{error}");
}

#[test]
fn a_name_from_the_data_cannot_lead_a_file_out_of_the_folder() {
    let mut fixture = Fixture::new(1);
    for (context, value) in fixture.0.contexts.iter_mut().zip(["x", "y"]) {
        context.tags = [("../../set".into(), value.into()), ("set".into(), value.into())].into();
    }
    fixture.item("removal", ("a", 0), "keep", &["keep"]);
    let names: Vec<_> = files(&fixture.results_under("sections = ['breakdowns']")).unwrap();
    let tables: Vec<&str> = names
        .iter()
        .map(|(name, _)| &**name)
        .filter(|name| name.contains("review") && name.ends_with(".csv"))
        .collect();
    assert_eq!(tables, ["tables/review-by-set.csv", "tables/review-by-set-2.csv"]);
}

#[test]
fn a_report_replaces_the_one_in_its_folder_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let earlier = folder.path().join("figures/earlier.svg");
    let own = folder.path().join("figures/own.svg");
    std::fs::create_dir(folder.path().join("figures")).unwrap();
    for path in [&earlier, &own] {
        std::fs::write(path, "").unwrap();
    }
    std::fs::write(folder.path().join(folder::CONTENTS), "figures/earlier.svg\nfigures/../figures/own.svg\n")
        .unwrap();
    write(&Fixture(Default::default()).results(), folder.path()).unwrap();
    assert!(!earlier.exists());
    assert!(own.exists());
    assert!(folder.path().join("report.html").exists());
}

#[test]
fn the_tables_give_even_splits_and_the_tags_of_each_item() {
    let mut fixture = Fixture::new(2);
    fixture.0.contexts[0].tags = [("Data set".into(), "news".into())].into();
    fixture.item("removal", ("a", 0), "keep", &["keep", "remove"]);
    let files: BTreeMap<_, _> = files(&fixture.results()).unwrap().into_iter().collect();
    let lines = |name: &str| Vec::from_iter(String::from_utf8_lossy(&files[name]).lines().map(str::to_owned));
    let items = lines("tables/items.csv");
    let agreement = lines("tables/agreement.csv");
    assert!(items[0].ends_with(",model_answer,Data set"), "{items:?}");
    assert!(items[1].ends_with(",keep,news"), "{items:?}");
    assert!(agreement[0].ends_with(",mha,even_splits,contexts"), "{agreement:?}");
    assert!(agreement[1].ends_with(",1,1"), "{agreement:?}");
}
