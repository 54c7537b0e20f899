use std::{collections::BTreeMap, fs, path::Path};

#[test]
fn the_committed_yaml_is_current() {
    let committed: BTreeMap<String, String> = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("yaml"))
        .unwrap()
        .map(Result::unwrap)
        .map(|entry| (entry.file_name().into_string().unwrap(), fs::read_to_string(entry.path()).unwrap()))
        .collect();
    let generated = pennant_crds::crd_files().unwrap();

    let mut stale: Vec<_> = generated.keys().filter(|&name| committed.get(name) != generated.get(name)).collect();
    stale.extend(committed.keys().filter(|&name| !generated.contains_key(name)));
    assert!(stale.is_empty(), "run `cargo run -p pennant-crds --example generate` to refresh {stale:?}");
}
