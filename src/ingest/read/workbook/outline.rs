//! What a sheet says of its rows apart from their values, and the XML reading that finds it.

use std::io::{BufReader, Read};
use std::ops::Range;

use calamine::Dimensions;
use quick_xml::events::{BytesStart, Event};

/// Rows and columns count from 0.
#[derive(Default)]
pub struct Outline {
    pub merged: Vec<Dimensions>,
    /// In order.
    pub hidden_rows: Vec<Range<u32>>,
}

pub type Found<T> = Result<T, Box<dyn std::error::Error>>;

/// Calls `visit` with each element's name, without its prefix, and the element.
pub fn each_element(xml: impl Read, mut visit: impl FnMut(&str, &BytesStart<'_>)) -> Found<()> {
    let mut reader = quick_xml::Reader::from_reader(BufReader::new(xml));
    reader.config_mut().check_end_names = false;
    let mut buffer = Vec::new();
    loop {
        match reader.read_event_into(&mut buffer)? {
            Event::Start(element) | Event::Empty(element) => {
                visit(element.local_name().as_ref(), &element)
            }
            Event::Eof => return Ok(()),
            _ => {}
        }
        buffer.clear();
    }
}

/// By its name without a prefix.
pub fn attribute(element: &BytesStart<'_>, name: &str) -> Option<String> {
    let mut all = element.attributes();
    let found = all
        .with_checks(false)
        .flatten()
        .find(|attribute| attribute.key.local_name().as_ref() == name)?;
    Some(quick_xml::escape::unescape(&found.value).ok()?.into_owned())
}

pub fn number(element: &BytesStart<'_>, name: &str) -> Option<u32> {
    attribute(element, name)?.parse().ok()
}
