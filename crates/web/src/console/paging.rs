//! A long list, a page at a time.

use std::ops::Range;

use serde::Serialize;

use super::form::FormState;

/// What `ui.pager` shows.
#[derive(Debug, Serialize)]
pub struct Paged<T> {
    pub rows: Vec<T>,
    total: usize,
    /// Counting from 1.
    first: usize,
    last: usize,
    /// Query strings.
    previous: Option<String>,
    next: Option<String>,
}

/// The places in a list of `total` rows that are on the page that `query` names, or the nearest there is.
pub fn places(total: usize, size: usize, query: &FormState) -> Range<usize> {
    let page = query.text("page").parse().unwrap_or(1).clamp(1, total.div_ceil(size).max(1));
    (page - 1) * size..total.min(page * size)
}

impl<T> Paged<T> {
    /// The page of `all` that `query` names. Its links keep the rest of the query.
    pub fn from_query(mut all: Vec<T>, size: usize, query: &FormState) -> Self {
        let total = all.len();
        Self::showing(all.drain(places(total, size, query)).collect(), total, size, query)
    }

    /// Likewise, for a list of which only the `rows` at [`places`] were loaded.
    pub fn showing(rows: Vec<T>, total: usize, size: usize, query: &FormState) -> Self {
        let Range { start, end } = places(total, size, query);
        let page = start / size + 1;
        let link = |page: usize| query.clone().with("page", page).to_query();
        Self {
            rows,
            total,
            first: start + 1,
            last: end,
            previous: (start > 0).then(|| link(page - 1)),
            next: (end < total).then(|| link(page + 1)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_past_the_end_is_the_last_and_its_links_keep_the_filter() {
        let query = FormState::default().with("find", "a&b é").with("page", 9);
        let paged = Paged::from_query(vec![1, 2, 3, 4, 5], 2, &query);
        assert_eq!((paged.rows, paged.first, paged.last, paged.next), (vec![5], 5, 5, None));
        assert_eq!(paged.previous.unwrap(), "?find=a%26b%20%C3%A9&page=2");
    }
}
