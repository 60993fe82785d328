use tacit_test_support::fuzz::{run, run_text};

use crate::fields::{FormFields, encode};
use crate::markdown::markdown;

#[test]
fn posted_fields_survive_being_posted_again() {
    run(3000, &["q1=Zo%C3%AB+%F0%9F%8D%B5%0D%0A100%25&empty&odd=5%&revision=0"], |bytes| {
        let Ok(FormFields(fields)) = FormFields::parse(bytes) else { return false };
        assert!(fields.values().all(|value| !value.contains('\0')));
        let pair = |(name, value): (&String, &String)| {
            format!("{}={}&", encode(name), encode(&value.replace('\n', "\r\n")))
        };
        let posted: String = fields.iter().map(pair).collect();
        assert_eq!(FormFields::parse(posted.as_bytes()).unwrap().0, fields);
        true
    });
}

#[test]
fn markdown_gives_only_harmless_elements_and_links_that_send_no_referrer() {
    const HARMLESS: [&str; 14] =
        ["p", "h2", "em", "strong", "a", "ul", "ol", "li", "blockquote", "pre", "code", "br", "hr", ""];
    let sample = "# Hi\n> *a* **b** [c](https://uni.example \"d\") <lab@uni.example> [e][f] ![g](h.png)\n\n\
        2. `i` <b onclick=j>\n- <script>k</script>\n\n```l\nm\n```\n\n[f]: javascript:n\n";
    run_text(300, &[sample], |text| {
        // An attribute's `<` is escaped too, so each that is left opens a tag.
        for tag in markdown(text).split('<').skip(1).filter_map(|rest| Some(rest.split_once('>')?.0)) {
            let name = tag.split([' ', '/']).next().unwrap_or_default();
            assert!(HARMLESS.contains(&name), "{tag}");
            assert!(name != "a" || tag.contains("noreferrer"), "{tag}");
            assert!(!tag.to_lowercase().contains("href=\"javascript:"), "{tag}");
        }
        true
    });
}
