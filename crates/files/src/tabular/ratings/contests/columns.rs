//! Which columns of a table of pairwise votes name the systems, the winner, the question and the rater.

use tacit_base::error::ambiguity::TableSetting;
use tacit_base::error::{Error, Result};
use tacit_base::text::words::quoted;

use crate::tabular::ColumnSpec;
use crate::tabular::frame::DataFrame;
use crate::tabular::ratings::RatingsOptions;
use crate::tabular::ratings::columns::{RATER, RoleNames, SIDES, is_bookkeeping, is_prose};

const fn names(names: &'static [&'static str], last_resorts: &'static [&'static str]) -> RoleNames {
    RoleNames { names, last_resorts }
}

const WINNER: RoleNames = names(
    &["winner", "preference", "preferred", "choice", "verdict", "outcome", "g1 winner"],
    &["label", "vote", "result"],
);
/// A column of 0s and 1s for each outcome, in place of the winner's.
const FLAGS: [RoleNames; 3] = [
    names(&["winner model a", "winner a"], &[]),
    names(&["winner model b", "winner b"], &[]),
    names(&["winner tie"], &[]),
];
const QUESTION: RoleNames = names(
    &["cluster", "question id", "prompt id", "cluster id", "context id", "doc id", "document id"],
    &["question", "prompt", "instruction", "context", "item", "item id"],
);
/// MT-Bench's judges play a second game, in which they read the answers the other way round.
const SECOND_GAME: RoleNames = names(&["g2 winner"], &[]);
const TURN: RoleNames = names(&["turn"], &[]);
/// The answers, or their lengths.
const LENGTHS: [RoleNames; 2] = [
    names(
        &["length a", "len a", "tokens a"],
        &["answer a", "response a", "output a", "conversation a", "output 1"],
    ),
    names(
        &["length b", "len b", "tokens b"],
        &["answer b", "response b", "output b", "conversation b", "output 2"],
    ),
];

#[derive(Clone)]
pub struct ContestColumns {
    pub sides: [usize; 2],
    /// One with the verdict, or one for each outcome. None in a file that has only judges' columns.
    pub winner: Vec<usize>,
    /// Those that, with the two systems, name an item.
    pub question: Vec<usize>,
    pub cluster: Option<usize>,
    /// In a judges' file, the one that names each row's judge.
    pub rater: Option<usize>,
    pub lengths: Option<[usize; 2]>,
    /// Whether those hold the answers themselves, which may be numbers too.
    pub has_texts: bool,
    /// Those that the user said hold a judge's verdicts.
    pub judges: Vec<usize>,
}

/// Whether a header has the usual columns of pairwise votes.
pub fn fits<'a>(header: impl Iterator<Item = &'a str> + Clone) -> bool {
    let has = |role: RoleNames| header.clone().any(|name| role.rank(name).is_some_and(|rank| rank < 2));
    SIDES.into_iter().all(has) && (has(WINNER) || has(FLAGS[0]))
}

/// The names by which the header is told from titles above it.
pub fn wanted(options: &RatingsOptions) -> Vec<ColumnSpec<'_>> {
    let roles = [(SIDES[0], &options.sides[0]), (SIDES[1], &options.sides[1]), (WINNER, &options.label)];
    roles
        .into_iter()
        .map(|(role, chosen)| ColumnSpec { chosen: chosen.as_deref(), ..role.wanted() })
        .collect()
}

impl ContestColumns {
    pub fn of_people(frame: &DataFrame, options: &RatingsOptions) -> Result<Self> {
        let finder = Finder::new(frame, options, true)?;
        let mut columns = finder.essentials(true)?;
        columns.cluster =
            finder.optional(&options.cluster, QUESTION, "names the question", TableSetting::ClusterColumn)?;
        columns.question = options.item.iter().map(|name| frame.require(name)).collect::<Result<_>>()?;
        if columns.question.is_empty() && columns.cluster.is_some() {
            let turn = finder.best(TURN).into_iter().find(|&at| frame.columns[at].distinct() > 1);
            columns.question = columns.cluster.into_iter().chain(turn).collect();
        }
        Ok(columns)
    }

    /// Its questions go by the same columns as people's, if it has them.
    pub fn of_judge(
        frame: &DataFrame,
        people: &DataFrame,
        theirs: &Self,
        options: &RatingsOptions,
    ) -> Result<Self> {
        let finder = Finder::new(frame, options, false)?;
        let mut columns = finder.essentials(finder.judges.is_empty())?;
        let same = |at: &usize| frame.find(&people.columns[*at].name);
        columns.cluster = theirs.cluster.as_ref().and_then(same);
        columns.question = theirs.question.iter().map(same).collect::<Option<_>>().unwrap_or_default();
        Ok(columns)
    }

    pub fn with_winner(&self, winner: usize) -> Self {
        Self { winner: vec![winner], rater: None, judges: Vec::new(), ..self.clone() }
    }

    /// Each role that has a column, with its columns.
    pub fn named(&self) -> Vec<(&'static str, Vec<usize>)> {
        let roles = [
            ("systems", self.sides.to_vec()),
            ("winner", self.winner.clone()),
            ("question", self.question.clone()),
            ("cluster", Vec::from_iter(self.cluster)),
            ("rater", Vec::from_iter(self.rater)),
            ("lengths", self.lengths.into_iter().flatten().collect()),
            ("models", self.judges.clone()),
        ];
        roles.into_iter().filter(|(_, columns)| !columns.is_empty()).collect()
    }
}

/// The column of a judge's verdicts on the answers in the other order.
pub fn second_game(frame: &DataFrame) -> Option<usize> {
    SECOND_GAME.best(frame).first().copied()
}

pub fn no_rater(frame: &DataFrame, columns: &ContestColumns, row: usize) -> Error {
    let problem = format!("there is no rater in {}. Fill it in.", frame.names(columns.rater));
    frame.row_ambiguity(row, problem).or("raters are not known", TableSetting::RaterColumn, [""]).into()
}

struct Finder<'a> {
    frame: &'a DataFrame,
    options: &'a RatingsOptions,
    /// Whether a column that the user named must be there. A judge's file may have the usual names instead.
    is_strict: bool,
    judges: Vec<usize>,
    free: Vec<usize>,
}

impl<'a> Finder<'a> {
    fn new(frame: &'a DataFrame, options: &'a RatingsOptions, is_strict: bool) -> Result<Self> {
        if frame.rows() == 0 {
            return Err(frame.error("there are no votes under the header."));
        }
        let found = |names: &[String]| Vec::from_iter(names.iter().filter_map(|name| frame.find(name)));
        let (judges, ignored) = (found(&options.against), found(&options.ignored));
        let is_free =
            |at: &usize| !judges.contains(at) && !ignored.contains(at) && frame.columns[*at].distinct() > 0;
        let free = (0..frame.columns.len()).filter(is_free).collect();
        Ok(Self { frame, options, is_strict, judges, free })
    }

    fn essentials(&self, needs_winner: bool) -> Result<ContestColumns> {
        let options = self.options;
        let sides = [
            self.required(&options.sides[0], SIDES[0], "names the first system", TableSetting::FirstColumn)?,
            self.required(
                &options.sides[1],
                SIDES[1],
                "names the second system",
                TableSetting::SecondColumn,
            )?,
        ];
        let flags: Vec<usize> = FLAGS.iter().map_while(|&role| self.best(role).first().copied()).collect();
        let winner = match flags.len() {
            _ if !needs_winner => Vec::new(),
            2.. if options.label.is_none() => flags,
            _ => vec![self.required(&options.label, WINNER, "says who won", TableSetting::WinnerColumn)?],
        };

        // A conversation is measured whole, though its messages have columns too.
        let [first, second] = LENGTHS.map(|role| {
            self.free.iter().filter_map(|&at| Some((role.rank(&self.frame.columns[at].name)?, at))).min()
        });
        Ok(ContestColumns {
            sides,
            winner,
            question: Vec::new(),
            cluster: None,
            rater: self.optional(&options.rater, RATER, "names the rater", TableSetting::RaterColumn)?,
            lengths: first.zip(second).map(|(first, second)| [first.1, second.1]),
            has_texts: first.is_some_and(|(rank, _)| rank >= 2),
            judges: self.judges.clone(),
        })
    }

    /// Of two that divide the rows alike, such as a question and its id, either will do.
    fn best(&self, role: RoleNames) -> Vec<usize> {
        let mut named = role.best_of(self.frame, self.free.iter().copied());
        named.dedup_by(|&mut b, &mut a| self.frame.columns[a].codes() == self.frame.columns[b].codes());
        named
    }

    /// An empty name says that there is none.
    fn optional(
        &self,
        said: &Option<String>,
        role: RoleNames,
        what: &str,
        setting: TableSetting,
    ) -> Result<Option<usize>> {
        match (said.as_deref(), &self.best(role)[..]) {
            (Some(""), _) => Ok(None),
            (Some(name), _) if self.is_strict || self.frame.find(name).is_some() => {
                self.frame.require(name).map(Some)
            }
            (_, []) => Ok(None),
            (_, &[only]) => Ok(Some(only)),
            (_, several) => {
                let problem =
                    format!("any of {} could be the column that {what}.", self.frame.names(several.to_vec()));
                Err(self.ambiguity(problem, several, what, setting))
            }
        }
    }

    fn required(
        &self,
        said: &Option<String>,
        role: RoleNames,
        what: &str,
        setting: TableSetting,
    ) -> Result<usize> {
        self.optional(said, role, what, setting)?.ok_or_else(|| {
            let is_likely = |&at: &usize| {
                !is_prose(&self.frame.columns[at]) && !is_bookkeeping(&self.frame.columns[at].name)
            };
            let likely: Vec<usize> = self.free.iter().copied().filter(is_likely).collect();
            let usual = quoted(&role.names[0].replace(' ', "_"));
            let problem = format!(
                "no column among {} is called {usual}.",
                self.frame.names(0..self.frame.columns.len())
            );
            self.ambiguity(problem, &likely, what, setting)
        })
    }

    fn ambiguity(&self, problem: String, columns: &[usize], what: &str, setting: TableSetting) -> Error {
        let names = columns.iter().map(|&at| &self.frame.columns[at].name);
        let ambiguity = self.frame.ambiguity(problem);
        names.fold(ambiguity, |all, name| all.or(format!("{} {what}", quoted(name)), setting, [name])).into()
    }
}
