//! Layouts, and columns that only look like raters.

use super::*;

/// Three raters who mostly agree, on a scale from 1 to 3.
fn votes(row: usize) -> [usize; 3] {
    let mut votes = [row % 3 + 1; 3];
    if !row.is_multiple_of(4) {
        votes[row / 4 % 3] = (row + 1) % 3 + 1;
    }
    votes
}

fn wide(more: &str, cells: impl Fn(usize) -> String) -> String {
    table(&format!("item,Ana,Bo,Cy,{more}"), 12, |n| {
        format!("q{n},{},{}", votes(n).map(|it| it.to_string()).join(","), cells(n))
    })
}

#[test]
fn texts_and_summaries_are_no_raters() {
    let text = wide("prompt,gold_label", |n| format!("When does shop number {n} open its doors?,1"));
    for options in [RatingsOptions::default(), saying(&[(TableSetting::Layout, "wide")])] {
        let read = attempt(&text, &options).unwrap().value;
        assert!(read.raters.iter().eq(["Ana", "Bo", "Cy"]));
        assert_eq!(read.reading.ignored, ["prompt", "gold_label"]);
    }
}

#[test]
fn a_column_that_may_be_no_rater_stops_the_reading() {
    let doubtful = [
        wide("Mehrheit", |n| (n % 3 + 1).to_string()),
        wide("Schnitt", |n| format!("{:.1}", votes(n).iter().sum::<usize>() as f64 / 3.0)),
        wide("topic", |n| ["sport", "arts"][n % 2].to_owned()),
        wide("left,right", |n| format!("m{},m{}", n % 2, n % 3)),
        wide("n", |n| n.to_string()),
        wide("gpt-4o", |n| (n % 2 + 1).to_string()),
        wide("label", |n| (n % 2 + 1).to_string()),
        wide("GT", |n| (n % 2 + 1).to_string()),
        wide("Falte", |n| (n % 2).to_string()),
        wide("schwer", |n| (n % 2 + 1).to_string()),
        wide("Anzahl", |_| "3".to_owned()),
        wide("Einig", |n| String::from(if n % 4 == 0 { "3" } else { "2" })),
        wide("Klein,Gross", |n| {
            format!("{},{}", votes(n).iter().min().unwrap(), votes(n).iter().max().unwrap())
        }),
        wide("Stich", |n| if n % 4 == 0 { String::new() } else { "1".to_owned() }),
    ];
    for text in doubtful {
        assert_eq!(settled(&text, "--raters Ana,Bo,Cy").item.len(), 36, "{text}");
    }
    let numbered = table("item,r1,r2,level", 6, |n| format!("q{n},{},{},{}", n % 3, n % 3, n % 2));
    assert_eq!(settled(&numbered, "--raters r1,r2").raters.len(), 2);
    assert_eq!(ratings(&wide("Di", |n| (n % 2 + 1).to_string())).value.raters.len(), 4);
}

#[test]
fn scores_that_scatter_are_all_raters() {
    let score = |n: usize, rater: usize| n * 37 % 89 / (1 + rater % 2) * (1 + rater % 2) + rater * 3;
    for rows in [10, 40, 80] {
        let row = |n: usize| format!("q{n},{},{},{},{}", score(n, 0), score(n, 1), score(n, 2), score(n, 3));
        assert_eq!(ratings(&table("item,Ana,Bo,Cy,Di", rows, row)).value.raters.len(), 4, "{rows}");
    }
    let row = |n: usize| format!("q{n},{},{},{}", n / 3 * 10, n / 3 * 10 + n % 2 * 10, n * 4);
    assert_eq!(settled(&table("item,Ana,Bo,Cy", 16, row), "--raters Ana,Bo,Cy").raters.len(), 3);
}

#[test]
fn an_author_beside_the_raters_is_not_their_name() {
    let text = table("id,user,Ana,Bo", 6, |n| format!("q{n},u{},{},{}", n % 4, n % 2, n % 3));
    assert_eq!(settled(&text, "--raters Ana,Bo").item.len(), 12);
}

#[test]
fn raters_crossed_with_criteria_stop_the_reading_and_kinds_of_rater_do_not() {
    let crossed = |header: &str| table(header, 6, |n| format!("q{n},{0},{1},{0},{1}", n % 2, n / 4));
    assert_eq!(
        settled(&crossed("id,ana_tox,ana_irony,bo_tox,bo_irony"), "--raters ana_tox,bo_tox").item.len(),
        12
    );
    assert!(refusal(&crossed("id,fluency,coherence,relevance,clarity")).contains("more than one thing"));
    assert_eq!(ratings(&crossed("id,expert1,expert2,crowd1,crowd2")).value.raters.len(), 4);
}

#[test]
fn a_judges_column_beside_one_label_is_not_taken_for_raters_names() {
    for header in ["id,label,judge", "id,label,prediction"] {
        let text = table(header, 4, |n| format!("q{n},{},{}", ["no", "yes"][n % 2], ["no", "yes"][n / 3]));
        assert_eq!(settled(&text, &format!("--raters {}", &header[3..])).item.len(), 8);
    }
}

#[test]
fn counts_are_told_from_scores_by_their_sums() {
    let counts = "item,ja,nein\n1,2,0\n2,1,1\n3,0,2\n";
    assert_eq!(spelled_out(&settled(counts, "--layout counts"))[..3], ["1 ? ja", "1 ? ja", "2 ? ja"]);
    assert_eq!(settled("item,ja,nein,alle\n1,2,0,2\n2,1,1,2\n3,0,2,2\n", "--layout counts").labels.len(), 2);
    assert_eq!(settled("item,label,count\n1,x,2\n1,y,1\n", "--layout counts").item.len(), 3);
    assert_eq!(settled("item,label,Anzahl\n1,x,2\n1,y,1\n2,x,2\n", "--layout counts").item.len(), 5);
    let uneven = "id,duck,hare\n1,4,0\n2,1,5\n3,0,3\n4,6,1\n5,2,2\n6,0,5\n7,3,0\n8,1,6\n";
    assert_eq!(settled(uneven, "--layout counts").item.len(), 39);
    let listed = "id;tally\n1;[2, 0, 0]\n2;[0, 1, 1]\n3;[0, 0, 2]\n";
    assert_eq!(spelled_out(&settled(listed, "--layout counts"))[1..4], ["1 ? 0", "2 ? 1", "2 ? 2"]);
    let error = attempt("item,a,b\n1,0.5,0.5\n", &saying(&[(TableSetting::Layout, "counts")])).unwrap_err();
    assert!(error.to_string().contains("line 2: \"0.5\" is no count"), "{error}");
}

#[test]
fn raters_may_be_in_rows() {
    for text in [",a,b\ncoder1,x,y\ncoder2,x,\n", "coder,a,b\ncoder1,x,y\ncoder2,x,\n"] {
        assert_eq!(
            spelled_out(&settled(text, "--layout raters-in-rows")),
            ["a coder1 x", "b coder1 y", "a coder2 x"]
        );
    }
}

#[test]
fn a_list_with_a_repeat_is_votes_and_any_other_may_be_a_set() {
    let named = r#"{"id": 1, "labels": ["x", "x"], "annotators": ["a", "b"]}"#;
    assert_eq!(spelled_out(&ratings(&format!("[{named}]")).value), ["1 a x", "1 b x"]);
    let doubtful = "id,labels\n1,\"['y', 'x']\"\n2,['x']\n";
    assert_eq!(spelled_out(&settled(doubtful, "--layout vote-lists")), ["1 ? y", "1 ? x", "2 ? x"]);
    assert_eq!(spelled_out(&settled(doubtful, "--layout long")), ["1 ? x + y", "2 ? x"]);
    assert_eq!(settled("id,said\n1,x;y;x\n2,y;y;y\n", "--layout vote-lists").item.len(), 6);
    let piped = attempt("id,said\n1,x|y|x\n", &saying(&[(TableSetting::Layout, "vote-lists")]));
    assert_eq!(piped.unwrap().value.item.len(), 3);
}

#[test]
fn a_first_row_of_data_is_not_taken_for_a_header() {
    assert_eq!(spelled_out(&settled("1,2\n2,1\n2,2\n", "--no-header"))[..2], ["1 1 1", "1 2 2"]);
    assert_eq!(
        spelled_out(&settled("a,ana,x\na,bo,y\nb,ana,x\n", "--no-header")),
        ["a ana x", "a bo y", "b ana x"]
    );
    assert_eq!(spelled_out(&settled("a,x,y\nb,x,y\nc,y,y\n", "--no-header"))[..2], ["a 2 x", "a 3 y"]);
}

#[test]
fn a_second_header_and_a_row_of_totals_are_named() {
    let rows = table("", 6, |n| format!("q{n},{},{}", n % 3, n % 3));
    assert_eq!(settled(&format!("item,a,b\n(id),(0-2),(0-2){rows}"), "--where 'item!=(id)'").items.len(), 6);
    assert!(refusal(&format!("item,a,b{rows}Summe,6,6\n")).contains("line 8"));
    for foot in ["Moyenne,1.5,1\nÉcart,0.8,0.8\n", "# positive,4,4\n"] {
        assert!(refusal(&format!("item,a,b{rows}{foot}")).contains("looks like a summary"), "{foot}");
    }
    assert_eq!(ratings(&format!("item,a,b{rows}q7,3,3\n")).value.items.len(), 7);
}

#[test]
fn several_files_are_one_for_each_rater() {
    let files = [("in/ana.csv", "id,mood\n1,x\n2,y\n"), ("in/bo.tsv", "ID\tMood\n2\tx\n")];
    let read = read(
        &files.map(|(name, text)| InputFile { name, bytes: text.as_bytes() }),
        &RatingsOptions::default(),
    );
    assert_eq!(spelled_out(&read.unwrap().value), ["1 ana x", "2 ana y", "2 bo x"]);
}

#[test]
fn the_majority_or_a_model_is_not_taken_for_a_person() {
    for name in ["majority_vote", "gpt-4o", "GOLD"] {
        let text = format!("{LONG}1,{name},yes\n");
        assert_eq!(settled(&text, &format!("--where 'rater!={name}'")).raters.len(), 2);
        assert_eq!(settled(&text, "--rater-column rater").raters.len(), 3);
    }
    assert_eq!(ratings(&format!("{LONG}1,Claude,yes\n1,A3GPT5XQ,no\n")).value.raters.len(), 4);
    let files = ["ana.csv", "gold.csv"].map(|name| InputFile { name, bytes: b"id,mood\n1,x\n" });
    let stop = read(&files, &RatingsOptions::default()).unwrap_err();
    assert!(stop.table_readings().any(|reading| reading.values == ["(file)!=gold"]), "{stop:?}");
}

proptest! {
    #![proptest_config(tacit_test_support::property_config())]
    #[test]
    fn every_layout_gives_each_item_the_same_votes(grid in prop::collection::vec([0..3usize, 0..3, 0..3], 1..9)) {
        let word = |vote: usize| ["low", "mid", "high"][vote];
        let rows = |row: &dyn Fn(&[usize; 3]) -> String| table("", grid.len(), |n| format!("q{n},{}", row(&grid[n - 1])));
        let count = |votes: &[usize; 3], label: usize| votes.iter().filter(|&&vote| vote == label).count().to_string();
        let of_rater = |rater: usize| grid.iter().map(|votes| word(votes[rater])).collect::<Vec<_>>().join(",");
        let names: String = (1..=grid.len()).map(|n| format!(",q{n}")).collect();
        let tables = [
            ("counts", format!("item,low,mid,high{}", rows(&|votes| [0, 1, 2].map(|label| count(votes, label)).join(",")))),
            ("vote-lists", format!("item,votes{}", rows(&|votes| format!("\"['{}']\"", votes.map(word).join("', '"))))),
            ("raters-in-rows", table(&format!("rater{names}"), 3, |n| format!("r{n},{}", of_rater(n - 1)))),
        ];
        let sorted = |read: ParsedRatings| {
            let mut votes: Vec<_> = read.item.iter().zip(&read.label).map(|(&item, &label)| format!("{} {}", read.items.name(item), read.labels.name(label))).collect();
            votes.sort();
            votes
        };
        let raters = saying(&[(TableSetting::Raters, "a"), (TableSetting::Raters, "b"), (TableSetting::Raters, "c")]);
        let expected = sorted(attempt(&format!("item,a,b,c{}", rows(&|votes| votes.map(word).join(","))), &raters).unwrap().value);
        for (layout, text) in tables {
            prop_assert_eq!(&sorted(attempt(&text, &saying(&[(TableSetting::Layout, layout)])).unwrap().value), &expected, "{}", text);
        }
    }
}
