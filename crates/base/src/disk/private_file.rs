//! Files and folders that other users of the machine cannot read, since they hold answers and recruitment ids.

use std::fs::{DirBuilder, File, OpenOptions};
use std::io;
use std::path::Path;

/// A file that these create is its owner's alone.
pub fn options() -> OpenOptions {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}

/// With any folders above it. One that is there stays as it is.
pub fn create_folder(folder: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

/// Takes all permissions from everyone but the owner. It does nothing where there is no such file, where it is
/// someone else's, and on a file system without permissions.
pub fn restrict(path: &Path) {
    #[cfg(unix)]
    if let Ok(metadata) = path.metadata()
        && let Some(permissions) = owners_part(&metadata, 0o077)
    {
        std::fs::set_permissions(path, permissions).ok();
    }
}

/// As [`restrict`], for a regular file that anyone may read. One that was shared with just a group stays so.
pub(crate) fn restrict_if_public(file: &File) {
    #[cfg(unix)]
    if let Some(metadata) = file.metadata().ok().filter(|metadata| metadata.is_file())
        && let Some(permissions) = owners_part(&metadata, 0o004)
    {
        file.set_permissions(permissions).ok();
    }
}

/// For `tacit export STUDY > FILE`, where the shell has made the file.
pub fn restrict_standard_output() {
    #[cfg(unix)]
    if let Ok(descriptor) = std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned() {
        restrict_if_public(&descriptor.into());
    }
}

/// `None` unless one of the `unwanted` bits is set.
#[cfg(unix)]
fn owners_part(metadata: &std::fs::Metadata, unwanted: u32) -> Option<std::fs::Permissions> {
    use std::os::unix::fs::PermissionsExt;
    let mode = metadata.permissions().mode();
    (mode & unwanted != 0).then(|| PermissionsExt::from_mode(mode & 0o700))
}
