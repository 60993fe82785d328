//! What the columns of a table of ratings were taken for.

use super::RatingsLayout;

/// What each column was taken for, by its place in the frame.
#[derive(Clone, Debug)]
pub struct ColumnRoles {
    pub layout: RatingsLayout,
    /// With none, the rows are numbered.
    pub item: Vec<usize>,
    pub rater: Option<usize>,
    /// The label column, or one for each rater, label or item, as the layout has it.
    pub cells: Vec<usize>,
    /// In a long table of counts, how many votes each row stands for.
    pub count: Option<usize>,
    pub cluster: Option<usize>,
}

impl ColumnRoles {
    /// Of a long table whose labels are yet to be found.
    pub(super) fn long(item: Vec<usize>, rater: Option<usize>, cluster: Option<usize>) -> Self {
        Self { layout: RatingsLayout::Long, item, rater, cells: Vec::new(), count: None, cluster }
    }

    /// Each role that has a column, with its columns.
    pub fn named(&self) -> Vec<(&'static str, Vec<usize>)> {
        let cells = match self.layout {
            RatingsLayout::Wide => "raters",
            RatingsLayout::RatersInRows => "items",
            RatingsLayout::Counts if self.count.is_none() => "counts",
            RatingsLayout::VoteLists => "votes",
            _ => "label",
        };
        let one = |column: Option<usize>| Vec::from_iter(column);
        let roles = [
            ("item", self.item.clone()),
            ("rater", one(self.rater)),
            (cells, self.cells.clone()),
            ("count", one(self.count)),
            ("cluster", one(self.cluster)),
        ];
        roles.into_iter().filter(|(_, columns)| !columns.is_empty()).collect()
    }
}
