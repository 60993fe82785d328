//! The closure of generated families under the built-in rules, and the refusal of one that is too large.

use std::time::Instant;

use tacit::reasoner::{Fact, Premises, Rules, reason};
use tacit_harness::tacit::Tacit;

use crate::whole_process::ProcessCost;

#[tokio::main(flavor = "current_thread")]
pub async fn run() {
    let rules = Rules::built_in();
    for people in [1_000, 10_000, 50_000] {
        for assume_usual in [false, true] {
            let mut premises = Premises::new(families(people));
            premises.assume_usual = assume_usual;
            let start = Instant::now();
            let size = reason(rules, &premises).unwrap().facts().len();
            let mode = if assume_usual { "usual rules assumed" } else { "with suggestions" };
            println!("{people} people, {mode}: {size} facts in {:.2} s", start.elapsed().as_secs_f64());
        }
    }
    let tacit = Tacit::new().await;
    let write = |file, facts: &[Fact]| {
        let row = |fact: &Fact| format!("p{},{},p{}\n", fact.subject, rules.name(fact.relation), fact.object);
        tacit.write(file, format!("subject,relation,object\n{}", facts.iter().map(row).collect::<String>()));
    };
    write("families.csv", &families(10_000));
    println!(
        "tacit reason --json, 10000 people: {}",
        ProcessCost::median(&tacit, "reason families.csv --json")
    );
    let child = rules.find("child").unwrap();
    write(
        "crowd.csv",
        &Vec::from_iter((1..=20_000).map(|subject| Fact { subject, relation: child, object: 0 })),
    );
    let (cost, refusal) = ProcessCost::measure(&tacit, "reason crowd.csv");
    assert!(refusal.is_some_and(|refusal| refusal.contains("which is the limit")));
    println!("tacit reason, 20,000 children of one person: refused after {cost}");
}

/// Families of four generations, in which each couple has three children, who marry outside it.
fn families(people: u32) -> Vec<Fact> {
    let [wife, son, mother] = ["wife", "son", "mother"].map(|name| Rules::built_in().find(name).unwrap());
    let (mut facts, mut next) = (Vec::new(), 0..);
    let mut born = || next.next().unwrap();
    loop {
        let mut men = vec![born()];
        if men[0] >= people {
            return facts;
        }
        for _ in 0..3 {
            for man in std::mem::take(&mut men) {
                let woman = born();
                facts.push(Fact { subject: woman, relation: wife, object: man });
                for boy in [born(), born(), born()] {
                    facts.push(Fact { subject: boy, relation: son, object: man });
                    facts.push(Fact { subject: woman, relation: mother, object: boy });
                    men.push(boy);
                }
            }
        }
    }
}
