//! Whether someone who opens a link may take part, and if not, why.

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Admission {
    /// To this sitting's token.
    Admitted(String),
    /// May start once they consent.
    Welcome,
    Refused(EntryRefusal),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryRefusal {
    Full,
    NotOpen,
    Closed,
    NeedsInvitation,
    AlreadyStarted,
    /// In an adaptive cohort, every item is settled; in a sample, there are judgments enough. On a panel, none is left for them.
    Settled,
    /// Or those under way will give all the votes that are sure to be needed.
    Awaited,
}
