//! Rebuilds when an embedded folder gains or loses a file, which Cargo would not otherwise notice.

fn main() {
    for folder in ["analysis", "examples", "forms", "prompts"] {
        println!("cargo::rerun-if-changed=../../{folder}");
    }
}
