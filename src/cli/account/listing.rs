//! Printing accounts, links, sign-ins and the audit log.

use jiff::Timestamp;
use serde_json::json;
use tacit_app::accounts::{Account, links, people, sign_ins};
use tacit_app::server::audit_log;
use tacit_base::error::Result;
use tacit_store::Store;

use super::ACTOR;
use crate::cli::output::minute;
use crate::cli::{GlobalArgs, output};

pub async fn accounts(store: &Store, global: &GlobalArgs) -> Result<()> {
    let mut values = Vec::new();
    let mut rows = Vec::new();
    for account in people::list(store, ACTOR).await? {
        let memberships = people::memberships(store, ACTOR, &account).await?;
        let roles: serde_json::Map<_, _> =
            memberships.iter().map(|it| (it.study.clone(), json!(it.role))).collect();
        let listed: Vec<String> =
            memberships.iter().map(|it| format!("{} ({})", it.study, it.role.as_str())).collect();

        let Account { email, name, rank, .. } = account;
        values.push(json!({ "email": email, "name": name, "rank": rank, "roles": roles }));
        rows.push(vec![email, name, rank.as_str().to_owned(), listed.join(", ")]);
    }

    global.print(&values, || match rows.as_slice() {
        [] => "There is no account yet. `tacit serve` prints a link that makes the first.".to_owned(),
        _ => output::table(&["Email", "Name", "Rank", "Studies"], rows),
    })
}

pub async fn links(store: &Store, global: &GlobalArgs) -> Result<()> {
    let links = links::list(store, ACTOR, Timestamp::now()).await?;
    let rows = links.iter().map(|link| {
        let study = link.purpose.study().unwrap_or_default().to_owned();
        vec![link.id.to_string(), minute(link.expires_at), study, link.purpose.describe()]
    });
    global.print(&links, || output::table(&["Number", "Expires", "Study", "What"], rows))
}

pub async fn sign_ins(store: &Store, global: &GlobalArgs, account: &Account) -> Result<()> {
    let sign_ins = sign_ins::list(store, ACTOR, account, Timestamp::now()).await?;
    let rows =
        sign_ins.iter().map(|it| vec![it.id.to_string(), minute(it.started_at), minute(it.last_seen_at)]);
    global.print(&sign_ins, || output::table(&["Number", "Signed in", "Last seen"], rows))
}

pub async fn audit(store: &Store, global: &GlobalArgs, study: Option<String>, limit: u32) -> Result<()> {
    let entries = audit_log::entries(store, ACTOR, study.as_deref(), None, limit).await?;
    let rows = entries.iter().map(|it| {
        vec![minute(it.at), it.actor.clone(), it.study.clone().unwrap_or_default(), it.action.clone()]
    });
    global.print(&entries, || output::table(&["When", "Who", "Study", "What"], rows))
}
