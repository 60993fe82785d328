//! A character graph in any format that it can be downloaded in: as data, or as a drawing.

use tacit_base::error::{Error, Result};
use tacit_base::text::words::grouped;
use tacit_files::graph_file::{self, GraphFormat, WorkbenchAttachment};
use tacit_items::graph::Graph;

use crate::diagram::network;
use crate::plot;

/// `stamp` is a notice, such as that the graph is an example, across the top of a drawing.
pub fn write(graph: &Graph, format: GraphFormat, stamp: Option<&str>) -> Result<Vec<u8>> {
    write_with(graph, &WorkbenchAttachment::default(), format, stamp)
}

/// As [`write()`], with what is attached to the graph.
pub fn write_with(
    graph: &Graph,
    attached: &WorkbenchAttachment,
    format: GraphFormat,
    stamp: Option<&str>,
) -> Result<Vec<u8>> {
    match format {
        GraphFormat::Json => graph_file::to_json(graph, attached),
        GraphFormat::Csv => graph_file::csv([graph]),
        GraphFormat::Graphml => Ok(graph_file::to_graphml(graph, attached).into_bytes()),
        GraphFormat::Svg => drawing(graph, stamp).map(String::into_bytes),
        GraphFormat::Png => plot::png(&drawing(graph, stamp)?),
        GraphFormat::Pdf => plot::pdf(&drawing(graph, stamp)?),
    }
}

fn drawing(graph: &Graph, stamp: Option<&str>) -> Result<String> {
    if graph.characters.len() > network::MAX_CHARACTERS || graph.relations.len() > network::MAX_RELATIONS {
        return Err(Error::invalid(format!(
            "a drawing holds at most {} characters and {} relations. Write GraphML, and draw that with Gephi.",
            grouped(network::MAX_CHARACTERS),
            grouped(network::MAX_RELATIONS)
        )));
    }
    Ok(network::svg(graph, stamp))
}

#[cfg(test)]
mod tests {
    use resvg::usvg::roxmltree;
    use tacit_test_support::fuzz::{FILE, placed, run};

    use super::*;

    #[test]
    fn a_fuzzed_graph_that_is_read_can_be_written_drawn_and_read_again() {
        let samples = [
            "subject,relation,object,origin,subject_aliases\nAda,wife,Bo,extracted,Nan; A\nBo,son,Cy,,\nDi,,,,\n",
            r#"{"id": "a", "text": "Ada wed Bo.",
"characters": [{"name": "Ada", "aliases": ["Nan"], "mentions": [{"start": 0, "end": 3}]}, "Bo"],
"relations": [["Nan", "wife", "Bo"],
{"subject": "Bo", "relation": "husband", "object": "Ada", "origin": "inferred", "votes": 2}]}"#,
            r#"{"Ada": [["Bo", "husband of x, friend of x"]], "Bo": []}"#,
            r#"<?xml version="1.0"?><graphml><key id="k" attr.name="label"/><!-- a -->
<graph edgedefault="directed">
<node id="a"><data key="k">Ada &amp; <![CDATA[<Co>]]></data></node>
<node id="Bo"/>
<edge source="a" target="Bo"><data key="k">wife</data></edge>
</graph></graphml>"#,
        ];
        run(100, &samples, |bytes| {
            let Some(read) = placed(graph_file::read(FILE, bytes)) else { return false };
            for graph in &read.value {
                let written = |format| write(graph, format, None).unwrap();
                let again = |format| graph_file::read(FILE, &written(format)).unwrap().value.remove(0);
                let size = |graph: &Graph| (graph.characters.len(), graph.held().count());
                for format in [GraphFormat::Json, GraphFormat::Csv, GraphFormat::Graphml] {
                    assert_eq!(size(&again(format)), size(graph), "{format:?}");
                }
                roxmltree::Document::parse(str::from_utf8(&written(GraphFormat::Svg)).unwrap()).unwrap();
            }
            true
        });
    }
}
