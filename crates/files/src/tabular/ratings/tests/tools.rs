//! Exports of Label Studio, Mechanical Turk and Tacit.

use serde_json::json;

use super::*;

#[test]
fn label_studio_is_read_without_its_skipped_annotations() {
    let made = |user: u32, choice: &str, is_skipped: bool| {
        let mood = json!({ "from_name": "mood", "value": { "choices": [choice] } });
        let stars = json!({ "from_name": "stars", "value": { "rating": user } });
        json!({ "completed_by": { "id": user }, "was_cancelled": is_skipped, "result": [stars, mood] })
    };
    let annotations = [made(1, "glad", false), made(2, "sad", false), made(3, "sad", true)];
    let export = json!([{ "id": 71, "data": { "id": "q1", "label": "glad" }, "annotations": annotations }])
        .to_string();
    assert_eq!(spelled_out(&settled(&export, "--label-column mood")), ["q1 1 glad", "q1 2 sad"]);
    assert_eq!(spelled_out(&settled(&export, "--label-column stars")), ["q1 1 1", "q1 2 2"]);
}

#[test]
fn a_batch_of_mechanical_turk_is_read_without_its_rejected_work() {
    let batch = "HITId,WorkerId,AssignmentStatus,Input.id,Input.label,Answer.mood\n\
                 H1,W1,Approved,q1,glad,sad\nH1,W2,Rejected,q1,glad,glad\nH2,W2,Submitted,q2,sad,sad\n";
    assert_eq!(spelled_out(&ratings(batch).value), ["q1 W1 sad", "q2 W2 sad"]);
}

#[test]
fn of_an_export_the_rows_count_that_a_report_counts() {
    let header = "participant,cohort,source,measure,item,answer,model_answer,included,simulated,model,form\n";
    let made_up = "s,sim,t,label,a,no,yes,true,true,,f1\nm,llm,t,label,a,no,yes,true,false,gpt,f1\n";
    let others = "x,c,t,label,a,no,yes,false,false,,f1\np,c,t,attention,g/label-no,no,no,true,false,,f1\n\
                  p,c,,age,age,30,,true,false,,f1\n";
    let people = "p,c,t,label,a,NA,yes,TRUE,false,,adaptive\nq,d,t,label,a,yes,yes,true,false,,f1\n";
    let read = ratings(&format!("{header}{made_up}{others}{people}")).value;
    assert_eq!(spelled_out(&read), ["a p NA", "a q yes"]);
    assert_eq!((read.adaptive, read.reading.stamp), (vec![Some(0), None], None));

    let simulated = settled(&format!("{header}{made_up}"), "--where cohort=sim");
    assert_eq!(simulated.reading.stamp, Some("Simulated participants: not real answers"));
    let two = format!("{header}{people}p,c,t,tone,a,calm,,true,false,,f1\n");
    assert_eq!(spelled_out(&settled(&two, "--where measure=tone")), ["a p calm"]);
}
