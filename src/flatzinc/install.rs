use std::path::{Path, PathBuf};
use std::{fs, io};

/// The files of the MiniZinc library, each after a line of `%%% ` and its name.
const LIBRARY: &str = include_str!("library.mzn");

/// Writes `backtrail.msc` and the library `backtrail/` into `directory`, and returns the path of the former.
///
/// MiniZinc will run `executable` with the subcommand `flatzinc`.
pub fn install(directory: &Path, executable: &Path) -> io::Result<PathBuf> {
    let (directory, not_text) = (std::path::absolute(directory)?, || io::Error::other("MiniZinc needs paths in UTF-8"));
    let library = directory.join("backtrail");
    fs::create_dir_all(&library)?;
    for (name, text) in LIBRARY.split("%%% ").skip(1).filter_map(|file| file.split_once('\n')) {
        fs::write(library.join(name.trim()), text)?;
    }
    // FlatZinc is the default input. MiniZinc 2.6 refuses the key `inputType`, and 2.10 deprecates `supportsFzn`.
    let configuration = serde_json::json!({
        "id": "org.backtrail.backtrail",
        "name": "backtrail",
        "version": env!("CARGO_PKG_VERSION"),
        "description": "Constraint propagation with clause learning",
        "tags": ["cp", "lcg", "int", "restart"],
        "executable": [executable.to_str().ok_or_else(not_text)?, "flatzinc"],
        "mznlib": library.to_str().ok_or_else(not_text)?,
        "stdFlags": ["-a", "-n", "-i", "-f", "-p", "-r", "-s", "-t", "-v"],
        "needsSolns2Out": true,
    });
    let path = directory.join("backtrail.msc");
    fs::write(&path, format!("{configuration:#}\n")).map(|()| path)
}
