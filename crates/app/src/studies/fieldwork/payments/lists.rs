//! A cohort's payments as text, in the forms that Prolific's bulk tools take.

use tacit_base::error::Result;
use tacit_files::tabular::write::{OutputCell, TableFormat, TableWriter};

use super::actions::PaymentAction;
use super::{Ledger, Payment};

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PaymentList {
    /// One id a line.
    Approvals,
    /// `id,amount` for each who is still owed some.
    Bonuses,
    /// A CSV of those about whom something must be done, and by when.
    Actions,
    /// A CSV of everyone who started, with their code, time and standing.
    All,
}

impl PaymentList {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Approvals => "approvals",
            Self::Bonuses => "bonuses",
            Self::Actions => "actions",
            Self::All => "payments",
        }
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Approvals | Self::Bonuses => "txt",
            Self::Actions | Self::All => "csv",
        }
    }

    pub fn write(self, ledger: &Ledger) -> Result<Vec<u8>> {
        let payments = ledger.payments.iter();
        let lines: String = match self {
            Self::Approvals => {
                payments.filter(|it| it.awaits_approval).map(|it| pasteable(&it.id) + "\n").collect()
            }
            Self::Bonuses => payments
                .filter(|it| it.bonus_owed > 0.0)
                .map(|it| bonus_line(&it.id, it.bonus_owed))
                .collect(),
            Self::Actions => return actions(&ledger.actions),
            Self::All => return everyone(&ledger.payments),
        };
        Ok(lines.into_bytes())
    }
}

pub(super) fn bonus_line(id: &str, amount: f64) -> String {
    format!("{},{amount:.2}\n", pasteable(id))
}

/// A typed id must not smuggle in a second column or a formula.
fn pasteable(id: &str) -> String {
    let guard = if id.starts_with(['=', '+', '-', '@']) { "'" } else { "" };
    if id.contains([',', '"']) {
        format!("\"{guard}{}\"", id.replace('"', "\"\""))
    } else {
        format!("{guard}{id}")
    }
}

fn actions(actions: &[PaymentAction]) -> Result<Vec<u8>> {
    let header = ["id", "participant", "case", "deadline", "found", "to_do"];
    let mut writer = TableWriter::new(TableFormat::Csv, Vec::new(), &header)?;
    for action in actions {
        let deadline = action.deadline.map(|deadline| deadline.strftime("%Y-%m-%dT%H:%MZ").to_string());
        writer.row(&[
            OutputCell::Text(&action.id),
            action.participant.as_deref().map_or(OutputCell::Empty, OutputCell::Text),
            OutputCell::Text(action.case),
            deadline.as_deref().map_or(OutputCell::Empty, OutputCell::Text),
            OutputCell::Text(&action.found),
            OutputCell::Text(action.to_do),
        ])?;
    }
    writer.finish()
}

fn everyone(payments: &[Payment]) -> Result<Vec<u8>> {
    let header = [
        "id",
        "participant",
        "completion_code",
        "minutes",
        "failed_checks",
        "included",
        "approved",
        "bonus",
        "bonus_paid",
        "service_status",
    ];
    let mut writer = TableWriter::new(TableFormat::Csv, Vec::new(), &header)?;
    for payment in payments {
        writer.row(&[
            OutputCell::Text(&payment.id),
            OutputCell::Text(&payment.participant),
            payment.completion_code.as_deref().map_or(OutputCell::Empty, OutputCell::Text),
            payment.minutes.map_or(OutputCell::Empty, OutputCell::Number),
            OutputCell::Integer(payment.failed_checks.into()),
            OutputCell::Boolean(payment.included),
            OutputCell::Boolean(payment.approved),
            payment.bonus.map_or(OutputCell::Empty, OutputCell::Number),
            OutputCell::Number(payment.bonus_paid),
            payment.service_status.map_or(OutputCell::Empty, |status| OutputCell::Text(status.in_words())),
        ])?;
    }
    writer.finish()
}
