//! Tables, workbooks and graph files.

use std::io::{Cursor, Write};

use tacit_test_support::fuzz::{FILE, placed, run, run_text};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::survey;
use crate::tabular::ratings::{RatingsLayout, RatingsOptions};
use crate::tabular::write::{OutputCell, TableWriter};
use crate::tabular::{Dialect, InputFile, TabularFile, column, contexts, items, ratings, write};

/// By every reader of tables.
fn is_read(bytes: &[u8]) -> bool {
    let file = [InputFile { name: FILE, bytes }];
    let long = placed(ratings::read(&file, &RatingsOptions::default()));
    if let Some(ratings) = long.as_ref().map(|read| &read.value) {
        assert!(ratings.item.len() == ratings.rater.len());
        assert!(ratings.item.len() == ratings.label.len());
    }
    for (at, layout) in RatingsLayout::ALL.into_iter().enumerate() {
        let dialect = Dialect { no_header: (bytes.len() + at).is_multiple_of(3), no_quotes: false };
        placed(ratings::read(
            &file,
            &RatingsOptions { layout: Some(layout), dialect, ..RatingsOptions::default() },
        ));
    }
    let judges = file.map(ratings::JudgeSource::File);
    let people = ratings::open_sources(&file, &RatingsOptions::default());
    placed(people.and_then(|people| {
        ratings::read_compared(people, &judges, Some(judges[0]), &RatingsOptions::default())
    }));
    let votes = ratings::contests::open(&file, &RatingsOptions::default());
    placed(votes.and_then(|votes| ratings::contests::read(votes, &judges, &RatingsOptions::default())));
    placed(items::read(FILE, bytes, Dialect::default()));
    placed(column::read(FILE, bytes, &["id"]));
    placed(contexts::read_documents(FILE, bytes, None));
    let texts = placed(contexts::read(FILE, bytes, None));
    long.is_some() | texts.is_some() | placed(survey::read(FILE, bytes, None)).is_some()
}

#[test]
fn a_table_is_read_or_says_where_it_is_wrong() {
    let samples = [
        "item,rater,label,cluster\na,r1,yes,x\na,r2,\"no, never\",x\nb,r1,NA,y\n",
        "sep=;\r\nTitle\r\nid;text;set\r\n1;\"Zoë said \"\"no\"\".\r\nShe left.\";a\r\n2.0;It rained.;b\r\n",
        "| item | rater | label |\n|---|---|---|\n| a | r1 | 1,5 |\n",
        "[{\"item\": 1, \"Rater\": \"r\", \"label\": true},\n// two\n{\"item\": 2, \"rater\": \"r\", \"label\": \"b\"}]",
        "StartDate,EndDate,Finished,ResponseId,Q1\nStart Date,End Date,Finished,Response ID,Is it so?\n\
         \"{\"\"ImportId\"\":\"\"startDate\"\",\"\"timeZone\"\":\"\"UTC\"\"}\",{},{},{},{}\n\
         2024-03-01 10:00:00,2024-03-01 10:05:00,True,R_1,Yes\n",
        "HITId,AssignmentId,WorkerId,AcceptTime,SubmitTime,WorkTimeInSeconds,Answer.taskAnswers\n\
         H,A,W,Fri Mar 01 10:00:00 PST 2024,Fri Mar 01 10:05:00 PST 2024,300,\"[{\"\"q1\"\":{\"\"yes\"\":true}}]\"\n",
        "id,text,Ana,Bo,Cy,majority\n1,It rained.,1,2,-99,1\n2,\"[1, 1]\",2,2,2,2\n003,a#b,0,1,1,1\n",
        r#"[{"id":1,"data":{"text":"a"},"annotations":[{"completed_by":{"id":1},"result":[{"from_name":"s","value":{"choices":["x"]}}]}]}]"#,
        r#"{"id":1,"votes":["a","a"],"annotators":["p","q"],"scores":{"judge":{"value":NaN}}}"#,
        r#"[{"id":1,"ratings":[{"rater":1,"label":2}]}]"#,
        "Timestamp,Is it so? [tin]\n2024/03/01 10:00:00 AM GMT+1,Yes\n",
    ];
    run(60, &samples, is_read);
}

#[test]
fn any_text_comes_back_from_a_spreadsheet_that_we_wrote() {
    run_text(40, &["=1+1 \"Zoë\", <r>_x0041_</r>\n&amp; b"], |text| {
        for format in [write::TableFormat::Xlsx, write::TableFormat::JsonLines] {
            let mut writer = TableWriter::new(format, Vec::new(), &["id", "text"]).unwrap();
            writer.row(&[OutputCell::Integer(1), OutputCell::Text(text)]).unwrap();
            let bytes = writer.finish().unwrap();
            let document = TabularFile::open(FILE, &bytes).unwrap().value;
            let row = document.sheets()[0].rows().last().unwrap().unwrap();
            assert_eq!(row.as_typed(1), text, "{format:?}");
        }
        true
    });
}

/// The sheet is damaged and then packed, since a damaged archive is refused by its checksums.
#[test]
fn a_workbook_is_read_or_says_where_it_is_wrong() {
    let samples = [
        r#"<worksheet><dimension ref="A1:B3"/><sheetData>
<row r="1"><c r="A1" t="s"><v>0</v></c><c r="B1" t="inlineStr"><is><t>text</t></is></c></row>
<row r="2"><c r="A2" s="1"><v>45352.5</v></c><c r="B2" t="str"><f>A1</f><v>It rained.</v></c></row>
<row><c t="b"><v>1</v></c><c><v>0.1</v></c></row></sheetData></worksheet>"#,
        r#"<office:spreadsheet><table:table table:name="One">
<table:table-row><table:table-cell office:value-type="string"><text:p>text</text:p></table:table-cell></table:table-row>
<table:table-row table:number-rows-repeated="2"><table:table-cell office:value-type="string"><text:p>It<text:s text:c="2"/>rained.</text:p></table:table-cell>
<table:table-cell table:number-columns-repeated="2" office:value-type="float" office:value="7"/></table:table-row>
</table:table></office:spreadsheet>"#,
    ];
    run(80, &samples, |sheet| placed(contexts::read(FILE, &packed(sheet), None)).is_some());
}

fn packed(sheet: &[u8]) -> Vec<u8> {
    let relation = |kind: &str, target: &str| {
        let kind = format!("http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}");
        format!(r#"<Relationships><Relationship Id="r1" Type="{kind}" Target="{target}"/></Relationships>"#)
    };
    let to_book = relation("officeDocument", "xl/workbook.xml");
    let to_sheet = relation("worksheet", "worksheets/1.xml");
    let parts: &[(&str, &[u8])] = match sheet.starts_with(b"<o") {
        true => &[
            ("mimetype", b"application/vnd.oasis.opendocument.spreadsheet"),
            ("META-INF/manifest.xml", b"<manifest:manifest/>"),
            ("content.xml", sheet),
        ],
        false => &[
            ("[Content_Types].xml", b"<Types/>"),
            ("_rels/.rels", to_book.as_bytes()),
            ("xl/workbook.xml", br#"<workbook><sheets><sheet name="One" r:id="r1"/></sheets></workbook>"#),
            ("xl/_rels/workbook.xml.rels", to_sheet.as_bytes()),
            ("xl/sharedStrings.xml", b"<sst><si><t>id</t></si></sst>"),
            ("xl/styles.xml", br#"<styleSheet><cellXfs><xf/><xf numFmtId="14"/></cellXfs></styleSheet>"#),
            ("xl/worksheets/1.xml", sheet),
        ],
    };
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in parts {
        archive
            .start_file(*name, SimpleFileOptions::default().compression_method(CompressionMethod::Stored))
            .unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}
