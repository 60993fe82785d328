//! The `tacit` binary.

/// It is quicker than the system's, and gives back what a large report or study has freed.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    tacit::cli::main()
}
