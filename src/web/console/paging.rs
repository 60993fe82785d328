//! A long list, a page at a time.

use serde::Serialize;

use super::form::Form;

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

impl<T> Paged<T> {
    /// The page that `query` names, or the nearest there is. Its links keep the rest of the query.
    pub fn of(all: Vec<T>, size: usize, query: &Form) -> Self {
        let (total, pages) = (all.len(), all.len().div_ceil(size).max(1));
        let page = query.text("page").parse().unwrap_or(1).clamp(1, pages);
        let skipped = (page - 1) * size;
        let link = |page: usize| query.clone().with("page", page).to_query();
        Self {
            rows: all.into_iter().skip(skipped).take(size).collect(),
            total,
            first: skipped + 1,
            last: total.min(skipped + size),
            previous: (page > 1).then(|| link(page - 1)),
            next: (page < pages).then(|| link(page + 1)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_past_the_end_is_the_last_and_its_links_keep_the_filter() {
        let query = Form::default().with("find", "a&b é").with("page", 9);
        let paged = Paged::of(vec![1, 2, 3, 4, 5], 2, &query);
        assert_eq!((paged.rows, paged.first, paged.last, paged.next), (vec![5], 5, 5, None));
        assert_eq!(paged.previous.unwrap(), "?find=a%26b%20%C3%A9&page=2");
    }
}
