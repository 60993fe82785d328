//! What some graphs hold, in figures.

use std::fmt;

use serde::Serialize;
use tacit_base::text::words::{counted, grouped};
use tacit_items::graph::{EdgeOrigin, Graph};

#[derive(Debug, Default, Serialize)]
pub struct GraphCounts {
    characters: usize,
    /// Extracted or annotated.
    asserted: usize,
    inferred: usize,
    suggested: usize,
    rejected: usize,
    /// Relations that are still part of a conflict.
    in_conflict: usize,
    questions: usize,
    warnings: usize,
}

impl GraphCounts {
    pub fn from_graphs<'a>(graphs: impl IntoIterator<Item = &'a Graph>) -> Self {
        let mut counts = Self::default();
        for graph in graphs {
            counts.characters += graph.characters.len();
            counts.questions += graph.questions.len();
            counts.warnings += graph.warnings.len();
            for edge in &graph.relations {
                counts.in_conflict += usize::from(!edge.conflicts_with.is_empty());
                match edge.origin {
                    EdgeOrigin::Annotated | EdgeOrigin::Extracted => counts.asserted += 1,
                    EdgeOrigin::Inferred => counts.inferred += 1,
                    EdgeOrigin::Suggested => counts.suggested += 1,
                    EdgeOrigin::Rejected => counts.rejected += 1,
                }
            }
        }
        counts
    }
}

impl fmt::Display for GraphCounts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, {} read", counted(self.characters, "character"), counted(self.asserted, "relation"))?;
        let others = [
            (self.inferred, "inferred"),
            (self.suggested, "suggested"),
            (self.rejected, "rejected"),
            (self.in_conflict, "still in conflict"),
        ];
        for (count, what) in others.into_iter().filter(|(count, _)| *count > 0) {
            write!(f, ", {} {what}", grouped(count))?;
        }
        Ok(())
    }
}
