//! Seals a bus operator's trip export into an auditable SQLite file, and answers punctuality
//! questions from it. The `tripseal` command is the product; this is the little of it that other
//! programs may rely on.
//!
//! ```no_run
//! let file = tripseal::SealedFile::open("trips.db")?;
//! let answer = file.ask("get_route_performance", serde_json::json!({ "route_id": "12" }))?;
//! println!("{}", answer["summary"]);
//! # Ok::<(), tripseal::Error>(())
//! ```

mod answer;
mod audit;
mod cli;
mod documents;
mod error;
mod export;
mod folder;
mod ingest;
mod mcp;
mod model;
mod questions;
mod report;
mod store;

/// For this project's own benchmarks and tests; it may change in any release.
#[doc(hidden)]
pub mod synthetic;

use std::path::Path;

use serde_json::Value;

pub use self::cli::run;
pub use self::error::Error;
#[cfg(fuzzing)]
pub use self::ingest::invariants;
#[cfg(fuzzing)]
pub use self::ingest::realtime::invariants as realtime_invariants;
use self::store::dataset::Dataset;

/// A sealed file whose seal has been checked.
pub struct SealedFile(Dataset);

impl SealedFile {
    /// Opens `path` and checks its seal, which reads the whole file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Dataset::open(path.as_ref()).map(Self)
    }

    /// Calls a tool by its MCP name, with a JSON object of arguments. A refusal is an answer, not an error.
    pub fn ask(&self, tool: &str, arguments: Value) -> Result<Value, Error> {
        let tool = questions::tools::named(tool)
            .ok_or_else(|| Error::Usage(format!("there is no tool {tool}.")))?;
        let arguments = arguments
            .as_object()
            .ok_or_else(|| Error::Usage("arguments must be a JSON object.".into()))?;
        tool.call(&self.0, arguments, &Default::default())?
            .into_json()
    }
}
