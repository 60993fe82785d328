use proptest::prelude::*;
use tacit_base::error::ambiguity::TableSetting;

use super::*;

const VOTES: &str = "question_id,model_a,model_b,winner,rater\n1,big,small,model_a,ana\n1,small,big,model_b,bo\n\
                     2,small,big,tie,ana\n3,mid,small,model_b,bo\n";
const WINNERS: [&str; 4] = ["big", "big", "tie", "small"];

fn attempt(votes: &str, judge: Option<&str>, options: &RatingsOptions) -> Result<Contests> {
    let people = open(&[InputFile { name: "votes.csv", bytes: votes.as_bytes() }], options)?;
    let judge = judge.map(|text| JudgeSource::File(InputFile { name: "judge.csv", bytes: text.as_bytes() }));
    Ok(read(people, judge.as_slice(), options)?.value)
}

fn plain(votes: &str) -> Contests {
    attempt(votes, None, &RatingsOptions::default()).unwrap()
}

fn refusal(votes: &str, judge: Option<&str>) -> Error {
    attempt(votes, judge, &RatingsOptions::default()).map(drop).unwrap_err()
}

/// The system that won each vote.
fn winners<'a>(contests: &'a Contests, votes: &[ContestVote]) -> Vec<&'a str> {
    let name = |vote: &ContestVote| {
        let systems = contests.items.contests[vote.item as usize].systems;
        systems.get(vote.winner as usize).map_or("tie", |&system| contests.items.systems.name(system))
    };
    votes.iter().map(name).collect()
}

#[test]
fn a_pair_in_either_order_is_one_item() {
    let contests = plain(VOTES);
    assert_eq!(winners(&contests, &contests.votes), WINNERS);
    assert_eq!(Vec::from_iter(contests.votes.iter().map(|vote| vote.item)), [0, 0, 1, 2]);
    assert_eq!(Vec::from_iter(contests.votes.iter().map(|vote| vote.rater)), [0, 1, 0, 1]);
}

#[test]
fn the_usual_ways_to_say_who_won_are_read_alike() {
    for table in [
        "Model A;Model B;Winner\nbig;small;A\nsmall;big;b\nSmall;BIG;tie (bothbad)\nmid;small;B\n",
        "model_a,model_b,winner\nbig,small,big\nsmall,big,big\nsmall,big,tie\nmid,small,small\n",
        "system_1,system_2,preference\nbig,small,1\nsmall,big,2\nsmall,big,1.5\nmid,small,2\n",
        "generator_1,generator_2,preference\nbig,small,1.17\nsmall,big,1.93\nsmall,big,1.5\nmid,small,1.51\n",
        "model_a,model_b,winner\nbig,small,Clear. [[A]]\nsmall,big,Hm. [[B]]\nsmall,big,Both do. Verdict: [[C]]\nmid,small,b\n",
        "model_a,model_b,winner_model_a,winner_model_b,winner_tie\nbig,small,1,0,0\nsmall,big,0,1,0\n\
         small,big,0,0,1\nmid,small,0,1,0\n",
        "Our votes\n\nmodel_a,model_b,winner\nbig,small,a\nbig,big,a\nsmall,big,b\nsmall,big,tie\nbig,mid,NA\nmid,small,b\n",
    ] {
        let contests = plain(table);
        assert_eq!(winners(&contests, &contests.votes), WINNERS, "{table}");
    }
}

#[test]
fn zeros_and_ones_stop_until_their_meaning_is_given() {
    let table = "model_a,model_b,winner\nbig,small,1\nbig,small,0\n";
    let error = refusal(table, None);
    let mut options = RatingsOptions::default();
    let second = error.table_readings().nth(1).unwrap();
    second.values.iter().for_each(|value| options.set(TableSetting::Read, value));

    let contests = attempt(table, None, &options).unwrap();
    assert_eq!(winners(&contests, &contests.votes), ["small", "big"]);
}

#[test]
fn faults_name_their_place() {
    let many: String = (0..=MAX_SYSTEMS).map(|system| format!("s{system},t,a\n")).collect();
    for (table, expected) in [
        (&*format!("{VOTES}4,big,small,maybe,ana\n"), "line 6: \"maybe\" does not say which system won"),
        (&format!("{VOTES}4,big,,a,ana\n"), "line 6: there is no system in \"model_b\""),
        (&format!("{VOTES}4,big,small,a,\n"), "line 6: there is no rater"),
        ("model_a,model_b,winner\nbig,big,a\n", "no vote between two different systems"),
        ("model_a,model_b,who\nbig,small,a\n", "is called \"winner\""),
        (&format!("model_a,model_b,winner\n{many}"), "over 1000 systems"),
    ] {
        let error = refusal(table, None).to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn a_judges_rows_meet_peoples_in_either_order_and_a_failure_is_no_verdict() {
    let judge = "question_id,model_a,model_b,winner\n3,small,mid,a\n1,big,small,ERROR\n2,big,small,b\n";
    let contests = attempt(VOTES, Some(judge), &RatingsOptions::default()).unwrap();
    let [judge] = &contests.judges[..] else { panic!("one judge") };
    assert_eq!(winners(&contests, &judge.verdicts), ["small", "small"]);
    assert_eq!(Vec::from_iter(judge.verdicts.iter().map(|vote| vote.item)), [2, 1]);
    assert_eq!(judge.failed, [0]);
}

#[test]
fn a_judges_usual_word_that_is_no_verdict_stops() {
    let judge = "question_id,model_a,model_b,winner\n1,big,small,former\n2,big,small,former\n3,mid,small,a\n";
    assert!(refusal(VOTES, Some(judge)).to_string().contains("\"former\" does not say"));
}

#[test]
fn a_second_game_is_the_same_judge_reading_the_other_answer_first() {
    let judge = "question_id,model_1,model_2,g1_winner,g2_winner\n1,big,small,model_1,model_2\n";
    let contests = attempt(VOTES, Some(judge), &RatingsOptions::default()).unwrap();
    let verdicts = &contests.judges[0].verdicts;
    assert_eq!(winners(&contests, verdicts), ["big", "small"]);
    assert_eq!([0, 1].map(|game| verdicts[game].is_swapped), [false, true]);
}

#[test]
fn lengths_survive_a_bad_cell_and_answers_that_are_numbers_are_texts() {
    let gaps = |columns: &str| {
        let table =
            format!("model_a,model_b,winner,{columns}\nx,y,a,\"1,204\",200\nx,y,b,9,10\nx,y,a,error,5\n");
        plain(&table).items.length_gaps
    };
    assert_eq!(gaps("length_a,length_b"), [Some(1004.0), Some(-1.0), None]);
    assert_eq!(gaps("answer_a,answer_b"), [Some(2.0), Some(-1.0), Some(4.0)]);
}

proptest! {
    #![proptest_config(tacit_test_support::property_config())]

    #[test]
    fn swapping_a_rows_sides_changes_no_winner(
        rows in prop::collection::vec((0..3, 0..4_usize, 1..4_usize, 0..3_usize, any::<bool>()), 1..30),
    ) {
        let mut table = "question_id,model_a,model_b,winner\n".to_owned();
        let mut expected = Vec::new();
        for (question, first, step, winner, is_swapped) in rows {
            let [a, b] = [first, (first + step) % 4].map(|system| ["w", "x", "y", "z"][system]);
            expected.push([a, b, "tie"][winner]);
            table += &if is_swapped {
                format!("{question},{b},{a},{}\n", ["b", "a", "tie"][winner])
            } else {
                format!("{question},{a},{b},{}\n", ["a", "b", "tie"][winner])
            };
        }
        let contests = plain(&table);
        prop_assert_eq!(winners(&contests, &contests.votes), expected);
    }
}
