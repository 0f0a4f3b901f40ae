//! From a file's bytes to records of cells, whatever the container, encoding or dialect.

pub mod batch;
pub mod container;
pub mod decode;
pub mod delimited;
pub mod input;
pub mod limits;
pub mod workbook;
