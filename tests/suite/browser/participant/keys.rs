//! A key means the option that shows it.

use serde_json::{Value, json};
use tacit_harness::tacit::Tacit;

use super::{DESKTOP, FORWARD, press, start};
use crate::browser::chromium::Chromium;
use crate::participant::PilotFixture;

const TO_TEN: &str = "0|1|2|3|4|5|6|7|8|9|10";
/// The chosen label of each question, which is also its code.
const CHOSEN: &str =
    "[...document.querySelectorAll('fieldset')].map((question) => question.querySelector(':checked')?.value)";

/// On a page with a question for each scale, whose labels stand between bars.
async fn page_of(scales: &[&str]) -> (PilotFixture, Chromium) {
    let mut form = "format = 1\nlanguage = 'en'\n[[section]]\nid = 'only'\ntitle = 'Only'\n".to_owned();
    let mut named = "[scale]\n".to_owned();
    for (number, scale) in scales.iter().enumerate() {
        let options = scale.split('|').map(|label| format!("{{ code = '{label}', label = '{label}' }}"));
        named += &format!("s{number} = [{}]\n", options.collect::<Vec<_>>().join(", "));
        form += &format!(
            "[[section.block]]\ninput = 'choice'\nmeasure = 'm{number}'\nscale = 's{number}'\nprompt = '{number}?'\n"
        );
    }
    let tacit = Tacit::new().await;
    tacit.ok(&["init"]);
    tacit.write("form.toml", form + &named);
    let study = "format = 1\nname = 'pilot'\ntitle = 'Pilot'\nconsent = 'Yes?'\nform = 'form.toml'";
    tacit.write("pilot.toml", format!("{study}\n[[cohort]]\nname = 'main'\n"));

    let pilot = PilotFixture::publish(tacit);
    let chromium = start(&pilot, DESKTOP).await;
    chromium.follow(FORWARD).await;
    (pilot, chromium)
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_key_stores_the_option_that_shows_it() {
    // The labels, the key marked on each (none if its label leads with it), what is typed, and what is stored.
    let cases = [
        ("0|1", "|", "1", "1"),
        ("1|0", "|", "0", "0"),
        ("0|1|2|3|4|5", "|||||", "3", "3"),
        ("1|2|3|4|5|6|7", "||||||", "7", "7"),
        ("5|4|3|2|1", "||||", "5", "5"),
        (TO_TEN, "||||||||||", "10", "10"),
        (TO_TEN, "||||||||||", "1", "1"),
        ("−2|−1|0|+1|+2", "||||", "-2", "−2"),
        ("-2|-1|0|+1|+2", "||||", "2", "+2"),
        ("0|0.5|1", "||", "0,5", "0.5"),
        ("0 - none|1 - some|2 - all", "||", "1", "1 - some"),
        ("Bad (0)|Good (1)", "0|1", "1", "Good (1)"),
        ("Never|1|2|Always", "0|||3", "3", "Always"),
        ("Answer 2|Answer 1|The same", "2|1|a", "1", "Answer 1"),
        ("18 to 24|25 to 34|Rather not say", "||a", "25", "25 to 34"),
        ("Under 18|18 or over", "a|b", "1b", "18 or over"),
        ("Yes|No|Unsure", "1|2|3", "2", "No"),
        ("A|B|C|D|E|F|G|H|I|J", "1|2|3|4|5|6|7|8|9|a", "a", "J"),
    ];
    let (pilot, chromium) = page_of(&cases.map(|(labels, ..)| labels)).await;
    let marks = "[...document.querySelectorAll('fieldset')].map((question) => [...question.querySelectorAll('label')]
        .map((option) => option.querySelector('kbd')?.offsetWidth ? option.querySelector('kbd').innerText : '').join('|'))";
    assert_eq!(chromium.eval(marks).await, json!(cases.map(|(_, marks, ..)| marks)));
    chromium.assert_accessible().await;

    press(&chromium, &cases.map(|(_, _, typed, _)| typed).concat()).await;
    chromium.follow(FORWARD).await;
    let stored: Vec<String> = pilot.export(&[]).into_iter().map(|row| row["answer"].clone()).collect();
    let unguarded: Vec<&str> = stored.iter().map(|answer| answer.trim_start_matches('\'')).collect();
    assert_eq!(unguarded, cases.map(|(.., stored)| stored));
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_one_that_is_left_alone_stays_a_one_and_a_key_that_no_option_shows_does_nothing() {
    let (_pilot, chromium) = page_of(&[TO_TEN, TO_TEN, "-1|0|1|2"]).await;
    press(&chromium, "1").await;
    chromium.until("document.activeElement.name === 'q2'").await;
    press(&chromium, "07-2").await;
    assert_eq!(chromium.eval(CHOSEN).await, json!(["1", "0", Value::Null]));
}
