//! The XML parts of a workbook, read as a stream within the limits. An archive need not tell its size, or tell it truly.

use std::io::{BufReader, Cursor, Read};

use abiline_engine::{Error, Result};
use quick_xml::events::{BytesStart, Event};
use zip::ZipArchive;

use crate::read::size::{MAX_CELL_BYTES, MAX_UNPACKED_BYTES, over};

const MAX_DEPTH: i32 = 50;

pub(super) fn unreadable(cause: impl std::fmt::Display) -> Error {
    Error::invalid(format!("The file cannot be read as an .xlsx workbook ({cause})"))
}

pub(super) fn too_long() -> Error {
    Error::invalid(format!("A cell has over {} MiB; shorten it", MAX_CELL_BYTES >> 20))
}

pub(super) enum Xml<'a> {
    Start(&'a str, &'a BytesStart<'a>),
    Text(&'a str),
    End(&'a str),
}

pub(super) fn attribute(element: &BytesStart<'_>, name: &str) -> Option<String> {
    let found = element.attributes().with_checks(false).flatten().find(|own| own.key.local_name().as_ref() == name)?;
    Some(quick_xml::escape::unescape(&found.value).ok()?.into_owned())
}

pub(super) fn is_set(element: &BytesStart<'_>, name: &str) -> bool {
    matches!(attribute(element, name).as_deref(), Some("1" | "true"))
}

pub(super) struct Parts<'a> {
    archive: ZipArchive<Cursor<&'a [u8]>>,
    unpacked: u64,
}

impl<'a> Parts<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        Ok(Self { archive: ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?, unpacked: 0 })
    }

    /// The places of those whose path ends in this way. Programs differ in their letter case and their slashes.
    pub fn find(&self, ending: &str) -> Vec<usize> {
        let plain = |path: &str| format!("/{}", path.replace('\\', "/").trim_start_matches(['/', '.']).to_lowercase());
        let names = self.archive.file_names().enumerate();
        names
            .filter(|(_, name)| name.as_ref().is_ok_and(|name| plain(name).ends_with(&plain(ending))))
            .map(|(place, _)| place)
            .collect()
    }

    pub fn read(&mut self, place: usize, mut see: impl FnMut(Xml<'_>) -> Result<()>) -> Result<()> {
        let entry = BufReader::new(self.archive.by_index(place).map_err(unreadable)?);
        let (mut reader, mut buffer) = (quick_xml::Reader::from_reader(entry.take(0)), Vec::new());
        reader.config_mut().expand_empty_elements = true;
        let mut depth = 0;
        loop {
            buffer.clear();
            // The reader would hold a text of any length.
            reader.get_mut().set_limit(MAX_CELL_BYTES as u64);
            let event = reader.read_event_into(&mut buffer);
            let left = reader.get_ref().limit();
            self.unpacked += MAX_CELL_BYTES as u64 - left;
            match event {
                _ if left == 0 => return Err(too_long()),
                _ if self.unpacked > MAX_UNPACKED_BYTES => {
                    return Err(over(MAX_UNPACKED_BYTES >> 20, "MiB once it is unpacked"));
                }
                _ if depth > MAX_DEPTH => return Err(unreadable("it is nested too deeply")),
                Err(error) => return Err(unreadable(error)),
                Ok(Event::Eof) => return Ok(()),
                Ok(Event::Start(element)) => {
                    depth += 1;
                    see(Xml::Start(element.local_name().as_ref(), &element))?;
                }
                Ok(Event::End(element)) => {
                    depth -= 1;
                    see(Xml::End(element.local_name().as_ref()))?;
                }
                Ok(Event::Text(text)) => see(Xml::Text(&text))?,
                Ok(Event::CData(text)) => see(Xml::Text(&text))?,
                Ok(Event::GeneralRef(name)) => {
                    see(Xml::Text(quick_xml::escape::resolve_xml_entity(&name).unwrap_or("?")))?
                }
                Ok(_) => {}
            }
        }
    }
}
