//! Keeps a page that was opened a while ago from undoing what has been saved since.

use std::collections::{BTreeMap, BTreeSet};

use tacit_base::digest;
use tacit_base::text::words::{one_line, shortened};

use super::FormState;

/// The hidden field in which a page sends back a digest of each value that it was filled with.
const SEEN: &str = "seen";
const DIGEST_CHARS: usize = 12;
const QUOTED_CHARS: usize = 200;

/// By field. An empty field has none.
type FieldDigests = BTreeMap<String, String>;

impl FormState {
    /// For a page that is filled with stored values. Its form needs `ui.seen`.
    pub fn seen(self) -> Self {
        let digests = serde_json::json!(self.digests());
        self.with(SEEN, digests)
    }

    /// Takes from `stored` each field that was left as the page had it. One that both have changed is a
    /// fault, once: what was typed stays, and sending it again replaces the other.
    pub fn merge_stored(&mut self, stored: &Self) {
        let Ok(seen) = serde_json::from_str::<FieldDigests>(self.exact(SEEN)) else { return };
        let typed = self.digests();
        let current = stored.digests();

        let fields: BTreeSet<&String> = seen.keys().chain(current.keys()).collect();
        for field in fields.into_iter().filter(|&field| seen.get(field) != current.get(field)) {
            if typed.get(field) == seen.get(field) {
                self.values.insert(field.clone(), stored.exact(field).to_owned());
            } else if typed.get(field) != current.get(field) {
                self.refuse(field, &edit_conflict_message(stored.text(field)));
            }
        }
        self.values.insert(SEEN.to_owned(), serde_json::json!(current).to_string());
    }

    fn digests(&self) -> FieldDigests {
        let filled = self.values.keys().filter(|&field| field != SEEN && self.is_ticked(field));
        // A browser changes the line ends of what it sends back.
        let digest =
            |field| digest::sha256_hex(&self.text(field).replace("\r\n", "\n"))[..DIGEST_CHARS].to_owned();
        filled.map(|field| (field.clone(), digest(field))).collect()
    }
}

fn edit_conflict_message(stored: &str) -> String {
    let quoted = shortened(&one_line(stored), QUOTED_CHARS);
    let change =
        if quoted.is_empty() { "emptied this".to_owned() } else { format!("changed this to “{quoted}”") };
    format!(
        "someone {change} after you opened the page. Nothing is saved yet. Save again to replace it with yours."
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn page() -> FormState {
        FormState::default().with("title", "Old").with("quota", 40).ticked("practice", true)
    }

    #[test]
    fn edits_of_different_fields_are_both_kept() {
        let stored = page().with("quota", 60).ticked("practice", false).with("bonus", 2);
        let mut sent = page().seen().with("title", "Mine");
        sent.merge_stored(&stored);
        assert!(sent.is_valid());
        assert_eq!(
            ["title", "quota", "practice", "bonus"].map(|field| sent.text(field)),
            ["Mine", "60", "", "2"]
        );
    }

    #[test]
    fn edits_of_one_field_are_refused_once() {
        let (stored, mut sent) = (page().with("title", "Theirs"), page().seen().with("title", "Mine"));
        sent.merge_stored(&stored);
        assert!(sent.faults[0].message.contains("“Theirs”"));

        let mut again = FormState { faults: Vec::new(), ..sent };
        again.merge_stored(&stored);
        assert_eq!((again.is_valid(), again.text("title")), (true, "Mine"));
    }

    #[test]
    fn the_same_edit_sent_twice_is_no_fault() {
        let mut sent = page().seen().with("title", "Mine");
        sent.merge_stored(&page().with("title", "Mine"));
        assert!(sent.is_valid());
    }
}
