//! Rebuilds when an embedded folder gains or loses a file, which Cargo would not otherwise notice.

fn main() {
    println!("cargo::rerun-if-changed=../../templates");
}
