//! The forms, plans, prompts and examples compiled into the binary.

use tacit_base::embed_folder;

embed_folder!(ANALYSIS, "../../analysis");
embed_folder!(EXAMPLES, "../../examples");
embed_folder!(FORMS, "../../forms");
embed_folder!(PROMPTS, "../../prompts");
