//! All that someone else needs to reproduce a report.
