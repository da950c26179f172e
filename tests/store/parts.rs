//! A file taken apart and put together as `docs/model-format.md` says, without the crate.

use serde_json::Value;

const KEY: &str = "spherical-kernels";

#[derive(Clone)]
pub struct Parts {
    /// The safetensors header, with the record parsed in place.
    pub header: Value,
    /// The tensors' numbers, end to end.
    pub numbers: Vec<f64>,
}

impl Parts {
    pub fn of(bytes: &[u8]) -> Self {
        let (len, rest) = bytes.split_first_chunk().unwrap();
        let (header, data) = rest.split_at(u64::from_le_bytes(*len) as usize);
        let mut header: Value = serde_json::from_slice(header).unwrap();
        let record = &mut header["__metadata__"][KEY];
        *record = serde_json::from_str(record.as_str().unwrap()).unwrap();
        let numbers = data.as_chunks().0.iter().map(|&word| f64::from_le_bytes(word)).collect();
        Self { header, numbers }
    }

    pub fn record(&mut self) -> &mut Value {
        &mut self.header["__metadata__"][KEY]
    }

    pub fn tensor(&mut self, name: &str) -> &mut [f64] {
        let at = |end: usize| self.header[name]["data_offsets"][end].as_u64().unwrap() as usize / 8;
        &mut self.numbers[at(0)..at(1)]
    }

    /// The file, with a checksum that is right. A record that is a string goes in as it is.
    pub fn sealed(mut self) -> Vec<u8> {
        let record = self.header.get_mut("__metadata__").and_then(|metadata| metadata.get_mut(KEY));
        if let Some(record) = record.filter(|record| !record.is_string()) {
            *record = record.to_string().into();
        }
        let header = self.header.to_string();
        let mut bytes = [&(header.len() as u64).to_le_bytes(), header.as_bytes()].concat();
        bytes.extend(self.numbers.iter().flat_map(|number| number.to_le_bytes()));
        seal(bytes)
    }
}

/// Appends the CRC-32, bit by bit from its definition.
pub fn seal(mut bytes: Vec<u8>) -> Vec<u8> {
    let step = |crc: u32, _| (crc >> 1) ^ ((crc & 1) * 0xedb8_8320);
    let crc = !bytes.iter().fold(!0, |crc, &byte| (0..8).fold(crc ^ u32::from(byte), step));
    bytes.extend(crc.to_le_bytes());
    bytes
}
