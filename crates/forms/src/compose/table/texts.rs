//! What must not be in the texts that participants see: images, and the names of the systems that wrote them.

use tacit_base::error::{Error, Result};
use tacit_base::text::words::{among, listed};
use tacit_items::item_table::{ItemTable, SYSTEM_TAGS, names_family};

use super::columns::ItemColumns;
use super::rows::ItemRow;
use crate::form::stimulus::conversation;

const IMAGE_EXTENSIONS: &str = "png jpg jpeg gif webp bmp tif tiff svg avif heic";
/// More words than this are a sentence that ends in a file's name.
const MOST_WORDS_IN_A_PATH: usize = 4;
/// A shorter name is in many a word.
const FEWEST_LETTERS_IN_A_NAME: usize = 4;
const OTHER_SYSTEMS: &str =
    "alpaca bard bart falcon glm grok kimi koala mixtral olmo palm pegasus phi vicuna zephyr";
/// Systems are called so, and texts have these words for other reasons.
const ORDINARY_NAMES: &str =
    "human model system baseline base reference random gold original ours test large small";

/// Whether most of the column's filled cells are an image's path or address, or an image itself.
pub fn has_images(table: &ItemTable, column: usize) -> bool {
    let filled = table.some_cells(column).filter(|cell| !cell.is_empty());
    filled.clone().filter(|cell| is_image(cell)).count() * 2 > filled.count()
}

fn is_image(cell: &str) -> bool {
    let path = cell.split(['?', '#']).next().unwrap_or(cell).trim_end_matches(['"', '\'', ']', '}', ')']);
    let has_extension =
        path.rsplit_once('.').is_some_and(|(_, end)| among(IMAGE_EXTENSIONS, &end.to_lowercase()));
    let is_record = ["{\"bytes\"", "{'bytes'", "[{\"bytes\""].iter().any(|opening| cell.starts_with(opening));
    cell.starts_with("data:image/")
        || is_record
        || (has_extension && path.split_whitespace().nth(MOST_WORDS_IN_A_PATH).is_none())
}

/// Fails if people would be asked about an image. Warns of texts that give away what wrote them.
pub(super) fn check(columns: &ItemColumns, rows: &[&ItemRow]) -> Result<Option<String>> {
    let table = columns.table;
    for &(_, column) in &columns.shown {
        let name = &table.columns[column];
        if has_images(table, column) {
            return Err(Error::invalid(format!(
                "{}: `{name}` holds images, and Tacit shows only text. Choose a column of texts.",
                table.file
            )));
        }
        let has_media = |row: &&&ItemRow| {
            conversation::read(&row.written.cells[column])
                .is_some_and(|it| it.iter().any(|turn| turn.has_media))
        };
        if let Some(row) = rows.iter().find(has_media) {
            let fault = "has an image, a sound or a file in it, and Tacit shows only text. Remove such rows.";
            return Err(table.error(row.written, format!("the conversation in `{name}` {fault}")));
        }
    }

    let names_its_system = |row: &&&ItemRow| {
        let texts = || columns.shown.iter().filter(|&&(_, column)| Some(column) != columns.context);
        let has = |name: &String| {
            texts().filter_map(|&(_, column)| row.text(column)).any(|text| has_word(&text.to_string(), name))
        };
        systems(row).any(|name| has(&name))
    };
    let places: Vec<&str> =
        rows.iter().filter(names_its_system).map(|row| row.written.place.as_str()).collect();
    Ok((!places.is_empty()).then(|| {
        format!(
            "{}: a text has the name of its own system in it, which may sway people: {}. Edit or drop those rows.",
            table.file,
            listed(places)
        )
    }))
}

/// Whether a column's `name` would tell what wrote its texts, as `gpt4_answer` does.
pub(super) fn gives_system_away(name: &str, row: &ItemRow) -> bool {
    names_family(name)
        || OTHER_SYSTEMS.split(' ').any(|system| has_word(name, system))
        || systems(row).any(|system| has_word(name, &system))
}

/// The first word of the name of each system behind the row: `vicuna` of `lmsys/vicuna-13b`.
fn systems(row: &ItemRow) -> impl Iterator<Item = String> {
    let first_word = |name: &String| {
        let word = name.rsplit(['/', ':']).next()?.split(|c: char| !c.is_alphabetic()).next()?.to_lowercase();
        let is_telling = word.chars().count() >= FEWEST_LETTERS_IN_A_NAME && !among(ORDINARY_NAMES, &word);
        (is_telling || names_family(&word)).then_some(word)
    };
    SYSTEM_TAGS
        .iter()
        .chain(&["tag_model", "tag_system"])
        .filter_map(|tag| row.tags.get(*tag))
        .filter_map(first_word)
}

fn has_word(text: &str, word: &str) -> bool {
    text.to_lowercase()
        .split(|c: char| !c.is_alphabetic())
        .any(|own| own == word || own.strip_prefix("chat") == Some(word))
}
