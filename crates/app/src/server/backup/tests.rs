use std::io::{Seek, Write};

use proptest::prelude::*;
use serde_json::json;
use tacit_base::error::ErrorKind;

use super::*;

fn sample() -> Vec<u8> {
    let table = json!({ "name": "notes", "columns": [["id", "integer"], ["text", "text"]] });
    let mut file = tempfile::tempfile().unwrap();
    let header = BackupHeader::new(vec![1], Timestamp::UNIX_EPOCH);
    let mut writer = BackupWriter::begin(&file, Path::new("sample"), &header).unwrap();
    writer.begin_table(&serde_json::from_value(table).unwrap()).unwrap();
    writer.row(&vec![json!(1), json!("Zoë\n\"said\"")]).unwrap();
    writer.row(&vec![json!(2), json!(null)]).unwrap();
    writer.end_table(Some(7)).unwrap();
    writer.end().unwrap();
    file.rewind().unwrap();
    std::io::read_to_string(file).unwrap().into_bytes()
}

async fn read(bytes: &[u8]) -> Result<BackupContents> {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(bytes).unwrap();
    read_through(&file, Path::new("sample"), &BackupProgress::default()).await
}

#[tokio::test]
async fn a_file_cut_anywhere_or_with_any_byte_changed_is_refused() {
    let whole = sample();
    assert_eq!(read(&whole).await.unwrap().rows_of("notes"), 2);
    for place in 0..whole.len() {
        assert!(
            matches!(read(&whole[..place]).await, Err(error) if error.kind() == ErrorKind::Invalid),
            "cut at {place}"
        );
        for bit in [1, 0x20, 0x80] {
            let mut changed = whole.clone();
            changed[place] ^= bit;
            assert!(
                matches!(read(&changed).await, Err(error) if error.kind() == ErrorKind::Invalid),
                "changed at {place}"
            );
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(9), ..Default::default() })]

    #[test]
    fn a_fingerprint_ignores_order_but_not_repeats(rows in prop::collection::vec(".*", 1..8)) {
        let digest = |rows: &mut dyn Iterator<Item = &String>| {
            let mut fingerprint = Fingerprint::default();
            rows.for_each(|row| fingerprint.add(row.as_bytes()));
            fingerprint.digest()
        };
        prop_assert_eq!(digest(&mut rows.iter()), digest(&mut rows.iter().rev()));
        prop_assert_ne!(digest(&mut rows.iter()), digest(&mut rows.iter().chain([&rows[0]; 2])));
    }
}
