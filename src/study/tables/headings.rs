//! What people usually call the columns of a table.

/// The usual names of a column, the surest first.
pub type Names = &'static [&'static str];

pub const ID: Names = &["id", "item itemid rowid uid uuid exampleid sampleid textid pairid"];
pub const CLUSTER: Names =
    &["cluster", "clusterid documentid docid conversationid questionid promptid contextid"];
pub const CONTEXT: Names = &["context", "prompt question instruction query input", "passage article premise"];
pub const TEXT: Names = &[
    "text",
    "response answer output completion generation reply summary translation",
    "sentence review comment message tweet post utterance claim statement hypothesis content body document \
     abstract headline",
];
pub const A: Names = &[
    "a answera responsea outputa texta completiona replya summarya translationa conversationa",
    "answer1 response1 output1 text1 completion1 reply1 summary1 translation1",
];
pub const B: Names = &[
    "b answerb responseb outputb textb completionb replyb summaryb translationb conversationb",
    "answer2 response2 output2 text2 completion2 reply2 summary2 translation2",
];
pub const GOLD: Names =
    &["gold", "goldlabel goldanswer goldscore goldrating goldstandard check attentioncheck"];
pub const TAGS: &str =
    "tag topic domain category dataset genre language lang split group source system task model";
/// Words in the name of a column of labels.
pub const LABELLING: &str =
    "label judge pred prediction predicted verdict score rating grade winner preference llm";
const FAMILIES: &str = "gpt claude gemini llama mistral qwen gemma deepseek";
/// Qualities that texts are often scored for.
const CRITERIA: &str = "accuracy clarity coherence completeness complexity conciseness consistency correctness \
    creativity engagingness factuality faithfulness fluency grammar groundedness harmlessness helpfulness honesty \
    informativeness naturalness overall politeness relevance safety style tone toxicity truthfulness verbosity";
/// Words in the name of a column of people's labels.
pub const PEOPLE: &str = "human annotator expert manual";
/// Words in the name of a text that participants are not meant to see.
const UNSEEN: &str = "judge gold reference expected correct ideal true";

pub fn among(words: &str, word: &str) -> bool {
    words.split(' ').any(|known| known == word)
}

pub fn has_word(name: &str, words: &str) -> bool {
    words_of(name).iter().any(|word| among(words, word))
}

/// As `model_response` is a response, and `judge_response` and `reference_answer` are not.
pub fn is_kind_of(name: &str, words: &str) -> bool {
    words_of(name).last().is_some_and(|last| among(words, last)) && !has_word(name, UNSEEN)
}

pub fn criterion(name: &str) -> Option<String> {
    words_of(name).into_iter().find(|word| among(CRITERIA, word))
}

pub fn names_family(text: &str) -> bool {
    let text = text.to_lowercase();
    FAMILIES.split(' ').any(|family| text.contains(family))
}

fn words_of(name: &str) -> Vec<String> {
    name.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}
