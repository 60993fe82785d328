//! The zip file, and the manifest that vouches for its contents. No name in it is ever used as a path.

use std::collections::BTreeMap;
use std::io::{Cursor, Read, Write};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tacit_base::error::{Error, Remedy, Result};
use tacit_base::{digest, format_version};
use zip::write::SimpleFileOptions;
use zip::{DateTime, ZipArchive, ZipWriter};

const FORMAT: u32 = 1;
const MANIFEST: &str = "manifest.json";
const MAX_UNPACKED_MEGABYTES: u64 = 1024;
const MAX_FILES: usize = 10_000;

/// Contents by path.
pub type ArchiveFiles = BTreeMap<String, Vec<u8>>;

pub struct Archive {
    name: String,
    pub manifest: Manifest,
    files: ArchiveFiles,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Manifest {
    format: u32,
    /// The release that wrote the bundle.
    pub tacit: String,
    /// The SHA-256 of each other file in the bundle.
    files: BTreeMap<String, String>,
    /// The SHA-256 of each file of the report.
    pub report: BTreeMap<String, String>,
}

/// The same files give the same bytes.
pub fn write(files: &ArchiveFiles, report: &[(String, Vec<u8>)]) -> Result<Vec<u8>> {
    within_limits("the bundle", files.len() + 1, files.values().map(|bytes| bytes.len() as u64))?;
    let manifest = Manifest {
        format: FORMAT,
        tacit: env!("CARGO_PKG_VERSION").to_owned(),
        files: files.iter().map(|(path, bytes)| (path.clone(), digest::sha256_hex_bytes(bytes))).collect(),
        report: report.iter().map(|(path, bytes)| (path.clone(), digest::sha256_hex_bytes(bytes))).collect(),
    };
    let manifest = serde_json::to_vec_pretty(&manifest).map_err(Error::internal)?;
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, bytes) in
        [(MANIFEST, &manifest)].into_iter().chain(files.iter().map(|(path, it)| (&**path, it)))
    {
        let options = SimpleFileOptions::default().last_modified_time(DateTime::default());
        zip.start_file(path, options).map_err(Error::internal)?;
        zip.write_all(bytes).map_err(Error::internal)?;
    }
    Ok(zip.finish().map_err(Error::internal)?.into_inner())
}

impl Archive {
    pub fn read(name: &str, bytes: &[u8]) -> Result<Self> {
        let mut archive =
            Self { name: name.to_owned(), manifest: Manifest::default(), files: ArchiveFiles::new() };
        let no_bundle = |why| Error::invalid(format!("{name} {why}. `tacit bundle STUDY` writes a bundle."));
        let mut zip =
            ZipArchive::new(Cursor::new(bytes)).map_err(|_| no_bundle("is no zip file, or is cut short"))?;
        let sizes: Vec<u64> =
            (0..zip.len()).map(|at| zip.by_index_raw(at).map_or(0, |file| file.size())).collect();
        within_limits(name, sizes.len(), sizes.into_iter())?;
        // A bundle that was unpacked and zipped again has a folder around it.
        let folders = zip.file_names().filter_map(|path| Some(path.ok()?.strip_suffix(MANIFEST)?.to_owned()));
        let folder = folders.min_by_key(String::len).ok_or_else(|| no_bundle("has no manifest"))?;

        let mut unpack = |archive: &Self, path: &str| {
            let broken = |what| archive.damaged(&format!("{path:.200} {what}"));
            let file = zip.by_name(&format!("{folder}{path}")).map_err(|_| broken("is missing"))?;
            let size = file.size();
            let mut bytes = Vec::new();
            // Its stated size may be false.
            let read = file.take(size).read_to_end(&mut bytes);
            read.map(|_| bytes).map_err(|_| broken("cannot be unpacked"))
        };
        archive.files.insert(MANIFEST.to_owned(), unpack(&archive, MANIFEST)?);
        let format = archive.json::<serde_json::Value>(MANIFEST)?["format"].as_u64().unwrap_or(0);
        format_version::check(name, format, FORMAT)?;
        archive.manifest = archive.json(MANIFEST)?;

        for (path, expected) in &archive.manifest.files {
            let bytes = unpack(&archive, path)?;
            if digest::sha256_hex_bytes(&bytes) != *expected {
                return Err(archive.damaged(&format!("{path:.200} was changed")));
            }
            archive.files.insert(path.clone(), bytes);
        }
        Ok(archive)
    }

    pub fn file(&self, path: &str) -> Result<&[u8]> {
        self.files
            .get(path)
            .map(Vec::as_slice)
            .ok_or_else(|| self.damaged(&format!("{path:.200} is missing")))
    }

    pub fn json<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        serde_json::from_slice(self.file(path)?).map_err(|error| self.damaged(&format!("in {path}, {error}")))
    }

    pub fn damaged(&self, how: &str) -> Error {
        Error::invalid(format!(
            "{} is damaged: {}. Get a new copy of it.",
            self.name,
            how.trim_end_matches('.')
        ))
    }
}

fn within_limits(name: &str, files: usize, sizes: impl Iterator<Item = u64>) -> Result<()> {
    if files <= MAX_FILES && sizes.fold(0, u64::saturating_add) <= MAX_UNPACKED_MEGABYTES << 20 {
        return Ok(());
    }
    Err(Error::invalid(format!(
        "{name} is too large: a bundle unpacks to at most {MAX_UNPACKED_MEGABYTES} MB in {MAX_FILES} files."
    ))
    .with_remedy(Remedy::LeaveOutRecordings))
}
