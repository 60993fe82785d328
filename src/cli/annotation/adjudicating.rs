//! `tacit annotation adjudicate`.

use jiff::Timestamp;
use tacit_app::workbench::annotation::judging::{RulingOutcome, RulingRequest};
use tacit_app::workbench::annotation::{documents, judging};
use tacit_base::error::{Error, Result};

use super::{ACTOR, AnnotationSession, readable};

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

pub async fn run(session: AnnotationSession<'_>, arguments: Arguments) -> Result<()> {
    let AnnotationSession { store, study, global } = &session;
    let document = documents::named(store, study, &arguments.document).await?;

    let requests = arguments.requests();
    if !requests.is_empty() {
        let outcome =
            judging::rule(store, ACTOR, study, &document, &requests, None, Timestamp::now()).await?;
        if let RulingOutcome::Overtaken(why) = outcome {
            return Err(Error::invalid(why));
        }
    }

    let sheet = judging::sheet(store, ACTOR, study, &document).await?;
    global.print(&sheet, || readable::sheet(&sheet, arguments.all))
}

impl Arguments {
    fn requests(&self) -> Vec<RulingRequest> {
        let mut requests = Vec::new();
        for (items, accept) in [(&self.accept, true), (&self.reject, false)] {
            requests.extend(items.iter().map(|item| RulingRequest::Decide { item: item.clone(), accept }));
        }
        for [member, to] in self.matches.as_chunks().0.iter().cloned() {
            requests.push(RulingRequest::Rematch { member, to: Some(to).filter(|to| !to.is_empty()) });
        }
        requests
            .extend(self.add_character.iter().map(|name| RulingRequest::AddCharacter { name: name.clone() }));
        for [subject, relation, object] in self.add_relation.as_chunks().0.iter().cloned() {
            requests.push(RulingRequest::AddRelation { subject, relation, object });
        }

        if self.majority {
            requests.push(RulingRequest::FollowMajority);
        }
        if self.accept_rest {
            requests.push(RulingRequest::AcceptRest);
        }
        requests
    }
}
