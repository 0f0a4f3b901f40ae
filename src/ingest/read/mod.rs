//! From a file's bytes to records of cells, whatever the container, encoding or dialect.

pub mod batch;
pub mod container;
pub mod decode;
pub mod delimited;
pub mod file_name;
pub mod folder;
pub mod format;
pub mod input;
pub mod json_lines;
pub mod limits;
pub mod own;
mod parquet;
pub mod workbook;
