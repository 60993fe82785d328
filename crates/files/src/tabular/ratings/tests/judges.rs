//! Models' labels, and the true ones.

use super::*;

const WORDS: &str = "item,rater,label\n1,a,yes\n2,a,no\n3,a,no\n4,a,yes\n";
const SCORES: &str = "item,rater,label\n1,a,1\n2,a,2\n3,a,3\n4,a,3\n";

fn compare(people: &str, judge: &str, options: &RatingsOptions) -> Result<WithNotes<RatingsWithJudges>> {
    let judges = [JudgeSource::File(InputFile { name: "m.csv", bytes: judge.as_bytes() })];
    read_compared(
        open_sources(&[InputFile { name: "r.csv", bytes: people.as_bytes() }], options)?,
        &judges[..usize::from(!judge.is_empty())],
        None,
        options,
    )
}

/// Each model's name and labels, with `!` for a failure and `-` for no row.
fn given(compared: &RatingsWithJudges) -> Vec<String> {
    let of_model = |model: &super::super::judges::JudgeLabels| {
        let absent = |item: usize| if model.failed.contains(&item) { "!" } else { "-" };
        let labels = model
            .labels
            .iter()
            .enumerate()
            .map(|(item, it)| it.map_or(absent(item), |it| compared.ratings.labels.name(it)));
        format!("{}: {}", model.name, labels.collect::<Vec<_>>().join(" "))
    };
    compared.models.iter().map(of_model).collect()
}

fn plainly(people: &str, judge: &str) -> String {
    given(&compare(people, judge, &RatingsOptions::default()).unwrap().value).remove(0)
}

fn after(people: &str, judge: &str, typed: &str) -> Vec<String> {
    let error = compare(people, judge, &RatingsOptions::default()).map(|read| read.notes).expect_err(judge);
    given(&compare(people, judge, &following(error, typed, RatingsOptions::default())).unwrap().value)
}

fn cells(cells: [&str; 4]) -> String {
    table("item\tlabel", 4, |n| format!("{n}\t{}", cells[n - 1]))
}

#[test]
fn a_file_of_labels_shares_the_items_and_labels_of_the_ratings() {
    let read = compare(WORDS, "task,gpt\n02,YES\n9,other\n1.0,maybe\n", &RatingsOptions::default()).unwrap();
    assert_eq!(given(&read.value), ["m: maybe yes - -"]);
    let notes = read.notes.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n");
    for expected in
        ["\"YES\" as \"yes\"", "nobody rated, left out: \"9\"", "no label here: \"3\"", "gave: \"maybe\""]
    {
        assert!(notes.contains(expected), "{notes}");
    }
    assert_eq!(plainly(WORDS, "1,no\n2,no\n"), "m: no no - -");
}

#[test]
fn a_file_of_labels_that_repeats_or_misses_the_items_is_refused() {
    let refusal = |table: &str| compare(WORDS, table, &RatingsOptions::default()).err().unwrap().to_string();
    assert!(refusal("item,label\n1,yes\n1,no\n").contains("m.csv, line 3: item \"1\" is also on line 2"));
    assert!(refusal("item,label\nx,yes\n").contains("no rated item has a label here"));
    assert_eq!(after(WORDS, "item,run,label\n1,a,yes\n1,b,no\n2,a,no\n", "--where run=b"), ["m: no - - -"]);
}

#[test]
fn a_judge_is_never_scored_on_its_reference_column() {
    let both = "id,label,prediction\n1,yes,no\n2,no,no\n";
    assert_eq!(after(WORDS, both, "add --against-column prediction"), ["m: no no - -"]);
    let each = after(WORDS, both, "--against-column label --against-column prediction");
    assert_eq!(each, ["label: yes no - -", "prediction: no no - -"]);
    assert_eq!(
        after(WORDS, "id,label,Urteil\n1,yes,no\n2,no,yes\n", "add --against-column Urteil"),
        ["m: no yes - -"]
    );
    assert!(compare(WORDS, "id,label,prediction\n1,yes,0\n2,no,1\n", &RatingsOptions::default()).is_err());
    let unread = ["good", "bad", "good", "bad"];
    let rambling =
        ["I would say no here", "So then no I think", "I would say yes here", "All in all yes I think"];
    for (name, said) in [("gpt4", unread), ("completion", rambling)] {
        let row = |n: usize| format!("{n},{},{}", ["yes", "no"][n / 2 % 2], said[n - 1]);
        let stop = compare(WORDS, &table(&format!("id,label,{name}"), 4, row), &RatingsOptions::default());
        let chosen =
            following(stop.err().unwrap(), &format!("--against-column {name}"), RatingsOptions::default());
        assert_eq!(chosen.against, [name]);
    }
    for plain in [
        "id,response,label\n1,The shop opens at nine each day,no\n2,It has no sign on the door,yes\n",
        "id,gold,verdict\n1,yes,no\n2,no,yes\n",
        "id,reply,label,score\n1,\"No, it is far off.\",no,0.9\n2,Yes.,yes,0.7\n",
    ] {
        assert_eq!(plainly(WORDS, plain), "m: no yes - -");
    }
}

#[test]
fn failures_are_counted_and_never_wrong() {
    assert_eq!(
        plainly(WORDS, &cells(["ERROR", "No, it names another town.", "-1", "I cannot judge this one."])),
        "m: ! no ! !"
    );
    assert_eq!(plainly(SCORES, &cells(["PARSE_ERROR", "4/5", "-1", "3. It is fine."])), "m: ! 4 ! 3");
    assert_eq!(plainly(SCORES, "{\"id\": 1, \"score\": NaN}\n{\"id\": 2, \"score\": 2.0}\n"), "m: ! 2 - -");
}

#[test]
fn a_cell_that_may_be_a_failure_or_another_spelling_is_asked_about() {
    assert_eq!(after(WORDS, &cells(["yes", "refused", "no", "no"]), "--missing refused"), ["m: yes ! no no"]);
    assert_eq!(after(SCORES, &cells(["0", "2", "3", "3"]), "--keep-label 0"), ["m: 0 2 3 3"]);
    assert_eq!(after(WORDS, &cells(["Y", "no", "no", "no"]), "--read Y=yes"), ["m: yes no no no"]);
    for failure in ["EMPTY", "KeyError", "FEHLER", "unknown"] {
        assert_eq!(
            after(WORDS, &cells(["yes", failure, "no", "no"]), &format!("--missing {failure}")),
            ["m: yes ! no no"]
        );
    }
    assert_eq!(after(WORDS, &cells(["True", "no", "no", "no"]), "--read True=yes"), ["m: yes no no no"]);
    assert_eq!(
        after(WORDS, &cells(["Hardly yes", "no", "no", "no"]), "--read 'Hardly yes=no'"),
        ["m: no no no no"]
    );
    let people = table("item,rater,label", 8, |n| format!("{n},a,{}", ["yes", "no"][n % 2]));
    let judge = table("item,label", 8, |n| format!("{n},{}", ["yes", "wrong"][n % 2]));
    assert_eq!(after(&people, &judge, "--read wrong=no"), ["m: no yes no yes no yes no yes"]);
    let other_words = compare(WORDS, &cells(["good", "bad", "bad", "good"]), &RatingsOptions::default());
    assert!(other_words.err().unwrap().to_string().contains("none of people's labels"));
}

#[test]
fn a_model_and_the_truth_may_be_columns_beside_the_ratings() {
    let options = saying(&[(TableSetting::AgainstColumn, "judge"), (TableSetting::GoldColumn, "key")]);
    let read = compare("id,a,b,judge,key\n1,x,x,y,x\n2,y,x,y,y\n", "", &options).unwrap().value;
    assert_eq!((given(&read), read.ratings.raters.len()), (vec!["judge: y y".to_owned()], 2));
    assert_eq!(read.gold.unwrap().labels, [Some(0), Some(1)]);
    let torn = compare("id,rater,label,judge,key\n1,a,x,x,x\n1,b,x,y,x\n", "", &options);
    assert!(torn.err().unwrap().to_string().contains("line 3: \"judge\" has \"x\" for this item on line 2"));
}
