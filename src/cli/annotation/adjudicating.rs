//! `tacit annotation adjudicate`.

use jiff::Timestamp;
use tacit_app::accounts::Actor;
use tacit_app::workbench::annotation::judging;
use tacit_app::workbench::annotation::judging::{RulingOutcome, RulingRequest};
use tacit_base::error::{Error, Result};
use tacit_base::text::words::counted;

use super::{AnnotationSession, readable};

/// Show where a document's annotators disagree, and decide what is gold
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  tacit annotation adjudicate novels emma --reject r3fa91c07e --accept-rest"
)]
pub struct Arguments {
    /// The study's name
    pub study: String,
    /// The document's id
    document: String,
    /// Items, by the ids that are printed
    #[arg(long, num_args = 1.., value_name = "ID")]
    accept: Vec<String>,
    /// Keep these out of the gold graph
    #[arg(long, num_args = 1.., value_name = "ID")]
    reject: Vec<String>,
    /// Say who an annotator's character is, as in --match "A2: Nell" Eleanor. With "" they are nobody else
    #[arg(long = "match", num_args = 2, value_names = ["MEMBER", "CHARACTER"])]
    matches: Vec<String>,
    /// A character that everyone missed
    #[arg(long, value_name = "NAME")]
    add_character: Vec<String>,
    /// A relation that everyone missed
    #[arg(long, num_args = 3, value_names = ["SUBJECT", "RELATION", "OBJECT"])]
    add_relation: Vec<String>,
    /// Then decide each open item as most annotators did. Ties stay open
    #[arg(long)]
    majority: bool,
    /// Then accept whatever is still open
    #[arg(long)]
    accept_rest: bool,
    /// Also list what is agreed or decided
    #[arg(long)]
    all: bool,
}

pub async fn run(open: AnnotationSession<'_>, arguments: Arguments) -> Result<()> {
    let (AnnotationSession { store, study, global }, wishes) = (&open, arguments.wishes());
    let document = open.document(&arguments.document).await?;
    if !wishes.is_empty() {
        let author = Actor::CommandLine.name();
        let made =
            match judging::rule(store, study, &document, (wishes, None), author, Timestamp::now()).await? {
                RulingOutcome::Made(made) => made,
                RulingOutcome::Overtaken(why) => return Err(Error::invalid(why)),
            };
        open.audit(&format!("made {} on \"{}\"", counted(made, "decision"), document.name)).await?;
    }
    let sheet = judging::sheet(store, study, &document).await?;
    global.print(&sheet, || readable::sheet(&sheet, arguments.all))
}

impl Arguments {
    fn wishes(&self) -> Vec<RulingRequest> {
        let mut wishes = Vec::new();
        for (items, accept) in [(&self.accept, true), (&self.reject, false)] {
            wishes.extend(items.iter().map(|item| RulingRequest::Decide { item: item.clone(), accept }));
        }
        for [member, to] in self.matches.as_chunks().0.iter().cloned() {
            wishes.push(RulingRequest::Rematch { member, to: Some(to).filter(|to| !to.is_empty()) });
        }
        wishes
            .extend(self.add_character.iter().map(|name| RulingRequest::AddCharacter { name: name.clone() }));
        for [subject, relation, object] in self.add_relation.as_chunks().0.iter().cloned() {
            wishes.push(RulingRequest::AddRelation { subject, relation, object });
        }
        wishes.extend(self.majority.then_some(RulingRequest::FollowMajority));
        wishes.extend(self.accept_rest.then_some(RulingRequest::AcceptRest));
        wishes
    }
}
