//! What depends on the clock or on a race. `tests/suite/console/` tries the rest through the pages.

use jiff::{SignedDuration, Timestamp};
use tacit_base::error::Result;
use tacit_store::Store;

use super::credentials::{AccountName, Email, NewAccount, Password};
use super::links::LinkPurpose;
use super::{Account, Actor, Rank, links, people, sign_ins};

const PASSWORD: &str = "four café words here";
const COMMAND: Actor<'static> = Actor::CommandLine;

fn minute(number: i64) -> Timestamp {
    Timestamp::from_second(1_800_000_000).unwrap() + SignedDuration::from_mins(number)
}

fn day(number: i64) -> Timestamp {
    minute(number * 24 * 60)
}

fn new_account(email: &str) -> NewAccount {
    let name = AccountName::parse("Test").unwrap();
    let password = Password::parse(PASSWORD).unwrap();
    NewAccount { email: Email::parse(email).unwrap(), name, password }
}

async fn administrator(store: &Store, email: &str) -> Account {
    people::add(store, COMMAND, &new_account(email), Rank::Administrator, day(0)).await.unwrap()
}

async fn sign_in(store: &Store, email: &str, password: &str, now: Timestamp) -> Result<String> {
    sign_ins::sign_in(store, &Email::parse(email)?, password, now).await
}

#[tokio::test]
async fn wrong_passwords_are_throttled_alike_whether_or_not_the_account_exists() {
    let (store, _scratch) = Store::for_test().await;
    administrator(&store, "a@example.org").await;
    for email in ["a@example.org", "nobody@example.org"] {
        let mut said = Vec::new();
        for at in [0, 0, 0, 0, 0, 0, 1, 2] {
            said.push(sign_in(&store, email, "not the password", minute(at)).await.unwrap_err().to_string());
        }
        assert!(
            [0, 4, 6].iter().all(|&turn| said[turn] == "the email or the password is wrong."),
            "{said:?}"
        );
        assert!([5, 7].iter().all(|&turn| said[turn].contains("Wait 1 minute,")), "{said:?}");
    }
    assert!(sign_in(&store, "a@example.org", PASSWORD, minute(2)).await.is_err());
    assert!(sign_in(&store, "a@example.org", PASSWORD, minute(3)).await.is_ok());
    assert!(sign_in(&store, "a@example.org", PASSWORD, minute(3)).await.is_ok());
}

#[tokio::test]
async fn many_tries_at_once_get_no_more_checked_than_in_turn() {
    let (store, _scratch) = Store::for_test().await;
    let tries = (0..12).map(|_| sign_in(&store, "a@example.org", "not the password", day(0)));
    let outcomes = futures_util::future::join_all(tries).await;
    let throttled = outcomes.into_iter().filter(|it| it.as_ref().unwrap_err().to_string().contains("Wait"));
    assert_eq!(throttled.count(), 7);
}

#[tokio::test]
async fn an_email_and_a_password_match_however_the_keyboard_wrote_them() {
    let (store, _scratch) = Store::for_test().await;
    administrator(&store, "Zoe@Example.org").await;
    assert!(sign_in(&store, " zoe@example.ORG ", "four cafe\u{301} words here", day(0)).await.is_ok());
}

#[tokio::test]
async fn a_sign_in_ends_after_a_week_idle_or_a_month_in_all() {
    let (store, _scratch) = Store::for_test().await;
    administrator(&store, "a@example.org").await;
    let is_live = async |key: &str, now| sign_ins::resume(&store, key, now).await.unwrap().is_some();
    let idle = sign_in(&store, "a@example.org", PASSWORD, day(0)).await.unwrap();
    let busy = sign_in(&store, "a@example.org", PASSWORD, day(0)).await.unwrap();
    assert!(!is_live(&idle, day(7)).await);
    for number in [6, 12, 18, 24, 29, 30] {
        assert_eq!(is_live(&busy, day(number)).await, number < 30);
    }
}

#[tokio::test]
async fn an_invitation_lasts_a_week_and_a_reset_link_a_day_or_until_the_next() {
    let (store, _scratch) = Store::for_test().await;
    let reset = LinkPurpose::reset(&administrator(&store, "a@example.org").await);
    let invitation = LinkPurpose::Account { invitee: "B".to_owned(), rank: Rank::Guest };
    let replaced = links::make(&store, COMMAND, &reset, day(0)).await.unwrap();
    for (purpose, days) in [(invitation, 7), (reset, 1)] {
        let token = links::make(&store, COMMAND, &purpose, day(0)).await.unwrap();
        assert!(links::find(&store, &token, day(days) - SignedDuration::from_secs(1)).await.is_ok());
        assert!(links::find(&store, &token, day(days)).await.is_err());
    }
    assert!(links::find(&store, &replaced, day(0)).await.is_err());
}

#[tokio::test]
async fn two_people_who_use_one_link_at_once_make_one_account() {
    let (store, _scratch) = Store::for_test().await;
    let token = links::set_up(&store, day(0)).await.unwrap().unwrap();
    let register = async |email| links::register(&store, &token, &new_account(email), day(0)).await.is_ok();
    let (first, second) = tokio::join!(register("a@example.org"), register("b@example.org"));
    assert_ne!(first, second);
    assert_eq!(links::set_up(&store, day(0)).await.unwrap(), None);
}

#[tokio::test]
async fn two_administrators_who_step_down_at_once_leave_one() {
    let (store, _scratch) = Store::for_test().await;
    let (a, b) = (administrator(&store, "a@example.org").await, administrator(&store, "b@example.org").await);
    let (demoted, removed) = tokio::join!(
        people::set_rank(&store, COMMAND, &a, Rank::Guest, day(0)),
        people::remove(&store, COMMAND, &b, day(0))
    );
    assert_ne!(demoted.is_ok(), removed.is_ok());
}

#[tokio::test]
async fn a_demoted_administrators_invitations_lapse() {
    let (store, _scratch) = Store::for_test().await;
    let (a, _) = (administrator(&store, "a@example.org").await, administrator(&store, "b@example.org").await);
    let purpose = LinkPurpose::Account { invitee: "A again".to_owned(), rank: Rank::Administrator };
    let token = links::make(&store, Actor::Account(&a), &purpose, day(0)).await.unwrap();
    people::set_rank(&store, COMMAND, &a, Rank::Researcher, day(0)).await.unwrap();
    assert!(links::find(&store, &token, day(0)).await.is_err());
}
