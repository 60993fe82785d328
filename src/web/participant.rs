//! Participants' pages. They work without JavaScript and without cookies: a sitting's address is its key.

mod frame;
mod joining;
mod leaving;
pub mod preview;
mod questions;
mod view;

use actix_web::web;

pub fn routes(config: &mut web::ServiceConfig) {
    config
        .service(web::resource("/join/{link}").get(joining::consent).post(joining::enter))
        .service(web::resource("/join/{link}/declined").get(joining::declined))
        .service(web::resource("/s/{token}").get(leaving::resume_or_end))
        .service(
            web::resource("/s/{token}/withdraw").get(leaving::confirm_withdrawal).post(leaving::withdraw),
        )
        .service(web::resource("/s/{token}/{page:[0-9]{1,6}}").get(questions::show).post(questions::submit))
        .service(web::resource("/s/{token}/{page:[0-9]{1,6}}/draft").post(questions::keep_draft));
}
