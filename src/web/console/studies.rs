//! The list of studies.

use actix_web::HttpResponse;

use super::table::Table;
use super::visit::Visit;
use crate::accounts::Standing;
use crate::error::Result;

pub fn routes(table: &mut Table) {
    table.open_to(Standing::Guest).get("", list);
}

async fn list(visit: Visit) -> Result<HttpResponse> {
    visit.page("studies", ()).await
}
