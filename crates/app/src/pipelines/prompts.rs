//! Prompts: a TOML file for each step, with instructions, a template of the question, and examples.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;

use serde::Deserialize;
use tacit_base::disk::in_file;
use tacit_base::error::{Error, Result};
use tacit_base::text::encoding;
use tacit_base::text::toml_file::TomlFile;
use tacit_items::extraction::Context;
use tacit_llm::{Message, MessageRole, estimate_tokens};
use tera::Tera;

use crate::assets;
use crate::model_calls::UsageEstimate;

const FORMAT: u32 = 1;
const MAX_MEBIBYTES: usize = 1;
/// Room for the longest document, in any script.
const MAX_QUESTION_MEBIBYTES: usize = 64;
/// The template's parser recurses at each `elif`.
const MAX_TAGS: usize = 100;
/// Taken for the length of a question, and of a reply, where a prompt shows none.
const TOKENS_WITHOUT_EXAMPLES: u64 = 50;

/// One kind of question that a pipeline asks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct PromptStep {
    /// Its prompt's file name, less `.toml`.
    pub name: &'static str,
    /// What the prompt's question may use, besides `text`, which is the whole context unless it is named here.
    pub variables: &'static [&'static str],
}

/// A prompt for each step of a pipeline.
pub struct Prompts(BTreeMap<String, Prompt>);

struct Prompt {
    source: String,
    /// The instructions and examples.
    opening: Vec<Message>,
    question: Tera,
    /// A call whose question and reply are as long as the examples' are on average.
    typical: UsageEstimate,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct PromptFile {
    #[serde(rename = "format")]
    _format: u32,
    instructions: String,
    question: String,
    /// Each gives the question's variables, and `reply`.
    #[serde(default)]
    examples: Vec<BTreeMap<String, String>>,
}

impl PromptStep {
    /// `given` are those of its first variables. The others are the context's text and tags.
    pub fn values<'a>(self, given: &[&'a str], context: &'a Context) -> BTreeMap<&'static str, &'a str> {
        let tags = self.variables.iter().map(|&name| (name, context.tag(name).unwrap_or_default()));
        let given = self.variables.iter().copied().zip(given.iter().copied());
        tags.chain([("text", context.text.as_str())]).chain(given).collect()
    }
}

impl Prompts {
    /// The built-in prompts of `pipeline`, but for those that `folder` replaces.
    pub fn load(pipeline: &str, steps: &[PromptStep], folder: Option<&Path>) -> Result<Self> {
        let built_in = |step: &PromptStep| {
            Ok((step.name.to_owned(), assets::PROMPTS.text(&format!("{pipeline}/{}.toml", step.name))?))
        };
        let mut sources = steps.iter().map(built_in).collect::<Result<BTreeMap<_, _>>>()?;
        if let Some(folder) = folder {
            sources.extend(read_folder(folder, steps)?);
        }
        Self::parse(steps, &sources)
    }

    pub fn parse(steps: &[PromptStep], sources: &BTreeMap<String, String>) -> Result<Self> {
        let parse = |step: &PromptStep| {
            let name = format!("the prompt {}.toml", step.name);
            let source =
                sources.get(step.name).ok_or_else(|| Error::invalid(format!("{name} is missing")))?;
            // How a file was saved must not make it another prompt.
            let source = source.replace("\r\n", "\n");
            let file = TomlFile::new(&name, &source).parse(FORMAT)?;
            let prompt = Prompt::new(step, &file, source)
                .map_err(|problem| Error::invalid(format!("{name}: {problem:.1000}")))?;
            Ok((step.name.to_owned(), prompt))
        };
        steps.iter().map(parse).collect::<Result<_>>().map(Self)
    }

    /// The text of each step's file.
    pub fn sources(&self) -> BTreeMap<String, String> {
        self.0.iter().map(|(step, prompt)| (step.clone(), prompt.source.clone())).collect()
    }

    /// Whether the prompt of `step` has a place for `variable`.
    pub fn mentions(&self, step: PromptStep, variable: &str) -> bool {
        self.0.get(step.name).is_some_and(|prompt| prompt.source.contains(variable))
    }

    /// Writes the files that `folder` lacks, and gives their names. Edited ones are left alone.
    pub fn write_missing(&self, folder: &Path) -> Result<Vec<String>> {
        std::fs::create_dir_all(folder).map_err(Error::at(folder))?;
        let mut written = Vec::new();
        for (step, prompt) in &self.0 {
            let name = format!("{step}.toml");
            let path = folder.join(&name);
            if !path.exists() {
                let file = std::fs::File::create_new(&path);
                file.and_then(|mut file| file.write_all(prompt.source.as_bytes()))
                    .map_err(Error::at(&path))?;
                written.push(name);
            }
        }
        Ok(written)
    }

    /// One typical call of `step`, with `extra` tokens in its question, such as those of the text.
    pub fn estimate(&self, step: PromptStep, extra: u64) -> UsageEstimate {
        self.0.get(step.name).map_or_else(UsageEstimate::default, |prompt| prompt.typical.reading(extra))
    }

    pub fn messages(&self, step: PromptStep, values: &BTreeMap<&str, &str>) -> Result<Vec<Message>> {
        let prompt =
            self.0.get(step.name).ok_or_else(|| Error::internal(format!("no prompt for {}", step.name)))?;
        let question = render(&prompt.question, values)
            .map_err(|problem| Error::invalid(format!("the prompt {}.toml: {problem}", step.name)))?;
        let mut messages: Vec<Message> = prompt.opening.iter().cloned().chain([question]).collect();
        // What is the same for a whole run belongs in the instructions, which a model reads only once.
        if let (Some(instructions), Some(relations)) = (messages.first_mut(), values.get("relations")) {
            for mark in ["{{ relations }}", "{{relations}}"] {
                instructions.content = instructions.content.replace(mark, relations);
            }
        }
        Ok(messages)
    }
}

impl Prompt {
    fn new(step: &PromptStep, file: &PromptFile, source: String) -> Result<Self, String> {
        if file.question.matches("{%").count() > MAX_TAGS {
            return Err(format!("the question has more than {MAX_TAGS} tags in {{% %}}. Simplify it."));
        }
        if has_loop_in_loop(&file.question) {
            return Err("the question has a loop within a loop. Write it with one.".to_owned());
        }
        let mut question = Tera::new();
        question.add_raw_template("question", &file.question).map_err(|error| error.to_string())?;
        let trial: BTreeMap<_, _> = ["text"].iter().chain(step.variables).map(|&name| (name, name)).collect();
        let known = trial.keys().copied().collect::<Vec<_>>().join(", ");
        render(&question, &trial).map_err(|problem| format!("{problem}\nThe question may use: {known}."))?;

        let mut opening =
            vec![Message { role: MessageRole::System, content: file.instructions.trim().to_owned() }];
        for (number, example) in (1..).zip(&file.examples) {
            let reply = example.get("reply").ok_or_else(|| format!("example {number} has no reply"))?;
            opening
                .push(render(&question, example).map_err(|problem| format!("example {number}: {problem}"))?);
            opening.push(Message { role: MessageRole::Assistant, content: reply.trim().to_owned() });
        }
        Ok(Self { source, typical: typical(&opening), opening, question })
    }
}

fn typical(opening: &[Message]) -> UsageEstimate {
    let mean = |role| {
        let turns = || opening.iter().filter(|message| message.role == role);
        let tokens: u64 = turns().map(|message| estimate_tokens(&message.content)).sum();
        tokens.checked_div(turns().count() as u64).unwrap_or(TOKENS_WITHOUT_EXAMPLES)
    };
    UsageEstimate::for_call(opening, mean(MessageRole::Assistant).max(1)).reading(mean(MessageRole::User))
}

/// Three short loops, one within another, would not end in a lifetime.
fn has_loop_in_loop(template: &str) -> bool {
    let tags = template.split("{%").skip(1).map(|tag| tag.trim_start_matches('-').trim_start());
    let loops = tags.filter(|tag| tag.starts_with("for") || tag.starts_with("endfor"));
    let opens: Vec<bool> = loops.map(|tag| tag.starts_with("for")).collect();
    opens.windows(2).any(|pair| pair == [true, true])
}

fn render(question: &Tera, values: &impl serde::Serialize) -> Result<Message, String> {
    let mut text = BoundedBuffer(Vec::new());
    tera::Context::from_serialize(values)
        .and_then(|values| question.render_to("question", &values, &mut text))
        .map_err(|error| error.to_string())?;
    Ok(Message { role: MessageRole::User, content: String::from_utf8_lossy(&text.0).trim().to_owned() })
}

struct BoundedBuffer(Vec<u8>);

impl Write for BoundedBuffer {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        if self.0.len() + bytes.len() > MAX_QUESTION_MEBIBYTES << 20 {
            let problem =
                format!("the question is over the limit of {MAX_QUESTION_MEBIBYTES} MiB. Shorten it.");
            return Err(std::io::Error::other(problem));
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

/// A file that names no step is refused, or a misspelt name would leave the built-in prompt in use.
fn read_folder(folder: &Path, steps: &[PromptStep]) -> Result<BTreeMap<String, String>> {
    let names = steps.iter().map(|step| format!("{}.toml", step.name)).collect::<Vec<_>>().join(", ");
    let mut sources = BTreeMap::new();
    for entry in std::fs::read_dir(folder).map_err(Error::at(folder))? {
        let path = entry.map_err(Error::at(folder))?.path();
        let file_name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        // Notepad adds .txt, and macOS leaves hidden twins on other disks.
        let stem =
            file_name.trim_end_matches(".txt").strip_suffix(".toml").filter(|stem| !stem.starts_with('.'));
        let Some(stem) = stem else { continue };
        let refuse = |problem: &str| Error::invalid(format!("{} {problem}", path.display()));
        if !steps.iter().any(|step| step.name == stem) {
            return Err(refuse(&format!("is the prompt of no step. The prompts are {names}.")));
        }
        let bytes = in_file::read_file_within(&path, MAX_MEBIBYTES)?;
        let text = encoding::decode(&path.to_string_lossy(), &bytes)?.value;
        if sources.insert(stem.to_owned(), text.to_string()).is_some() {
            return Err(refuse("is the second file for its step. Remove one."));
        }
    }

    if sources.is_empty() {
        return Err(Error::invalid(format!(
            "{0} holds no prompts. Write them there with `tacit run prompts {0}`.",
            folder.display()
        )));
    }
    Ok(sources)
}
