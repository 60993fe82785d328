//! What a table's labels are: classes, steps of a scale or continuous scores, and in which order.

use tacit_base::error::ambiguity::{Ambiguity, TableSetting};
use tacit_base::error::{Error, Remedy, Result};
use tacit_base::text::spelling::key;
use tacit_base::text::words::{first_few, listed, quoted};
use tacit_files::tabular::Interner;
use tacit_files::tabular::ratings::{
    FEW_LABELS, LabelSet, MAX_LABELS, MAX_LEVELS, RatingsOptions, are_continuous, is_fine, too_many_labels,
};
use tacit_forms::plan::Measure;
use tacit_items::table_interpretation::ScaleKind;
use tacit_stats::Label;

use crate::analysis::agreement::scale::{LabelSets, Scale};

/// A model whose scores run this far past people's has a longer scale, as 1 to 10 is beside 1 to 5.
const EXTRA_STEPS: f64 = 4.0;

/// The different labels that each side gave, as indices into the table's.
pub struct UsedLabels {
    pub by_people: Vec<u32>,
    pub by_models: Vec<Vec<u32>>,
    pub as_gold: Vec<u32>,
}

/// A scale, and where the table's labels are on it.
pub struct TableScale {
    pub scale: Scale,
    /// By the table's label.
    pub places: Vec<Option<Label>>,
    /// By the table's label, for whoever gives continuous scores.
    pub numbers: Vec<Option<f64>>,
    /// By model, whether it does.
    pub has_own_scores: Vec<bool>,
}

/// Which of so many `labels` are among the `given`, in ascending order.
pub fn different(labels: usize, given: impl Iterator<Item = u32>) -> Vec<u32> {
    let mut is_used = vec![false; labels];
    given.for_each(|label| is_used[label as usize] = true);
    (0..).zip(is_used).filter(|&(_, is_used)| is_used).map(|(label, _)| label).collect()
}

/// Makes labels of the levels that nobody used.
pub fn add_levels(labels: &mut LabelSet, levels: &[String]) -> Result<()> {
    if levels.len() == 1 || levels.len() > MAX_LEVELS || levels.iter().any(|level| level.trim().is_empty()) {
        return Err(Error::invalid(format!("the levels must be 2 to {MAX_LEVELS} labels."))
            .with_remedy(levels_example()));
    }

    let mut order = Vec::new();
    for level in levels {
        let label = labels.intern(level)?;
        if order.contains(&label) {
            return Err(Error::invalid(format!(
                "the levels have {} twice. Name each once.",
                quoted(level.trim())
            )));
        }
        order.push(label);
    }
    Ok(())
}

impl TableScale {
    pub fn new(
        labels: &LabelSet,
        used: &UsedLabels,
        options: &RatingsOptions,
        mut measure: Measure,
    ) -> Result<Self> {
        let numbers = labels.numbers();
        let levels: Vec<u32> = options.levels.iter().filter_map(|level| labels.find(level)).collect();
        let values = |labels: &[u32]| {
            labels.iter().map(|&label| numbers[label as usize]).collect::<Option<Vec<f64>>>()
        };

        let may_be_scores = options.scale != Some(ScaleKind::Nominal);
        let peoples = values(&used.by_people).filter(|_| may_be_scores && labels.sets().is_none());
        let is_continuous = levels.is_empty()
            && peoples
                .as_ref()
                .is_some_and(|it| are_continuous(it) || (options.says_scores() && it.len() > MAX_LEVELS));

        let steps = if levels.is_empty() { &used.by_people } else { &levels };
        let mut is_step = vec![false; labels.len()];
        steps.iter().for_each(|&label| is_step[label as usize] = true);
        let has_own_scores = |own: &Vec<u32>| {
            let new = values(&Vec::from_iter(own.iter().copied().filter(|&label| !is_step[label as usize])));
            let is_apart = |new: Vec<f64>| {
                let are_many = new.len() > FEW_LABELS
                    && (steps.len() <= FEW_LABELS
                        || steps.len() + new.len() > MAX_LEVELS && options.says_scores());
                let highest = peoples.iter().flatten().copied().fold(f64::MIN, f64::max);
                let is_longer = options.says_scores() && new.iter().any(|&it| it >= highest + EXTRA_STEPS);
                are_many || is_longer || new.iter().any(|&it| is_fine(it) || !levels.is_empty())
            };
            let is_scale = may_be_scores && (peoples.is_some() || !levels.is_empty());
            is_continuous || (is_scale && values(own).is_some() && new.is_some_and(is_apart))
        };
        let has_own_scores: Vec<bool> = used.by_models.iter().map(has_own_scores).collect();

        let with_labels = used.by_models.iter().zip(&has_own_scores).filter(|(_, has_own)| !**has_own);
        let mut given: Vec<u32> = used.by_people.iter().chain(&used.as_gold).copied().collect();
        given.extend(with_labels.flat_map(|(own, _)| own));
        let order = match &levels[..] {
            _ if is_continuous => Vec::new(),
            [] => natural_order(labels, &numbers, given)?,
            _ => declared_order(labels, levels.clone(), &given)?,
        };

        let has_continuous = is_continuous || has_own_scores.contains(&true);
        measure.ordered = !levels.is_empty();
        measure.scale = options.scale.or(measure.ordered.then_some(ScaleKind::Ordinal));
        measure.scale = measure.scale.or(has_continuous.then_some(ScaleKind::Interval));

        let mut codes: Vec<String> = order.iter().map(|&label| labels.name(label).to_owned()).collect();
        if levels.is_empty() && options.says_scores() && !is_continuous {
            codes = every_step(codes, values(&order))?;
        }
        let mut places = vec![None; labels.len()];
        for (code, place) in codes.iter().zip(0..) {
            labels.find(code).into_iter().for_each(|label| places[label as usize] = Some(place));
        }

        let mut scale = Scale::new(measure, codes, used.by_people.len().max(levels.len()));
        if labels.sets().is_some() && !options.says_scores() {
            (scale.kind, scale.values) = (Some(ScaleKind::Nominal), Vec::new());
            scale.sets = sets(labels, &order);
        }
        Ok(Self { scale, places, numbers, has_own_scores })
    }
}

/// Numbers by value, then words by alphabet, so that the order of the rows changes nothing.
fn natural_order(labels: &LabelSet, numbers: &[Option<f64>], mut given: Vec<u32>) -> Result<Vec<u32>> {
    given.sort_unstable();
    given.dedup();
    if given.len() > MAX_LABELS {
        return Err(too_many_labels());
    }
    let number = |label: u32| {
        let leading = || labels.name(label).split([' ', ':', '=', ')']).next()?.parse().ok();
        numbers[label as usize].or_else(leading).unwrap_or(f64::INFINITY)
    };
    let word = |label| labels.name(label).to_lowercase();
    given.sort_by(|&a, &b| f64::total_cmp(&number(a), &number(b)).then_with(|| word(a).cmp(&word(b))));
    Ok(given)
}

fn declared_order(labels: &LabelSet, levels: Vec<u32>, given: &[u32]) -> Result<Vec<u32>> {
    let mut missing: Vec<u32> = given.iter().copied().filter(|label| !levels.contains(label)).collect();
    missing.sort_unstable();
    missing.dedup();
    if missing.is_empty() {
        return Ok(levels);
    }
    let missing = first_few(missing.into_iter().map(|label| quoted(labels.name(label))));
    Err(Error::invalid(format!("the levels lack {missing}. List every label in the files, in order.")))
}

/// The codes of a scale that was stated without its levels, with any whole steps that nobody used.
fn every_step(codes: Vec<String>, numbers: Option<Vec<f64>>) -> Result<Vec<String>> {
    let Some(numbers) = numbers else {
        return if crate::analysis::agreement::scale::numbers(&codes).is_some() {
            Ok(codes)
        } else {
            Err(not_scores(&codes))
        };
    };
    let (low, high) = tacit_stats::extremes(numbers.iter().copied()).unwrap_or_default();
    if numbers.iter().any(|number| number.fract() != 0.0) || high - low >= FEW_LABELS as f64 {
        return Ok(codes);
    }
    Ok((low as i64..=high as i64).map(|step| step.to_string()).collect())
}

/// Asks for the order of labels that must be scores, and are not all numbers.
pub fn not_scores(codes: &[String]) -> Error {
    let words: Vec<&String> =
        codes.iter().filter(|code| tacit_base::text::spelling::value(code).is_none()).collect();
    let shown = if codes.len() <= FEW_LABELS {
        listed(words.iter().map(|it| quoted(it)))
    } else {
        first_few(words.iter().map(|it| quoted(it)))
    };
    let problem = format!("scores are needed, and the labels' order is not known from {shown}.");
    if words.len() * 2 < codes.len() {
        return Ambiguity::new(problem)
            .or("they mean no rating", TableSetting::Missing, words.into_iter().take(FEW_LABELS))
            .into();
    }
    Error::invalid(format!("{problem} Give the steps of the scale, from the lowest."))
        .with_remedy(levels_example())
}

fn levels_example() -> Remedy {
    Remedy::FollowExample { setting: TableSetting::Levels, example: "low,mid,high".to_owned() }
}

/// Members are in alphabetical order.
fn sets(labels: &LabelSet, order: &[u32]) -> Option<LabelSets> {
    let all = labels.sets()?;
    let mut names: Vec<&str> = order.iter().flat_map(|&label| all[label as usize].iter().copied()).collect();
    names.sort_by_cached_key(|&name| (key(name), name));
    names.dedup_by_key(|name| key(name));

    let mut keys = Interner::default();
    names.iter().for_each(|name| _ = keys.intern(&key(name)));
    let members =
        |&label: &u32| all[label as usize].iter().map(|name| keys.intern(&key(name)) as usize).collect();
    Some(LabelSets {
        of_label: order.iter().map(members).collect(),
        members: names.into_iter().map(str::to_owned).collect(),
    })
}
