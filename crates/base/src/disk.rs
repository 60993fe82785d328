//! Reading and writing the files that a user names.

pub mod in_file;
pub mod out_file;
pub mod partial_file;
pub mod private_file;
pub mod sqlite_files;
