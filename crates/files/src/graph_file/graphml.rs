//! Graphs as GraphML: a directed graph with an edge from the subject to the object of each relation.

use std::collections::HashMap;

use resvg::usvg::roxmltree::{Document, Node};
use tacit_base::error::Message;
use tacit_base::text::words::{grouped, quoted};
use tacit_base::text::xml::escaped;
use tacit_items::graph::{EdgeOrigin, FORMAT, Graph};

use super::builder::{GraphBuilder, check_documents, join_aliases, split_aliases};
use super::facts::{origin, tidy};
use super::{Graphs, code, from_code};
use crate::tabular::WithNotes;

/// The parser recurses, so that a file nested without end would exhaust the stack.
const MAX_DEPTH: usize = 64;
/// It compares each attribute of an element with every other.
const MAX_ATTRIBUTES: usize = 100;
/// It sets memory aside for every `<` and `=`. The largest graph has eleven million.
const MAX_MARKS: usize = 20_000_000;
const EXPORT_AGAIN: &str = "Export it again as GraphML, or as a table.";

/// Owner, name and type. Gephi and Cytoscape show `label` without being asked.
const KEYS: [(&str, &str, &str); 12] = [
    ("graph", "format", "int"),
    ("graph", "document", "string"),
    ("graph", "genre", "string"),
    ("node", "label", "string"),
    ("node", "aliases", "string"),
    ("node", "sex", "string"),
    ("node", "votes", "int"),
    ("edge", "label", "string"),
    ("edge", "relation", "string"),
    ("edge", "origin", "string"),
    ("edge", "votes", "int"),
    ("edge", "in_conflict", "boolean"),
];

/// With the relations whose origin `is_edge`.
pub fn write(graph: &Graph, is_edge: impl Fn(EdgeOrigin) -> bool) -> String {
    let mut xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n\
                   <graphml xmlns=\"http://graphml.graphdrawing.org/xmlns\">\n"
        .to_owned();
    for (owner, name, kind) in KEYS {
        xml += &format!(
            "  <key id=\"{owner}_{name}\" for=\"{owner}\" attr.name=\"{name}\" attr.type=\"{kind}\"/>\n"
        );
    }

    let count = |votes: Option<u32>| votes.map(|votes| votes.to_string()).unwrap_or_default();
    let genre = graph.context.tags.get("genre").cloned().unwrap_or_default();
    let about = data("graph", &[FORMAT.to_string(), graph.context.id.clone(), genre]);
    xml += &format!("  <graph edgedefault=\"directed\">\n    {about}\n");

    let mut numbers = HashMap::new();
    for (number, character) in graph.characters.iter().enumerate() {
        numbers.insert(&character.name, number);
        let values =
            [character.name.clone(), join_aliases(character), code(character.sex), count(character.votes)];
        xml += &format!("    <node id=\"n{number}\">{}</node>\n", data("node", &values));
    }

    for (number, edge) in graph.relations.iter().filter(|edge| is_edge(edge.origin)).enumerate() {
        let Some((from, to)) = numbers.get(&edge.claim.subject).zip(numbers.get(&edge.claim.object)) else {
            continue;
        };
        let relation = &edge.claim.relation;
        let in_conflict = !edge.conflicts_with.is_empty();
        let values = [
            relation.clone(),
            relation.clone(),
            code(edge.origin),
            count(edge.votes),
            in_conflict.to_string(),
        ];
        let values = data("edge", &values);
        xml += &format!("    <edge id=\"e{number}\" source=\"n{from}\" target=\"n{to}\">{values}</edge>\n");
    }

    xml + "  </graph>\n</graphml>\n"
}

/// `values` are in the order of the owner's [`KEYS`].
fn data(owner: &str, values: &[String]) -> String {
    let given = KEYS.iter().filter(|key| key.0 == owner).zip(values).filter(|(_, value)| !value.is_empty());
    given
        .map(|((_, name, _), value)| format!("<data key=\"{owner}_{name}\">{}</data>", escaped(value)))
        .collect()
}

pub fn read(text: &str, id: &str) -> Result<WithNotes<Graphs>, String> {
    check_shape(text)?;
    let document =
        Document::parse(text.trim_start()).map_err(|error| format!("this is not valid XML: {error}."))?;

    let root = document.root_element();
    let names = children(root, "key").filter_map(|key| key.attribute("id").zip(key.attribute("attr.name")));
    let keys = Keys(names.map(|(id, name)| (id, name.to_lowercase())).collect());

    check_documents(children(root, "graph").count())?;
    let mut notes = Vec::new();
    let graphs = children(root, "graph").map(|graph| keys.graph(graph, id, &mut notes));
    match graphs.collect::<Result<Vec<_>, _>>()? {
        graphs if graphs.is_empty() => Err("this is XML, but not GraphML: it has no <graph>.".to_owned()),
        graphs => Ok(WithNotes { value: graphs.into(), notes }),
    }
}

/// The name of each key, by its id.
struct Keys<'a>(HashMap<&'a str, String>);

impl Keys<'_> {
    fn graph(&self, element: Node, id: &str, notes: &mut Vec<Message>) -> Result<Graph, String> {
        let mut builder =
            GraphBuilder::new(&self.value(element, &["document"]).unwrap_or_else(|| id.to_owned()));
        if let Some(genre) = self.value(element, &["genre"]) {
            builder.graph.context.tags.insert("genre".to_owned(), genre);
        }

        if element.attribute("edgedefault") == Some("undirected") {
            notes.push("the graph is undirected, so each edge's source was taken for its subject.".into());
        }

        let at = |part: Node, problem| {
            format!("line {}: {problem}", part.document().text_pos_at(part.range().start).row)
        };
        let mut names = HashMap::new();
        for node in children(element, "node") {
            let id = node.attribute("id").unwrap_or_default();
            let name = self.value(node, &["name", "label"]).unwrap_or_else(|| tidy(id).into_owned());
            self.add_node(node, &name, &mut builder).map_err(|problem| at(node, problem))?;
            names.insert(id, name);
        }

        for edge in children(element, "edge") {
            self.add_edge(edge, &names, &mut builder).map_err(|problem| at(edge, problem))?;
        }

        Ok(builder.graph)
    }

    fn add_node(&self, node: Node, name: &str, builder: &mut GraphBuilder) -> Result<(), String> {
        if builder.has(name) {
            return Err(format!("two nodes are named {}. Rename or merge them.", quoted(name)));
        }
        builder.add_aliases(name, split_aliases(&self.value(node, &["aliases"]).unwrap_or_default()))?;
        let character = builder.character(name)?;
        character.sex = self.value(node, &["sex"]).and_then(|sex| from_code(&sex));
        character.votes = self.votes(node);
        Ok(())
    }

    fn add_edge(
        &self,
        edge: Node,
        names: &HashMap<&str, String>,
        builder: &mut GraphBuilder,
    ) -> Result<(), String> {
        let end = |end| {
            let name = edge.attribute(end).and_then(|id| names.get(id));
            name.ok_or_else(|| format!("the edge's {end} is not a node of the graph."))
        };
        let relation = self.value(edge, &["relation", "relationship", "label"]);
        let relation = relation.ok_or("the edge has no \"relation\" or \"label\". Give every edge one.")?;
        let origin = origin(&self.value(edge, &["origin"]).unwrap_or_default())?;
        builder.edge([end("source")?, &relation, end("target")?], origin)?.votes = self.votes(edge);
        Ok(())
    }

    fn votes(&self, element: Node) -> Option<u32> {
        self.value(element, &["votes"])?.parse().ok()
    }

    /// The data under the first of `names` that the element has.
    fn value(&self, element: Node, names: &[&str]) -> Option<String> {
        names.iter().find_map(|&wanted| {
            let is_wanted = |key| self.0.get(key).map_or(key, String::as_str) == wanted;
            let data = children(element, "data").find(|data| data.attribute("key").is_some_and(is_wanted))?;
            Some(tidy(data.text()?).into_owned()).filter(|text| !text.is_empty())
        })
    }
}

fn children<'a, 'x>(parent: Node<'a, 'x>, name: &'static str) -> impl Iterator<Item = Node<'a, 'x>> {
    parent.children().filter(move |child| child.tag_name().name() == name)
}

/// Holds the text to the limits before it is parsed, up to the first thing that is not XML.
fn check_shape(mut text: &str) -> Result<(), String> {
    if text.matches('<').count() + text.matches('=').count() > MAX_MARKS {
        return Err(format!("it has more than {} tags and attributes. Split it.", grouped(MAX_MARKS)));
    }

    let mut depth = 0usize;
    while let Some((_, tag)) = text.split_once('<') {
        let skipped = [("!--", "-->"), ("![CDATA[", "]]>"), ("?", "?>")]
            .into_iter()
            .find(|(start, _)| tag.starts_with(start));
        let mut quote = None;
        let mut attributes = 0;
        let closes = |letter| {
            match quote {
                None if matches!(letter, '"' | '\'') => quote = Some(letter),
                None if letter == '=' => attributes += 1,
                Some(open) if open == letter => quote = None,
                _ => {}
            }
            quote.is_none() && letter == '>'
        };
        let split = skipped.map_or_else(|| tag.split_once(closes), |(_, end)| tag.split_once(end));

        if attributes > MAX_ATTRIBUTES {
            return Err(format!("an element has over {MAX_ATTRIBUTES} attributes. {EXPORT_AGAIN}"));
        }
        let Some((inside, rest)) = split else { break };

        if inside.starts_with('/') {
            depth = depth.saturating_sub(1);
        } else if skipped.is_none() && !inside.ends_with('/') {
            depth += 1;
        }
        if depth > MAX_DEPTH {
            return Err(format!("its elements are nested over {MAX_DEPTH} deep. {EXPORT_AGAIN}"));
        }
        text = rest;
    }
    Ok(())
}
