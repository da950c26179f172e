//! The bytes of a file: a safetensors header, the arrays, and a checksum of both.
//!
//! Both directions stream, so neither holds a second copy of the model.

use std::io::{self, ErrorKind, Read, Write};

use crc32fast::Hasher;
use ndarray::ArrayD;
use safetensors::tensor::{Dtype, Metadata, TensorInfo};

use super::schema::{FORMAT, Record, Version};
use super::tensors::{Incoming, Outgoing};
use super::{invalid, reserve};
use crate::error::{Error, Result, count_in};

/// The one key of the header's metadata. Its value is the [`Record`].
const KEY: &str = "spherical-kernels";

/// The last tensor: the CRC-32 of every byte before it.
const CHECKSUM: &str = "checksum";

/// The limit of safetensors readers on the header, in bytes.
const LONGEST_HEADER: usize = 100_000_000;

/// The bytes moved at a time, which stay in the cache for the checksum.
const CHUNK: usize = 1 << 16;

/// A file that is ready to be written.
pub(super) struct Contents<'a> {
    header: Vec<u8>,
    tensors: Outgoing<'a>,
}

impl<'a> Contents<'a> {
    pub fn new(record: &Record, tensors: Outgoing<'a>) -> Result<Self> {
        let mut end = 0;
        let mut entry = |name: &str, dtype: Dtype, shape: &[usize]| {
            let start = end;
            end += dtype.bitsize() / 8 * shape.iter().product::<usize>();
            (name.to_owned(), TensorInfo { dtype, shape: shape.into(), data_offsets: (start, end) })
        };
        let mut entries: Vec<_> =
            tensors.0.iter().map(|(name, array)| entry(name, Dtype::F64, array.shape())).collect();
        entries.push(entry(CHECKSUM, Dtype::U32, &[1]));
        let record = serde_json::to_string(record).map_err(invalid)?;
        let metadata = Metadata::new(Some([(KEY.to_owned(), record)].into()), entries);
        let mut json = serde_json::to_vec(&metadata.map_err(invalid)?).map_err(invalid)?;
        json.resize(json.len().next_multiple_of(8), b' ');
        let len =
            count_in("the bytes of a model's names and report", json.len(), 0, LONGEST_HEADER)?;
        Ok(Self { header: [&(len as u64).to_le_bytes(), &json[..]].concat(), tensors })
    }

    /// The size of the file in bytes.
    pub fn len(&self) -> usize {
        let numbers: usize = self.tensors.0.iter().map(|(_, array)| array.len()).sum();
        self.header.len() + 8 * numbers + 4
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut sum = Hasher::new();
        let mut emit = |bytes: &[u8]| {
            sum.update(bytes);
            out.write_all(bytes)
        };
        emit(&self.header)?;
        let mut words = Vec::new();
        for (_, array) in &self.tensors.0 {
            let array = array.as_standard_layout();
            for values in array.as_slice().expect("the layout is standard").chunks(CHUNK / 8) {
                words.clear();
                words.extend(values.iter().map(|value| value.to_le_bytes()));
                emit(words.as_flattened())?;
            }
        }
        out.write_all(&sum.finalize().to_le_bytes())
    }
}

/// Reads a whole file. The record is interpreted only once the checksum has passed.
pub(super) fn read(
    input: &mut dyn Read,
    unreadable: &dyn Fn(io::Error) -> Error,
) -> Result<(Record, Incoming)> {
    let mut source = Source { input, unreadable, sum: Hasher::new() };
    let header = source.header()?;
    let record = header.metadata().as_ref().and_then(|metadata| metadata.get(KEY));
    let record =
        record.ok_or_else(|| invalid("it holds tensors, but not a model of this crate"))?;
    match serde_json::from_str::<Version>(record).map_err(invalid)?.format {
        0 => return Err(invalid("there is no format 0")),
        1..=FORMAT => {}
        found => return Err(Error::NewerFormat { found, supported: FORMAT }),
    }

    let mut tensors = Incoming::default();
    let mut entries: Vec<_> = header.tensors().into_iter().collect();
    entries.sort_by_key(|(_, info)| info.data_offsets);
    let last = entries.pop().map(|(name, info)| (name == CHECKSUM, info.dtype, &info.shape[..]));
    if last != Some((true, Dtype::U32, &[1])) {
        return Err(invalid("it does not end in a checksum"));
    }
    for (name, TensorInfo { dtype, shape, data_offsets: (start, end) }) in entries {
        if *dtype != Dtype::F64 {
            return Err(invalid(format_args!("the tensor {name:?} is {dtype}, not F64")));
        }
        let values = source.items((end - start) / 8, f64::from_le_bytes)?;
        tensors.0.insert(name, ArrayD::from_shape_vec(&shape[..], values).map_err(invalid)?);
    }
    source.finish()?;
    Ok((serde_json::from_str(record).map_err(invalid)?, tensors))
}

struct Source<'a> {
    input: &'a mut dyn Read,
    unreadable: &'a dyn Fn(io::Error) -> Error,
    sum: Hasher,
}

impl Source<'_> {
    /// Takes memory as the items arrive, so that a false `count` costs nothing.
    fn items<T, const N: usize>(
        &mut self,
        count: usize,
        decode: impl Fn([u8; N]) -> T,
    ) -> Result<Vec<T>> {
        let (mut items, mut words) = (Vec::new(), Vec::new());
        while items.len() < count {
            words.resize((count - items.len()).min(CHUNK / N), [0; N]);
            self.input.read_exact(words.as_flattened_mut()).map_err(|error| {
                match error.kind() {
                    ErrorKind::UnexpectedEof => invalid("it is cut short"),
                    _ => (self.unreadable)(error),
                }
            })?;
            self.sum.update(words.as_flattened());
            reserve(&mut items, words.len())?;
            items.extend(words.iter().map(|&word| decode(word)));
        }
        items.shrink_to_fit();
        Ok(items)
    }

    /// Parsing checks that the tensors fit their shapes and follow each other without gaps.
    fn header(&mut self) -> Result<Metadata> {
        let len = self.items(1, u64::from_le_bytes)?[0];
        if !(2..=LONGEST_HEADER as u64).contains(&len) {
            return Err(invalid("it does not begin as a safetensors file does"));
        }
        serde_json::from_slice(&self.items(len as usize, u8::from_le_bytes)?)
            .map_err(|error| invalid(format_args!("its header is damaged: {error}")))
    }

    fn finish(mut self) -> Result<()> {
        let sum = self.sum.clone().finalize();
        if self.items(1, u32::from_le_bytes)? != [sum] {
            return Err(invalid("the checksum is wrong, so it has changed since it was saved"));
        }
        match self.input.take(1).read_to_end(&mut Vec::new()).map_err(self.unreadable)? {
            0 => Ok(()),
            _ => Err(invalid("it goes on after the checksum")),
        }
    }
}
