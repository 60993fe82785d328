//! The title, the narrator, and each character's sex.

use tacit_reasoner::Sex;

use super::*;

fn told_by(narrator: &str) -> Context {
    let tags =
        [("title", "The Loan"), (NARRATOR, narrator)].map(|(tag, value)| (tag.to_owned(), value.to_owned()));
    Context {
        id: "tale".into(),
        text: "I asked my father Cy for a loan. Di kept out of it.".into(),
        tags: tags.into(),
    }
}

fn names(graph: &Graph) -> Vec<&str> {
    let mut names: Vec<&str> = graph.characters.iter().map(|it| it.name.as_str()).collect();
    names.sort_unstable();
    names
}

fn sex_of(graph: &Graph, name: &str) -> Option<Sex> {
    graph.characters.iter().find(|it| it.name == name).unwrap().sex
}

#[tokio::test]
async fn the_narrator_is_one_character_whatever_the_model_calls_them() {
    for (listed, related) in [
        ("Cy\nDi", "Cy | father of | Eve"),
        ("Cy\nDi\nEve", "Cy | father of | me"),
        ("the narrator\nCy\nDi", "Cy | father of | the narrator"),
        ("I\nCy\nDi", "Cy | father of | I"),
    ] {
        let model = model(related).says("characters", "", listed);
        let graph = graph_of_document(&model, told_by("Eve"), by(Method::Symbolic)).await;
        assert_eq!(names(&graph), ["Cy", "Di", "Eve"], "{listed}");
        assert_eq!(edges(&graph, EdgeOrigin::Extracted), ["Cy father Eve"], "{related}");
        assert_eq!(graph.warnings, [""; 0]);
    }
}

#[tokio::test]
async fn a_narrator_who_is_listed_by_a_shorter_name_keeps_the_given_one_too() {
    let model = model("Cy | father of | Eve Lee").says("characters", "", "Cy\nEve");
    let graph = graph_of_document(&model, told_by("Eve Lee"), by(Method::Direct)).await;
    assert_eq!(graph.characters.iter().find(|it| it.name == "Eve").unwrap().aliases, ["Eve Lee"]);
    assert_eq!(edges(&graph, EdgeOrigin::Extracted), ["Cy father Eve"]);
}

#[tokio::test]
async fn a_narrator_whom_nobody_has_named_is_pointed_out() {
    let model = model("none").says("characters", "", "the narrator\nCy");
    let graph = graph_of(&model, &told_by("Eve").text, by(Method::Direct)).await;
    assert!(graph.warnings[0].contains("a narrator whose name is not known"));
}

#[tokio::test]
async fn every_question_has_the_title_and_the_narrator_if_there_are_any() {
    let model = model("Cy | father of | Eve\nEve | mother of | Cy")
        .says("characters", "", "Cy\nDi")
        .says("conflict", "", "1");
    graph_of_document(&model, told_by("Eve"), by(Method::Symbolic)).await;
    for step in ["characters", "relations", "conflict"] {
        let requests = model.requests(step);
        let lines: Vec<&str> = question(&requests[0]).lines().collect();
        assert_eq!(lines[0], "Title: The Loan", "{step}");
        assert!(lines[1].starts_with("Narrator") && lines[1].ends_with(": Eve"), "{step}");
    }

    let plain = super::model("none");
    graph_of(&plain, TEXT, by(Method::Direct)).await;
    assert!(question(&plain.requests("characters")[0]).starts_with("Text: It rained"));
}

#[test]
fn a_narrator_who_is_no_name_is_refused() {
    assert!(check_narrator(&told_by("Dr. Eve O'Neill")).is_ok());
    for narrator in ["I", "Ann | Bo", "someone who tells the whole of this story from start to end"] {
        assert!(check_narrator(&told_by(narrator)).is_err(), "{narrator}");
    }
}

#[tokio::test]
async fn a_sex_that_the_text_shows_makes_the_inverse_exact() {
    let with_cast = async |cast| {
        let model = model("Cy | father of | Di").says("characters", "", cast);
        graph_of(&model, TEXT, by(Method::Symbolic)).await
    };
    assert_eq!(edges(&with_cast("Cy\nDi").await, EdgeOrigin::Inferred), ["Di child Cy"]);

    let graph = with_cast("Cy (male)\nDi | female\nLet me know if you want more").await;
    assert_eq!(edges(&graph, EdgeOrigin::Inferred), ["Di daughter Cy"]);
    assert_eq!(names(&graph), ["Cy", "Di"]);
    assert!(graph.characters.iter().all(|it| it.aliases.is_empty()));
}

#[tokio::test]
async fn a_role_against_a_listed_sex_is_asked_about_and_one_of_the_two_yields() {
    let answering = async |answer| {
        let model = model("Di | brother of | Cy")
            .says("characters", "", "Cy\nDi (female)")
            .says("conflict", "", answer);
        graph_of(&model, TEXT, by(Method::Symbolic)).await
    };
    let upheld = answering("1").await;
    assert_eq!(sex_of(&upheld, "Di"), Some(Sex::Male));
    assert_eq!(edge(&upheld, "Di brother Cy").conflicts_with, []);

    let given_up = answering("2").await;
    assert_eq!(sex_of(&given_up, "Di"), Some(Sex::Female));
    assert_eq!(edges(&given_up, EdgeOrigin::Rejected), ["Di brother Cy"]);
}

#[tokio::test]
async fn a_godfather_is_a_relation() {
    let model = model("Cy | godfather of | Di").says("characters", "", "Cy\nDi (female)");
    let graph = graph_of(&model, TEXT, by(Method::Symbolic)).await;
    assert_eq!(edges(&graph, EdgeOrigin::Inferred), ["Di goddaughter Cy"]);
}
