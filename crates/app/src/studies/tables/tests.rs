use jiff::SignedDuration;
use tacit_files::tabular;
use tacit_files::tabular::{Dialect, InputFile};

use super::*;

fn guessed(csv: &str, overrides: &ColumnOverrides) -> ColumnGuess {
    guess(&tabular::items::read("t.csv", csv.as_bytes(), Default::default()).unwrap().value, overrides)
        .unwrap()
}

#[test]
fn usual_columns_are_recognised_and_a_writers_name_is_no_label() {
    let csv = "ID,Prompt,Response,model,GPT-4o,mine,judge_reasoning,Gold Label\n\
               1,p,r,llama-3,Yes,no,\"Long.\nReasons.\",\n2,q,s,gpt-4,no.,yes,\"More.\nReasons.\",no\n";
    let ColumnGuess { task, choice, ambiguities } = guessed(csv, &ColumnOverrides::default());
    assert_eq!((task, ambiguities), (TableTask::Choice, vec![]));
    assert_eq!(
        [choice.id, choice.context, choice.text, choice.gold],
        ["ID", "Prompt", "Response", "Gold Label"]
    );
    assert_eq!([choice.models.join(" "), choice.tags.join(" ")], ["GPT-4o mine", "model"]);
    assert_eq!(choice.labels.len(), 2);
}

#[test]
fn numbers_make_a_scale_and_two_answers_a_comparison() {
    let scale = guessed("text,score,turn\na,10,1\nb,7.0,2\nc,9,1\n", &ColumnOverrides::default());
    assert_eq!((scale.task, scale.choice.labels.join(" ")), (TableTask::Scale, "7 8 9 10".to_owned()));
    assert_eq!(scale.choice.models, ["score"]);
    let csv = "prompt,model_a,model_b,response_a,response_b,winner,turn\np,gpt-4,qwen,x,y,model_b,1\n";
    let pairs = guessed(csv, &ColumnOverrides::default());
    assert_eq!((pairs.task, pairs.choice.models), (TableTask::Comparison, vec!["winner".to_owned()]));
}

#[test]
fn what_cannot_be_known_is_asked_and_a_wish_settles_it() {
    let ambiguities =
        |csv, overrides| guessed(csv, overrides).ambiguities.iter().map(|it| it.0).collect::<Vec<_>>();
    let none = ColumnOverrides::default();
    let two = "answer,output,label\na,b,x\nc,d,y\n";
    assert_eq!(ambiguities(two, &none), ["text"]);
    let chosen = ColumnOverrides { text: Some("Output".into()), ..ColumnOverrides::default() };
    assert!(ambiguities(two, &chosen).is_empty());
    assert_eq!(ambiguities("text\na\n", &none), ["labels"]);
    assert_eq!(ambiguities("text,tone_label,fact_label\na,warm,true\nb,cold,false\n", &none), ["models"]);
    let scale = ColumnOverrides { task: Some(TableTask::Scale), ..ColumnOverrides::default() };
    assert_eq!(ambiguities("text,label\na,meh\nb,wow\n", &scale), ["labels"]);
}

#[test]
fn columns_for_several_criteria_or_for_each_side_are_not_taken_for_models() {
    let ambiguity = |csv: String| {
        guessed(&csv, &ColumnOverrides::default()).ambiguities.pop().map(|(_, ambiguity)| ambiguity)
    };
    let scores = |header: &str| format!("text,{header}\na,1,2,3\nb,2,3,1\nc,3,1,2\n");
    let criteria = |header: &str| {
        let csv = scores(header);
        let csv = if header.ends_with(",x") {
            csv.replace(",3\nb", ",u\nb").replace(",1\nc", ",v\nc")
        } else {
            csv
        };
        let ColumnGuess { choice, ambiguities, .. } = guessed(&csv, &ColumnOverrides::default());
        assert_eq!(ambiguities, [], "{header}");
        choice.criteria.join(" ")
    };
    assert_eq!(criteria("fluency_score,Coherence score,x"), "fluency coherence");
    assert_eq!(criteria("judge_overall,relevance,human_tone"), "overall relevance");
    assert_eq!(criteria("fluency,coherence,gold_fluency"), "fluency coherence");
    assert_eq!(criteria("gpt_fluency,gpt_wit,gpt_tone"), "fluency wit tone");
    assert_eq!([criteria("gpt_fluency,claude_fluency,x"), criteria("judge,gpt_fluency,x")], ["", ""]);
    assert!(ambiguity(scores("gpt_fluency,gpt_tone,judge")).unwrap().contains("`judge` does not say which"));

    let sides = |rows: &str| ambiguity(format!("a,b,winner_a,winner_b\n{rows}"));
    for rows in ["x,y,1,0\nv,w,0,1\n", "x,y,TRUE,FALSE\nv,w,FALSE,TRUE\n", "x,y,1.0,0.0\nv,w,0.0,1.0\n"] {
        assert!(sides(rows).unwrap().contains("`winner_a` and `winner_b` each say only yes or no"));
    }
    assert_eq!(sides("x,y,1,1\nv,w,2,1\n"), None);
}

#[test]
fn usual_scales_are_put_in_order_and_a_stray_word_among_scores_is_no_step() {
    let scale = |cells: &str| {
        let rows: String = cells.split(',').map(|cell| format!("t,{cell}\n")).collect();
        let ColumnGuess { task, choice, .. } =
            guessed(&format!("text,label\n{rows}"), &ColumnOverrides::default());
        (task == TableTask::Scale).then(|| choice.labels.join(","))
    };
    assert_eq!(scale("Agree,Strongly disagree,Neutral").unwrap(), "Strongly disagree,Neutral,Agree");
    assert_eq!(scale("high,very_low,medium").unwrap(), "very_low,medium,high");
    assert_eq!(scale("10/10,2/10,9/10").unwrap(), "2/10,9/10,10/10");
    assert_eq!(scale("1,-2,2,1,1,1,1,1,1,unclear").unwrap(), "-2,-1,0,1,2");
    assert_eq!([scale("cat,dog,fish"), scale("low,high"), scale("1a,1b,2a")], [None, None, None]);
}

#[test]
fn longer_names_are_recognised_and_a_prompt_is_not_judged_in_its_answers_place() {
    let with = |header: &str| {
        let row = |at: usize| {
            format!("Why is it so?,It just is so.,That is the way.,{},0.{at}3\n", ["A", "B"][at % 2])
        };
        guessed(&format!("{header}\n{}", (0..20).map(row).collect::<String>()), &ColumnOverrides::default())
    };
    let ColumnGuess { choice, ambiguities, .. } =
        with("user_query,model_response,reference_answer,pred,pred_score");
    assert_eq!(
        [choice.context, choice.text, choice.models.concat()],
        ["user_query", "model_response", "pred"]
    );
    assert!(ambiguities.is_empty());
    assert_eq!(with("article,summary_a,summary_b,judge,x").task, TableTask::Comparison);
    assert_eq!(with("prompt,chosen,rejected,judge,x").choice.b, "rejected");
    assert_eq!(with("source,translation,x,judge,y").choice.context, "source");
    assert!(with("prompt,response,x,human_label,y").choice.models.is_empty());
}

fn judged(cells: &[&str]) -> ColumnGuess {
    let rows: String = cells.iter().enumerate().map(|(at, cell)| format!("Text {at}\t{cell}\n")).collect();
    guessed(&format!("text\tjudge\n{rows}"), &ColumnOverrides::default())
}

#[test]
fn cells_with_several_labels_make_a_task_of_several_and_a_remark_does_not() {
    for cells in [["spam; rude", "rude", "none", "spam"], ["['spam', 'rude']", "['rude']", "[]", "ERROR"]] {
        let ColumnGuess { task, choice, ambiguities } = judged(&cells);
        assert_eq!(
            (task, choice.labels.join(" "), ambiguities),
            (TableTask::Several, "rude spam".into(), vec![])
        );
    }
    assert_eq!(judged(&["yes", "no", "yes, clearly", "no, not at all"]).task, TableTask::Choice);
    assert_eq!(judged(&["Yes, fully", "Yes, partly", "No, partly", "No, fully"]).task, TableTask::Choice);
    assert_eq!(judged(&["[10, 22]", "[4]", "[22]"]).choice.labels, ["10", "22", "4"]);
    assert_eq!(judged(&["1,5", "1", "5", "2,5", "2"]).task, TableTask::Scale);
}

#[test]
fn scattered_scores_are_no_options_and_give_a_slider_its_ends() {
    let rows: String = (0..30).map(|at| format!("Text {at},{}\n", 3 * at + 5)).collect();
    let with =
        |task| guessed(&format!("text,score\n{rows}"), &ColumnOverrides { task, ..Default::default() });
    assert!(with(None).ambiguities[0].1.contains("or the slider form"));
    assert_eq!(with(Some(TableTask::Slider)).choice.labels, ["0", "100"]);
    assert_eq!(with(Some(TableTask::Number)).ambiguities[0].0, "labels");
}

#[test]
fn a_conversation_is_judged_if_it_ends_in_a_reply_and_is_otherwise_the_context() {
    let shown = |last: &str| {
        let messages =
            format!(r#"[{{"role": "user", "content": "Hi"}}, {{"role": "{last}", "content": "So?"}}]"#);
        let line = |label| format!(r#"{{"log": {messages}, "response": "Fine", "judge": "{label}"}}"#);
        let lines = format!("{}\n{}\n", line("yes"), line("no"));
        let table = tabular::items::read("t.jsonl", lines.as_bytes(), Default::default()).unwrap().value;
        let choice = guess(&table, &ColumnOverrides::default()).unwrap().choice;
        [choice.context, choice.text]
    };
    assert_eq!(shown("assistant"), ["", "log"]);
    assert_eq!(shown("user"), ["log", "response"]);
}

#[test]
fn a_passage_and_its_question_are_both_shown() {
    for (header, expected) in
        [("context,question", ["context", "question"]), ("user_input,passage", ["passage", "user_input"])]
    {
        let choice =
            guessed(&format!("{header},answer,judge\nP,Q,A,yes\nR,S,B,no\n"), &ColumnOverrides::default())
                .choice;
        assert_eq!([choice.context, choice.prompt], expected);
    }
}

#[test]
fn a_text_that_rows_share_and_criteria_on_unlike_scales_are_asked_about() {
    let ambiguity = |csv| guessed(csv, &ColumnOverrides::default()).ambiguities.remove(0).1;
    let shared =
        "text,decoded,judge\nThe article,It is one summary,yes\nThe article,It is another summary,no\n";
    assert!(ambiguity(shared).ends_with("the text to judge may be `decoded`."));
    let unlike = "text,gpt_wit,gpt_correctness\na,9,1\nb,1,0\n";
    assert!(ambiguity(unlike).contains("`correctness` goes up to 1, and `wit` to 9"));
}

#[test]
fn a_column_of_images_stops_a_study_until_the_text_is_named() {
    let csv = "photo,text,judge\npics/a.JPG,A cat,yes\nhttps://pics.example/b.png?w=2,A dog,no\n";
    assert!(guessed(csv, &ColumnOverrides::default()).ambiguities[0].1.contains("`photo` holds images"));
    let named = ColumnOverrides { text: Some("text".into()), ..ColumnOverrides::default() };
    assert_eq!(guessed(csv, &named).ambiguities, []);
}

#[test]
fn a_judges_failure_or_explanation_is_no_option() {
    let words = judged(&["yes", "NO, it names another town.", "ERROR", "-1", "['No']", "API timeout"]);
    assert_eq!((words.choice.labels, words.ambiguities), (vec!["No".to_owned(), "yes".to_owned()], vec![]));
    assert_eq!(judged(&["1", "3", "-1", "2", "99"]).choice.labels, ["1", "2", "3"]);
    assert_eq!(judged(&["-1", "0", "1"]).choice.labels, ["-1", "0", "1"]);
    assert_eq!(judged(&["1", "2.5", "3"]).choice.labels, ["1", "1.5", "2", "2.5", "3"]);
    assert_eq!(judged(&["yes", "no", "refused"]).ambiguities[0].0, "labels");
    assert!(judged(&["pass", "fail", "unsure"]).ambiguities.is_empty());
    assert!(judged(&["1", "0", "-1", "1", "0"]).ambiguities[0].1.contains("`-1` could be a label"));
    let refusal = "I cannot evaluate this response.";
    let chatty = ["yes", "no", refusal, refusal, "Yes. Right sum", "No - wrong", "No - wrong", "Verdict: no"];
    assert_eq!(judged(&chatty).choice.labels, ["no", "yes"]);
    let scored = judged(&["Clear and right. Rating: [[3]]", "Score: 1/5. It is wrong.", "Rating: [[4]]"]);
    assert_eq!((scored.task, scored.choice.labels.join(" ")), (TableTask::Scale, "1 2 3 4".to_owned()));
}

#[test]
fn given_labels_are_found_in_a_judges_replies_and_counted_so() {
    let reply =
        |label: &str| format!("After weighing both of the readings with some care the answer is {label}");
    let csv = format!("text,judge\na,{}\nb,{}\nc,perhaps\n", reply("yes"), reply("no"));
    let table = tabular::items::read("t.csv", csv.repeat(2).as_bytes(), Default::default()).unwrap().value;
    let overrides = ColumnOverrides { labels: vec!["yes".into(), "no".into()], ..ColumnOverrides::default() };
    let read = reading(&table, &guess(&table, &overrides).unwrap());
    assert_eq!((read.labels, read.missing), (vec![("no".into(), 2), ("yes".into(), 2)], 2));
}

#[test]
fn true_and_one_are_one_label_across_models() {
    let ColumnGuess { choice, ambiguities, .. } =
        guessed("text,gpt,claude\na,True,1\nb,False,0\n", &ColumnOverrides::default());
    assert_eq!((choice.models.len(), choice.labels.join(" "), ambiguities), (2, "0 1".to_owned(), vec![]));
}

#[test]
fn a_records_text_is_shown_and_not_the_record() {
    let line = |text: &str, label: &str| {
        format!(r#"{{"output": {{"text": "{text}", "tokens": 3}}, "judge": "{label}"}}"#)
    };
    let lines = format!("{}\n{}\n", line("Four", "yes"), line("Five", "no"));
    let table = tabular::items::read("t.jsonl", lines.as_bytes(), Default::default()).unwrap().value;
    assert_eq!(guess(&table, &ColumnOverrides::default()).unwrap().choice.text, "output.text");
}

#[test]
fn many_labels_and_many_values_of_a_tag_are_ordinary() {
    let row = |at: usize| {
        format!("Text {at},intent_{},s{},{}\n", at % 150, at % 57, if at < 2 { "intent_1" } else { "" })
    };
    let csv = format!("text,prediction,subject,gold\n{}", (0..300).map(row).collect::<String>());
    let ColumnGuess { task, choice, ambiguities } = guessed(&csv, &ColumnOverrides::default());
    assert_eq!(
        (task, choice.labels.len(), choice.tags, ambiguities),
        (TableTask::Choice, 150, vec!["subject".into()], vec![])
    );
}

#[test]
fn two_columns_of_one_name_are_asked_about_only_if_one_is_needed() {
    assert!(
        guessed("text,judge,notes,notes\na,x,1,2\nb,y,3,4\n", &ColumnOverrides::default())
            .ambiguities
            .is_empty()
    );
    assert_eq!(
        guessed("text,text,judge\na,c,x\nb,d,y\n", &ColumnOverrides::default()).ambiguities[0].0,
        "text"
    );
}

#[tokio::test]
async fn an_upload_that_no_study_took_up_goes_after_a_day() {
    let ((store, _scratch), now) = (Store::for_test().await, Timestamp::now());
    let put = async |csv: &str, at| {
        uploads::upload_items(
            &store,
            Actor::CommandLine,
            None,
            InputFile { name: "t.csv", bytes: csv.as_bytes() },
            Dialect::default(),
            at,
        )
        .await
        .unwrap()
        .value
    };
    let kept = put("text,label,note\na,x,\nb,y,\n", now).await;
    let left = put("text\na\n", now).await;
    let made = make(
        &store,
        "s",
        &kept,
        &guess(&kept.table, &ColumnOverrides::default()).unwrap(),
        Default::default(),
    )
    .await
    .unwrap();
    editing::create(&store, Actor::CommandLine, &made.draft, None, now).await.unwrap();
    assert_eq!(made.unused, ["note"]);
    put("text,label,note\na,x,\nb,y,\n", now).await;
    put("text\nb\n", now + SignedDuration::from_hours(25)).await;
    assert!(uploads::fetch(&store, &kept.digest).await.is_ok());
    assert!(uploads::fetch(&store, &left.digest).await.is_err());
}
