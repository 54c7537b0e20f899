//! Writes `crds/yaml` anew from the types. Run it after changing one.

use std::{error::Error, fs, path::Path};

fn main() -> Result<(), Box<dyn Error>> {
    let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("yaml");
    let files = pennant_crds::crd_files()?;
    fs::create_dir_all(&directory)?;
    for entry in fs::read_dir(&directory)? {
        fs::remove_file(entry?.path())?;
    }
    for (name, yaml) in files {
        fs::write(directory.join(name), yaml)?;
    }
    // Helm must know the kind before it can install a release that holds one.
    let pennants = "pennants.operator.pennant.dev.yaml";
    fs::copy(directory.join(pennants), directory.join("../../charts/pennant/crds").join(pennants))?;
    Ok(())
}
