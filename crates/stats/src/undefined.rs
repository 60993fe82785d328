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
    /// Precision has nothing to be a share of.
    #[error("the model never gave this label")]
    NeverTheModelsLabel,
    /// Recall has nothing to be a share of.
    #[error("this label was never the consensus")]
    NeverTheConsensus,
    /// No item has both of the scores that are compared.
    #[error("no item has both a model's score and people's")]
    NothingScored,
    /// A distance between scores on different scales says nothing.
    #[error("the model's scores are on another scale than people's")]
    AnotherScale,
    /// A two-way intraclass correlation needs a full table.
    #[error("not everyone rated every item")]
    NotFullyCrossed,
    /// No person's scores can be correlated with the others'.
    #[error("no person rated five items on which the other people's scores vary")]
    TooFewItemsEach,
    /// The system's rating would be infinite.
    #[error("it never lost to a system that has a rating")]
    NeverLost,
    /// The system's rating would be minus infinity.
    #[error("it never beat a system that has a rating")]
    NeverWon,
    /// The votes do not put the system on one scale with the rest.
    #[error("no chain of wins and losses links it with a rated system")]
    NotConnected,
    /// Any two systems are in the same order or the opposite one.
    #[error("fewer than three systems have both figures")]
    TooFewSystems,
    /// One context cannot show how contexts vary.
    #[error("only one context was rated")]
    OneContext,

    // The rest arise only in Tacit's own reports, and are no part of the library's promise.
    #[doc(hidden)]
    #[error("the table does not say who gave which vote")]
    NoRaters,
    #[doc(hidden)]
    #[error("the model gives continuous scores, and not people's labels")]
    ContinuousModel,
    #[doc(hidden)]
    #[error("no pair was judged in both orders")]
    OneOrder,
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
