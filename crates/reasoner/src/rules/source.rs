//! A rule base as people write it: TOML, in which most rules follow from a few properties of each relation.

use std::collections::BTreeMap;

use serde::Deserialize;
use tacit_base::error::Result;
use tacit_base::text::toml_file::TomlFile;
use toml::Spanned;

use super::{CardinalityLimit, FactSide, Relation, RelationInfo, RuleSet, Rules, Severity};
use crate::Sex;

const FORMAT: u32 = 1;
const MAX_USUAL_SETS: usize = 20;

type SpannedName = Spanned<String>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RawRules {
    #[serde(rename = "format")]
    _format: u32,
    /// By group, then by name.
    relations: BTreeMap<String, BTreeMap<SpannedName, Properties>>,
    same_person: Option<SpannedName>,
    #[serde(default)]
    strict: Vec<SpannedName>,
    #[serde(default)]
    usual: Vec<Spanned<RawUsualRules>>,
    #[serde(default)]
    impossible: Vec<Spanned<Vec<SpannedName>>>,
    #[serde(default)]
    unusual: Vec<Spanned<Vec<SpannedName>>>,
    #[serde(default)]
    limit: Vec<RawLimits>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Properties {
    female: Option<SpannedName>,
    male: Option<SpannedName>,
    sex: Option<Sex>,
    symmetric: bool,
    inverse: Option<SpannedName>,
    is: Vec<SpannedName>,
    back: Vec<SpannedName>,
    usually: Vec<SpannedName>,
    usually_back: Vec<SpannedName>,
    one_way: Option<Certainty>,
    generation: Option<i8>,
    says: Option<String>,
    spelled: Vec<SpannedName>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Certainty {
    Always,
    Usually,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RawUsualRules {
    rules: Vec<SpannedName>,
    #[serde(default)]
    unless_linked_by: Vec<SpannedName>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RawLimits {
    relations: Vec<SpannedName>,
    per: FactSide,
    most: std::num::NonZeroUsize,
    #[serde(default)]
    unless: Vec<SpannedName>,
    #[serde(default)]
    usually: bool,
}

struct Compiler<'a> {
    file: TomlFile<'a>,
    rules: Rules,
}

pub(super) fn parse(file_name: &str, text: &str) -> Result<Rules> {
    let file = TomlFile::new(file_name, text);
    let source: RawRules = file.parse(FORMAT)?;
    let mut declared: Vec<_> = (source.relations.iter())
        .flat_map(|(group, members)| members.iter().map(move |(name, properties)| (group, name, properties)))
        .collect();
    declared.sort_by_key(|(_, name, _)| name.span().start);

    let mut compiler = Compiler { file, rules: Rules::default() };
    let mut relations = Vec::new();
    for (group, name, properties) in declared {
        relations.push((compiler.declare(group, name, properties)?, properties));
    }

    compiler.add_compositions(&source)?;
    for (relation, properties) in relations {
        compiler.add_properties(relation, properties)?;
    }
    compiler.add_constraints(&source)?;
    Ok(compiler.rules.finish())
}

impl Compiler<'_> {
    fn declare(&mut self, group: &str, name: &SpannedName, properties: &Properties) -> Result<Relation> {
        let Properties { sex, generation, says, .. } = properties;
        let info = |name: &SpannedName| RelationInfo {
            name: name.get_ref().clone(),
            group: group.to_owned(),
            ..RelationInfo::default()
        };
        let at = |name: &SpannedName, problem: String| self.file.error(name.span(), &problem);
        let own = RelationInfo { sex: *sex, generation: *generation, says: says.clone(), ..info(name) };
        let relation = self.rules.add_relation(own).map_err(|problem| at(name, problem))?;

        for (sex, form) in Sex::BOTH.into_iter().zip([&properties.female, &properties.male]) {
            if let Some(form) = form {
                let added = self.rules.add_relation(RelationInfo { sex: Some(sex), ..info(form) });
                self.rules.info_mut(relation).forms[sex as usize] =
                    Some(added.map_err(|problem| at(form, problem))?);
            }
        }

        for spelling in &properties.spelled {
            self.rules.add_spelling(spelling.get_ref(), relation).map_err(|problem| at(spelling, problem))?;
        }
        Ok(relation)
    }

    fn add_compositions(&mut self, source: &RawRules) -> Result<()> {
        if let Some(extra) = source.usual.get(MAX_USUAL_SETS) {
            return Err(self
                .file
                .error(extra.span(), &format!("at most {MAX_USUAL_SETS} [[usual]] sets are read.")));
        }

        self.rules.strict = self.compositions(&source.strict)?;
        for usual in source.usual.iter().map(Spanned::get_ref) {
            let unless_linked_by = self.find_all(&usual.unless_linked_by)?;
            self.rules.usual.push(RuleSet { unless_linked_by, ..self.compositions(&usual.rules)? });
        }

        // The properties `usually` and `usually_back` join the first set.
        if self.rules.usual.is_empty() {
            self.rules.usual.push(self.rules.new_set());
        }
        Ok(())
    }

    fn compositions(&self, written: &[SpannedName]) -> Result<RuleSet> {
        let mut set = self.rules.new_set();
        for rule in written {
            let parts =
                rule.get_ref().split_once('=').and_then(|(sum, result)| Some((sum.split_once('+')?, result)));
            let Some(((first, second), result)) = parts else {
                return Err(self
                    .file
                    .error(rule.span(), "write the rule like \"parent + parent = grandparent\"."));
            };
            let find = |name: &str| self.find(&Spanned::new(rule.span(), name.trim().to_owned()));
            set.add_composition([find(first)?, find(second)?, find(result)?]);
        }
        Ok(set)
    }

    fn add_properties(&mut self, relation: Relation, properties: &Properties) -> Result<()> {
        for form in self.rules.info(relation).forms.into_iter().flatten() {
            self.rules.strict.add_link(form, relation, false);
        }

        let inverse = properties.inverse.as_ref().map(|name| self.find(name)).transpose()?;
        for inverse in inverse.into_iter().chain(properties.symmetric.then_some(relation)) {
            self.rules.strict.add_link(relation, inverse, true);
            self.rules.strict.add_link(inverse, relation, true);
        }

        for (strict, usual, back) in
            [(&properties.is, &properties.usually, false), (&properties.back, &properties.usually_back, true)]
        {
            for implied in self.find_all(strict)? {
                self.rules.strict.add_link(relation, implied, back);
            }
            for implied in self.find_all(usual)? {
                self.rules.usual[0].add_link(relation, implied, back);
            }
        }

        match properties.one_way {
            Some(Certainty::Always) => self.rules.add_clash(relation, relation, true, Severity::Impossible),
            Some(Certainty::Usually) => self.rules.add_clash(relation, relation, true, Severity::Unusual),
            None => {}
        }
        Ok(())
    }

    fn add_constraints(&mut self, source: &RawRules) -> Result<()> {
        for (pairs, severity) in
            [(&source.impossible, Severity::Impossible), (&source.unusual, Severity::Unusual)]
        {
            for pair in pairs {
                let [one, other] = self.find_all(pair.get_ref())?[..] else {
                    return Err(self.file.error(pair.span(), "name exactly two relations."));
                };
                self.rules.add_clash(one, other, false, severity);
            }
        }

        let is_kinship = |&relation: &Relation| self.rules.info(relation).generation.is_some();
        let kinships: Vec<Relation> = self.rules.relations().filter(is_kinship).collect();
        for (index, &one) in kinships.iter().enumerate() {
            for &other in &kinships[..index] {
                self.rules.add_clash(one, other, false, Severity::Unusual);
            }
        }

        for RawLimits { relations, per, most, unless, usually } in &source.limit {
            let severity = if *usually { Severity::Unusual } else { Severity::Impossible };
            let limit =
                CardinalityLimit { per: *per, most: most.get(), unless: self.find_all(unless)?, severity };
            for relation in self.find_all(relations)? {
                self.rules.info_mut(relation).limits.push(limit.clone());
            }
        }

        self.rules.same_person = source.same_person.as_ref().map(|name| self.find(name)).transpose()?;
        Ok(())
    }

    fn find(&self, name: &SpannedName) -> Result<Relation> {
        self.rules.find(name.get_ref()).map_err(|unknown| self.file.error(name.span(), &unknown.to_string()))
    }

    fn find_all(&self, names: &[SpannedName]) -> Result<Vec<Relation>> {
        names.iter().map(|name| self.find(name)).collect()
    }
}
