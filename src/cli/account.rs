//! `tacit account` and `tacit audit`.

mod listing;

use std::io::{BufRead, IsTerminal, Read};

use jiff::Timestamp;
use serde_json::json;
use tacit_app::accounts::credentials::{AccountName, Email, NewAccount, Password};
use tacit_app::accounts::links::LinkPurpose;
use tacit_app::accounts::{Account, Actor, Rank, Role, links, members, people, sign_ins};
use tacit_base::error::{Error, Result};
use tacit_base::id::{LinkId, SignInId};
use tacit_base::text::encoding;
use tacit_store::Store;

use super::{GlobalArgs, output};
use crate::cli::choices::Choice;

const ACTOR: Actor<'static> = Actor::CommandLine;
const MAX_PASSWORD_LINE_BYTES: u64 = 4096;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Decide who may use the console
    #[command(subcommand)]
    Account(AccountCommand),
    /// Show who changed or downloaded what, newest first
    #[command(after_help = "Example:\n  tacit audit --study first --limit 20")]
    Audit {
        /// Only this study's entries
        #[arg(long)]
        study: Option<String>,
        /// At most this many
        #[arg(long, default_value_t = 100, value_name = "N")]
        limit: u32,
    },
}

#[derive(clap::Subcommand)]
pub enum AccountCommand {
    /// List the accounts, with their roles in studies
    #[command(after_help = "Example:\n  tacit account list")]
    List,
    /// Print a link with which someone makes an account, or joins a study
    #[command(after_help = "Examples:\n  \
        tacit account invite ada@example.org --rank researcher\n  \
        tacit account invite grace@example.org --study first")]
    Invite {
        /// Whom it is for, as a reminder: anyone with the link can use it, once
        invitee: String,
        /// What the account may do outside its studies
        #[arg(long, default_value = "guest", conflicts_with = "study", value_parser = Rank::parser())]
        rank: Rank,
        /// The study's name
        #[arg(long)]
        study: Option<String>,
        /// What it may do in the study [default: analyst]
        #[arg(long, requires = "study", value_parser = Role::parser())]
        role: Option<Role>,
    },
    /// Make an account, with a password piped to standard input. The first is an administrator
    #[command(after_help = "Example:\n  cat password.txt | tacit account add ada@example.org --name Ada")]
    Add {
        /// The account's email
        email: String,
        /// The person's name
        #[arg(long)]
        name: String,
        /// What the account may do outside its studies
        #[arg(long, default_value = "researcher", value_parser = Rank::parser())]
        rank: Rank,
    },
    /// Print a link with which someone chooses a new password
    #[command(after_help = "Example:\n  tacit account reset ada@example.org")]
    Reset {
        /// The account's email
        email: String,
    },
    /// List the links that can still be used
    #[command(after_help = "Example:\n  tacit account links")]
    Links,
    /// Cancel a link, by its number in `tacit account links`
    #[command(after_help = "Example:\n  tacit account cancel 3")]
    Cancel {
        /// The link's number
        link: LinkId,
    },
    /// Change what an account may do outside its studies
    #[command(after_help = "Example:\n  tacit account rank ada@example.org administrator")]
    Rank {
        /// The account's email
        email: String,
        /// What the account may do outside its studies
        #[arg(value_parser = Rank::parser())]
        rank: Rank,
    },
    /// Give an account a role in a study
    #[command(after_help = "Example:\n  tacit account grant ada@example.org first organiser")]
    Grant {
        /// The account's email
        email: String,
        /// The study's name
        study: String,
        /// What it may do in the study
        #[arg(value_parser = Role::parser())]
        role: Role,
    },
    /// Take an account out of a study
    #[command(after_help = "Example:\n  tacit account revoke ada@example.org first")]
    Revoke {
        /// The account's email
        email: String,
        /// The study's name
        study: String,
    },
    /// List an account's sign-ins
    #[command(after_help = "Example:\n  tacit account sign-ins ada@example.org")]
    SignIns {
        /// The account's email
        email: String,
    },
    /// End an account's sign-ins
    #[command(after_help = "Example:\n  tacit account sign-out ada@example.org")]
    SignOut {
        /// The account's email
        email: String,
        /// Only this one, by its number in `tacit account sign-ins`
        #[arg(long, value_name = "NUMBER")]
        only: Option<SignInId>,
    },
    /// Remove an account. Its entries in the audit log stay
    #[command(after_help = "Example:\n  tacit account remove ada@example.org")]
    Remove {
        /// The account's email
        email: String,
    },
}

pub async fn run(command: Command, global: &GlobalArgs) -> Result<()> {
    match command {
        Command::Audit { study, limit } => {
            listing::audit(&global.existing_store().await?, global, study, limit).await
        }
        Command::Account(command @ AccountCommand::Add { .. }) => {
            command.run(&global.store().await?, global).await
        }
        Command::Account(command) => command.run(&global.existing_store().await?, global).await,
    }
}

impl AccountCommand {
    async fn run(self, store: &Store, global: &GlobalArgs) -> Result<()> {
        let now = Timestamp::now();
        match self {
            Self::List => listing::accounts(store, global).await,
            Self::Links => listing::links(store, global).await,
            Self::SignIns { email } => listing::sign_ins(store, global, &named(store, &email).await?).await,
            Self::Invite { invitee, rank, study, role } => {
                let invitee = AccountName::parse(&invitee)?.as_str().to_owned();
                let purpose = match study {
                    Some(study) => {
                        LinkPurpose::Member { invitee, study, role: role.unwrap_or(Role::Analyst) }
                    }
                    None => LinkPurpose::Account { invitee, rank },
                };
                print_link(store, global, &purpose).await
            }
            Self::Reset { email } => {
                print_link(store, global, &LinkPurpose::reset(&named(store, &email).await?)).await
            }
            Self::Cancel { link } => {
                links::cancel(store, ACTOR, link, None, now).await?;
                global.print(&json!({ "cancelled": link }), || "The link is cancelled.".to_owned())
            }
            Self::Add { email, name, rank } => {
                let new = NewAccount {
                    email: Email::parse(&email)?,
                    name: AccountName::parse(&name)?,
                    password: piped_password()?,
                };
                print_rank(global, &people::add(store, ACTOR, &new, rank, now).await?)
            }
            Self::Rank { email, rank } => {
                people::set_rank(store, ACTOR, &named(store, &email).await?, rank, now).await?;
                print_rank(global, &named(store, &email).await?)
            }
            Self::Grant { email, study, role } => set_role(store, global, &email, &study, Some(role)).await,
            Self::Revoke { email, study } => set_role(store, global, &email, &study, None).await,
            Self::SignOut { email, only } => {
                let unwanted = |id| only.is_none_or(|only| only == id);
                let ended = sign_ins::end(store, ACTOR, &named(store, &email).await?, unwanted, now).await?;
                global.print(&json!({ "ended": ended }), || format!("Sign-ins ended: {ended}."))
            }
            Self::Remove { email } => {
                people::remove(store, ACTOR, &named(store, &email).await?, now).await?;
                global.print(&json!({ "removed": email }), || format!("Removed {email}."))
            }
        }
    }
}

async fn named(store: &Store, email: &str) -> Result<Account> {
    people::with_email(store, ACTOR, email).await
}

async fn print_link(store: &Store, global: &GlobalArgs, purpose: &LinkPurpose) -> Result<()> {
    let now = Timestamp::now();
    let token = links::make(store, ACTOR, purpose, now).await?;
    let link = global.site(None)?.account_link(&token);
    let until = links::find(store, &token, now).await?.expires_at;

    global.print(&json!({ "link": link, "expires_at": until }), || {
        format!("{link}\nThis is {}. It works once, until {}.", purpose.describe(), output::minute(until))
    })
}

fn print_rank(global: &GlobalArgs, account: &Account) -> Result<()> {
    global.print(account, || format!("{} has the rank of {}.", account.email, account.rank.as_str()))
}

async fn set_role(
    store: &Store,
    global: &GlobalArgs,
    email: &str,
    study: &str,
    role: Option<Role>,
) -> Result<()> {
    let account = named(store, email).await?;
    members::change_role(store, ACTOR, study, account.id, role, Timestamp::now()).await?;

    global.print(&json!({ "email": account.email, "study": study, "role": role }), || match role {
        Some(role) => format!("{email} is an {} of {study}.", role.as_str()),
        None => format!("{email} is not a member of {study}."),
    })
}

/// An argument would show in the list of processes, and typing would show on the screen.
fn piped_password() -> Result<Password> {
    let input = std::io::stdin().lock();
    if input.is_terminal() {
        return Err(Error::invalid(
            "pipe the password in, or let its owner choose it: tacit account invite NAME",
        ));
    }

    let mut line = Vec::new();
    let read = input.take(MAX_PASSWORD_LINE_BYTES).read_until(b'\n', &mut line);
    read.map_err(|error| Error::invalid(format!("cannot read the password: {error}")))?;
    let line = encoding::decode("the password", &line)?;
    output::notes(&line.notes);
    Password::parse(line.value.trim_end_matches(['\r', '\n']))
}
