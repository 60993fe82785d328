//! Imports that take several transactions.

use super::*;

const RESPONSES: usize = 400;

/// With neither ids nor people, so that only its content tells a response from another.
fn large_file() -> Vec<u8> {
    let mut file = "Timestamp,\"(Mr Okafor, pays, Zoë)\",\"(Zoë, bakes, lemon cake)\"\n".to_owned();
    for row in 0..RESPONSES {
        let [first, second] = [row % 3, row % 2].map(|answer| ["Wrong", "Factual", "Deducible"][answer]);
        file += &format!("2026-03-16 10:{:02}:{:02},{first},{second}\n", row / 20, 1 + row % 20 / 7);
    }
    file.into_bytes()
}

async fn stored(lab: &ImportFixture) -> usize {
    super::super::participants(&lab.store, STUDY, "class").await.unwrap()
}

async fn as_if_undisturbed() -> Vec<String> {
    let lab = ImportFixture::new().await;
    assert_eq!(lab.import(&large_file(), "").await.responses.new, RESPONSES);
    let actions = lab.actions().await;
    assert!(actions[0].starts_with("imported 400 responses"), "{actions:?}");
    lab.answers().await
}

impl ImportFixture {
    /// Newest first.
    async fn actions(&self) -> Vec<String> {
        let entries = self.store.read().await.unwrap().audit(Some(STUDY), i64::MAX, 10).await.unwrap();
        entries.into_iter().map(|entry| entry.action).collect()
    }
}

#[tokio::test]
async fn others_write_during_a_large_import_and_if_it_stops_the_same_file_adds_the_rest() {
    let (lab, file) = (ImportFixture::new().await, large_file());
    let another_writer = async {
        while stored(&lab).await == 0 {}
        lab.store.write().await.unwrap().commit().await.unwrap();
    };
    tokio::select! {
        _ = lab.import(&file, "") => panic!("the import kept the lock to its end"),
        () = another_writer => {}
    }
    assert!(lab.actions().await[0].starts_with("began to import 400 responses"));
    // Dropping the import may have left a commit under way.
    let mut db = lab.store.write().await.unwrap();
    let study = db.study(STUDY).await.unwrap().id;
    db.lock_study(study).await.unwrap();
    drop(db);

    let before = stored(&lab).await;
    let rest = lab.import(&file, "").await.responses;
    assert_eq!([rest.known, rest.new], [before, RESPONSES - before]);
    assert_eq!(lab.answers().await, as_if_undisturbed().await);
}

#[tokio::test]
async fn two_large_imports_at_once_store_nobody_twice() {
    let (lab, file) = (ImportFixture::new().await, large_file());
    let import = || lab.try_import("class", Some(FORM), &file, "");
    let (one, other) = tokio::join!(import(), import());
    assert!(one.is_ok() || other.is_ok());
    for error in [one, other].into_iter().filter_map(Result::err) {
        assert!(error.to_string().contains("Import the same file again"), "{error}");
    }
    assert_eq!(stored(&lab).await, RESPONSES);
}
