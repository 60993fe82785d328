//! Accounts and the console, as a browser without JavaScript meets them.

pub mod desk;

use self::desk::Desk;
use crate::server::Server;
use crate::tacit::Tacit;

#[tokio::test]
async fn the_set_up_link_leads_to_the_studies() {
    let tacit = Tacit::new().await;
    let server = Server::start(&tacit, &["serve"]);
    assert_eq!(Desk::set_up(&server).await.get("").await.heading(), "Studies");
}
