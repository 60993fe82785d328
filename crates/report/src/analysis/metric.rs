//! The name, wording and format of every figure that results can hold.

use tacit_stats::Interval;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NumberFormat {
    /// 0.662 as 66.2%.
    Percent,
    /// A lower bound: 0.25 as at least 25.0%.
    LeastPercent,
    /// A difference of shares: 0.041 as +4.1.
    Points,
    /// Two decimals.
    Decimal,
    /// One decimal.
    Tenths,
    Whole,
    /// No decimals, though it is no count.
    Rounded,
    /// Two decimals, or four for less than 0.1.
    Money,
    PValue,
}

macro_rules! metrics {
    ($($name:ident: $key:literal, $title:literal, $format:ident;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Metric { $($name),* }

        impl Metric {
            pub const ALL: &[Self] = &[$(Self::$name),*];

            /// Its key in JSON, and its column in CSV.
            pub fn key(self) -> &'static str {
                match self { $(Self::$name => $key),* }
            }

            pub fn title(self) -> &'static str {
                match self { $(Self::$name => $title),* }
            }

            pub fn format(self) -> NumberFormat {
                match self { $(Self::$name => NumberFormat::$format),* }
            }
        }
    };
}

metrics! {
    MajorityAgreement: "majority_agreement", "Majority agreement", Percent;
    MajorityChance: "majority_chance", "Chance", Percent;
    MajorityT: "majority_t", "t", Decimal;
    MajorityDf: "majority_df", "df", Whole;
    MajorityP: "majority_p", "p", PValue;
    FleissKappa: "fleiss_kappa", "Fleiss' κ", Decimal;
    Alpha: "krippendorff_alpha", "Krippendorff's α", Decimal;
    OrdinalAlpha: "krippendorff_alpha_ordinal", "Ordinal α", Decimal;
    IntervalAlpha: "krippendorff_alpha_interval", "Interval α", Decimal;
    MasiAlpha: "krippendorff_alpha_masi", "α with MASI", Decimal;
    Icc1: "icc1", "ICC(1,1)", Decimal;
    Icc1k: "icc1k", "ICC(1,k)", Decimal;
    Icc2: "icc2", "ICC(2,1)", Decimal;
    Icc2k: "icc2k", "ICC(2,k)", Decimal;
    VoteShare: "vote_share", "Share of votes", Percent;
    GwetAc1: "gwet_ac1", "Gwet's AC1", Decimal;
    GoldAccuracy: "gold_accuracy", "Accuracy against gold", Percent;
    GoldCompared: "gold_compared", "Items with gold and a consensus", Whole;

    Polarity: "polarity", "Polarity", Decimal;
    PolarityShare: "polarity_share", "Polarity as a share", Percent;
    AgreeMajority: "agree_majority_rate", "Most fully agree", Percent;
    DisagreeMajority: "disagree_majority_rate", "Most disagree", Percent;
    AgreeShare: "agree_share", "Votes to fully agree", Percent;
    DisagreeShare: "disagree_share", "Votes to disagree", Percent;
    RemovalRate: "removal_rate", "Removed by half or more", Percent;
    RemovalShare: "removal_share", "Votes to remove", Percent;

    Mha: "mha", "MHA", Percent;
    ConstantBaseline: "constant_baseline", "Constant baseline", Percent;
    MhaOverBaseline: "mha_over_baseline", "Lead (points)", Points;
    CohenKappa: "cohen_kappa", "Cohen's κ", Decimal;
    KappaSe: "kappa_se", "SE of κ", Decimal;
    WeightedKappa: "weighted_kappa", "Weighted κ", Decimal;
    HumanCeiling: "human_ceiling", "Human ceiling", Percent;
    ModelHeldOut: "model_held_out", "Model, scored alike", Percent;
    CeilingGap: "ceiling_gap", "Model minus people (points)", Points;
    WinningRate: "winning_rate", "Winning rate", Percent;
    AdvantageProbability: "advantage_probability", "Advantage probability", Percent;
    RatersTested: "raters_tested", "People tested", Whole;

    Pearson: "pearson", "Pearson's r", Decimal;
    Spearman: "spearman", "Spearman's ρ", Decimal;
    Kendall: "kendall", "Kendall's τ", Decimal;
    Mae: "mae", "Mean absolute error", Decimal;
    Rmse: "rmse", "Root mean squared error", Decimal;
    MeanError: "mean_error", "Mean error", Decimal;
    SpearmanCeiling: "spearman_ceiling", "Human ceiling", Decimal;
    SpearmanHeldOut: "spearman_held_out", "Model, scored alike", Decimal;
    SpearmanGap: "spearman_ceiling_gap", "Model minus people", Decimal;

    MeanScore: "mean", "Mean score", Decimal;
    Rating: "rating", "Rating", Rounded;
    WinRate: "win_rate", "Win rate", Percent;
    MeanDifference: "mean_difference", "Difference in mean score", Decimal;
    RatingDifference: "rating_difference", "Difference in rating", Rounded;
    SystemPearson: "system_pearson", "Pearson's r", Decimal;
    SystemSpearman: "system_spearman", "Spearman's ρ", Decimal;
    SystemKendall: "system_kendall", "Kendall's τ", Decimal;
    LongerShare: "longer_share", "Chooses the longer", Percent;
    LongerBias: "longer_bias", "Beyond people (points)", Points;
    FirstBias: "first_bias", "Beyond people (points)", Points;
    OrderConsistency: "order_consistency", "Same in both orders", Percent;
    LengthCorrelation: "length_correlation", "Correlation with length", Decimal;
    LengthBias: "length_bias", "Beyond people", Decimal;

    StuartMaxwell: "stuart_maxwell", "Stuart-Maxwell χ²", Decimal;
    StuartMaxwellDf: "stuart_maxwell_df", "df", Whole;
    StuartMaxwellP: "stuart_maxwell_p", "Stuart-Maxwell p", PValue;
    Chi2: "chi2", "Goodness of fit χ²", Decimal;
    Chi2Df: "chi2_df", "df", Whole;
    Chi2P: "chi2_p", "Goodness of fit p", PValue;
    ModelStrictRate: "model_strict_rate", "Model's rate", Percent;
    HumanStrictRate: "consensus_strict_rate", "Consensus rate", Percent;
    McNemarP: "mcnemar_p", "McNemar p", PValue;
    BinomialP: "binomial_p", "Binomial p", PValue;

    MhaDifference: "mha_difference", "Difference in MHA (points)", Points;
    KappaDifference: "kappa_difference", "Difference in κ", Decimal;
    SpearmanDifference: "spearman_difference", "Difference in ρ", Decimal;
    PearsonDifference: "pearson_difference", "Difference in r", Decimal;
    MaeDifference: "mae_difference", "Difference in absolute error", Decimal;

    SelfConsistency: "self_consistency", "Self-consistency", Percent;
    FirstShare: "first_share", "Votes for the answer shown first", Percent;
    OrderBias: "order_bias", "Order bias (points)", Points;
    ChecksPassedShare: "checks_passed_share", "Checks passed", Percent;
    UnparseableShare: "unparseable_share", "Unparseable", Percent;
    Cost: "cost", "Cost", Money;

    Acceptance: "acceptance_rate", "Accepted", Percent;
    AcceptanceShare: "acceptance_share", "Votes to accept", Percent;
    Upheld: "upheld_rate", "People side with the logic", Percent;
    SignP: "sign_test_p", "Sign test p", PValue;
    RaterAgreement: "pair_agreement", "Pairs who agree", Percent;
    Favourable: "favourable", "In favour", Percent;
    Unfavourable: "unfavourable", "Against", Percent;

    Entailment: "mean_entailment", "Entailment", Decimal;
    Neutral: "mean_neutral", "Neutral", Decimal;
    Contradiction: "mean_contradiction", "Contradiction", Decimal;
    EntailRate: "entail_rate", "Entail rate", Percent;

    Precision: "precision", "Precision", Percent;
    Recall: "recall", "Recall", Percent;
    F1: "f1", "F1", Percent;
    F1Difference: "f1_difference", "Difference in F1 (points)", Points;
    Accuracy: "accuracy", "Accuracy", Percent;
    MacroF1: "macro_f1", "Macro F1", Percent;
    MeanCharacters: "mean_characters", "Characters", Tenths;
    MeanRelations: "mean_relations", "Relations", Tenths;
    MeanWords: "mean_words", "Words", Tenths;
    Clustering: "clustering", "Clustering", Decimal;
    PathLength: "path_length", "Path length", Decimal;
    SmallWorld: "small_world_index", "Index, by formula", Decimal;
    SmallWorldSimulated: "small_world_index_simulated", "Index, simulated", Decimal;
    SpearmanByFormula: "spearman", "Spearman's ρ, by formula", Decimal;
    SpearmanSimulated: "spearman_simulated", "Spearman's ρ, simulated", Decimal;

    MedianMinutes: "median_minutes", "Median minutes", Tenths;
    TripletsMedian: "triplets_median", "Final triplets (median)", Tenths;
    DiscardedMedian: "discarded_median", "Discarded (median)", Tenths;
    AdditionsMedian: "additions_median", "Added by people (median)", Tenths;
    AdditionsDiscarded: "additions_matching_discarded", "Added and discarded", Percent;
}

impl NumberFormat {
    /// With a true minus sign, and none on a figure that rounds to 0.
    pub fn show(self, value: f64) -> String {
        self.show_finer(value, 0)
    }

    /// "66.2% (95% interval 55.0% to 77.1%)", or without the interval if there is none.
    pub(crate) fn show_with(self, value: f64, interval: Option<Interval>) -> String {
        let ends = interval.map(|it| [it.low, it.high].map(|end| self.show_bound(end)));
        self.show(value)
            + &ends.map_or(String::new(), |[low, high]| format!(" (95% interval {low} to {high})"))
    }

    /// For the end of an interval, which gets the digits that it takes to tell it from 0.
    pub(crate) fn show_bound(self, value: f64) -> String {
        // Whatever is smaller still is the error of floating point.
        const MAX_EXTRA: usize = 8;
        let mut finer = (0..=MAX_EXTRA).map(|extra| self.show_finer(value, extra));
        finer.find(|text| is_nonzero(text)).unwrap_or_else(|| self.show(value))
    }

    fn show_finer(self, value: f64, extra_decimals: usize) -> String {
        let (scaled, decimals, suffix) = match self {
            Self::PValue if value < 0.001 => return "< 0.001".to_owned(),
            Self::LeastPercent => return format!("at least {}", Self::Percent.show(value)),
            Self::PValue => (value, 3, ""),
            Self::Percent => (value * 100.0, 1, "%"),
            Self::Points => (value * 100.0, 1, ""),
            Self::Decimal => (value, 2, ""),
            Self::Tenths => (value, 1, ""),
            Self::Whole | Self::Rounded => (value, 0, ""),
            Self::Money => (value, if value < 0.1 { 4 } else { 2 }, ""),
        };

        let digits = format!("{:.*}", decimals + extra_decimals, scaled.abs());
        let sign = match is_nonzero(&digits) {
            true if value < 0.0 => "−",
            true if self == Self::Points => "+",
            _ => "",
        };
        format!("{sign}{digits}{suffix}")
    }
}

fn is_nonzero(figure: &str) -> bool {
    figure.contains(|digit| ('1'..='9').contains(&digit))
}

#[cfg(test)]
mod tests {
    use super::NumberFormat::*;

    #[test]
    fn the_end_of_an_interval_shows_as_zero_only_if_it_is() {
        let cases =
            [(Decimal, -0.002), (Points, 0.000_04), (Decimal, -0.35), (Decimal, 0.0), (Points, -1e-17)];
        assert_eq!(
            cases.map(|(format, end)| format.show_bound(end)),
            ["−0.002", "+0.004", "−0.35", "0.00", "0.0"]
        );
    }

    #[test]
    fn figures_are_rounded_for_reading_and_never_show_minus_zero() {
        let cases =
            [(Percent, 0.66197), (Points, 0.041), (Points, -1e-9), (Decimal, -0.25), (PValue, 0.000_99)];
        assert_eq!(
            cases.map(|(format, value)| format.show(value)),
            ["66.2%", "+4.1", "0.0", "−0.25", "< 0.001"]
        );
    }
}
