//! Results as files: HTML, JSON, CSV and figures.
