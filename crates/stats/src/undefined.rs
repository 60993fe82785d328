//! Why a figure does not exist.

/// A figure, or the reason that the data cannot give it.
pub type Estimate = Result<f64, Undefined>;

/// Why the data cannot give a figure. It displays as a phrase for readers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Undefined {
    /// There is nothing to count.
    #[error("there are no answers to count")]
    NoData,
    /// Agreement needs two votes on one item.
    #[error("no item was rated twice")]
    NoItemRatedTwice,
    /// Chance agreement is 1.
    #[error("only one label was used")]
    OneLabel,
    /// No item has both of the labels that are compared.
    #[error("no item has both a model label and a consensus")]
    NothingCompared,
    /// A test needs values that vary.
    #[error("the values do not vary")]
    NoVariation,
    /// No vote can be held out against a consensus of the rest.
    #[error("no rater's fellow raters have a consensus")]
    NoOtherRaters,
    /// The alternative annotator test has nobody to test.
    #[error("no person rated 30 items that the model and another person also rated")]
    TooFewSharedItems,
    /// A Dawid-Skene model would be too large.
    #[error("there are too many raters and labels to fit a confusion matrix for each rater")]
    TooManyParameters,

    // The rest arise only in Tacit's own reports, and are no part of the library's promise.
    #[doc(hidden)]
    #[error("the table does not say who gave which vote")]
    NoRaters,
    #[doc(hidden)]
    #[error("the model's side is constant")]
    ConstantModel,
    #[doc(hidden)]
    #[error("the model uses a label that the consensus never does")]
    LabelNeverExpected,
    #[doc(hidden)]
    #[error("the model and the consensus never disagree")]
    NoDisagreement,
    #[doc(hidden)]
    #[error("nothing was predicted")]
    NothingPredicted,
    #[doc(hidden)]
    #[error("there is nothing to find")]
    NothingToFind,
    #[doc(hidden)]
    #[error("a document has no text")]
    NoText,
    #[doc(hidden)]
    #[error("fewer than three documents have both figures")]
    TooFewDocuments,
    #[doc(hidden)]
    #[error("no three characters are connected")]
    TooFewLinks,
    #[doc(hidden)]
    #[error(
        "at this size and density a lattice is not both more clustered and longer in its paths than a random graph"
    )]
    LatticeLikeRandom,
    #[doc(hidden)]
    #[error("the graph is too large to measure every path")]
    TooManyPaths,
    #[doc(hidden)]
    #[error("no item was answered in two samples")]
    OneSample,
    #[doc(hidden)]
    #[error("the options were not shuffled")]
    NotShuffled,
    #[doc(hidden)]
    #[error("no prices were given")]
    NoPrices,
    #[doc(hidden)]
    #[error("the server did not state the tokens of every call")]
    NoUsage,
}
