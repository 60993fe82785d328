//! Why a figure does not exist.

/// A figure, or the reason that the data cannot give it.
pub type Estimate = Result<f64, Undefined>;

/// Why the data cannot give a figure. It displays as a phrase for readers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Undefined {
    #[error("there are no answers to count")]
    NoData,
    #[error("no item was rated twice")]
    NoItemRatedTwice,
    #[error("only one label was used")]
    OneLabel,
    #[error("no item has both a model label and a consensus")]
    NothingCompared,
    #[error("the model's side is constant")]
    ConstantModel,
    #[error("the model uses a label that the consensus never does")]
    LabelNeverExpected,
    #[error("the model and the consensus never disagree")]
    NoDisagreement,
    #[error("the values do not vary")]
    NoVariation,
    #[error("no rater's fellow raters have a consensus")]
    NoOtherRaters,
    #[error("no person rated 30 items that the model and another person also rated")]
    TooFewSharedItems,
    #[error("there are too many raters and labels to fit a confusion matrix for each rater")]
    TooManyParameters,
    #[error("nothing was predicted")]
    NothingPredicted,
    #[error("there is nothing to find")]
    NothingToFind,
    #[error("a document has no text")]
    NoText,
    #[error("fewer than three documents have both figures")]
    TooFewDocuments,
    #[error("no three characters are connected")]
    TooFewLinks,
    #[error(
        "at this size and density a lattice is not both more clustered and longer in its paths than a random graph"
    )]
    LatticeLikeRandom,
    #[error("the graph is too large to measure every path")]
    TooManyPaths,
    #[error("no item was answered in two samples")]
    OneSample,
    #[error("the options were not shuffled")]
    NotShuffled,
    #[error("no prices were given")]
    NoPrices,
    #[error("the server did not state the tokens of every call")]
    NoUsage,
}
