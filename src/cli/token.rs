//! `tacit token`.

use jiff::Timestamp;
use serde_json::json;
use tacit_app::accounts::api_tokens::ApiToken;
use tacit_app::accounts::{Actor, api_tokens, people};
use tacit_base::error::Result;

use super::{GlobalArgs, output};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print a new token, which may do what its account may
    #[command(after_help = "Example:\n  tacit token create ada@example.org notebook --read-only")]
    Create {
        /// The account's email
        email: String,
        /// What to call the token, such as `notebook`
        name: String,
        /// It can fetch, and change nothing
        #[arg(long)]
        read_only: bool,
    },
    /// List an account's tokens
    #[command(after_help = "Example:\n  tacit token list ada@example.org")]
    List {
        /// The account's email
        email: String,
    },
    /// Make a token stop working
    #[command(after_help = "Example:\n  tacit token revoke ada@example.org notebook")]
    Revoke {
        /// The account's email
        email: String,
        /// The token's name
        name: String,
    },
}

pub async fn run(command: Command, global: &GlobalArgs) -> Result<()> {
    let store = &global.existing_store().await?;
    let now = Timestamp::now();
    let (Command::Create { email, .. } | Command::List { email } | Command::Revoke { email, .. }) = &command;
    let account = people::with_email(store, Actor::CommandLine, email).await?;

    match command {
        Command::Create { name, read_only, .. } => {
            let token =
                api_tokens::create(store, Actor::CommandLine, &account, &name, read_only, now).await?;
            output::note("Keep it secret. It is not shown again.");
            global.print(&json!({ "name": name, "token": token }), || token.clone())
        }
        Command::List { .. } => {
            let tokens = api_tokens::list(store, Actor::CommandLine, &account).await?;
            global.print(&tokens, || match tokens.as_slice() {
                [] => format!("No tokens. Make one with: tacit token create {} NAME", account.email),
                tokens => output::table(&["Name", "May", "Made", "Last used"], tokens.iter().map(row)),
            })
        }
        Command::Revoke { name, .. } => {
            api_tokens::revoke(store, Actor::CommandLine, &account, &name, now).await?;
            global.print(&json!({ "revoked": name }), || format!("Revoked {name}."))
        }
    }
}

fn row(token: &ApiToken) -> Vec<String> {
    vec![
        token.name.clone(),
        if token.read_only { "read" } else { "read and change" }.to_owned(),
        output::minute(token.created_at),
        token.last_used_at.map_or_else(|| "never".to_owned(), output::minute),
    ]
}
