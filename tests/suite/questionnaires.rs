//! questionnaires.
