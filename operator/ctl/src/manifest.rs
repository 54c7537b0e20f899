//! The objects in files, folders, standard input, URLs and kustomizations, read as kubectl reads them.

mod documents;
mod selector;
mod yaml;

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, ensure};
use serde_json::Value;
use ureq::tls::{RootCerts, TlsConfig};
use walkdir::WalkDir;

pub use self::selector::Selector;
use crate::kubectl;

/// For all of a command's input together.
const LARGEST_INPUT: u64 = 64 << 20;
const DOWNLOAD_DEADLINE: Duration = Duration::from_secs(120);
const EXTENSIONS: [&str; 3] = ["json", "yaml", "yml"];

#[derive(Clone, Debug, Default, clap::Args)]
pub struct Sources {
    /// A file, folder or URL with objects in YAML or JSON, or - for standard input; can be repeated
    #[arg(long, short, value_name = "PATH", value_delimiter = ',')]
    pub filename: Vec<PathBuf>,
    /// Read the folders inside a folder too
    #[arg(long, short = 'R')]
    pub recursive: bool,
    /// A kustomization to build, in place of -f
    #[arg(long, short, value_name = "FOLDER")]
    pub kustomize: Option<PathBuf>,
}

/// One object. It has an `apiVersion` and a `kind`, and is not a List.
#[derive(Clone, Debug)]
pub struct Document {
    pub object: Value,
    pub origin: Origin,
}

/// A place in the input.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Origin {
    source: Arc<str>,
    document: usize,
    line: usize,
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, document {}, line {}", self.source, self.document, self.line)
    }
}

impl Sources {
    pub fn is_empty(&self) -> bool {
        self.filename.is_empty() && self.kustomize.is_none()
    }

    /// Every object, in order. An error quotes none of the text.
    pub async fn read(&self) -> anyhow::Result<Vec<Document>> {
        ensure!(!self.is_empty(), "must specify one of -f and -k");
        let mut reader = Reader { documents: Vec::new(), room: LARGEST_INPUT, alias_room: yaml::LARGEST_EXPANSION };
        if let Some(folder) = &self.kustomize {
            ensure!(self.filename.is_empty() && !self.recursive, "-k cannot be used with -f or -R");
            let mut build = kubectl::program();
            build.args(["kustomize", "--"]).arg(folder);
            let name = format!("the kustomization {}", folder.display());
            let built = kubectl::run(build, &[]).await.with_context(|| format!("cannot build {name}"))?;
            reader.take(&name, built.output.as_slice())?;
        }
        for path in &self.filename {
            match path.to_str() {
                Some("-") => reader.take("standard input", std::io::stdin())?,
                Some(url) if url.starts_with("http://") || url.starts_with("https://") => reader.download(url)?,
                _ => reader.walk(path, self.recursive)?,
            }
        }
        Ok(reader.documents)
    }

    /// The objects with these labels, each after its origin.
    pub async fn select(&self, selector: &Selector) -> anyhow::Result<Vec<(String, Value)>> {
        let selected = self.read().await?.into_iter().filter(|document| selector.matches(&document.object));
        Ok(selected.map(|Document { object, origin }| (origin.to_string(), object)).collect())
    }
}

struct Reader {
    documents: Vec<Document>,
    room: u64,
    alias_room: usize,
}

impl Reader {
    fn take(&mut self, name: &str, source: impl Read) -> anyhow::Result<()> {
        let mut bytes = Vec::new();
        source.take(self.room + 1).read_to_end(&mut bytes).with_context(|| format!("cannot read {name}"))?;
        self.room = self.room.checked_sub(bytes.len() as u64).with_context(|| {
            format!("{name}: the input is over the limit of {} MiB; give it in parts", LARGEST_INPUT >> 20)
        })?;
        // Follows a byte-order mark, which PowerShell writes along with UTF-16.
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        self.documents.extend(documents::parse(name, &text, &mut self.alias_room)?);
        Ok(())
    }

    fn walk(&mut self, root: &Path, recursive: bool) -> anyhow::Result<()> {
        let unreadable = |path: &Path| format!("cannot read {}", path.display());
        root.metadata().with_context(|| unreadable(root))?;
        let files = match root.is_dir() {
            true => manifests_in(root, recursive)?,
            false => vec![root.to_owned()],
        };
        ensure!(!files.is_empty(), "{} has no .json, .yaml or .yml file; -R reads its folders too", root.display());
        for file in files {
            self.take(&file.display().to_string(), File::open(&file).with_context(|| unreadable(&file))?)?;
        }
        Ok(())
    }

    fn download(&mut self, url: &str) -> anyhow::Result<()> {
        let address: http::Uri = url.parse().context("-f is not a valid URL")?;
        // Without the credentials that its user or query can hold.
        let name = format!("{}{}", address.host().unwrap_or_default(), address.path());
        #[expect(deprecated, reason = "ring is the provider that the Kubernetes client uses too")]
        let provider = rustls::crypto::ring::default_provider();
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(provider.into());
        let config = ureq::Agent::config_builder().tls_config(tls.build()).timeout_global(Some(DOWNLOAD_DEADLINE));
        let response = ureq::Agent::from(config.build()).get(address).call();
        let response = response.with_context(|| format!("cannot download {name}"))?;
        self.take(&name, response.into_body().into_reader())
    }
}

fn manifests_in(folder: &Path, recursive: bool) -> anyhow::Result<Vec<PathBuf>> {
    let walk = WalkDir::new(folder).min_depth(1).max_depth(if recursive { usize::MAX } else { 1 }).sort_by_file_name();
    let mut paths = walk.into_iter().map(|entry| Ok(entry?.into_path())).collect::<anyhow::Result<Vec<_>>>()?;
    paths.retain(|path| !path.is_dir() && path.extension().is_some_and(|it| EXTENSIONS.iter().any(|ours| it == *ours)));
    Ok(paths)
}
