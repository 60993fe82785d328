//! The organiser's console. Every route is entered in one [`Table`], which checks the sign-in, the role
//! and the CSRF token before a handler runs. Pages work without JavaScript.

mod cookie;
mod entrance;
mod form;
mod runs;
mod studies;
mod table;
mod upload;
mod visit;

use actix_web::web;

use self::table::Table;
use super::Server;
use super::templates::see_other;

pub const ROOT: &str = "/console";

pub fn routes(config: &mut web::ServiceConfig) {
    let home = |server: web::Data<Server>| async move { see_other(&server.site.path(ROOT)) };
    for path in ["", "/", "/console/"] {
        config.route(path, web::get().to(home));
    }
    table().install(config);
}

fn table() -> Table {
    let mut table = Table::default();
    let parts = [entrance::routes, studies::routes, runs::routes];
    parts.into_iter().for_each(|routes| routes(&mut table));
    table
}
