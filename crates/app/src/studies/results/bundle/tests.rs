use std::io::{Cursor, Write};

use proptest::prelude::*;
use tacit_forms::codes::fixture::CodingFixture;
use tacit_forms::codes::{Code, CodeQuestion, CodeValue, Coder, CodingScope, Sentiment};
use tacit_test_support::property_config;

use super::archive::{Archive, ArchiveFiles};
use super::{archive, releasing};

const TEXT: &[u8] = b"what the bundle holds, at some length, at some length";

fn sound() -> Vec<u8> {
    archive::write(&ArchiveFiles::from([("a.txt".to_owned(), TEXT.to_vec())]), &[]).unwrap()
}

fn zipped(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (path, bytes) in files {
        zip.start_file(*path, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn refusal(bytes: &[u8]) -> String {
    Archive::read("b.zip", bytes).err().unwrap().to_string()
}

#[test]
fn each_kind_of_damage_is_named() {
    let read = Archive::read("b.zip", &sound()).unwrap();
    let manifest = ("manifest.json", read.file("manifest.json").unwrap());
    for (bytes, words) in [
        (b"a text".to_vec(), "is no zip file"),
        (zipped(&[("a.txt", TEXT)]), "has no manifest"),
        (zipped(&[manifest]), "a.txt is missing"),
        (zipped(&[manifest, ("a.txt", b"edited")]), "a.txt was changed"),
        (zipped(&[("manifest.json", b"{\"format\": 2}")]), "newer Tacit"),
        (zipped(&[("manifest.json", b"[")]), "in manifest.json"),
    ] {
        assert!(refusal(&bytes).contains(words), "{}", refusal(&bytes));
    }
    let zipped_again = zipped(&[("b/manifest.json", manifest.1), ("b/a.txt", TEXT), ("b/.DS_Store", b"")]);
    assert_eq!(Archive::read("b.zip", &zipped_again).unwrap().file("a.txt").unwrap(), TEXT);
}

#[test]
fn an_oversized_bundle_is_refused_before_it_is_unpacked_and_a_false_size_gains_nothing() {
    let claiming = |size: u32| {
        let mut bytes = sound();
        let last_entry = bytes.windows(4).rposition(|window| window == b"PK\x01\x02").unwrap();
        bytes[last_entry + 24..][..4].copy_from_slice(&size.to_le_bytes());
        bytes
    };
    assert!(refusal(&claiming(1 << 31)).contains("too large"));
    assert!(refusal(&claiming(4)).contains("is damaged"));
}

#[test]
fn a_comments_code_follows_its_author_to_a_new_name_and_loses_its_coders_address() {
    let mut fixture = CodingFixture::new();
    let task = fixture.tasks().into_iter().find(|task| task.question == CodeQuestion::Sentiment).unwrap();
    let code =
        Code { value: CodeValue::Sentiment(Sentiment::Negative), by: Coder::Person("jo@lab.example".into()) };
    fixture.0.codes =
        [(task.id().to_owned(), code.clone()), ("of a withheld text".to_owned(), code.clone())].into();
    let scope =
        CodingScope { comments: [("comment".into(), "discard".into())].into(), ..CodingScope::default() };
    releasing::pseudonymise(&mut fixture.0, &scope, true);
    let renamed = fixture.task(CodeQuestion::Sentiment, &task.text);
    assert_ne!(renamed.id(), task.id());
    assert_eq!(
        (renamed.code, fixture.0.codes.len()),
        (Some(Code { by: Coder::Person("".into()), ..code }), 1)
    );
}

proptest! {
    #![proptest_config(property_config())]
    #[test]
    fn a_changed_byte_is_refused_or_changes_nothing(at: prop::sample::Index, byte: u8) {
        let mut bytes = sound();
        *at.get_mut(&mut bytes) = byte;
        if let Ok(archive) = Archive::read("b.zip", &bytes) {
            prop_assert_eq!(archive.file("a.txt").unwrap(), TEXT);
        }
    }
}
