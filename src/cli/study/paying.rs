//! Who is to be paid, what Prolific says of them, and the rounds of bonuses.

use std::path::PathBuf;

use jiff::Timestamp;
use tacit_app::accounts::Actor;
use tacit_app::studies::design::catalogue;
use tacit_app::studies::fieldwork::payments::actions::PaymentAction;
use tacit_app::studies::fieldwork::payments::bonuses::{BonusRound, Bonuses};
use tacit_app::studies::fieldwork::payments::lists::PaymentList;
use tacit_app::studies::fieldwork::payments::{Ledger, bonuses, submissions};
use tacit_app::studies::fieldwork::{cohorts, payments};
use tacit_base::disk::in_file;
use tacit_base::error::Result;
use tacit_base::text::words::counted;
use tacit_files::tabular::InputFile;
use tacit_forms::definition::{Cohort, EntryMethod, PROLIFIC_REVIEW_DAYS};
use tacit_store::Store;
use tacit_store::studies::Study;

use crate::cli::choices::Choice;
use crate::cli::{GlobalArgs, output};

const ACTOR: Actor<'static> = Actor::CommandLine;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print who is to be paid
    #[command(after_help = "Example:\n  tacit study payments first --cohort open")]
    Payments {
        #[command(flatten)]
        of: CohortArgs,
        /// Which list to print
        #[arg(long, default_value = "all", value_parser = PaymentList::parser())]
        list: PaymentList,
    },
    /// Show the bonuses owed and paid, or make the next list to pay
    #[command(after_help = "Example:\n  tacit study bonuses first --cohort open")]
    Bonuses {
        #[command(flatten)]
        of: CohortArgs,
        #[command(flatten)]
        step: BonusStep,
    },
    /// Import Prolific's export of submissions, and show where it and Tacit disagree
    #[command(after_help = "Example:\n  tacit study submissions first prolific_export.csv --cohort paid")]
    Submissions {
        #[command(flatten)]
        of: CohortArgs,
        /// The table that Prolific calls demographic data
        file: PathBuf,
    },
}

#[derive(clap::Args)]
pub struct CohortArgs {
    /// The study's name
    name: String,
    /// The cohort's name
    #[arg(long)]
    cohort: String,
}

#[derive(clap::Args)]
#[group(multiple = false)]
pub struct BonusStep {
    /// Print all that is owed as `id,amount` lines, and record that as a paid round
    #[arg(long)]
    pay: bool,
    /// Print the list of this round again
    #[arg(long, value_name = "N")]
    round: Option<u32>,
    /// This round's list was never paid: its money is owed again
    #[arg(long, value_name = "N")]
    cancel: Option<u32>,
}

/// The cohort that a command is about.
struct Target<'a> {
    store: &'a Store,
    study: Study,
    cohort: Cohort,
    now: Timestamp,
}

impl Command {
    pub async fn run(self, store: &Store, global: &GlobalArgs) -> Result<()> {
        let (Self::Payments { of, .. } | Self::Bonuses { of, .. } | Self::Submissions { of, .. }) = &self;
        let study = catalogue::named(store, &of.name).await?;
        let cohort = cohorts::named(store, ACTOR, &study, &of.cohort).await?.settings;
        let target = Target { store, study, cohort, now: Timestamp::now() };

        match self {
            Self::Payments { list, .. } => target.print_list(global, list).await,
            Self::Bonuses { step: BonusStep { pay: true, .. }, .. } => target.pay_round(global).await,
            Self::Bonuses { step: BonusStep { round: Some(round), .. }, .. } => {
                let ledger = target.ledger(PaymentList::Bonuses).await?;
                print_round(
                    global,
                    ledger.list_of_round(round)?,
                    "again. If you have paid it, do not pay it twice",
                )
            }
            Self::Bonuses { step: BonusStep { cancel, .. }, .. } => target.show_rounds(global, cancel).await,
            Self::Submissions { file, .. } => {
                let bytes = in_file::read_file(&file)?;
                target.import(global, InputFile { name: &file.display().to_string(), bytes: &bytes }).await
            }
        }
    }
}

impl Target<'_> {
    async fn ledger(&self, list: PaymentList) -> Result<Ledger> {
        payments::download(self.store, ACTOR, &self.study, &self.cohort.name, list, self.now).await
    }

    async fn print_list(&self, global: &GlobalArgs, list: PaymentList) -> Result<()> {
        let ledger = self.ledger(list).await?;
        self.advice(&ledger, list).iter().for_each(|advice| output::note(advice));
        match list {
            PaymentList::Actions if global.json => output::json(&ledger.actions),
            _ if global.json => output::json(&ledger.payments),
            _ => output::bytes(&list.write(&ledger)?),
        }
    }

    /// What the list alone would leave its reader wrong about.
    fn advice(&self, ledger: &Ledger, list: PaymentList) -> Vec<String> {
        let of = format!("{} --cohort {}", self.study.name, self.cohort.name);
        let mut advice = Vec::new();
        if list == PaymentList::Bonuses && ledger.bonuses().owed_to > 0 {
            advice.push(format!(
                "This only shows what is owed. To pay it, and only once: tacit study bonuses {of} --pay"
            ));
        }
        if list == PaymentList::Approvals && self.cohort.entry == EntryMethod::Prolific {
            advice.push(format!(
                "Leaving someone off this list withholds nothing: Prolific pays all that you have not rejected within \
                 {PROLIFIC_REVIEW_DAYS} days."
            ));
        }
        if list != PaymentList::Actions && !ledger.actions.is_empty() {
            let things = counted(ledger.actions.len(), "thing");
            advice.push(format!("{things} to look at: tacit study payments {of} --list actions"));
        }
        advice
    }

    async fn pay_round(&self, global: &GlobalArgs) -> Result<()> {
        match bonuses::record_round(self.store, ACTOR, &self.study, &self.cohort.name, self.now).await? {
            Some(round) => print_round(global, &round, "which is now recorded as paid. Pay it once"),
            None => {
                output::note("Nobody is owed a bonus, so no round was recorded.");
                if global.json { output::json(&()) } else { Ok(()) }
            }
        }
    }

    async fn show_rounds(&self, global: &GlobalArgs, cancel: Option<u32>) -> Result<()> {
        if let Some(round) = cancel {
            bonuses::cancel_round(self.store, ACTOR, &self.study, (&self.cohort.name, round), self.now)
                .await?;
        }
        let ledger = self.ledger(PaymentList::Bonuses).await?;
        let Bonuses { owed, owed_to: people, .. } = ledger.bonuses();
        let row = |round: &BonusRound| {
            let state = if round.cancelled { "cancelled" } else { "paid" };
            let total = self.cohort.money(round.total);
            vec![
                round.round.to_string(),
                output::minute(round.recorded_at),
                round.people.to_string(),
                total,
                state.to_owned(),
            ]
        };
        global.print(&ledger.bonuses(), || {
            let rounds = match ledger.rounds.as_slice() {
                [] => String::new(),
                rounds => {
                    output::table(&["Round", "Recorded", "People", "Total", "State"], rounds.iter().map(row))
                }
            };
            let next = if people > 0 { " To make its list and record it as paid, add --pay." } else { "" };
            format!(
                "{rounds}Still owed: {} to {}.{next}",
                self.cohort.money(owed),
                counted(people, "participant")
            )
        })
    }

    async fn import(&self, global: &GlobalArgs, file: InputFile<'_>) -> Result<()> {
        let imported =
            submissions::import(self.store, ACTOR, &self.study, &self.cohort.name, file, self.now).await?;
        output::notes(&imported.notes);
        global
            .print(&imported, || format!("{}\n{}", imported.in_words(), actions_in_words(&imported.actions)))
    }
}

fn print_round(global: &GlobalArgs, round: &BonusRound, remark: &str) -> Result<()> {
    output::note(&format!("This is round {}, {remark}.", round.round));
    if global.json { output::json(round) } else { output::bytes(round.list.as_bytes()) }
}

/// What to do stands once, under all whom it is about.
fn actions_in_words(actions: &[PaymentAction]) -> String {
    let mut sorted: Vec<&PaymentAction> = actions.iter().collect();
    sorted.sort_by_key(|action| (action.deadline.is_none(), action.case, action.to_do));
    let line = |action: &&PaymentAction| {
        let deadline = action.deadline.map(|deadline| format!(" Deadline: {}.", output::minute(deadline)));
        format!("{}  {}{}\n", action.id, action.found, deadline.unwrap_or_default())
    };
    let group = |alike: &[&PaymentAction]| {
        format!("\n{}  {}\n", alike.iter().map(line).collect::<String>(), alike[0].to_do)
    };
    sorted.chunk_by(|a, b| a.to_do == b.to_do).map(group).collect()
}
